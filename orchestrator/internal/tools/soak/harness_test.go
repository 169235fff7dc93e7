package main

import (
	"context"
	"slices"
	"strings"
	"testing"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/engine/virtual"
	"gselab/orchestrator/internal/tools/testkit"
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/units"
)

// planted is the virtual engine with a bug. It changes a copy of the plan, so the checks know nothing of it.
type planted struct {
	virtual.Engine
	// scheme, if set, is the only one that has the bug.
	scheme   string
	settings func(*device.Settings)
	plan     func(*engine.Plan)
	state    func(*engine.State)
}

type plantedFabric struct {
	engine.Fabric
	change func(*engine.State)
}

func (p planted) Start(ctx context.Context, plan *engine.Plan) (engine.Fabric, error) {
	if p.scheme != "" && p.scheme != plan.Scheme {
		return p.Engine.Start(ctx, plan)
	}
	changed := *plan
	changed.Nodes, changed.Scripts = slices.Clone(plan.Nodes), slices.Clone(plan.Scripts)
	for id := range changed.Nodes {
		settings := *changed.Nodes[id].Settings
		if p.settings != nil {
			p.settings(&settings)
		}
		changed.Nodes[id].Settings = &settings
	}
	if p.plan != nil {
		p.plan(&changed)
	}
	fabric, err := p.Engine.Start(ctx, &changed)
	if err != nil || p.state == nil {
		return fabric, err
	}
	return plantedFabric{fabric, p.state}, nil
}

func (f plantedFabric) Advance(ctx context.Context, to units.Time) (*engine.State, error) {
	state, err := f.Fabric.Advance(ctx, to)
	if err == nil {
		f.change(state)
	}
	return state, err
}

// incast is a lab that every scheme runs soundly: seven hosts under two leaves send to an eighth.
func incast() sketch {
	c := cable{100 * units.Gbps, units.Microsecond}
	return sketch{
		seed: 1, tiers: []tier{{4, 3, 1, c}, {2, 0, 1, c}}, buffer: units.MB, stop: units.Second,
		traffic: []entry{{name: "t0", pattern: "incast", members: 8, size: 400 * units.KB, repeat: 1, priority: frame.DataPriority}},
	}
}

func try(t *testing.T, e engine.Engine, s sketch, scheme string) outcome {
	t.Helper()
	o, err := worker{e, t.TempDir()}.try(t.Context(), s, scheme)
	testkit.Must(t, err)
	testkit.Must(t, o.refusal)
	return o
}

func invoke(t *testing.T, e engine.Engine, args ...string) (code int, output string) {
	var b strings.Builder
	code = command(t.Context(), e, args, &b, &b)
	return code, b.String()
}
