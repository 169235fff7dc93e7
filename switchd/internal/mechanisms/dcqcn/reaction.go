package dcqcn

import (
	"math"

	"gselab/switchd/device"
	"gselab/switchd/mechanism"
	"gselab/switchd/units"
)

// reactionPoint is what the variants of DCQCN share: a rate that is cut by
// alpha, and climbs back to a target by a timer and a byte counter. They differ
// in when they cut, how they estimate alpha, and how the target rises.
type reactionPoint struct {
	settings *device.DCQCNSettings
	line     units.Rate

	// notified says that a CNP has come. Until then nothing runs.
	notified bool
	// rate and target are the paper's Rc and Rt, in bits per second.
	rate, target float64
	alpha        float64
	// byTimer and byBytes count the increases since the last cut: the paper's T and BC.
	byTimer, byBytes int64
	counted          units.Bytes

	alphaAt, increaseAt units.Time
}

// begin is the first CNP.
func (p *reactionPoint) begin(now units.Time) {
	s := p.settings
	rate := float64(p.line)
	if s.FirstRate > 0 {
		rate = p.scaled(max(s.FirstRate, s.MinRate))
	}
	*p = reactionPoint{
		settings: s, line: p.line, notified: true,
		rate: rate, target: rate, alpha: s.InitialAlpha,
		alphaAt: now + s.AlphaInterval, increaseAt: units.Never,
	}
}

func (p *reactionPoint) Start(flow *mechanism.Flow, _ *mechanism.Limits) {
	p.line, p.notified = flow.LineRate, false
}

func (p *reactionPoint) gap(wire units.Bytes) units.Time {
	return units.Time(float64(8*wire) * float64(units.Second) / p.rate)
}

// cut lowers the rate, and restarts the timer and the byte counter.
func (p *reactionPoint) cut(at units.Time) {
	s := p.settings
	if s.ClampTarget == "always" || p.byBytes > 0 || p.byTimer > 0 && s.ClampTarget == "after-increase" {
		p.target = p.rate
	}
	kept := max(1-float64(p.alpha*s.DecreaseGain), float64(s.MinDecreaseFactor))
	p.rate = max(p.scaled(s.MinRate), p.rate*kept)
	p.byTimer, p.byBytes, p.counted, p.increaseAt = 0, 0, 0, at+s.IncreaseInterval
}

// increase raises the target by a step, and the rate half way to it.
func (p *reactionPoint) increase(step float64) {
	p.target = min(p.target+step, float64(p.line))
	p.rate = (p.rate + p.target) / 2
}

// timerExpires reports whether the timer runs out, once more, by the time given.
// At line rate increases change nothing, so all of them are counted at once:
// a long silence then costs no more than a short one.
func (p *reactionPoint) timerExpires(by units.Time) bool {
	if p.increaseAt > by {
		return false
	}
	ticks := units.Time(1)
	if p.rate == float64(p.line) {
		ticks = mechanism.Ticks(by, p.increaseAt, p.settings.IncreaseInterval)
	}
	p.byTimer += int64(ticks)
	p.increaseAt += ticks * p.settings.IncreaseInterval
	return true
}

// counterExpires counts a packet, and reports whether the byte counter ran out.
func (p *reactionPoint) counterExpires(wire units.Bytes) bool {
	p.counted += wire
	if p.settings.ByteCounter == 0 || p.counted < p.settings.ByteCounter {
		return false
	}
	p.counted = 0
	p.byBytes++
	return true
}

// stages returns the lesser and the greater of two counts of increases. Without
// a byte counter, both are the timer's.
func (p *reactionPoint) stages(byTimer, byBytes int64) (least, most int64) {
	if p.settings.ByteCounter == 0 {
		return byTimer, byTimer
	}
	return min(byTimer, byBytes), max(byTimer, byBytes)
}

// decayAlpha runs the ticks of alpha's timer up to now, as ticks without a CNP.
func (p *reactionPoint) decayAlpha(now units.Time) {
	s := p.settings
	ticks := mechanism.Ticks(now, p.alphaAt, s.AlphaInterval)
	p.alpha *= math.Pow(1-s.G, float64(ticks))
	p.alphaAt += ticks * s.AlphaInterval
}

// raiseAlpha converts its product so that no processor fuses it with the sum,
// which would round differently.
func (p *reactionPoint) raiseAlpha() {
	p.alpha = float64(p.alpha*(1-p.settings.G)) + p.settings.G
}

func (p *reactionPoint) scaled(setting units.Rate) float64 {
	return float64(max(1, mechanism.Scale(setting, p.line)))
}
