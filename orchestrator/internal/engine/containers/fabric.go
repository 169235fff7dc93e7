//go:build linux

package containers

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/docker/docker/api/types/container"

	"gselab/orchestrator/internal/engine"
	"gselab/switchd/daemon"
	"gselab/switchd/units"
	"gselab/traffic"
)

const (
	autopsyTimeout = 3 * time.Second
	maxLogBytes    = 64 << 10
	// longestPace keeps an absurd slowdown from overflowing a time.Duration.
	longestPace = 100 * 365 * 24 * time.Hour
)

// fabric is a plan being run by the deployed daemons.
type fabric struct {
	engine *Engine
	scheme string
	fleet  *daemon.Fleet
	// run is the context of the whole run. Once it ends, Close waits for nothing.
	run   context.Context
	state engine.State
	// working has each host's latest traffic.Report.Working.
	working []bool
	servers []daemon.Coupled

	started time.Time
	// reached is the lab time so far, and took the wall time for it.
	reached units.Time
	took    time.Duration
}

func (e *Engine) startFabric(ctx context.Context, plan *engine.Plan) (engine.Fabric, error) {
	e.telemetry.begin(plan)
	job := daemon.Job{Lab: plan.Lab, Scheme: plan.Scheme, Nodes: plan.Nodes, Machinery: machinery{e.deployed, e.docker}}
	job.Coupled = serversOf(plan)
	for id := range plan.Nodes {
		job.Dirs = append(job.Dirs, e.deployed.nodeDir(id))
	}
	var err error
	if job.Scripts, err = encodeScripts(plan.Scripts); err != nil {
		return nil, err
	}
	fleet, err := daemon.Start(ctx, job)
	if err != nil {
		return nil, e.explain(ctx, err)
	}
	state := engine.State{Idle: make([]bool, len(plan.Scripts))}
	return &fabric{
		engine: e, scheme: plan.Scheme, fleet: fleet, run: ctx, started: time.Now(),
		state: state, working: make([]bool, len(plan.Scripts)), servers: job.Coupled,
	}, nil
}

func (f *fabric) Advance(ctx context.Context, to units.Time) (*engine.State, error) {
	if err := f.pace(ctx, to); err != nil {
		return nil, err
	}
	steps, err := f.fleet.Advance(ctx, to)
	if err != nil {
		return nil, f.engine.explain(ctx, err)
	}
	f.reached, f.took = to, time.Since(f.started)
	f.engine.telemetry.reach(to)
	f.state.Clear()
	f.state.Nodes = f.state.Nodes[:0]
	for id := range steps {
		f.state.Nodes = append(f.state.Nodes, steps[id].Status)
		for _, report := range steps[id].Reports {
			var news traffic.Report
			if err := gob.NewDecoder(bytes.NewReader(report)).Decode(&news); err != nil {
				return nil, fmt.Errorf("node %s is not understood: %w", f.engine.deployed.wiring.names[id], err)
			}
			f.state.Add(id, news)
			f.working[id] = news.Working
		}
	}
	f.noteWork()
	return &f.state, nil
}

// noteWork goes by each host's latest report, as a step may have none of a host, or several.
func (f *fabric) noteWork() {
	s := &f.state
	s.Workers = s.Workers[:0]
	for host, working := range f.working {
		if working {
			s.Workers = append(s.Workers, host)
		}
	}
	s.Serving = slices.ContainsFunc(f.servers, func(server daemon.Coupled) bool { return server.Coupling.Next() < units.Never })
	s.Working = s.Serving || len(s.Workers) > 0
}

// pace waits until lab time may reach to.
func (f *fabric) pace(ctx context.Context, to units.Time) error {
	due := time.Duration(min(to.Nanoseconds()*f.engine.options.Slowdown, float64(longestPace)))
	wait := due - time.Since(f.started)
	if wait <= 0 {
		return nil
	}
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(wait):
		return nil
	}
}

func (f *fabric) InFlight(ctx context.Context) (int, error) {
	frames, err := f.fleet.InFlight(ctx)
	if err != nil {
		return 0, f.engine.explain(ctx, err)
	}
	return frames, nil
}

func (f *fabric) Close() error {
	f.fleet.Close()
	if f.reached > engine.TrialEnd && f.run.Err() == nil && !f.engine.live {
		f.conclude()
	}
	return nil
}

// conclude reports the speed, and waits until Prometheus has the final values.
func (f *fabric) conclude() {
	f.engine.logf("%s: %.3f ms of lab time took %.1f s, a slowdown of %.0f",
		f.scheme, f.reached.Seconds()*1000, f.took.Seconds(), f.took.Seconds()/f.reached.Seconds())
	answering := 0
	for _, down := range f.engine.deployed.nodesDown {
		if !down && !f.engine.unusable {
			answering++
		}
	}
	if err := f.engine.telemetry.flush(f.run, answering); err != nil && f.run.Err() == nil {
		f.engine.logf("Prometheus lacks the final values of %s: %v", f.scheme, err)
	}
}

// explain notes that the containers cannot be used again, and adds what Docker knows of a death.
func (e *Engine) explain(ctx context.Context, err error) error {
	e.unusable = true
	if ctx.Err() == nil {
		e.telemetry.invalidate()
	}
	var dead *daemon.DeadError
	if !errors.As(err, &dead) {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, autopsyTimeout)
	defer cancel()
	name := e.deployed.container(dead.Node)
	ended, unknown := e.docker.ContainerWait(ctx, name, container.WaitConditionNotRunning)
	select {
	case end := <-ended:
		return fmt.Errorf("%w: its container %s%s", err, describeExit(end.StatusCode), e.lastWords(ctx, name))
	case why := <-unknown:
		return fmt.Errorf("%w, and Docker cannot say how: %w", err, why)
	}
}

func describeExit(status int64) string {
	const killed = 128 + 9
	if status == killed {
		return "was killed, from outside or for want of memory"
	}
	return fmt.Sprintf("ended with status %d", status)
}

// lastWords returns the first line of a daemon's output: it prints only as it fails.
func (e *Engine) lastWords(ctx context.Context, name string) string {
	logs, err := e.docker.ContainerLogs(ctx, name, container.LogsOptions{ShowStdout: true, ShowStderr: true})
	if err != nil {
		return ""
	}
	defer func() { _ = logs.Close() }()
	output, _ := io.ReadAll(io.LimitReader(logs, maxLogBytes))
	line, _, _ := strings.Cut(string(output), "\n")
	if line = strings.TrimSpace(line); line == "" {
		return ""
	}
	return fmt.Sprintf(" after saying %q", line)
}
