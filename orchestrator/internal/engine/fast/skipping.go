package fast

import (
	"context"

	"gselab/switchd/units"
)

func (f *Forwarder) beginSkip(v verdict, until units.Time) error {
	s := &skip{observer: &f.observer, from: f.now, until: until, verdict: v, sample: f.steady, firstServed: units.Never}
	s.takeOver(f.now)
	return f.noticeTimers()
}

// skipOn runs the skip until it ends, or to limit.
func (f *Forwarder) skipOn(ctx context.Context, limit units.Time) error {
	s := f.skip
	if s.runBefore(ctx, limit); ctx.Err() != nil {
		return ctx.Err()
	}
	from, ends := f.now, s.until < limit
	f.now = min(limit, s.until)
	if s.freezes() {
		f.behind += f.now - from
		f.shifts.add(f.fabricNow(), f.behind)
		f.skips.add(from, f.now)
	} else {
		if err := f.runMesh(ctx); err != nil {
			return err
		}
		f.noteReplays(s, from)
	}
	if !ends {
		return nil
	}
	return f.endSkip(ctx, s)
}

// noteReplays adds the time since from in which a skip has replayed bursts.
func (f *Forwarder) noteReplays(s *skip, from units.Time) {
	until := min(f.now, s.lastServed)
	if f.busy > 0 {
		until = f.now
	}
	f.skips.add(max(from, s.firstServed), until)
}

// drain runs the fabric for a time while the lab's clock stands still.
func (f *Forwarder) drain(ctx context.Context, time units.Time) error {
	f.behind -= time
	f.shifts.add(f.fabricNow(), f.behind)
	for _, c := range f.modelled {
		c.staleFor -= time
	}
	return f.runMesh(ctx)
}

func (f *Forwarder) endSkip(ctx context.Context, s *skip) error {
	var drained units.Time
	if s.freezes() && s.changed {
		drained = s.timeToDrain()
	}
	if drained > 0 {
		if err := f.drain(ctx, drained); err != nil {
			return err
		}
	}
	f.coveredUntil = s.handBack(f.now)
	f.collect(f.now)
	f.replayBeside(f.now, f.now)
	if s.freezes() {
		if err := hastenFaults(f.mesh, f.fabricNow(), f.now-s.from-drained); err != nil {
			return err
		}
		if f.settling.noteSkip(s.verdict, f.now-s.from, s.changed) || drained > 0 {
			f.restartEvidence()
		}
	} else {
		f.restartEvidence()
		f.backoff = 2*f.backoff + f.tick
		if s.firstServed < units.Never {
			f.backoff = 0
		}
	}
	f.idleSince = f.now
	return f.noticeTimers()
}
