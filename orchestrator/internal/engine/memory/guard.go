package memory

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"gselab/switchd/units"
)

const (
	// outsideHeap is about what the program's code and data take.
	outsideHeap = 16 * units.MiB
	// betweenLooks is room for the queues to grow until the guard looks again, which on a busy machine is late.
	betweenLooks = 12 * units.MiB
	// Of the rest, Go's collector keeps all within the first share, and runs stop once live data pass the second.
	// The room between the two lets it work, and lets the results be written.
	collectedPercent, livePercent = 90, 75

	guardPeriod = 10 * time.Millisecond
)

func heapShare(available, percent units.Bytes) units.Bytes {
	return (max(available, perProcess) - outsideHeap - betweenLooks) / 100 * percent
}

// LimitGarbage has Go collect more often as the process nears the available memory. A lower GOMEMLIMIT stays.
func LimitGarbage() {
	if available, err := Available(); err == nil { // loading a lab reports the error
		debug.SetMemoryLimit(min(debug.SetMemoryLimit(-1), int64(heapShare(available, collectedPercent))))
	}
}

// stopKey leads from a context to the function that ends its outermost guard.
type stopKey struct{}

// Guard returns a context that ends, with the reason as its cause, if the process
// is about to run out of memory. The caller calls release when its work is over.
//
// A guard within another ends both, as the outer one might look only after the stopped work has freed its memory.
func Guard(ctx context.Context) (_ context.Context, release func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	release = func() { cancel(nil) }
	stop, nested := ctx.Value(stopKey{}).(context.CancelCauseFunc)
	if !nested {
		ctx, stop = context.WithValue(ctx, stopKey{}, cancel), cancel
	}
	available, err := Available()
	if err != nil { // loading a lab reports it
		return ctx, release
	}
	most := heapShare(available, livePercent)
	reason := fmt.Errorf("stopped before the %s of available memory ran out; "+
		"use smaller buffers, less traffic, fewer runs at once or a larger machine", Text(available))
	if liveBytes() > most {
		runtime.GC() // the figure may be that of a run which has been stopped
	}
	if liveBytes() > most { // the work may be over before the first look
		stop(reason)
		return ctx, release
	}
	go func() {
		ticker := time.NewTicker(guardPeriod)
		defer ticker.Stop()
		for liveBytes() <= most {
			select {
			case <-ctx.Done():
				return
			case <-ticker.C:
			}
		}
		stop(reason)
	}()
	return ctx, release
}

// liveBytes is what the latest collection found in use.
func liveBytes() units.Bytes {
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	return units.Bytes(sample[0].Value.Uint64())
}
