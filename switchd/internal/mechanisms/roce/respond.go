package roce

import (
	"slices"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/nic"
	"gselab/switchd/internal/recovery"
	"gselab/switchd/units"
)

// responder takes in the frames of the queue pairs that peers post on, and delivers their messages.
type responder struct {
	host      *nic.Host
	sequencer *sequencer
	replier   *replier
	gaps      *gapReporter
	buffers   *receiveBuffers
	answerer  *answerer
	control   *congestionControl

	byQP   map[uint64]*receiver
	recent *receiver
	// partsSeen counts the parts of striped messages, by source and tag.
	partsSeen map[uint64]uint32
}

// peerKey makes a number of a peer's choosing, a queue pair or a tag, unique.
func peerKey(peer, number uint32) uint64 { return uint64(peer)<<32 | uint64(number) }

func (p *responder) lookUp(f *frame.Frame) *receiver {
	key, h := peerKey(f.Src, f.QP), p.host
	r := p.byQP[key]
	if r == nil {
		r = p.sequencer.newReceiver(f.Src, f.QP&^1, parametersFor(h, f.Src))
		if h.Congestion.Needs.Window { // its peer wants to know of each packet
			r.holder, _ = r.recovery.(recovery.Holder)
		}
		if len(p.byQP) == 0 { // many hosts never have another
			chassis.KeepWarm(h.Chassis, r)
		}
		p.byQP[key] = r
	}
	return r
}

func (p *responder) receive(now units.Time, in *chassis.Port, f *frame.Frame) {
	r := p.recent
	if r == nil || r.peer != f.Src || r.peerQP != f.QP&^1 {
		r = p.lookUp(f)
		p.recent = r
	}
	switch {
	case f.Opcode == frame.OpCNP:
		p.control.takeCNP(now, r.answer, f)
	case f.Opcode == frame.OpAck && f.Syndrome() == frame.SyndromeSequenceNAK:
		p.answerer.takeNAK(now, r.answer, f)
	case f.IsProbe():
		p.takeProbe(now, in, r, f)
	case f.Opcode == frame.OpReadRequest || f.Opcode == frame.OpFetchAdd:
		p.sequencer.noteArrival(now, in, r, f)
		p.answerer.answer(now, r, f)
	case f.Opcode == frame.OpAck:
		p.sequencer.noteArrival(now, in, r, f)
		p.buffers.takeCreditRequest(now, r, f)
	default:
		p.sequencer.noteArrival(now, in, r, f)
		p.takeData(now, r, f)
	}
}

func (p *responder) takeData(now units.Time, r *receiver, f *frame.Frame) {
	before := r.recovery.Expected()
	number := r.numberOf(f)
	if opensSend(f) && p.buffers.refuses(now, r, f, number) {
		return
	}
	if p.sequencer.take(now, r, f, number) {
		if r.account != nil {
			p.buffers.charge(now, r, f)
		}
		if f.EndsMessage() {
			p.endMessage(r, f, number)
		}
	}
	// A packet that fills a gap is acknowledged for those that came early.
	expected := r.recovery.Expected()
	if f.Flags&frame.AckRequest != 0 && number < expected || expected > before+1 {
		p.replier.acknowledgeAll(now, r)
	}
	if r.holder == nil {
		p.gaps.watch(now, r)
	} else if number > expected {
		p.replier.acknowledgeRun(now, r, number)
	}
	if r.echo&echoDue != 0 {
		p.replier.acknowledgeAll(now, r)
	}
	if len(r.notices) > 0 {
		p.deliver(now, r)
	}
}

// takeProbe tells the sender of a probe what has arrived, or what is missing.
func (p *responder) takeProbe(now units.Time, in *chassis.Port, r *receiver, f *frame.Frame) {
	r.noteWayBack(in, f)
	if f.Flags&frame.AckRequest == 0 {
		p.answerer.takeProbe(now, r, f)
		return
	}
	r.refused, r.probed = false, true // an RNR NAK may be what was lost
	expected := r.recovery.Expected()
	r.complete = p.host.Congestion.Needs.Window && unwrap(f.Arg, expected) <= int64(expected)
	p.replier.acknowledgeAll(now, r)
	r.complete = false
	if r.holder == nil { // a sender with a window finds its losses itself
		p.gaps.probed(now, r, f)
	}
}

func (p *responder) endMessage(r *receiver, f *frame.Frame, number uint64) {
	r.messages++
	if f.Opcode >= frame.OpWriteFirst {
		p.host.Counters.NIC.WriteRequests++
	}
	if f.HasImmediate() {
		r.notices = append(r.notices, notice{number, f.Arg})
	}
}

// deliver tells the application, in order, of the messages that are whole.
func (p *responder) deliver(now units.Time, r *receiver) {
	slices.SortFunc(r.notices, func(a, b notice) int { return int(int64(a.packet - b.packet)) })
	for len(r.notices) > 0 && r.notices[0].packet < r.recovery.Expected() {
		tag, otherParts := r.notices[0].immediate&device.MaxTag, r.notices[0].immediate>>partsShift
		r.notices = slices.Delete(r.notices, 0, 1)
		key := peerKey(r.peer, tag)
		if p.partsSeen[key] < otherParts {
			p.partsSeen[key]++
			continue
		}
		delete(p.partsSeen, key)
		p.host.Deliver(now, r.peer, tag)
	}
}
