package live

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/run"
	"gselab/orchestrator/internal/run/results"
	"gselab/switchd/node"
	"gselab/switchd/units"
)

// episode lasts from the arrival of traffic in a lab that has none, until all
// flows have ended in every scheme. Only the latest is kept.
type episode struct {
	recorders []*run.Recorder
	// Flows are unfinished at stop, which is patience after the latest addition.
	origin, stop, patience, endedAt units.Time
	firstFlow                       int
	groups                          []string
	additions                       []addition
	// faults count from the origin.
	faults []engine.Fault
	// measured is closed after ended, once the twins have run if there are any. Only then may they be read.
	ended, measured chan struct{}
	twins           []twinOutcome
}

// An addition is a plan that an episode took in, as for run.Recorder.Add.
type addition struct {
	plan   *engine.Plan
	groups []string
	at     units.Time
}

type twinOutcome struct {
	recorder *run.Recorder
	err      error
}

func (c *clock) newEpisode(firstFlow int) *episode {
	e := &episode{origin: c.now, patience: c.copies[0].plan.Stop, firstFlow: firstFlow}
	e.ended, e.measured = make(chan struct{}), make(chan struct{})
	for _, f := range c.copies {
		var nodes []node.Status
		if f.state != nil {
			nodes = f.state.Nodes
		}
		e.recorders = append(e.recorders, run.NewRecorder(f.plan, c.engineName, c.now, firstFlow, nodes))
	}
	return e
}

func (e *episode) open() bool { return !closed(e.ended) }

func closed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

// add takes in a plan whose times count from at, and the lab's faults with the plan's.
func (e *episode) add(plan *engine.Plan, at units.Time, faults []engine.Fault) {
	if !e.open() {
		return
	}
	known := len(e.groups)
	for _, group := range plan.Groups {
		name := group
		for n := 2; slices.Contains(e.groups, name); n++ {
			name = fmt.Sprintf("%s-%d", group, n)
		}
		e.groups = append(e.groups, name)
	}
	e.additions = append(e.additions, addition{plan, e.groups[known:], at})
	e.stop, e.faults = at+e.patience, nil
	for _, f := range faults {
		if f.Until <= e.origin {
			continue
		}
		if f.At = max(0, f.At-e.origin); f.Until < units.Never {
			f.Until -= e.origin
		}
		e.faults = append(e.faults, f)
	}
	for _, r := range e.recorders {
		r.Add(plan, e.groups[known:], at)
		r.SetFaults(e.faults)
	}
}

// next returns the latest time at which the next step may end.
func (e *episode) next() units.Time {
	if !e.open() {
		return units.Never
	}
	return min(e.recorders[0].Next(), e.stop)
}

func (e *episode) observe(ctx context.Context, now units.Time, copies []*fabricCopy) error {
	done := true
	for i, r := range e.recorders {
		r.Observe(now, copies[i].state)
		done = done && r.Done()
	}
	if !done && now < e.stop {
		return nil
	}
	for i, r := range e.recorders {
		inFlight, err := copies[i].fabric.InFlight(ctx)
		if err != nil {
			return err
		}
		r.Finish(copies[i].state.Nodes, inFlight)
	}
	e.endedAt = now
	close(e.ended)
	return nil
}

func (e *episode) abandon(reason string) {
	if e.open() {
		for _, r := range e.recorders {
			r.Abandon(reason)
		}
		close(e.ended)
		close(e.measured)
	}
}

func (e *episode) describe(version string) (results.Run, results.Fabric) {
	first := e.recorders[0].Record()
	described, fabric := results.Describe(first.Plan)
	described.Version, described.Engine = version, first.Engine
	for _, r := range e.recorders {
		described.Schemes = append(described.Schemes, r.Record().Plan.Scheme)
		fabric.NoteBuffer(r.Record().Plan.Scheme, r.Record().Plan.Nodes[0].Settings)
	}
	return described, fabric
}

// takeTwins fills in what the faults cost, if that has become known.
func (e *episode) takeTwins() {
	if !closed(e.measured) {
		return
	}
	for i, t := range e.twins {
		if t.err != nil {
			e.recorders[i].Abandon("in the run without its faults: " + t.err.Error())
		} else {
			e.recorders[i].Compare(t.recorder)
		}
	}
	e.twins = nil
}

func (e *episode) summaries() (all []*results.Summary) {
	e.takeTwins()
	for _, r := range e.recorders {
		all = append(all, r.Record().Summarize())
	}
	return all
}

func (e *episode) write(dir, version string) error {
	e.takeTwins()
	described, fabric := e.describe(version)
	failures := []error{results.WriteRun(dir, &described, &fabric)}
	for _, r := range e.recorders {
		record := r.Record()
		folder := filepath.Join(dir, record.Plan.Scheme)
		failures = append(failures, os.MkdirAll(folder, 0o777), record.Write(folder, record.Summarize()))
	}
	return errors.Join(failures...)
}
