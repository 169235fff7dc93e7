package nic

import (
	"fmt"

	"gselab/switchd/units"
)

func (n *NIC) timeoutOf(now units.Time, q *sender) units.Time {
	longest := q.terms.AckTimeout
	switch {
	case q.window.Acked == q.window.Highest:
		return longest
	case n.timesItself(q):
		return q.flight.Timeout(longest)
	case n.probes && q.askedUpTo > q.window.Acked:
		return n.probeWait(now, q)
	default:
		return longest
	}
}

// timesItself reports whether a queue pair goes by the timeout of its congestion window.
func (n *NIC) timesItself(q *sender) bool { return q.flight != nil && (q.flight.measured || !n.probes) }

// await restarts a queue pair's ACK timer, or stops it if no answer is due.
func (n *NIC) await(now units.Time, q *sender) {
	if q.window.Acked == q.window.Highest && (q.credits == nil || !q.credits.holds(q.window.Highest)) {
		q.awaited = false
		return
	}
	timeout := n.timeoutOf(now, q)
	q.fullWait = timeout == q.terms.AckTimeout
	if n.awaiting.set(q, now+timeout) {
		n.ackTimer.NoLaterThan(q.deadline)
	}
}

// awaitAnswer sees to it that the timer runs once a packet has left. The wait
// for a probe starts with the first that asks for an ACK, as none is due before.
func (n *NIC) awaitAnswer(now units.Time, q *sender, asks bool) {
	first := asks && q.askedUpTo <= q.window.Acked && n.probes && !n.timesItself(q)
	if asks {
		q.askedUpTo = q.window.Highest
	}
	if first {
		q.probe = prober{quietSince: now, resent: q.probe.resent}
	}
	if first || !q.awaited {
		n.await(now, q)
	}
}

// checkTimeouts fires the overdue timers. Each starts again with the next packet sent.
func (n *NIC) checkTimeouts(now units.Time) {
	for q := n.awaiting.overdue(now); q != nil; q = n.awaiting.overdue(now) {
		n.timeOut(now, q)
	}
	if n.quiet.armed {
		n.checkQuiet(now)
	}
	n.ackTimer.NoLaterThan(n.awaiting.next())
}

// Progressed restarts the ACK timer of the queue pair that sends to peerQP, as a gate knows that its packets arrive.
func (n *NIC) Progressed(now units.Time, peerQP uint32) {
	if i := int(peerQP-firstQP) / 2; peerQP&1 != 0 && i < len(n.requesters) && n.requesters[i].awaited {
		n.await(now, n.requesters[i])
	}
}

// timeOut probes or resends, or past the retry limit fails the queue pair's messages.
func (n *NIC) timeOut(now units.Time, q *sender) {
	outstanding := q.window.Acked < q.window.Highest
	if outstanding && (q.fullWait || n.timesItself(q)) {
		n.stats.AckTimeouts++
	}
	if q.fullWait { // a shorter timeout must not make a flow give up sooner
		q.timeouts++
	}
	if q.timeouts > n.settings.RetryLimit {
		n.stats.RetriesExceeded++
		n.fail(now, q, fmt.Sprintf("retry limit exceeded: no acknowledgement in %d timeouts", q.timeouts+q.probe.pardoned))
		return
	}
	switch {
	case !outstanding:
		q.credits.askDue = true
	case n.timesItself(q):
		q.flight.collapse(&q.window)
		q.probe.due = n.probes && q.fullWait // to learn whether the peer is still there
	case n.probes:
		q.probe.ranOut(q.recovery.Frontier(&q.window) > q.window.Acked)
	default:
		q.recovery.Rewind(&q.window)
	}
	if q.waiting == itsGate { // it asks again, which keeps its timer running
		n.unschedule(q)
	}
	n.schedule(now, q)
}
