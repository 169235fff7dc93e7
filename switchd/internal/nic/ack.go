package nic

import (
	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/units"
)

// wantsAck asks with every nic.ack_every'th packet, and with any whose ACK the
// sender would otherwise miss: to complete, to open its window, or to feed its timer.
func (n *NIC) wantsAck(now units.Time, q *sender, f *frame.Frame, again bool) bool {
	q.unasked++
	if int(q.unasked) < n.settings.AckEvery && !again && !f.EndsMessage() &&
		2*uint64(q.unasked) < q.limit && q.sendable() && now < q.askedAt+n.askInterval(q) &&
		(q.flight == nil || 2*int(q.unasked) < q.flight.Size()) {
		return false
	}
	q.unasked, q.askedAt = 0, now
	return true
}

func (n *NIC) askInterval(q *sender) units.Time {
	if q.flight != nil {
		return q.flight.Timeout(q.terms.AckTimeout) / 4
	}
	return q.terms.AckTimeout / 4
}

// hear takes in a frame for a queue pair that this NIC posts on.
func (n *NIC) hear(now units.Time, in *chassis.Port, q *sender, f *frame.Frame) {
	switch {
	case f.Opcode == frame.OpCNP:
		n.slowDown(now, q, f)
	case len(q.transfers) == 0:
		n.stats.DiscardedBytes += units.Bytes(f.Payload)
	case f.IsProbe() && q.responses != nil:
		n.takeProbe(now, in, q.responses, f)
	case f.IsData() && q.responses != nil:
		n.takeResponse(now, in, q, f)
	case f.Opcode == frame.OpAck:
		q.rate.Feedback(now, f)
		n.takeAck(now, q, f)
	}
}

func (n *NIC) slowDown(now units.Time, q *sender, cnp *frame.Frame) {
	if q == nil || len(q.transfers) == 0 {
		n.stats.CNPsIgnored++
		return
	}
	n.stats.CNPsReceived++
	q.rate.Feedback(now, cnp)
	if q.flight != nil {
		n.halve(q)
	}
}

// takeAck takes an ACK, which names the last packet received, or a NAK, which
// names the first one missing.
func (n *NIC) takeAck(now units.Time, q *sender, f *frame.Frame) {
	w := &q.window
	expected, syndrome := unwrap(f.PSN, w.Acked), f.Syndrome()
	if syndrome <= frame.SyndromeAck {
		expected++
	}
	if f.Flags&probedFlag != 0 && expected == int64(w.Acked) { // the peer is there, however many packets a full queue drops
		q.pardon(n.settings.RetryLimit)
	}
	if q.flight != nil && expected >= int64(w.Acked) && expected <= int64(w.Highest) {
		n.score(now, q, f, uint64(expected))
	}
	if expected > int64(w.Acked) && expected <= int64(w.Highest) {
		if syndrome <= frame.SyndromeAck && f.Flags&probedFlag == 0 { // any other stands in for an ACK that was lost
			n.measure(now, q, uint64(expected))
		}
		n.advance(now, q, uint64(expected))
	}
	switch {
	case syndrome == frame.SyndromeAck:
	case syndrome < frame.SyndromeAck:
		n.takeCredits(now, q, f)
	case syndrome == frame.SyndromeInvalidNAK && (q.openedAt != w.Acked || q.key.name != 0):
		n.fail(now, q, "the peer no longer knows the connection")
	case syndrome == frame.SyndromeInvalidNAK:
		n.reconnect(now, q)
	case syndrome < syndromeSACK:
		if expected == int64(w.Acked) {
			n.takeRNR(now, q, syndrome)
		}
	case f.PSN == 0 && q.openedAt == w.Acked && w.Acked&psnMask != 0:
		n.reconnect(now, q)
	case syndrome == frame.SyndromeSequenceNAK:
		n.stats.NAKsReceived++
		if n.mechanisms.Recovery.Selective {
			expected = unwrap(f.Arg&psnMask, w.Acked)
		}
		outstanding := expected >= int64(w.Acked) && expected < int64(w.Highest)
		if outstanding && n.heeds(now, q, uint64(expected), f.Flags&probedFlag != 0, f.Flags&drainedFlag != 0) {
			q.recovery.Missing(w, uint64(expected))
			if q.flight != nil {
				n.lose(q)
			}
		}
	}
	n.schedule(now, q)
	n.complete(now, q)
}

func (n *NIC) advance(now units.Time, q *sender, acked uint64) {
	n.noteNews(now, q)
	q.slow.advance(&q.window, acked)
	q.probe = prober{quietSince: now, out: q.probe.out}
	q.window.Acked, q.timeouts, q.refusals = acked, 0, 0
	n.await(now, q)
}
