package roce

import (
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/congestion"
	"gselab/switchd/internal/nic"
	"gselab/switchd/mechanism"
	"gselab/switchd/units"
)

// resentFlag marks a packet that is sent again under selective repeat, so that the receiver does not take it for a late one.
const resentFlag = frame.BECN

// transmitter makes the next frame of a sender whose turn has come.
type transmitter struct {
	stats    *device.NICCounters
	settings *device.NICSettings
	packets  *packetizer
	admitter *admitter
	timeouts *timeouts
	paths    *pathChoice

	// sending is the queue pair whose packet is between Produce and Departing.
	sending *sender
	last    produced
	// Every data packet has dataFlags, and one that is sent again also resentFlags.
	dataFlags, resentFlags frame.Flags
}

func (t *transmitter) chooseFlags(h *nic.Host) {
	if !h.V1 {
		t.dataFlags = frame.ECT
	}
	if h.Has(mechanism.Selective) {
		t.resentFlags = resentFlag
	}
}

func (t *transmitter) next(now units.Time, q *sender) *frame.Frame {
	t.sending = q
	if q.probe.due {
		return t.probe(now, q)
	}
	if t.settings.MessageCredits && t.settings.ReceiveBuffers > 0 && q.needsCredits() {
		return t.creditRequest(now, q)
	}
	w := &q.window
	number := q.recovery.Next(w)
	again := number < w.Highest
	t.last = produced{number: number, pacedUntil: q.sendAt, again: again}
	f := t.packets.packet(t.packets.shapeOf(q, number), q.peer, q.peerQP)
	f.PSN, f.SrcPort, f.Priority = uint32(number)&psnMask, q.sourcePort, q.priority
	f.Flags |= t.dataFlags
	if t.packets.extensionSize > 0 {
		t.packets.chassis.Extend(f)
	}
	q.recovery.Sent(w, number)
	if q.board != nil {
		q.board.Stamp(now, number, f.Payload)
		q.limits.OneMore = false
	} else if q.log != nil {
		q.log.Sent(now, w, number)
	}
	if q.history != nil {
		t.record(now, q, number, f)
	}
	if again {
		t.stats.RetransmittedPackets++
		f.Flags |= t.resentFlags
	} else if q.feed != nil {
		q.feed.Sent(now)
	}
	w.Highest = max(w.Highest, number+1)
	if q.key.reads { // the request stands for every packet of its answer
		w.Highest = q.transfers[0].end
	}
	if !q.answers() && t.wantsAck(now, q, f, again) {
		f.Flags |= frame.AckRequest
	}
	if t.admitter.admission != nil {
		t.admitter.sent(now, q, f)
	}
	if !q.answers() {
		t.timeouts.sent(now, q, f.Flags&frame.AckRequest != 0)
	}
	q.controller.Sent(congestion.Packet{Now: now, Wire: f.Wire(), Payload: units.Bytes(f.Payload)}, &q.limits)
	q.sendAt = q.limits.Next
	if q.staticRate > 0 {
		q.holdUntil(now + congestion.Gap(q.staticRate, f.Wire()))
	}
	return f
}

// record chooses a packet's entropy, and notes how it leaves.
func (t *transmitter) record(now units.Time, q *sender, number uint64, f *frame.Frame) {
	again := number < q.window.Highest
	if again {
		t.paths.resent(now, q, number)
	}
	f.SrcPort = t.paths.pick(now, q)
	q.history.Add(&q.window, number)
	*q.history.At(number) = departure{at: now, payload: f.Payload, entropy: f.SrcPort, again: again}
}

// wantsAck asks with every nic.ack_every'th packet, and with any whose ACK the
// sender would otherwise miss: to complete, to open its window, or to feed its timer.
func (t *transmitter) wantsAck(now units.Time, q *sender, f *frame.Frame, again bool) bool {
	q.unasked++
	if int(q.unasked) < t.settings.AckEvery && !again && !f.EndsMessage() &&
		2*uint64(q.unasked) < q.limit && q.sendable() && now < q.askedAt+q.windowTimeout()/4 &&
		(q.board == nil || 2*int(q.unasked) < q.limits.Window) {
		return false
	}
	q.unasked, q.askedAt = 0, now
	return true
}

// probe returns a WRITE of no bytes with a PSN that is already acknowledged, which a
// standard responder would take for a duplicate. Only a reader's asks for no ACK.
func (t *transmitter) probe(now units.Time, q *sender) *frame.Frame {
	f := t.packets.packet(shape{opcode: frame.OpWriteOnlyImm, arg: uint32(q.recovery.Frontier(&q.window)) & psnMask}, q.peer, q.peerQP)
	f.PSN, f.SrcPort, f.Priority = uint32(q.window.Acked-1)&psnMask, t.paths.pick(now, q), q.priority
	if t.admitter.admission != nil {
		t.admitter.admission.Sent(now, f)
	}
	f.Flags &^= frame.AckRequest
	if !q.key.reads {
		f.Flags |= frame.AckRequest
	}
	t.stats.Probes++
	q.probe.due, q.probe.out = false, true
	if !q.answers() {
		t.timeouts.restart(now, q)
	} else if !q.sendable() {
		t.admitter.announce(now, q, 0)
	}
	return f
}

// creditRequest takes the turn of the next packet.
func (t *transmitter) creditRequest(now units.Time, q *sender) *frame.Frame {
	c := q.credits
	if t.admitter.admission != nil { // that packet has not gone after all
		q.announced += t.packets.wireOf(q, q.recovery.Next(&q.window))
	}
	c.askDue = false
	if !q.awaited {
		t.timeouts.restart(now, q)
	}
	posted := uint32(c.paid) + uint32(len(c.unpaid))
	f := t.packets.packet(shape{opcode: frame.OpAck, arg: frame.SyndromeAck<<24 | posted&psnMask}, q.peer, q.peerQP)
	f.PSN, f.SrcPort, f.Priority = uint32(q.window.Acked)&psnMask, t.paths.pick(now, q), q.priority
	return f
}
