package main

import (
	"context"
	"fmt"

	"gselab/orchestrator/internal/engine"
	"gselab/switchd/units"
)

// A run is cut short once its nodes have made this many frames, and that many more for each packet offered.
// Counting frames, not seconds, gives every machine the same findings.
const (
	spareFrames     = 3_000_000
	framesPerPacket = 100
)

// limited is an engine for one run, which it ends if that takes far more work than its traffic explains.
type limited struct {
	engine.Engine
	frames, most int64
}

type limitedFabric struct {
	engine.Fabric
	limit *limited
}

func (l *limited) exceeded() bool { return l.frames > l.most }

func (l *limited) Start(ctx context.Context, plan *engine.Plan) (engine.Fabric, error) {
	l.frames, l.most = 0, spareFrames
	for _, f := range plan.Flows {
		l.most += framesPerPacket * int64(1+f.Size/plan.Nodes[0].Settings.NIC.Payload)
	}
	fabric, err := l.Engine.Start(ctx, plan)
	if err != nil {
		return nil, err
	}
	return limitedFabric{fabric, l}, nil
}

func (f limitedFabric) Advance(ctx context.Context, to units.Time) (*engine.State, error) {
	state, err := f.Fabric.Advance(ctx, to)
	if err != nil {
		return nil, err
	}
	f.limit.frames = 0
	for id := range state.Nodes {
		f.limit.frames += state.Nodes[id].Originated
	}
	if f.limit.exceeded() {
		return nil, fmt.Errorf("the nodes made over %d frames", f.limit.most)
	}
	return state, nil
}
