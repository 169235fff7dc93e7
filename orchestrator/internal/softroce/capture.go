//go:build linux

package softroce

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"sync"

	"gselab/orchestrator/internal/live"
	"gselab/orchestrator/internal/run/results"
)

// Every RoCE packet crosses the first of these links, and one of the others.
var capturedLinks = []string{"h2-leaf1", "leaf0-spine0", "leaf0-spine1"}

// capture begins to record the links, if there is a folder for that.
func (t *testbed) capture(ctx context.Context) (end func() error) {
	ctx, cancel := context.WithCancel(ctx)
	var recording sync.WaitGroup
	failures := make([]error, len(capturedLinks))
	end = func() error {
		cancel()
		recording.Wait()
		return errors.Join(failures...)
	}
	if t.Output == "" {
		return end
	}
	for i, link := range capturedLinks {
		begun := make(chan struct{})
		begin := sync.OnceFunc(func() { close(begun) })
		recording.Go(func() {
			defer begin()
			failures[i] = t.recordLink(ctx, link, signal(begin))
		})
		<-begun
	}
	return end
}

func (t *testbed) recordLink(ctx context.Context, link string, progress io.Writer) error {
	capture, err := live.NewLinkCapture(t.record, t.scheme, link)
	if err != nil {
		return err
	}
	dir := filepath.Join(t.Output, t.scheme)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	file, err := os.Create(filepath.Join(dir, results.CaptureFile(capture.Link)))
	if err != nil {
		return err
	}
	_, err = capture.Record(ctx, file, progress, 0)
	return errors.Join(err, file.Close())
}
