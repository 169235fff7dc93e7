package recovery

import "gselab/switchd/units"

// peakMemory is how many times its own length a delay is remembered.
const peakMemory = 8

// Peak is the longest recent delay of some kind.
type Peak struct{ value, until units.Time }

// Note takes in a delay that has just ended.
func (p *Peak) Note(now, delay units.Time) {
	if delay >= p.At(now) {
		p.value, p.until = delay, now+peakMemory*delay
	}
}

// At returns the delay, or zero if it is forgotten.
func (p *Peak) At(now units.Time) units.Time {
	if now > p.until {
		return 0
	}
	return p.value
}
