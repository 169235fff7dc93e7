package congestion

import "gselab/switchd/units"

// Gap returns the time from the start of one packet to the next at a rate. It rounds up, so that a sender never runs above it.
func Gap(rate units.Rate, wire units.Bytes) units.Time {
	t := rate.TimeFor(wire)
	if rate.BytesIn(t) < wire {
		t++
	}
	return t
}
