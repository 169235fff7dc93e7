package balance

import (
	"math/bits"

	"gselab/switchd/frame"
)

// PoolBits is the size of a turn pool.
const PoolBits = 64

// Turns is a source route: a pool with the output port of each switch on the
// way, the first in the highest bits. It travels in a frame's scratch bytes.
// The zero value is no route.
type Turns struct {
	Pool uint64
	// Pointer is the number of bits that are still to be followed.
	Pointer uint8
}

// TurnBits returns the width of a turn at a switch with this many ports.
func TurnBits(ports int) uint8 { return uint8(max(1, bits.Len(uint(ports-1)))) }

// Then returns the route with one more turn at its end, and whether that fits.
func (t Turns) Then(port uint16, width uint8) (Turns, bool) {
	return Turns{t.Pool<<width | uint64(port), t.Pointer + width}, t.Pointer+width <= PoolBits
}

// Next returns the first turn and the route after it, if there is a turn.
func (t Turns) Next(width uint8) (port uint16, rest Turns, ok bool) {
	if t.Pointer < width {
		return 0, Turns{}, false
	}
	t.Pointer -= width
	return uint16(t.Pool >> t.Pointer & (1<<width - 1)), t, true
}

// turnFields are a route in a frame's scratch bytes.
type turnFields struct {
	poolHigh, poolLow uint32
	_, _, _           uint16
	pointer           uint8
}

var turnView = frame.NewView[turnFields]()

// TurnsOf reads the route in a frame.
func TurnsOf(f *frame.Frame) Turns {
	fields := turnView.Of(f)
	return Turns{uint64(fields.poolHigh)<<32 | uint64(fields.poolLow), fields.pointer}
}

// Put writes the route into a frame.
func (t Turns) Put(f *frame.Frame) {
	fields := turnView.Of(f)
	fields.poolHigh, fields.poolLow, fields.pointer = uint32(t.Pool>>32), uint32(t.Pool), t.Pointer
}
