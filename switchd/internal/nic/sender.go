package nic

import (
	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/congestion"
	"gselab/switchd/internal/recovery"
	"gselab/switchd/units"
)

// maxUnacknowledged is half the PSN space, beyond which old and new look alike.
const maxUnacknowledged = psnMask / 2

// resentFlag marks a packet that is sent again under selective repeat, so that the receiver does not take it for a late one.
const resentFlag = frame.BECN

// sender is a stream of packets out of the NIC: what is posted on a queue pair,
// or the answer to a peer's READ.
type sender struct {
	window   recovery.Window
	recovery recovery.Sender
	// limit is the most packets that may be unacknowledged.
	limit uint64
	rate  congestion.Controller
	// flight is nil without a congestion window, and credits without message credits.
	flight  *flight
	credits *sendCredits
	// sendAt is the earliest start of the next packet.
	sendAt units.Time
	// transfers are the RDMA messages that are not yet acknowledged.
	transfers []transfer

	port         *chassis.Port
	peer, peerQP uint32
	sourcePort   uint16
	priority     uint8
	waiting      waitingFor
	// unasked counts the packets since the last that asked for an ACK, at askedAt.
	unasked int32
	askedAt units.Time
	// askedUpTo is what window.Highest was when one last left with that request.
	askedUpTo uint64

	terms recovery.Terms
	deadlineEntry
	probe prober
	slow  slowRestart
	// log is nil unless the receiver names the packets to resend.
	log                *recovery.SendLog
	timeouts, refusals int
	paceIndex          int
	// announced is what the gate has been told of and has not yet let through.
	announced units.Bytes

	key connectionKey
	// openedAt is the first packet of the queue pair's present flow.
	openedAt uint64
	// responses takes in the bytes of a queue pair that reads.
	responses *receiver
}

// answers reports whether q sends the answer to a READ, which nobody acknowledges.
func (q *sender) answers() bool { return q.peerQP&1 == 0 }

func (q *sender) sendable() bool {
	next := q.recovery.Next(&q.window)
	return q.probe.due || next < q.window.End && next-q.window.Acked < q.limit && q.slow.allows(next-q.window.Acked) &&
		(q.flight == nil || q.flight.hasRoom()) && (q.credits == nil || !q.credits.holds(next))
}

func (n *NIC) nextPacket(now units.Time, q *sender) *frame.Frame {
	w := &q.window
	if q.probe.due {
		return n.nextProbe(now, q)
	}
	if n.settings.MessageCredits && n.needsCredits(q) {
		return n.askForCredits(now, q)
	}
	if w.Highest == q.openedAt {
		n.openWindow(q)
	}
	number := q.recovery.Next(w)
	f := n.packet(n.shapeOf(q, number), q.peer, q.peerQP)
	f.PSN, f.SrcPort, f.Priority = uint32(number)&psnMask, q.sourcePort, q.priority
	if !n.V1 {
		f.Flags |= frame.ECT
	}
	q.recovery.Sent(w, number)
	if q.flight != nil {
		q.flight.sent(now, number)
	} else if q.log != nil {
		q.log.Sent(now, w, number)
	}
	again := number < w.Highest
	if again {
		n.stats.RetransmittedPackets++
		if n.mechanisms.Recovery.Selective {
			f.Flags |= resentFlag
		}
	}
	w.Highest = max(w.Highest, number+1)
	if q.key.reads { // the request stands for every packet of its answer
		w.Highest = q.transfers[0].end
	}
	if !q.answers() && n.wantsAck(now, q, f, again) {
		f.Flags |= frame.AckRequest
	}
	if n.gate != nil {
		asks := f.Flags & frame.AckRequest
		n.gate.Sent(now, f)
		if q.flight != nil || q.slow.size > 0 { // a window needs its ACKs, whatever the gate thinks
			f.Flags |= asks
		}
		if !q.sendable() && q.answers() {
			n.announce(now, q, 0)
		}
	}
	if !q.answers() {
		n.awaitAnswer(now, q, f.Flags&frame.AckRequest != 0)
	}
	q.sendAt = q.rate.Sent(now, f.Wire())
	return f
}
