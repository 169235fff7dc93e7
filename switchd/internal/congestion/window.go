package congestion

import "gselab/switchd/units"

// Window is a Controller that limits the packets in flight, and so has to know their fate.
type Window interface {
	Controller
	// Open gives a new flow its first window and the least margin of its timeout, after Restart.
	Open(packets int, minTimeout units.Time)
	// Size returns how many packets may be in flight.
	Size() int
	// Delivered says that so many more packets have arrived, of those that were in flight.
	Delivered(packets, inFlight int)
	// Halve answers a loss or a mark. The caller sees to it that an episode has one.
	Halve()
	// Collapse answers a timeout, and Restore takes that back.
	Collapse()
	Restore()
	// Measured gives it the round trip of a packet that was sent once.
	Measured(roundTrip units.Time)
	// Timeout returns how long to wait for news of a packet, up to the ACK timeout.
	Timeout(longest units.Time) units.Time
}

// WindowOf returns the window that c is or wraps, or else nil.
func WindowOf(c Controller) Window {
	if held, wraps := c.(*static); wraps {
		c = held.Controller
	}
	w, _ := c.(Window)
	return w
}
