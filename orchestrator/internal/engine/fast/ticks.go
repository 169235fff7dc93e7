package fast

import (
	"context"
	"slices"

	"gselab/switchd/units"
)

// quietTicks is how many short ticks must pass without news, for the next to be a long one.
const quietTicks = 64

// simulate runs the mesh for a tick.
func (f *Forwarder) simulate(ctx context.Context, limit units.Time) error {
	bar := f.barred.next(f.now)
	isBarred := bar.At <= f.now
	if isBarred == f.bursts.recording {
		f.bursts.forget(f.now, !isBarred)
	}
	from := f.now
	if len(f.modelled) > 0 {
		f.replayBeside(f.now, f.now+f.shortTick)
		if err := f.noticeTimers(); err != nil {
			return err
		}
	}
	switch quietUntil := f.quietUntil(); {
	case isBarred:
		f.now = min(limit, bar.Until, max(f.now, f.nextPost())+marginTrips*f.tick)
	case quietUntil > f.now+f.shortTick:
		f.now, f.inLongTick = min(limit, bar.At, quietUntil), true
	default:
		f.now = min(limit, bar.At, f.nextLook())
	}
	err := f.runMesh(ctx)
	f.inLongTick = false
	if err != nil {
		return err
	}
	if len(f.modelled) > 0 {
		f.skips.add(from, f.now)
	}
	switch {
	case isBarred:
		f.skips.blame(faulty)
		f.restartEvidence()
		return nil
	case f.settling.windows < mostWindows/2:
		f.skips.blame(changing)
	default:
		f.skips.blame(unsettled)
	}
	return f.look(bar.At)
}

// isIdle says that no burst is being simulated.
func (f *Forwarder) isIdle() bool { return f.stale == 0 && f.bursts.simulated == 0 }

// nextLook returns the end of a usual tick.
func (f *Forwarder) nextLook() units.Time {
	tick := f.longTick()
	if f.mayReplay || f.now < f.coveredUntil { // deliveries without packets are passed on between ticks
		tick = f.shortTick
	}
	if !f.isIdle() {
		return min(f.now+tick, f.windowEnd())
	}
	next := max(f.now, f.nextPost()) + min(tick, f.tick)
	if f.mayReplay {
		next = min(next, max(f.now+tick, f.idleSince+f.backoff))
	}
	return next
}

func (f *Forwarder) longTick() units.Time { return max(f.tick, f.settling.length/4) }

// windowEnd is after now, though the window is long over if a burst has just been released into an idle fabric.
func (f *Forwarder) windowEnd() units.Time {
	return max(f.now+1, min(f.settling.closesAt, units.MaxTime)+f.behind)
}

// quietUntil returns the end of a long tick if short ones have been finding nothing, as beside a slow or stalled flow. Otherwise it is now.
func (f *Forwarder) quietUntil() units.Time {
	if !f.mayReplay || f.isIdle() || len(f.modelled) > 0 || f.now < max(f.coveredUntil, f.lastNews+quietTicks*f.shortTick) {
		return f.now
	}
	return min(f.now+f.longTick(), f.windowEnd(), f.nextTimer())
}

// nextPost returns a time before which the fabric gets nothing to do, if it is idle.
func (f *Forwarder) nextPost() units.Time {
	if !f.isIdle() || f.busy > 0 {
		return f.now
	}
	return f.nextTimer()
}

// nextTimer returns the first of any host or server.
func (f *Forwarder) nextTimer() units.Time {
	next := min(slices.Min(f.due), units.MaxTime)
	for _, s := range f.servers {
		next = min(next, s.Server.Next())
	}
	return next
}
