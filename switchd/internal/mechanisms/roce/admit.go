package roce

import (
	"gselab/switchd/frame"
	"gselab/switchd/internal/nic"
	"gselab/switchd/units"
)

// admitter asks the scheme's admission about each packet, and keeps it told of what waits.
type admitter struct {
	// admission is nil if the scheme has none.
	admission  nic.Admission
	packets    *packetizer
	scheduler  *scheduler
	timeouts   *timeouts
	clearances *clearances
}

// admits reports whether the queue pair's next packet may go, and otherwise makes it wait for Resume.
func (a *admitter) admits(now units.Time, q *sender) bool {
	if wire, cleared := a.demand(now, q); cleared && a.admission.Admits(q.peer, q.priority, wire) {
		q.announced -= wire
		return true
	}
	if !q.awaited && !q.answers() { // a resend that gets no grant counts towards the retry limit
		a.timeouts.restart(now, q)
	}
	a.scheduler.awaitAdmission(q)
	return false
}

// demand sees to it that the admission knows of the next packet. It returns its size, and whether it is cleared, if it must be.
func (a *admitter) demand(now units.Time, q *sender) (wire units.Bytes, cleared bool) {
	if q.probe.due {
		wire = a.packets.probeWire()
		a.announce(now, q, max(q.announced, wire))
		return wire, true
	}
	next := q.recovery.Next(&q.window)
	wire = a.packets.wireOf(q, next)
	if q.announced < wire { // a new message, or more to resend than was foreseen
		a.announce(now, q, a.packets.wireFrom(q, next))
	}
	return wire, !a.clearances.needed() || a.clearances.cleared(now, q, next)
}

// announce brings the admission's idea of what a queue pair has to send up to date.
func (a *admitter) announce(now units.Time, q *sender, wire units.Bytes) {
	if a.admission == nil {
		return
	}
	if more := wire - q.announced; more != 0 {
		q.announced = wire
		a.admission.Demand(now, q.peer, q.priority, more)
	}
	if wire == 0 && a.clearances.needed() {
		a.clearances.withdraw(now, q)
	}
}

// foresee announces one more packet, so that it need not wait for those before it to go before it is asked for.
func (a *admitter) foresee(now units.Time, q *sender, number uint64) {
	if a.admission != nil {
		a.announce(now, q, q.announced+a.packets.wireOf(q, number))
	}
}

// extend adds the packets from first on to what is announced, as if they had been part of the message before them.
func (a *admitter) extend(now units.Time, q *sender, first uint64) {
	if q.announced > 0 {
		a.announce(now, q, q.announced+a.packets.wireFrom(q, first))
	}
}

// sent tells the admission of a data packet that goes.
func (a *admitter) sent(now units.Time, q *sender, f *frame.Frame) {
	if a.clearances.needed() && nic.IsScheduled(f) {
		a.clearances.use(q)
	}
	asks := f.Flags & frame.AckRequest
	a.admission.Sent(now, f)
	// A window needs its ACKs, whatever the admission thinks, and so does a sender that must now wait for its feed.
	if q.board != nil || q.slow.size > 0 || q.feed != nil && !q.sendable() {
		f.Flags |= asks
	}
	if q.answers() && !q.sendable() {
		a.announce(now, q, 0)
	}
}
