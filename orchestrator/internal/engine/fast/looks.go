package fast

import (
	"gselab/switchd/units"
)

func (f *Forwarder) restartEvidence() {
	f.settling.restart(f.fabricNow())
	f.hasNewcomer, f.inEvidence, f.steady = false, false, nil
}

// look begins a skip if it can, which ends by a time.
func (f *Forwarder) look(until units.Time) error {
	if f.hasNewcomer || f.settling.closesAt == units.Never && len(f.settling.connections) > 0 {
		f.restartEvidence()
	}
	if f.isIdle() {
		f.judgeBursts()
		if f.mayReplay && f.now >= f.idleSince+f.backoff && f.now < until && f.knowsSignals() {
			return f.beginSkip(verdict{}, until)
		}
		return nil
	}
	f.idleSince = f.now
	if f.settling.closesAt > f.fabricNow() {
		return nil
	}
	for f.settling.closesAt <= f.fabricNow() { // several, after an idle time
		f.settling.close()
	}
	f.sampleWindows()
	if f.steady == nil || f.steady.lossy || f.steady.filling || f.now < f.coveredUntil || !f.knowsSignals() {
		return nil
	}
	v := f.settling.judge(f.now, f.steady.waiting)
	until -= f.settling.longestDrain(v) // a fault must meet messages, and not stale pieces
	if v.skip == 0 || min(until-f.now, f.settling.untilEnd(v)) < units.Time(v.windows)*f.settling.length {
		return nil
	}
	return f.beginSkip(v, min(until, f.now+v.skip))
}

func (f *Forwarder) sampleWindows() {
	if carried := f.skips.carried(); f.counters.isDue(&f.ofWindows, carried) {
		sampled := f.counters.sampleSince(&f.ofWindows, f.fabricNow(), carried)
		f.settling.noteSample(sampled, f.inEvidence)
		f.bursts.isControlled = f.settling.wasControlled && f.settling.controlTimer > f.settling.trip
		if f.inEvidence {
			f.steady = sampled
		}
		f.inEvidence = true
	}
}

// judgeBursts is called while the fabric is idle, so that a sample covers whole bursts.
func (f *Forwarder) judgeBursts() {
	carried := f.skips.carried()
	if f.counters.isDue(&f.ofBursts, carried) || f.repeated == nil && f.bursts.awaitJudgement() {
		f.repeated = f.counters.sampleSince(&f.ofBursts, f.fabricNow(), carried)
	}
	if f.bursts.awaitJudgement() {
		f.bursts.judge(f.now, f.repeated)
		f.misfit = 0
	}
}
