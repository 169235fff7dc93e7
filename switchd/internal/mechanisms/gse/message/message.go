// Package message names the fields of GSE's control messages. Each has a view of the frame's
// scratch bytes, and may also use its Arg and Opcode. Requests, grants and markers are routed
// like data, so their SrcGSP and DstGSP are where a GSE header has them.
package message

import "gselab/switchd/units"

// Nanoseconds is a time span in a message.
type Nanoseconds uint32

// InNanoseconds rounds a time down, to a second at most.
func InNanoseconds(t units.Time) Nanoseconds {
	return Nanoseconds(min(t, units.Second) / units.Nanosecond)
}

// Time undoes InNanoseconds.
func (ns Nanoseconds) Time() units.Time { return units.Time(ns) * units.Nanosecond }
