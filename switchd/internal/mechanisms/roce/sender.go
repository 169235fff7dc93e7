package roce

import (
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/congestion"
	"gselab/switchd/internal/entropy"
	"gselab/switchd/internal/feed"
	"gselab/switchd/internal/recovery"
	"gselab/switchd/units"
)

// maxUnacknowledged is half the PSN space, beyond which old and new look alike.
const maxUnacknowledged = psnMask / 2

// sender is a stream of packets out of the NIC: what is posted on a queue pair,
// or the answer to a peer's READ.
type sender struct {
	window   recovery.Window
	recovery recovery.Sender
	// limit is the most packets that may be unacknowledged.
	limit      uint64
	controller congestion.Controller
	limits     congestion.Limits
	// board is nil without a congestion window, and credits without message credits.
	board   *recovery.Scoreboard
	credits *sendCredits
	// history is nil unless a path chooser, or a controller without a window, needs it.
	history *history
	// sendAt is the earliest start of the next packet: the later of limits.Next and heldUntil.
	sendAt units.Time
	// staticRate is zero unless it is below the link's.
	staticRate units.Rate
	// transfers are the RDMA messages that are not yet acknowledged.
	transfers []transfer
	// feed is nil unless one of them has had a rate. It then moves window.End, a packet at a time.
	feed *feed.Feed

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

	parameters recovery.Parameters
	deadlineEntry
	probe prober
	slow  slowRestart
	// log is nil unless the receiver names the packets to resend.
	log *recovery.SendLog
	// chooser is nil if all packets have sourcePort.
	chooser            entropy.Chooser
	timeouts, refusals int
	paceIndex          int
	heldUntil          units.Time
	// lineRate is that of the port when the sender first had it.
	lineRate units.Rate
	// announced is what the admission has been told of and has not yet admitted.
	announced units.Bytes
	// admittedAt is when it last stopped waiting for the admission.
	admittedAt units.Time
	// roomAt is when an ACK last found its congestion window shut.
	roomAt units.Time

	key connectionKey
	// openedAt is the first packet of the queue pair's present flow.
	openedAt uint64
	// responses takes in the bytes of a queue pair that reads.
	responses *receiver
}

// history has how each unacknowledged packet last left.
type history = recovery.Ring[departure]

type departure struct {
	at               units.Time
	payload, entropy uint16
	again            bool
}

// answers reports whether q sends the answer to a READ, which nobody acknowledges.
func (q *sender) answers() bool { return q.peerQP&1 == 0 }

// acknowledged reports whether ACKs answer q's packets.
func (q *sender) acknowledged() bool { return !q.answers() && !q.key.reads }

func (q *sender) sendable() bool {
	next := q.recovery.Next(&q.window)
	return q.probe.due || next < q.window.End && next-q.window.Acked < q.limit && q.slow.allows(next-q.window.Acked) &&
		(q.board == nil || q.hasRoom()) && (q.credits == nil || !q.credits.holds(next))
}

// hasRoom is for a sender with a congestion window.
func (q *sender) hasRoom() bool {
	return q.limits.OneMore || q.board.InFlight() < max(1, q.limits.Window)
}

// windowTimeout returns the timeout of a congestion window, or else the ACK timeout.
func (q *sender) windowTimeout() units.Time {
	if q.board != nil && q.limits.Timeout > 0 {
		return min(q.limits.Timeout, q.parameters.AckTimeout)
	}
	return q.parameters.AckTimeout
}

// holdUntil keeps the next packet back whatever the controller says. The sender must not be scheduled.
func (q *sender) holdUntil(at units.Time) {
	q.heldUntil = max(q.heldUntil, at)
	q.sendAt = max(q.sendAt, at)
}

// add appends a transfer, whose packets may go at once unless the sender has a feed.
func (q *sender) add(t transfer, payload units.Bytes) {
	t.first = q.window.End
	if last := len(q.transfers) - 1; last >= 0 {
		t.first = q.transfers[last].end
	}
	t.end = t.first + uint64((t.size+payload-1)/payload)
	if q.feed == nil {
		q.window.End = t.end
	}
	q.transfers = append(q.transfers, t)
}
