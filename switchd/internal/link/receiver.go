package link

import (
	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/units"
)

// ackFields are in the scratch bytes of a LinkAck. The epoch is the sender's.
type ackFields struct{ epoch uint32 }

var ackView = frame.NewView[ackFields]()

// The Opcode of a LinkAck.
const (
	// opAck confirms the frames before the number in Arg.
	opAck = iota
	// opNAK does too, and asks for the rest again.
	opNAK
	// opRestart asks the receiver to expect the number zero next.
	opRestart
)

// receiver passes a link's frames on once each, and in order.
type receiver struct {
	epoch            uint32
	expected, latest uint16
	// inGap says that the expected frame is missing, and nak that the next reply asks for it.
	inGap, nak bool
	// due says that a reply waits for the wire. It is made when it gets there.
	due   bool
	timer *chassis.Timer
}

// take reports whether f is the next frame, and otherwise ends it.
func (e *end) take(now units.Time, f *frame.Frame) bool {
	r, number := &e.receiver, f.Unsequence()
	replayBegins := int16(number-r.latest) <= 0
	r.latest = number
	ahead := int16(number - r.expected)
	if ahead > 0 && (!r.inGap || replayBegins) {
		r.inGap, r.nak = true, true
		e.confirm(now)
	} else {
		r.timer.NoLaterThan(now + e.port.TimeFor(ackSpacing(e.sender.capacity)))
	}
	if ahead != 0 {
		e.stats.DiscardedFrames++
		e.chassis.Consume(f)
		return false
	}
	r.expected++
	r.inGap, r.nak = false, false
	return true
}

func (e *end) restart(epoch uint32) {
	e.receiver = receiver{epoch: epoch, due: true, timer: e.receiver.timer}
}

func (e *end) confirm(now units.Time) {
	e.receiver.due = true
	e.port.Claim(now, true)
}

func (e *end) reply() *frame.Frame {
	r, opcode := &e.receiver, uint8(opAck)
	if r.nak {
		opcode = opNAK
	}
	r.due, r.nak = false, false
	r.timer.Set(units.Never)
	return e.message(opcode, r.epoch, r.expected)
}

func (e *end) message(opcode uint8, epoch uint32, number uint16) *frame.Frame {
	f := e.chassis.Control(frame.LinkAck, e.port.Peer, nil)
	f.Opcode, f.Arg = opcode, uint32(number)
	ackView.Of(f).epoch = epoch
	return f
}
