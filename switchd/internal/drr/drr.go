// Package drr shares a port by queues.strict and queues.weights, as every scheme does unless it has an arbiter of its own.
package drr

import (
	"math/bits"

	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/units"
)

// quantum is a turn of the heaviest priority, so that no weight makes long bursts.
const quantum = 2 * frame.MaxPayload

// strictDRR serves the strict priorities first, highest first, and the others
// by deficit round robin. A frame is charged after it is picked, since a NIC's
// next frame does not exist before; the overdraft carries into the next round.
type strictDRR struct {
	rounds []round
	strict uint8
	// Deficits count bytes times the heaviest weight, which keeps the shares exact.
	heaviest int32
	quanta   [frame.Priorities]int32
}

type round struct {
	deficit [frame.Priorities]int32
	current uint8
}

// New returns strict priority with deficit round robin below it.
func New(c *chassis.Chassis) chassis.Arbiter {
	a := &strictDRR{rounds: make([]round, len(c.Ports))}
	for _, priority := range c.Settings.Queues.Strict {
		a.strict |= 1 << priority
	}
	for priority, weight := range c.Settings.Queues.Weights {
		if a.strict>>priority&1 == 0 {
			a.quanta[priority], a.heaviest = quantum*int32(weight), max(a.heaviest, int32(weight))
		}
	}
	return a
}

// StrictPriorities spares a port most calls.
func (a *strictDRR) StrictPriorities() uint8 { return a.strict }

func (a *strictDRR) Pick(port *chassis.Port, ready uint8) uint8 {
	if strict := ready & a.strict; strict != 0 {
		return uint8(bits.Len8(strict) - 1)
	}
	r := &a.rounds[port.Index]
	for ready>>r.current&1 == 0 || r.deficit[r.current] <= 0 {
		r.deficit[r.current] = min(r.deficit[r.current], 0) // an idle priority saves nothing up
		r.current = (r.current + 1) % frame.Priorities
		if ready>>r.current&1 != 0 {
			r.deficit[r.current] += a.quanta[r.current]
		}
	}
	return r.current
}

func (a *strictDRR) Charge(port *chassis.Port, priority uint8, wire units.Bytes) {
	if a.strict>>priority&1 == 0 {
		a.rounds[port.Index].deficit[priority] -= int32(wire) * a.heaviest
	}
}
