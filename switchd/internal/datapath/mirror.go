package datapath

import (
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/units"
)

// mirror is an ERSPAN source session. It stands in the place of Switch.forward,
// so a switch without one pays nothing.
type mirror struct {
	*Switch
	sequence uint32
	bytes    []byte
}

func (m *mirror) matches(f *frame.Frame) bool {
	if !f.IsRoCE() {
		return m.Mirror.NAKs && f.Kind.Reply() == frame.Nak
	}
	return m.Mirror.CNPs && f.Opcode == frame.OpCNP ||
		m.Mirror.NAKs && f.Opcode == frame.OpAck && f.Syndrome() == frame.SyndromeSequenceNAK
}

func (m *mirror) forwardAndCopy(now units.Time, in *chassis.Port, f *frame.Frame) {
	if !m.matches(f) {
		m.forward(now, in, f)
		return
	}
	m.bytes = m.Encode(m.bytes[:0], f)
	copied := m.Control(frame.Mirror, m.Mirror.Collector, m.bytes)
	copied.Priority, copied.Size = 0, frame.MirrorSize(len(m.bytes))
	copied.SrcPort, copied.PSN, copied.QP = m.Mirror.Session, m.sequence, uint32(in.Index)
	m.sequence++
	m.Counters.Mirror.Copies++
	m.forward(now, in, f)

	// Admit puts no limit on a switch's own frames, and no pause can slow these.
	if out := m.RouteToHost(now, copied, copied.Dst); out != nil && out.Queued(chassis.Lane(copied)) > m.Buffer.Threshold(m.alpha) {
		m.Drop(copied, out, device.DropBufferFull)
	} else {
		m.Pass(now, out, copied)
	}
}
