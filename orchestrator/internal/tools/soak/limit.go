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
	spareFrames     = 2_000_000
	framesPerPacket = 50
)

// limited is an engine for one run, which it ends if that takes far more work than its traffic explains.
type limited struct {
	engine.Engine
	frames, most int64
	// goodput last grew when the nodes had made lastProgress frames.
	goodput      units.Bytes
	lastProgress int64
}

type limitedFabric struct {
	engine.Fabric
	limit *limited
}

func (l *limited) exceeded() bool { return l.frames > l.most }

// verdict tells a run that was getting nowhere from one that was only costly, as when many links renew a pause for long.
func (l *limited) verdict() string {
	if l.lastProgress < l.frames/2 {
		return runaway
	}
	return cutShort
}

func (l *limited) Start(ctx context.Context, plan *engine.Plan) (engine.Fabric, error) {
	*l = limited{Engine: l.Engine, most: spareFrames}
	for _, f := range plan.Flows {
		l.most += framesPerPacket * f.Messages() * int64(1+f.Size/plan.Nodes[0].Settings.NIC.Payload)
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
	var frames int64
	var goodput units.Bytes
	for id := range state.Nodes {
		frames += state.Nodes[id].Originated
		goodput += state.Nodes[id].NIC.GoodputBytes
	}
	l := f.limit
	if goodput > l.goodput {
		l.lastProgress = frames
	}
	l.frames, l.goodput = frames, goodput
	if l.exceeded() {
		return nil, fmt.Errorf("the nodes made over %d frames", l.most)
	}
	return state, nil
}
