package datapath

import (
	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/units"
)

// signalMemoryPerPort holds about a thousand signals.
const signalMemoryPerPort = 64 * units.KiB

// signalMemory is a switch's memory, apart from its packet buffer, for the ACKs, CNPs, probes and messages
// of the fabric that find the buffer full. No flow control covers them, and data that a lossless
// fabric rightly holds would otherwise crowd out the frames that let it drain.
type signalMemory struct{ size, used units.Bytes }

func isSignal(f *frame.Frame) bool {
	return chassis.Lane(f) >= chassis.ControlLane || f.IsProbe() ||
		f.Priority == frame.CNPPriority && !f.IsData() && (f.Kind.IsTransport() || f.IsRoCE())
}

// take reports whether there is room. A fault takes the same share of this memory as of the buffer.
func (m *signalMemory) take(cost units.Bytes, lost units.Fraction) bool {
	if float64(m.used+cost) > float64(m.size)*float64(1-lost) {
		return false
	}
	m.used += cost
	return true
}

// release frees this memory first, and returns what is left for the buffer to free.
func (m *signalMemory) release(cost units.Bytes) units.Bytes {
	freed := min(cost, m.used)
	m.used -= freed
	return cost - freed
}
