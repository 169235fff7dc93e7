package roce

import (
	"fmt"

	"gselab/switchd/device"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/recovery"
	"gselab/switchd/units"
)

// timeouts runs the senders' ACK timers, and decides what a silence means.
type timeouts struct {
	stats     *device.NICCounters
	settings  *device.NICSettings
	scheduler *scheduler
	control   *congestionControl
	paths     *pathChoice
	poster    *poster

	awaiting deadlines
	timer    *chassis.Timer
	// probes says that nic.ack_timeout is automatic.
	probes bool
	// ackDelay is what the queues have lately added to the wait for an ACK.
	ackDelay recovery.Peak
	silence  silence
}

func (t *timeouts) timeoutOf(now units.Time, q *sender) units.Time {
	switch {
	case q.window.Acked == q.window.Highest:
		return q.parameters.AckTimeout
	case t.followsWindow(q):
		return q.windowTimeout()
	case t.probes && q.askedUpTo > q.window.Acked:
		return t.probeWait(now, q)
	default:
		return q.parameters.AckTimeout
	}
}

// followsWindow reports whether a queue pair goes by the timeout of its congestion window, and does not probe.
func (t *timeouts) followsWindow(q *sender) bool {
	return q.board != nil && (q.limits.Timeout > 0 || !t.probes)
}

// restart starts a queue pair's ACK timer anew, or stops it if no answer is due.
func (t *timeouts) restart(now units.Time, q *sender) {
	if q.window.Acked == q.window.Highest && (q.credits == nil || !q.credits.holds(q.window.Highest)) {
		q.awaited = false
		return
	}
	timeout := t.timeoutOf(now, q)
	q.fullWait = timeout == q.parameters.AckTimeout
	if t.awaiting.set(q, now+timeout) {
		t.timer.NoLaterThan(q.deadline)
	}
}

// sent sees to it that the timer runs once a packet has left. The wait
// for a probe starts with the first that asks for an ACK, as none is due before.
func (t *timeouts) sent(now units.Time, q *sender, asks bool) {
	first := asks && q.askedUpTo <= q.window.Acked && t.probes && !t.followsWindow(q)
	if asks {
		q.askedUpTo = q.window.Highest
	}
	if first {
		q.probe = prober{silentSince: now, resent: q.probe.resent}
	}
	if first || !q.awaited {
		t.restart(now, q)
	}
}

// advance moves a queue pair on to the first packet that is not acknowledged, and starts its wait anew.
func (t *timeouts) advance(now units.Time, q *sender, acked uint64) {
	t.noteNews(now, q)
	q.slow.advance(&q.window, acked)
	q.probe = prober{silentSince: now, out: q.probe.out}
	q.window.Acked, q.timeouts, q.refusals = acked, 0, 0
	t.restart(now, q)
}

// delivered follows an ACK that shows new packets to have arrived, be they only after a gap.
func (t *timeouts) delivered(now units.Time, q *sender, expected uint64) {
	q.timeouts, q.probe.discounted = 0, 0
	if q.awaited && expected == q.window.Acked {
		t.restart(now, q)
	}
}

// check fires the overdue timers. Each starts again with the next packet sent.
func (t *timeouts) check(now units.Time) {
	for q := t.awaiting.overdue(now); q != nil; q = t.awaiting.overdue(now) {
		t.expire(now, q)
	}
	if t.silence.armed {
		t.checkSilence(now)
	}
	t.timer.NoLaterThan(t.awaiting.next())
}

// expire probes or resends, or past the retry limit fails the queue pair's messages.
func (t *timeouts) expire(now units.Time, q *sender) {
	outstanding := q.window.Acked < q.window.Highest
	if outstanding && (q.fullWait || t.followsWindow(q) || q.timesOut(now)) {
		t.stats.AckTimeouts++
	}
	if q.fullWait { // a shorter timeout must not make a flow give up sooner
		q.timeouts++
	}
	if q.timeouts > t.settings.RetryLimit {
		t.poster.giveUp(now, q, fmt.Sprintf("retry limit exceeded: no acknowledgement in %d timeouts", q.timeouts+q.probe.discounted))
		return
	}
	if outstanding {
		t.paths.timedOut(now, q)
	}
	switch {
	case !outstanding:
		q.credits.askDue = true
	case t.followsWindow(q) || !t.probes:
		t.control.timeOut(now, q)
		q.probe.due = t.probes && q.fullWait // to learn whether the peer is still there
	case q.timesOut(now):
		t.control.timeOut(now, q)
		q.probe.resent, q.probe.doublings = true, mostDoublings // from now on each wait is whole, and counts
	default:
		q.probe.ranOut(q.recovery.Frontier(&q.window) > q.window.Acked)
	}
	if q.waiting == forAdmission { // it asks again, which keeps its timer running
		t.scheduler.unschedule(q)
	}
	t.scheduler.schedule(now, q)
}
