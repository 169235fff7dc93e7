package nic

import (
	"slices"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/congestion"
	"gselab/switchd/internal/recovery"
	"gselab/switchd/units"
)

// receiver is a stream of packets into the NIC: what a peer posts on a queue
// pair, or the answer to a READ.
type receiver struct {
	recovery recovery.Receiver
	// Replies go back the way that the last packet came.
	port         *chassis.Port
	peer, peerQP uint32
	sourcePort   uint16
	priority     uint8
	// listed says that it is among the receivers with a gap to report.
	listed bool
	// refused says that an RNR NAK stands, which makes gaps no news.
	refused bool
	// probed says that the last to come was a probe.
	probed bool
	// owesCNP says that a CNP is due at notifyAt.
	owesCNP bool
	// messages counts the messages received: the AETH's MSN.
	messages uint32
	// notifyAt is the earliest time of the next CNP.
	notifyAt units.Time
	// lifeAt is when a packet after a gap is next answered as a probe would be.
	lifeAt units.Time
	// quiet is how long nothing must come for its NIC to count as drained.
	quiet units.Time
	// notices are the immediate data of messages that still lack a packet.
	notices []notice
	// reader is the queue pair whose READs it takes in; answer sends what the peer reads.
	reader, answer *sender
	// holder is set if it reports what it holds, and not what it misses.
	holder recovery.Holder
	// account is nil unless the peer has asked for message credits.
	account *account
}

type notice struct {
	packet    uint64
	immediate uint32
}

type receivers struct {
	notifier
	lender
	byQP           map[uint64]*receiver
	recent         *receiver
	readResponders []*sender
	gaps
	// lateness is by how much packets have lately been overtaken.
	lateness recovery.Peak
	// peersController is one like those of its peers.
	peersController congestion.Controller
	// partsSeen counts the parts of striped messages, by source and tag.
	partsSeen map[uint64]uint32
}

// peerKey makes a number of a peer's choosing, a queue pair or a tag, unique.
func peerKey(peer, number uint32) uint64 { return uint64(peer)<<32 | uint64(number) }

func (n *NIC) newReceiver(peer, peerQP uint32, t recovery.Terms) *receiver {
	return &receiver{peer: peer, peerQP: peerQP, quiet: quietTrips * t.RoundTrip, recovery: n.mechanisms.Recovery.NewReceiver(t, &n.lateness)}
}

func (n *NIC) receiverFor(f *frame.Frame) *receiver {
	if r := n.recent; r != nil && r.peer == f.Src && r.peerQP == f.QP&^1 {
		return r
	}
	key := peerKey(f.Src, f.QP)
	if n.recent = n.byQP[key]; n.recent == nil {
		n.recent = n.newReceiver(f.Src, f.QP&^1, n.termsFor(f.Src))
		n.recent.holder = n.holderOf(n.recent)
		n.byQP[key] = n.recent
	}
	return n.recent
}

// respond takes in a frame for a queue pair that the peer posts on.
func (n *NIC) respond(now units.Time, in *chassis.Port, f *frame.Frame) {
	r := n.receiverFor(f)
	if f.Opcode == frame.OpCNP {
		n.slowDown(now, r.answer, f)
		return
	}
	if f.Opcode == frame.OpAck && f.Syndrome() == frame.SyndromeSequenceNAK {
		n.answerAgain(now, r.answer, f)
		return
	}
	if f.IsProbe() {
		n.takeProbe(now, in, r, f)
		return
	}
	n.heard(now, in, r, f)
	if f.Opcode == frame.OpReadRequest || f.Opcode == frame.OpFetchAdd {
		n.answerRead(now, r, f)
		return
	}
	if f.Opcode == frame.OpAck {
		n.takeCreditRequest(now, r, f)
		return
	}
	before := r.recovery.Expected()
	number := r.numberOf(f)
	if n.lacksBuffer(now, r, f, number) {
		return
	}
	if n.take(now, r, f, number) {
		if r.account != nil {
			n.charge(now, r, f)
		}
		if f.EndsMessage() {
			n.endMessage(r, f, number)
		}
	}
	// A packet that fills a gap is acknowledged for those that came early.
	expected := r.recovery.Expected()
	if f.Flags&frame.AckRequest != 0 && number < expected || expected > before+1 {
		n.acknowledgeAll(now, r)
	}
	if r.holder == nil {
		n.watchGaps(now, r)
	} else if number > expected {
		n.acknowledgeRun(now, r, number)
	}
	if len(r.notices) > 0 {
		n.deliver(now, r)
	}
}

// numberOf takes a PSN from before the first packet for one far ahead.
func (r *receiver) numberOf(f *frame.Frame) uint64 {
	number := unwrap(f.PSN, r.recovery.Expected())
	if number < 0 {
		number += psnMask + 1
	}
	return uint64(number)
}

// heard notes the way back, and whether the packet is marked.
func (n *NIC) heard(now units.Time, in *chassis.Port, r *receiver, f *frame.Frame) {
	r.port, r.sourcePort, r.priority, r.probed = in, f.SrcPort, f.Priority, false
	if f.Flags&(frame.CE|frame.FECN) != 0 {
		n.marked(now, r, f)
	}
}

// take reports whether a packet's bytes are new and kept.
func (n *NIC) take(now units.Time, r *receiver, f *frame.Frame, number uint64) bool {
	expected := r.recovery.Expected()
	n.takenAt = now
	if number > expected {
		n.stats.OutOfOrderPackets++
		n.stats.OutOfSequence++
		n.showLife(now, r)
	}
	if r.recovery.Receive(now, number, f.Flags&resentFlag != 0) {
		n.stats.GoodputBytes += units.Bytes(f.Payload)
		return true
	}
	n.stats.DiscardedBytes += units.Bytes(f.Payload)
	if number < expected {
		n.stats.DuplicatePackets++
	}
	return false
}

func (n *NIC) endMessage(r *receiver, f *frame.Frame, number uint64) {
	r.messages++
	if f.Opcode >= frame.OpWriteFirst {
		n.stats.WriteRequests++
	}
	if f.HasImmediate() {
		r.notices = append(r.notices, notice{number, f.Arg})
	}
}

// deliver tells the application, in order, of the messages that are whole.
func (n *NIC) deliver(now units.Time, r *receiver) {
	slices.SortFunc(r.notices, func(a, b notice) int { return int(int64(a.packet - b.packet)) })
	for len(r.notices) > 0 && r.notices[0].packet < r.recovery.Expected() {
		tag, otherParts := r.notices[0].immediate&device.MaxTag, r.notices[0].immediate>>partsShift
		r.notices = slices.Delete(r.notices, 0, 1)
		if key := peerKey(r.peer, tag); n.partsSeen[key] < otherParts {
			n.partsSeen[key]++
		} else if delete(n.partsSeen, key); n.app != nil {
			n.app.Delivered(now, r.peer, tag)
		}
	}
}
