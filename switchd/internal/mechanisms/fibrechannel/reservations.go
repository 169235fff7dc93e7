package fibrechannel

import (
	"math"

	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/units"
)

// wholeLink is a link's capacity in shares.
const wholeLink = 1_000_000

// request is a wish for a connection.
type request struct {
	pair
	// ticket is the microsecond of the first try. Any clock would do: all links read the same number.
	ticket uint32
	// insists says that it keeps to one path, and claims every link of it.
	insists bool
}

func (r request) before(other request) bool {
	if r.ticket != other.ticket {
		return int32(r.ticket-other.ticket) < 0
	}
	return r.number() < other.number()
}

// reservations has what connections hold of a node's outgoing links. A refused request
// holds nothing, so there is no deadlock. But a link keeps room for the oldest
// that it has lately refused, so that one cannot be overtaken for ever.
type reservations struct {
	chassis *chassis.Chassis
	links   []linkReservations
	shares  [frame.Priorities]int
	// dedicated has the priorities of class 1, and barred those that it keeps off its links.
	connected, dedicated, barred uint8
}

type linkReservations struct {
	used         int
	claim        request
	claimedUntil units.Time
}

func newReservations(c *chassis.Chassis) reservations {
	s := c.Settings
	l := reservations{chassis: c, links: make([]linkReservations, len(c.Ports))}
	l.connected, l.dedicated = prioritiesOf(s, classDedicated, classFractional), prioritiesOf(s, classDedicated)
	for priority := range l.shares {
		l.shares[priority] = max(1, int(math.Floor(float64(s.FibreChannel.Fraction)*wholeLink+1e-6)))
		if has(l.dedicated, uint8(priority)) {
			l.shares[priority] = wholeLink
		}
	}
	if !s.FibreChannel.Intermix {
		l.barred = ^l.connected &^ (1 << frame.CNPPriority)
	}
	return l
}

// reserve reports whether a link had room for r.
func (l *reservations) reserve(now units.Time, out *chassis.Port, r request) bool {
	link, share := &l.links[out.Index], l.shares[r.priority]
	room := wholeLink - link.used
	if now < link.claimedUntil && link.claim.pair != r.pair && link.claim.before(r) {
		room -= l.shares[link.claim.priority]
	}
	if room < share {
		return false
	}
	link.used += share
	if link.claim.pair == r.pair {
		link.claimedUntil = 0
	}
	return true
}

// claim notes that r waits for a link, unless an older request does.
func (l *reservations) claim(now units.Time, out *chassis.Port, r request, trip units.Time) {
	if link := &l.links[out.Index]; now >= link.claimedUntil || link.claim.pair == r.pair || r.before(link.claim) {
		link.claim, link.claimedUntil = r, now+claimTrips*trip
	}
}

// confirm is for a reservation whose whole path has accepted it. Only now is other traffic barred.
func (l *reservations) confirm(now units.Time, out *chassis.Port, priority uint8) {
	if has(l.dedicated, priority) {
		chassis.Bar(out, now, l.barred)
	}
}

func (l *reservations) release(now units.Time, out *chassis.Port, priority uint8) {
	l.links[out.Index].used -= l.shares[priority]
	if has(l.dedicated, priority) {
		chassis.Bar(out, now, 0)
	}
}

// signal returns a message about one attempt at a connection. Requests go to
// its destination, and answers come from there.
func (l *reservations) signal(opcode uint8, p pair, attempt uint8) *frame.Frame {
	f := l.chassis.Control(frame.Circuit, p.dst, nil)
	f.Opcode, f.Src = opcode, p.src
	fields := connectionView.Of(f)
	fields.priority, fields.attempt = uint16(p.priority), attempt
	if isAnswer(f) {
		f.Src, f.Dst = p.dst, p.src
		fields.answeredBy = uint16(l.chassis.ID)
	}
	return f
}

func isAnswer(f *frame.Frame) bool { return f.Opcode >= opAccept && f.Opcode <= opUnreachable }

// pairOf returns the connection that a signal is about.
func pairOf(f *frame.Frame) pair {
	priority := uint8(connectionView.Of(f).priority % frame.Priorities)
	if isAnswer(f) {
		return pair{f.Dst, f.Src, priority}
	}
	return pair{f.Src, f.Dst, priority}
}

// kilobits is a rate as a request carries that of its slowest link.
func kilobits(rate units.Rate) uint32 { return uint32(max(1, min(rate/1000, math.MaxUint32))) }
