package nic

import (
	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/units"
)

// Silence is no evidence of loss, since queues can outlast any timer. So with an automatic
// nic.ack_timeout a sender that hears nothing resends nothing. It sends a probe, which follows
// its packets through their queues and says how far it has got. The receiver then names what is missing.

const (
	// silenceMargin is how many times the recent delay of ACKs is added to the wait before a probe.
	silenceMargin = 2
	// ackRun is how many ACKs one may stand for, by overtaking them, before they are taken for lost.
	ackRun = 4
	// pardons is how many times the retry limit a flow may try in all while its peer answers.
	pardons = 8
	// mostDoublings keeps the wait from overflowing.
	mostDoublings = 30
)

// prober is a sender's state since its last progress.
type prober struct {
	quietSince units.Time
	// pardoned counts the timeouts that a sign of the peer has taken back.
	pardoned  int
	doublings uint8
	// due says that the next packet is a probe, and out that one has gone since the last resend.
	due, out bool
	// resent says that the silence includes a recovery.
	resent bool
}

func (n *NIC) probeWait(now units.Time, q *sender) units.Time {
	wait := ProbeWait(&q.terms) + silenceMargin*n.ackDelay.At(now)
	if wait > q.terms.AckTimeout>>q.probe.doublings {
		return q.terms.AckTimeout
	}
	return wait << q.probe.doublings
}

func (p *prober) ranOut(packetsOut bool) {
	p.due = packetsOut
	p.doublings = min(p.doublings+1, mostDoublings)
}

// pardon takes back the timeouts so far, as the peer is there. It stops in the end, for a path that passes nothing but probes.
func (q *sender) pardon(retryLimit int) {
	if q.probe.pardoned < (pardons-1)*(retryLimit+1) {
		q.probe.pardoned += q.timeouts
		q.timeouts = 0
	}
}

// measure learns from an ACK how long the queues are.
func (n *NIC) measure(now units.Time, q *sender, acked uint64) {
	if q.log != nil {
		q.log.Acknowledged(now, q.window.Acked, acked, &q.terms)
	}
	// A silence says nothing of the queues if it includes a recovery, or ACKs that were lost.
	delay := now - q.probe.quietSince - q.terms.RoundTrip
	if delay > 0 && !q.probe.resent && acked-q.window.Acked <= uint64(ackRun*n.settings.AckEvery) {
		n.ackDelay.Note(now, delay)
		n.quiet.delay.Note(now, max(0, min(delay, now-n.quiet.heardAt-q.terms.RoundTrip)))
	}
}

func (n *NIC) probeWire() units.Bytes {
	return units.Bytes(n.sizeOf(shape{opcode: frame.OpWriteOnlyImm})) + frame.PreambleAndGap
}

// nextProbe returns a WRITE of no bytes with a PSN that is already acknowledged, which a
// standard responder would take for a duplicate. Only a reader's asks for no ACK.
func (n *NIC) nextProbe(now units.Time, q *sender) *frame.Frame {
	f := n.packet(shape{opcode: frame.OpWriteOnlyImm, arg: uint32(q.recovery.Frontier(&q.window)) & psnMask}, q.peer, q.peerQP)
	f.PSN, f.SrcPort, f.Priority = uint32(q.window.Acked-1)&psnMask, q.sourcePort, q.priority
	if n.gate != nil {
		n.gate.Sent(now, f)
	}
	f.Flags &^= frame.AckRequest
	if !q.key.reads {
		f.Flags |= frame.AckRequest
	}
	n.stats.Probes++
	q.probe.due, q.probe.out = false, true
	if !q.answers() {
		n.await(now, q)
	} else if !q.sendable() {
		n.announce(now, q, 0)
	}
	return f
}

// takeProbe tells the sender of a probe what has arrived, or what is missing.
func (n *NIC) takeProbe(now units.Time, in *chassis.Port, r *receiver, f *frame.Frame) {
	r.port, r.sourcePort, r.priority = in, f.SrcPort, f.Priority
	if f.Flags&frame.AckRequest == 0 {
		n.takeReadersProbe(now, r, f)
		return
	}
	r.refused, r.probed = false, true // an RNR NAK may be what was lost
	if r.reader == nil {
		n.acknowledgeAll(now, r)
	} else {
		r.reader.pardon(n.settings.RetryLimit)
	}
	if r.holder == nil { // a sender with a window finds its losses itself
		r.recovery.Probed(now, uint64(max(0, unwrap(f.Arg, r.recovery.Expected()))))
		n.watchGaps(now, r)
	}
}

// showLife keeps a sender from giving up while the packets after a gap still come. Its probes are queued behind them.
func (n *NIC) showLife(now units.Time, r *receiver) {
	if now < r.lifeAt || !n.probes {
		return
	}
	switch {
	case r.reader != nil:
		r.reader.pardon(n.settings.RetryLimit)
	case r.lifeAt != 0:
		r.probed = true
		n.acknowledgeAll(now, r)
		r.probed = false
	}
	r.lifeAt = now + AckTimeout(n.Config, r.peer)
}

// takeReadersProbe sends a probe after the answer to a READ, or asks for a request that never came.
func (n *NIC) takeReadersProbe(now units.Time, r *receiver, f *frame.Frame) {
	if q := r.answer; q != nil && unwrap(f.Arg, q.window.End) <= int64(q.window.End) {
		q.probe.due = true
		n.schedule(now, q)
		return
	}
	r.probed = true
	n.sendNAK(now, r, uint64(f.PSN+1), f.PSN+1)
}

// heeds reports whether a report of a missing packet is news. The answer
// to a probe is not, if the sender has gone back since that left.
func (n *NIC) heeds(now units.Time, q *sender, packet uint64, answersProbe, drained bool) bool {
	switch {
	case q.log != nil:
		if !q.log.Lost(now, packet, drained, &q.terms) {
			return false
		}
	case answersProbe && !q.probe.out:
		return false
	}
	if answersProbe && q.probe.out {
		n.stats.AckTimeouts++
		if q.log == nil && q.flight == nil && !q.key.reads {
			q.slow.begin(&q.window)
		}
	}
	q.probe.due, q.probe.out, q.probe.resent = false, false, true
	n.noteNews(now, q)
	return true
}
