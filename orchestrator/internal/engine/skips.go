package engine

import "gselab/switchd/units"

// Skips is what a fast-forwarded run has left out so far.
type Skips struct {
	// Stretches are in order of time, and do not touch. Their number is bounded, so neighbours may have been joined.
	Stretches []Stretch
	// Bytes are the message bytes that were skipped, of AllBytes that have crossed the fabric.
	Bytes, AllBytes units.Bytes
	// Hindrance says what kept most of the others in packets, such as "the rates did not settle". It may be empty.
	Hindrance string
}

// Stretch is lab time in which messages advanced without packets.
type Stretch struct {
	From, Until units.Time
	// Skipped is less than its length if it was joined from several.
	Skipped units.Time
}
