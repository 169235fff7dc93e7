package daemon

import (
	"context"
	"time"

	"gselab/switchd/internal/control"
	"gselab/switchd/units"
)

// inRealTime reports whether the nodes follow the wall clock. They then play their own outages, and need no Machinery for them.
func (j *Job) inRealTime() bool { return len(j.Nodes) > 0 && j.Nodes[0].Lateness > 0 }

// sampleAt waits until the wall clock has reached a time, and reads the nodes, which run on. The first call starts that clock.
func (f *Fleet) sampleAt(ctx context.Context, at units.Time) error {
	if f.began.IsZero() {
		f.began = time.Now()
		if err := f.exchange(ctx, func(int) *control.Request { return &control.Request{Begin: f.began} }); err != nil {
			return err
		}
	}
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(time.Duration(at/units.Nanosecond) - time.Since(f.began)):
	}
	return f.step(ctx, at, true)
}
