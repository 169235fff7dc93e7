package minbandwidth

import (
	"math"
	"math/bits"

	"gselab/switchd/frame"
	"gselab/switchd/mechanism"
	"gselab/switchd/units"
)

// wholePort is a share of 100%.
const wholePort = 1 << 24

// minBandwidth is ASI's scheduler. Each waiting priority is due its minimum
// share and an equal part of what those leave. The one that is furthest behind
// its due sends next, so there are no rounds, and no class is strict.
type minBandwidth struct {
	shares [frame.Priorities]int64
	ports  []portState
}

type portState struct {
	// ahead is how far each priority has run ahead, in bytes times wholePort.
	ahead [frame.Priorities]int64
	// ready is the mask of the last Pick.
	ready uint8
}

func newArbiter(c *mechanism.Chassis) mechanism.Arbiter {
	a := &minBandwidth{ports: make([]portState, len(c.Ports))}
	for priority, share := range settings.Of(c.Settings).Shares {
		a.shares[priority] = int64(share * wholePort)
	}
	return a
}

func (a *minBandwidth) Pick(port *mechanism.Port, ready uint8) uint8 {
	l := &a.ports[port.Index]
	l.ready = ready
	picked, least := 0, int64(math.MaxInt64)
	for rest := ready; rest != 0; rest &= rest - 1 {
		if priority := bits.TrailingZeros8(rest); l.ahead[priority] <= least {
			picked, least = priority, l.ahead[priority]
		}
	}
	// Leads count from the hindmost, so an idle priority saves nothing up.
	for rest := ready; rest != 0; rest &= rest - 1 {
		l.ahead[bits.TrailingZeros8(rest)] -= least
	}
	return uint8(picked)
}

func (a *minBandwidth) Charge(port *mechanism.Port, sender uint8, wire units.Bytes) {
	l := &a.ports[port.Index]
	spare := int64(wholePort)
	for rest := l.ready; rest != 0; rest &= rest - 1 {
		spare -= a.shares[bits.TrailingZeros8(rest)]
	}
	spare /= int64(bits.OnesCount8(l.ready))
	for rest := l.ready; rest != 0; rest &= rest - 1 {
		priority := bits.TrailingZeros8(rest)
		l.ahead[priority] -= int64(wire) * (a.shares[priority] + spare)
	}
	l.ahead[sender] += int64(wire) * wholePort
}
