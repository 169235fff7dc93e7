// Package workbench is the server of `gselab ui`.
//
// The page keeps the draft, and sends it with each request (api.go). Package worker checks,
// runs and sweeps it in other processes, for which jobs.go has the queue. Package history keeps
// what they make, and views.go shows that with the report's own pages.
package workbench

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"gselab/dashboards"
	"gselab/orchestrator/internal/engine/memory"
	"gselab/orchestrator/internal/live/loopback"
	"gselab/orchestrator/internal/spec/input"
	"gselab/orchestrator/internal/workbench/history"
	"gselab/orchestrator/internal/workbench/worker"
	"gselab/switchd/units"
)

// LeastMemory is the lowest limit under which a lab can be run.
const LeastMemory = 128 * units.MiB

// Options say where a workbench listens and works.
type Options struct {
	Dir string
	// Port is zero for any free one.
	Port int
	// Time and Memory are the most that one run or sweep may take. Zero Memory is a quarter of what is available.
	Time   time.Duration
	Memory units.Bytes
	// Worker is the command that calls worker.Serve, and Program what a user types for gselab.
	Worker  []string
	Program string
	// Log gets what a run prints as it crashes.
	Log io.Writer
}

// Workbench is a running server.
type Workbench struct {
	// URL has the token. Dir is absolute.
	URL, Dir string

	stops []func() error
}

// Start returns once the server answers.
func Start(ctx context.Context, o Options) (*Workbench, error) {
	if o.Memory == 0 {
		available, err := memory.Available()
		if err != nil {
			return nil, input.Bad(err)
		}
		// A check, a small run and a long one may go on at once.
		o.Memory = max(available/4, LeastMemory)
	}
	folder, err := history.Open(o.Dir)
	if err != nil {
		return nil, input.Bad(err)
	}
	workers := &worker.Program{Command: o.Worker, Folder: folder.Path(), Time: o.Time, Memory: o.Memory, Log: o.Log}
	queue := newJobs(ctx, folder, workers)

	routes := http.NewServeMux()
	routes.HandleFunc("GET /{$}", page(func(w io.Writer, _ *http.Request) error { return dashboards.WriteWorkbench(w) }))
	newAPI(folder, workers, queue, o.Program).addTo(routes)
	newViews(folder).addTo(routes)
	token := loopback.NewToken()
	address, stop, err := loopback.ServeOn(o.Port, token.Guard(routes))
	if err != nil {
		return nil, errors.Join(input.Bad(fmt.Errorf("%w; choose another --port, or leave it out", err)), queue.close(), folder.Close())
	}
	return &Workbench{URL: token.URL(address), Dir: folder.Path(), stops: []func() error{stop, queue.close, folder.Close}}, nil
}

// Close ends the server and the work under way.
func (w *Workbench) Close() (err error) {
	for _, stop := range w.stops {
		err = errors.Join(err, stop())
	}
	return err
}
