package roce

import "gselab/switchd/units"

// Silence is no evidence of loss, since queues can outlast any timer. So with an automatic
// nic.ack_timeout a sender that gets no ACK resends nothing. It sends a probe, which follows
// its packets through their queues and says how far it has got. The receiver then names what is missing.

const (
	// silenceMargin is how many times the recent delay of ACKs is added to the wait before a probe.
	silenceMargin = 2
	// ackRun is how many ACKs one may stand for, by overtaking them, before they are taken for lost.
	ackRun = 4
	// retryRounds is how many times the retry limit a flow may try in all while its peer answers.
	retryRounds = 8
	// mostDoublings keeps the wait from overflowing.
	mostDoublings = 30
)

// prober is a sender's state since its last progress.
type prober struct {
	silentSince units.Time
	// discounted counts the timeouts that a sign of the peer has taken back.
	discounted int
	doublings  uint8
	// due says that the next packet is a probe, and out that one has gone since the last resend.
	due, out bool
	// resent says that the silence includes a recovery.
	resent bool
	// ignored says that the last answer to a probe was a plain ACK, as from a standard responder.
	ignored bool
}

// timesOut reports whether a sender must go back without being told to. A standard responder takes a probe for
// a duplicate and names nothing that is missing, so InfiniBand's rule holds: resend after the ACK timeout.
func (q *sender) timesOut(now units.Time) bool {
	return q.probe.ignored && now-q.probe.silentSince >= q.parameters.AckTimeout
}

func (p *prober) ranOut(packetsOut bool) {
	p.due = packetsOut
	p.doublings = min(p.doublings+1, mostDoublings)
}

// peerAlive takes back the timeouts so far. It stops in the end, for a path that passes nothing but probes.
func (q *sender) peerAlive(retryLimit int) {
	if q.probe.discounted < (retryRounds-1)*(retryLimit+1) {
		q.probe.discounted += q.timeouts
		q.timeouts = 0
	}
}

func (t *timeouts) probeWait(now units.Time, q *sender) units.Time {
	wait := firstProbeWait(&q.parameters) + silenceMargin*t.ackDelay.At(now)
	if wait > q.parameters.AckTimeout>>q.probe.doublings {
		return q.parameters.AckTimeout
	}
	return wait << q.probe.doublings
}

// measure learns from an ACK how long the queues are.
func (t *timeouts) measure(now units.Time, q *sender, acked uint64) {
	if q.log != nil {
		q.log.Acknowledged(now, q.window.Acked, acked, &q.parameters)
	}
	// A silence says nothing of the queues if it includes a recovery, or ACKs that were lost.
	delay := now - q.probe.silentSince - q.parameters.RoundTrip
	if delay > 0 && !q.probe.resent && acked-q.window.Acked <= uint64(ackRun*t.settings.AckEvery) {
		t.ackDelay.Note(now, delay)
		t.silence.delay.Note(now, max(0, min(delay, now-t.silence.newsAt-q.parameters.RoundTrip)))
	}
}

// confirmLoss reports whether a report of a missing packet is news, and if so ends the silence.
// The answer to a probe is not, if the sender has gone back since that left.
func (t *timeouts) confirmLoss(now units.Time, q *sender, packet uint64, answersProbe, drained bool) bool {
	switch {
	case q.log != nil:
		if !q.log.Lost(now, packet, drained, &q.parameters) {
			return false
		}
	case answersProbe && !q.probe.out:
		return false
	}
	if answersProbe && q.probe.out {
		t.stats.AckTimeouts++
		if q.log == nil && q.board == nil && !q.key.reads {
			q.slow.begin(&q.window)
		}
	}
	q.probe.due, q.probe.out, q.probe.resent = false, false, true
	t.noteNews(now, q)
	return true
}
