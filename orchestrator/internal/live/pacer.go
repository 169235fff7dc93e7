package live

import (
	"time"

	"gselab/orchestrator/internal/spec/input"
	"gselab/switchd/units"
)

const (
	// A step is due after this much wall time, while frames move and while none do.
	busyStep = 100 * time.Millisecond
	idleStep = 500 * time.Millisecond
)

// pacer says when the next step is due, in wall time.
type pacer struct {
	slowdown float64
	due      time.Time
	paused   bool
	// changed is closed, and replaced, when paused changes.
	changed chan struct{}
	// step is nil unless a paused lab is being advanced.
	step *manualStep
}

// A manualStep is lab time that a user has asked for.
type manualStep struct {
	// left may be read once over is closed.
	left units.Time
	over chan struct{}
}

func (p *pacer) labTimeOf(wall time.Duration) units.Time {
	return units.Time(float64(wall)/p.slowdown) * units.Nanosecond
}

// timer returns nil if no step will fall due.
func (p *pacer) timer() <-chan time.Time {
	switch {
	case p.step != nil:
		return time.After(0)
	case p.paused:
		return nil
	}
	return time.After(time.Until(p.due))
}

// take notes that a step of up to this length begins, and returns its length.
func (p *pacer) take(length units.Time) units.Time {
	if p.step != nil {
		length = min(length, p.step.left)
		p.step.left -= length
		if p.step.left == 0 {
			p.endStep()
		}
		return length
	}
	// Time that a busy machine has lost is not made up for.
	if behind := time.Now().Add(-busyStep); p.due.Before(behind) {
		p.due = behind
	}
	p.due = p.due.Add(time.Duration(length.Nanoseconds() * p.slowdown))
	return length
}

// hurry makes the next step due now.
func (p *pacer) hurry() { p.due = time.Now() }

func (p *pacer) setPaused(paused bool) {
	p.endStep()
	if paused == p.paused {
		return
	}
	close(p.changed)
	p.paused, p.changed = paused, make(chan struct{})
	p.hurry()
}

func (p *pacer) beginStep(by units.Time) (*manualStep, error) {
	if p.step != nil {
		return nil, input.Errorf("the lab is taking a step, of which %v is left; wait for it, or end it with `gselab pause`", p.step.left)
	}
	p.setPaused(true)
	p.step = &manualStep{left: by, over: make(chan struct{})}
	return p.step, nil
}

func (p *pacer) endStep() {
	if p.step != nil {
		close(p.step.over)
		p.step = nil
	}
}
