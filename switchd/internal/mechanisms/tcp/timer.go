package tcp

import (
	"cmp"

	"gselab/switchd/device"
	"gselab/switchd/mechanism"
	"gselab/switchd/units"
)

const (
	// timeoutQueue is the sudden queue that the timeout outlasts: 200 us at 100 Gb/s.
	timeoutQueue = 2500 * units.KB
	// timeoutTrips is its least margin, in idle round trips.
	timeoutTrips = 4
)

// minTimeout returns tcp.min_timeout, or a margin that suits the path.
func minTimeout(s *device.TCPSettings, flow *mechanism.Flow) units.Time {
	return cmp.Or(s.MinTimeout, max(flow.PathRate.TimeFor(timeoutQueue), timeoutTrips*flow.RoundTrip))
}

// timer is Jacobson's retransmission timeout.
type timer struct {
	margin, longest units.Time
	// smoothed is the round trip, or 0 before the first is measured.
	smoothed, deviation units.Time
	// backOffs counts the timeouts since a packet was last delivered.
	backOffs int
}

func (t *timer) measure(roundTrip units.Time) {
	if t.smoothed == 0 {
		t.smoothed, t.deviation = roundTrip, roundTrip/2
		return
	}
	off := roundTrip - t.smoothed
	t.deviation += (max(off, -off) - t.deviation) / 4
	t.smoothed += off / 8
}

// timeout puts the minimum on the margin: behind a steady queue the deviation falls to nothing.
// It is zero until a round trip is measured.
func (t *timer) timeout() units.Time {
	if t.smoothed == 0 {
		return 0
	}
	timeout := t.smoothed + max(4*t.deviation, t.margin)
	for i := 0; i < t.backOffs && timeout < t.longest; i++ {
		timeout *= 2
	}
	return timeout
}
