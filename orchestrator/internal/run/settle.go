package run

import (
	"context"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/run/results"
)

// settle runs the fabric on until it is empty or has stopped emptying, and returns
// what it has leaked. The record stays as it was when the flows ended.
func (d *driver) settle(ctx context.Context, fabric engine.Fabric) ([]results.Violation, error) {
	audit := d.watch.NewAudit(&d.record)
	if audit == nil {
		return nil, nil
	}
	for {
		now := audit.Next()
		state, err := fabric.Advance(ctx, now)
		if err != nil {
			return nil, err
		}
		if leaks, over := audit.Observe(now, state.Nodes); over {
			return leaks, nil
		}
	}
}
