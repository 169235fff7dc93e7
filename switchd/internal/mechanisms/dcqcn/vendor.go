package dcqcn

import (
	"gselab/switchd/device"
	"gselab/switchd/mechanism"
	"gselab/switchd/units"
)

// vendorDCQCN is DCQCN as NIC vendors build it. A CNP only sets two flags, which
// two clocks read: one updates alpha, and one cuts the rate. Both start with
// the first CNP.
type vendorDCQCN struct {
	reactionPoint
	cutAt            units.Time
	raiseDue, cutDue bool
}

func newVendor(s *device.DCQCNSettings) mechanism.Controller {
	return &vendorDCQCN{reactionPoint: reactionPoint{settings: s}}
}

func (d *vendorDCQCN) Sent(p mechanism.Packet, limits *mechanism.Limits) {
	if !d.notified {
		return
	}
	d.catchUp(p.Now)
	limits.Next = p.Now + d.gap(p.Wire)
	if d.counterExpires(p.Wire) {
		d.increase(d.step(d.byTimer, d.byBytes-1))
	}
}

func (d *vendorDCQCN) Feedback(f *mechanism.Feedback, _ *mechanism.Limits) {
	if f.Kind != mechanism.CNP {
		return
	}
	now := f.Now
	interval := d.settings.DecreaseInterval
	if !d.notified {
		d.begin(now)
		d.raiseDue, d.cutDue, d.cutAt = false, true, now+interval
		return
	}
	d.catchUp(now)
	d.updateAlpha(now)
	d.cutAt += mechanism.Ticks(now, d.cutAt, interval) * interval
	d.raiseDue, d.cutDue = true, true
}

func (d *vendorDCQCN) catchUp(now units.Time) {
	if d.cutDue && d.cutAt <= now {
		d.runTimer(d.cutAt - 1) // in a tie the cut comes first, and restarts the timer
		d.updateAlpha(d.cutAt)
		d.cut(d.cutAt)
		d.cutDue = false
	}
	d.runTimer(now)
}

func (d *vendorDCQCN) runTimer(until units.Time) {
	for d.timerExpires(until) {
		d.increase(d.step(d.byTimer-1, d.byBytes))
	}
}

func (d *vendorDCQCN) updateAlpha(now units.Time) {
	if d.raiseDue && d.alphaAt <= now {
		d.raiseAlpha()
		d.raiseDue = false
		d.alphaAt += d.settings.AlphaInterval
	}
	d.decayAlpha(now)
}

// step is what the target gains, by the counts of the increases before this one.
func (d *vendorDCQCN) step(byTimer, byBytes int64) float64 {
	s := d.settings
	switch least, most := d.stages(byTimer, byBytes); {
	case most < int64(s.FastRecovery):
		return 0
	case least > int64(s.FastRecovery):
		return d.scaled(s.HyperIncrease)
	default:
		return d.scaled(s.AdditiveIncrease)
	}
}
