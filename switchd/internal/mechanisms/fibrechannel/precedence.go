package fibrechannel

import (
	"math/bits"

	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/units"
)

// precedence serves connections before whatever the port's own scheduler would
// pick. Their sources keep to what they reserved, so they starve nothing else.
type precedence struct {
	chassis.Arbiter
	connected uint8
	overruled bool
}

// withPrecedence wraps the constructor of a port scheduler.
func withPrecedence(build func(*chassis.Chassis) chassis.Arbiter) func(*chassis.Chassis) chassis.Arbiter {
	return func(c *chassis.Chassis) chassis.Arbiter {
		return &precedence{Arbiter: build(c), connected: prioritiesOf(c.Settings, classDedicated, classFractional)}
	}
}

func (p *precedence) Pick(port *chassis.Port, ready uint8) uint8 {
	p.overruled = ready&p.connected != 0
	switch {
	case !p.overruled:
		return p.Arbiter.Pick(port, ready)
	case has(ready, frame.CNPPriority): // the status of what flows the other way
		return frame.CNPPriority
	}
	return uint8(bits.Len8(ready&p.connected) - 1)
}

func (p *precedence) Charge(port *chassis.Port, priority uint8, wire units.Bytes) {
	if !p.overruled {
		p.Arbiter.Charge(port, priority, wire)
	}
}
