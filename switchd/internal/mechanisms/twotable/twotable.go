package twotable

import (
	"math"
	"math/bits"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/mechanism"
	"gselab/switchd/units"
)

// InfiniBand's units of a weight and of the high limit.
const (
	weightUnit    = 64
	highLimitUnit = 4 * units.KiB
)

// twoTable is InfiniBand's arbiter: two weighted round robins, of which the
// high one goes first until it has sent its limit.
type twoTable struct {
	high, low table
	highLimit units.Bytes
	ports     []tablePlaces
}

type table struct {
	entries []device.ArbitrationEntry
	// listed is the mask of priorities that have an entry.
	listed uint8
}

// round is a port's place in one table.
type round struct {
	deficit [frame.Priorities]int32
	current uint8
}

// tablePlaces is how far one port has come.
type tablePlaces struct {
	high, low round
	// picked is the round to charge, or nil for a priority in neither table.
	picked *round
	// passed is what the high table has sent since the low one last did.
	passed units.Bytes
}

func newArbiter(c *mechanism.Chassis) mechanism.Arbiter {
	s := settings.Of(c.Settings)
	a := &twoTable{
		high: newTable(s.High), low: newTable(s.Low),
		highLimit: max(1, units.Bytes(s.HighLimit)*highLimitUnit), ports: make([]tablePlaces, len(c.Ports)),
	}
	if s.HighLimit == device.UnboundedHighLimit {
		a.highLimit = math.MaxInt64
	}
	return a
}

func newTable(entries []device.ArbitrationEntry) (t table) {
	for _, e := range entries {
		if e.Weight > 0 {
			t.entries, t.listed = append(t.entries, e), t.listed|1<<e.Priority
		}
	}
	return t
}

func (a *twoTable) Pick(port *mechanism.Port, ready uint8) uint8 {
	p := &a.ports[port.Index]
	lowWaits := ready&a.low.listed != 0
	if !lowWaits {
		p.passed = 0
	}
	switch {
	case ready&a.high.listed != 0 && p.passed < a.highLimit:
		p.picked = &p.high
		return a.high.next(p.picked, ready)
	case lowWaits:
		p.picked = &p.low
		return a.low.next(p.picked, ready)
	default:
		p.picked = nil
		return uint8(bits.Len8(ready) - 1)
	}
}

// next moves r to an entry that may send. What a frame overdraws comes off the
// priority's next turn, or large frames would get more than their weight.
func (t *table) next(r *round, ready uint8) uint8 {
	priority := t.entries[r.current].Priority
	for ready>>priority&1 == 0 || r.deficit[priority] <= 0 {
		r.deficit[priority] = min(r.deficit[priority], 0)
		r.current++
		if int(r.current) == len(t.entries) {
			r.current = 0
		}
		e := t.entries[r.current]
		priority = e.Priority
		if ready>>priority&1 != 0 {
			r.deficit[priority] += int32(e.Weight) * weightUnit
		}
	}
	return uint8(priority)
}

func (a *twoTable) Charge(port *mechanism.Port, priority uint8, wire units.Bytes) {
	p := &a.ports[port.Index]
	switch p.picked {
	case nil:
		return
	case &p.high:
		p.passed += wire
	default:
		p.passed = 0
	}
	p.picked.deficit[priority] -= int32(wire)
}
