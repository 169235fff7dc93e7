package roce

import (
	"fmt"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/congestion"
	"gselab/switchd/units"
)

// requester takes in the replies to the queue pairs that this NIC posts on.
type requester struct {
	stats     *device.NICCounters
	settings  *device.NICSettings
	selective bool
	scheduler *scheduler
	timeouts  *timeouts
	control   *congestionControl
	paths     *pathChoice
	poster    *poster
	reader    *reader
}

func (r *requester) receive(now units.Time, in *chassis.Port, q *sender, f *frame.Frame) {
	switch {
	case f.Opcode == frame.OpCNP:
		r.control.takeCNP(now, q, f)
	case len(q.transfers) == 0:
		r.stats.DiscardedBytes += units.Bytes(f.Payload)
	case f.Opcode == frame.OpAck:
		r.takeAck(now, q, f)
	case f.IsData() && q.responses != nil:
		r.reader.receive(now, in, q, f)
	}
}

// takeAck takes an ACK, which names the last packet received, or a NAK, which
// names the first one missing.
func (r *requester) takeAck(now units.Time, q *sender, f *frame.Frame) {
	w := &q.window
	expected, syndrome, probed := unwrap(f.PSN, w.Acked), f.Syndrome(), f.Flags&probedFlag != 0
	if syndrome <= frame.SyndromeAck {
		expected++
	}
	if probed && expected == int64(w.Acked) { // however many packets a full queue drops
		q.peerAlive(r.settings.RetryLimit)
	}
	if q.probe.out && expected == int64(w.Acked) {
		q.probe.ignored = !probed && syndrome <= frame.SyndromeAck
	}
	if q.board != nil || q.history != nil {
		r.report(now, q, f, expected)
	}
	if expected > int64(w.Acked) && expected <= int64(w.Highest) {
		if syndrome <= frame.SyndromeAck && !probed { // any other stands in for an ACK that was lost
			r.timeouts.measure(now, q, uint64(expected))
		}
		r.timeouts.advance(now, q, uint64(expected))
	}
	if syndrome != frame.SyndromeAck {
		r.takeSyndrome(now, q, f, expected)
	}
	if q.board != nil {
		q.keepAcksComing()
	}
	r.scheduler.schedule(now, q)
	r.poster.complete(now, q)
}

// report tells the path chooser and the controller what an acknowledgement shows, before the queue pair advances.
func (r *requester) report(now units.Time, q *sender, ack *frame.Frame, expected int64) {
	if q.chooser != nil {
		r.paths.acknowledged(now, q, ack)
	}
	switch {
	case expected > int64(q.window.Highest) || !r.control.wantsAcks:
	case expected < int64(q.window.Acked):
		r.control.takeOvertakenAck(now, q, ack)
	case q.board == nil:
		r.control.takeAck(now, q, ack, uint64(expected))
	case r.control.score(now, q, ack, uint64(expected)):
		r.timeouts.delivered(now, q, uint64(expected))
	}
}

func (r *requester) takeSyndrome(now units.Time, q *sender, f *frame.Frame, expected int64) {
	w := &q.window
	switch syndrome := f.Syndrome(); {
	case syndrome < frame.SyndromeAck:
		r.takeCredits(now, q, f)
	case syndrome == frame.SyndromeInvalidNAK && (q.openedAt != w.Acked || q.key.name != 0):
		r.poster.fail(now, q, "the peer no longer knows the connection")
	case syndrome == frame.SyndromeInvalidNAK:
		r.poster.repost(now, q)
	case syndrome < syndromeSACK:
		if expected == int64(w.Acked) {
			r.takeRNR(now, q, syndrome)
		}
	case f.PSN == 0 && q.openedAt == w.Acked && w.Acked&psnMask != 0:
		r.poster.repost(now, q)
	case syndrome == frame.SyndromeSequenceNAK:
		r.takeNAK(now, q, f, expected)
	}
}

func (r *requester) takeNAK(now units.Time, q *sender, f *frame.Frame, missing int64) {
	w := &q.window
	r.stats.NAKsReceived++
	if r.selective {
		missing = unwrap(f.Arg&psnMask, w.Acked)
	}
	outstanding := missing >= int64(w.Acked) && missing < int64(w.Highest)
	if outstanding && r.timeouts.confirmLoss(now, q, uint64(missing), f.Flags&probedFlag != 0, f.Flags&drainedFlag != 0) {
		feedback := r.control.begin(now, q, congestion.Loss)
		q.recovery.Missing(w, uint64(missing))
		r.control.tell(q, feedback)
	}
}

func (r *requester) takeCredits(now units.Time, q *sender, ack *frame.Frame) {
	if q.credits == nil {
		return
	}
	q.credits.take(ack)
	if q.window.Acked == q.window.Highest { // the peer is there, however long it has no buffer
		q.timeouts = 0
		r.timeouts.restart(now, q)
	}
}

// takeRNR waits as long as the receiver asks and then resends, up to a limit.
func (r *requester) takeRNR(now units.Time, q *sender, syndrome uint8) {
	r.stats.RNRNAKsReceived++
	q.refusals++
	if q.refusals > r.settings.RNRRetryLimit {
		r.stats.RNRRetriesExceeded++
		r.poster.fail(now, q, fmt.Sprintf("RNR retry limit exceeded: the receiver had no buffer %d times", q.refusals))
		return
	}
	r.scheduler.unschedule(q)
	q.awaited, q.probe.due = false, false
	q.probe.out, q.probe.resent = false, true
	q.recovery.Rewind(&q.window)
	q.holdUntil(now + rnrWait(syndrome%rnrCodes))
}
