package lockstep

import (
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/units"
)

// MaxPacket is the longest packet on a link: a full payload, room for every header and an extension, and the trailer.
const MaxPacket = frame.MaxPayload + 256 + frame.MaxExtension + trailerSize

const (
	minWire = frame.MinSize + frame.PreambleAndGap
	// maxLookahead, in smallest frames, keeps a long link from needing a huge
	// receive buffer. Looking less far ahead than the delay is always safe.
	maxLookahead = 1024
	// spareSlots covers syncs, of which a window has a handful, and rounding.
	spareSlots = 32
)

// lookahead is how far a node may run beyond its neighbour's promise.
func lookahead(p device.Port) units.Time {
	return max(1, min(p.Delay, p.Rate.TimeFor(maxLookahead*minWire)))
}

// Window returns the most packets that can be waiting for a node, however long
// it is kept from reading. A neighbour runs at most one lookahead past this
// node's promise, which is at most one lookahead past the last promise read
// from that neighbour, and each promise may reach to the end of a frame.
func Window(ports []device.Port) int {
	slots := 0
	for _, p := range ports {
		slots += int((2*p.Rate.BytesIn(lookahead(p))+2*MaxPacket)/minWire) + spareSlots
	}
	return slots
}
