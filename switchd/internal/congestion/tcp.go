package congestion

import (
	"math"

	"gselab/switchd/device"
	"gselab/switchd/units"
)

// leastHalved is the smallest window that a halving leaves.
const leastHalved = 2

// tcp is Reno's window, in packets, with Jacobson's timeout. It does not pace.
type tcp struct {
	none
	minTimeout units.Time
	reno
	// beforeTimeout is what Restore returns to.
	beforeTimeout reno
	// smoothed is the round trip, or 0 before the first is measured.
	smoothed, deviation units.Time
	// backOffs counts the timeouts since a packet was last delivered.
	backOffs int
}

type reno struct {
	size, threshold int
	// delivered counts towards the next step of congestion avoidance.
	delivered int
}

// NewTCP returns a TCP-style congestion window.
func NewTCP(*device.Settings, units.Rate) Controller { return new(tcp) }

func (t *tcp) Restart() {
	*t = tcp{reno: reno{threshold: math.MaxInt}}
}

func (t *tcp) Open(packets int, minTimeout units.Time) { t.size, t.minTimeout = packets, minTimeout }

func (t *tcp) Size() int { return t.size }

// Delivered grows only a window that is in use, as nothing has tested the rest of it.
func (t *tcp) Delivered(packets, inFlight int) {
	t.backOffs = 0
	switch {
	case t.size < t.threshold:
		t.size = max(t.size, min(t.size+packets, t.threshold, 2*inFlight))
	case inFlight >= t.size:
		if t.delivered += packets; t.delivered >= t.size {
			t.delivered -= t.size
			t.size++
		}
	}
}

func (t *tcp) Halve() {
	half := max(t.size/2, leastHalved)
	t.reno = reno{size: min(t.size, half), threshold: half}
}

func (t *tcp) Collapse() {
	if t.backOffs == 0 {
		t.beforeTimeout = t.reno
		t.Halve()
	}
	t.size = 1
	t.backOffs++
}

func (t *tcp) Restore() { t.reno = t.beforeTimeout }

func (t *tcp) Measured(roundTrip units.Time) {
	if t.smoothed == 0 {
		t.smoothed, t.deviation = roundTrip, roundTrip/2
		return
	}
	off := roundTrip - t.smoothed
	t.deviation += (max(off, -off) - t.deviation) / 4
	t.smoothed += off / 8
}

// Timeout puts the minimum on the margin: behind a steady queue the deviation falls to nothing.
func (t *tcp) Timeout(longest units.Time) units.Time {
	if t.smoothed == 0 {
		return longest
	}
	timeout := t.smoothed + max(4*t.deviation, t.minTimeout)
	for i := 0; i < t.backOffs && timeout < longest; i++ {
		timeout *= 2
	}
	return min(timeout, longest)
}
