package message

import (
	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/units"
)

// Stream names what one GSP sends to another at one priority.
type Stream struct {
	Src, Dst uint16
	// Priority is wide, so that a Stream is compared as one word.
	Priority uint32
}

// StreamOf returns the stream of a data packet, a marker or a request for markers.
func StreamOf(f *frame.Frame) Stream { return Stream{f.GSE.SrcGSP, f.GSE.DstGSP, uint32(f.Priority)} }

// marker has the fields of a marker, and of the request that it answers.
type marker struct {
	stampHigh, stampLow uint32
	srcGSP, dstGSP      uint16
}

var markerView = frame.NewView[marker]()

// NewMarkerRequest returns an egress's request to a stream's source, stamped with its time. It may also ask for no spraying.
func NewMarkerRequest(c *chassis.Chassis, s Stream, stamp units.Time, stopSpraying bool) *frame.Frame {
	f := newStamped(c, frame.MarkerRequest, s.Src, s, stamp)
	if stopSpraying {
		f.Flags = frame.BECN
	}
	return f
}

// NewMarker returns a marker, which repeats the stamp of its request and travels in the queues of the stream's data.
func NewMarker(c *chassis.Chassis, s Stream, stamp units.Time) *frame.Frame {
	return newStamped(c, frame.Marker, s.Dst, s, stamp)
}

func newStamped(c *chassis.Chassis, kind frame.Kind, toGSP uint16, s Stream, stamp units.Time) *frame.Frame {
	f := c.Control(kind, c.Directory.Prefixes[toGSP].Node, nil)
	f.Priority = uint8(s.Priority)
	*markerView.Of(f) = marker{stampHigh: uint32(stamp >> 32), stampLow: uint32(stamp), srcGSP: s.Src, dstGSP: s.Dst}
	return f
}

// Stamp returns the time in a marker or its request.
func Stamp(f *frame.Frame) units.Time {
	m := markerView.Of(f)
	return units.Time(m.stampHigh)<<32 | units.Time(m.stampLow)
}

// StopsSpraying reports whether a request for markers also asks for that.
func StopsSpraying(request *frame.Frame) bool { return request.Flags&frame.BECN != 0 }
