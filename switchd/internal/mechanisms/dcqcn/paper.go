package dcqcn

import (
	"gselab/switchd/device"
	"gselab/switchd/mechanism"
	"gselab/switchd/units"
)

// paperDCQCN is DCQCN as in section 3.1 and figure 7 of Zhu et al., SIGCOMM
// 2015. Every CNP cuts the rate at once, and restarts both timers.
type paperDCQCN struct{ reactionPoint }

func newPaper(s *device.DCQCNSettings) mechanism.Controller {
	return &paperDCQCN{reactionPoint{settings: s}}
}

func (d *paperDCQCN) Sent(p mechanism.Packet, limits *mechanism.Limits) {
	if !d.notified {
		return
	}
	d.runTimer(p.Now)
	limits.Next = p.Now + d.gap(p.Wire)
	if d.counterExpires(p.Wire) {
		d.increase(d.step())
	}
}

func (d *paperDCQCN) Feedback(f *mechanism.Feedback, _ *mechanism.Limits) {
	if f.Kind != mechanism.CNP {
		return
	}
	now := f.Now
	if !d.notified {
		d.begin(now)
	}
	d.runTimer(now)
	d.decayAlpha(now)
	d.cut(now)
	d.raiseAlpha()
	d.alphaAt = now + d.settings.AlphaInterval
}

func (d *paperDCQCN) runTimer(until units.Time) {
	for d.timerExpires(until) {
		d.increase(d.step())
	}
}

// step is what the target gains, by the counts of increases with this one. The
// paper leaves the hyper step open; this is that of its authors' ns-3 model.
func (d *paperDCQCN) step() float64 {
	s := d.settings
	threshold := int64(s.FastRecovery)
	switch least, most := d.stages(d.byTimer, d.byBytes); {
	case most < threshold:
		return 0
	case least > threshold:
		return d.scaled(s.HyperIncrease) * float64(least-threshold+1)
	default:
		return d.scaled(s.AdditiveIncrease)
	}
}
