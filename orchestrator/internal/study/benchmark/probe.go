package benchmark

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/study/campaign"
	"gselab/switchd/device"
	"gselab/switchd/units"
)

// A probe watches one run, and changes nothing in it.
type probe struct {
	// trace, if set, returns a node's Config.Trace, or nil. Nodes run side by side, so each may write only state of its own.
	trace func(node int) func(*device.Event)
	// step, if set, is given the state after each step.
	step func(now units.Time, state *engine.State)
	// measure is given the last state.
	measure func(end units.Time, state *engine.State, f figures)
}

// figures are what a probe found. Most are lists of one.
type figures map[string][]float64

// set leaves out what is not a number, which JSON cannot hold.
func (f figures) set(name string, value float64) {
	if !math.IsNaN(value) && !math.IsInf(value, 0) {
		f[name] = append(f[name], value)
	}
}

// probesFolder, in a campaign's, has the figures of each run.
const probesFolder = "probes"

func figuresFile(point int, scheme string, seed uint64) string {
	return filepath.Join(probesFolder, campaign.RunID(point, scheme, seed)+".json")
}

// prober is an engine that runs each plan of an experiment under the probe of its point.
type prober struct {
	engine.Engine
	experiment *experiment
	store      *campaign.Store
}

// Unwrap lets the runs without faults, which need no probe, have the same threads.
func (p prober) Unwrap() engine.Engine { return p.Engine }

func (p prober) Start(ctx context.Context, plan *engine.Plan) (engine.Fabric, error) {
	index := slices.IndexFunc(p.experiment.points, func(at *point) bool { return at.name == plan.Lab })
	f := &probed{store: p.store, file: figuresFile(index, plan.Scheme, plan.Seed)}
	if newProbe := p.experiment.points[index].probe; newProbe != nil {
		f.probe = newProbe(plan)
	}
	traced := *plan
	if f.trace != nil {
		traced.Nodes = slices.Clone(plan.Nodes)
		for id := range traced.Nodes {
			traced.Nodes[id].Trace = f.trace(id)
		}
	}
	var err error
	if f.Fabric, err = p.Engine.Start(ctx, &traced); err != nil {
		return nil, err
	}
	return f, nil
}

type probed struct {
	engine.Fabric
	probe
	store *campaign.Store
	file  string
	now   units.Time
	state *engine.State
}

func (p *probed) Advance(ctx context.Context, to units.Time) (*engine.State, error) {
	state, err := p.Fabric.Advance(ctx, to)
	if err != nil {
		return nil, err
	}
	p.now, p.state = to, state
	if p.step != nil {
		p.step(to, state)
	}
	return state, nil
}

// InFlight is asked only of a run that has reached its end. The figures are so saved before the campaign stores the run.
func (p *probed) InFlight(ctx context.Context) (int, error) {
	f := figures{}
	if p.measure != nil && p.state != nil {
		p.measure(p.now, p.state, f)
	}
	frames, err := p.Fabric.InFlight(ctx)
	return frames, errors.Join(err, os.MkdirAll(filepath.Join(p.store.Dir, probesFolder), 0o777),
		p.store.WriteFile(p.file, func(w io.Writer) error { return json.NewEncoder(w).Encode(f) }))
}
