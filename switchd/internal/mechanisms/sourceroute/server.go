package sourceroute

import (
	"cmp"
	"slices"

	"gselab/switchd/device"
	"gselab/switchd/internal/balance"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/units"
)

// flow is what the manager books: all that a host sends one way.
type flow struct {
	src uint32
	way
}

type booking struct {
	flow
	// turns is zero while the flow waits.
	turns  balance.Turns
	endsAt units.Time
	ended  bool
}

// server is the fabric manager.
type server struct {
	*paths
	settings *device.ManagerSettings
	counters *device.ManagerCounters
	send     func(units.Time, message)

	byFlow map[flow]*booking
	// bookings are in order of arrival. Those that have ended stay until the next review.
	bookings []*booking
	spares   chassis.Spares[booking]
	waiting  int
	// freed says that room was made since the last review, on which those that wait have first call.
	freed bool
	// A review visits every booking, so there is at most one in each gap.
	timer           *chassis.Timer
	gap, reviewedAt units.Time
}

func newServer(c *chassis.Chassis, send func(units.Time, message)) *server {
	s := &server{
		paths: newPaths(c.Config), settings: &c.Settings.Manager, counters: &c.Counters.Manager, send: send,
		byFlow: map[flow]*booking{}, gap: longestTrip(c.Config),
	}
	s.timer = c.NewTimer(s.review)
	return s
}

func (s *server) takeMessage(now units.Time, m message) {
	f := flow{m.from, m.way}
	if !s.knows(f) {
		return
	}
	b, renews := s.byFlow[f], m.turns.Pointer > 0
	if b != nil && (m.opcode == giveBack || renews && m.turns != b.turns) {
		s.end(now, b)
		b = nil
	}
	if m.opcode != ask || renews && !s.isPath(f, m.turns) {
		return
	}
	if b == nil {
		b = s.book(now, f, m.turns)
	}
	b.endsAt = now + m.lease
	s.reviewAt(b.endsAt)
	if !renews {
		s.answer(now, b)
	}
}

// book takes a new flow, or one that has turns from before the manager restarted.
func (s *server) book(now units.Time, f flow, turns balance.Turns) *booking {
	b := s.spares.Take()
	*b = booking{flow: f, turns: turns}
	s.bookings, s.byFlow[f] = append(s.bookings, b), b
	s.counters.Bookings++
	if turns.Pointer > 0 {
		s.load(f, turns, 1, s.rateOf(f))
		return b
	}
	s.waiting++
	switch {
	case !s.freed && s.admit(b):
	case !s.connects(f):
		s.end(now, b)
	default:
		s.counters.Deferred++
	}
	return b
}

// rateOf returns what a flow reserves.
func (s *server) rateOf(f flow) units.Rate {
	if !s.settings.Admission {
		return 0
	}
	return reservationOn(s.settings, s.wiring[f.src][f.link])
}

// reservationOn returns manager.rate, or that of the link on which a flow starts.
func reservationOn(s *device.ManagerSettings, link device.Port) units.Rate {
	return cmp.Or(s.Rate, link.Rate)
}

func (s *server) admit(b *booking) bool {
	b.turns = s.find(b.flow, s.rateOf(b.flow))
	if b.turns.Pointer == 0 {
		return false
	}
	s.load(b.flow, b.turns, 1, s.rateOf(b.flow))
	s.waiting--
	s.counters.Routes++
	return true
}

func (s *server) answer(now units.Time, b *booking) {
	m := message{opcode: granted, to: b.src, way: b.way, turns: b.turns}
	if b.turns.Pointer == 0 && !b.ended {
		m.opcode = deferred
	}
	s.send(now, m)
}

func (s *server) end(now units.Time, b *booking) {
	if b.turns.Pointer == 0 {
		s.waiting--
	} else {
		s.load(b.flow, b.turns, -1, -s.rateOf(b.flow))
		s.freed = s.waiting > 0
	}
	b.ended = true
	delete(s.byFlow, b.flow)
	s.counters.Bookings--
	if s.freed {
		s.reviewAt(now)
	}
}

func (s *server) reviewAt(at units.Time) { s.timer.NoLaterThan(max(at, s.reviewedAt+s.gap)) }

// review ends the leases that have run out, and admits what now fits, oldest first.
func (s *server) review(now units.Time) {
	s.reviewedAt = now
	s.bookings = slices.DeleteFunc(s.bookings, func(b *booking) bool {
		if !b.ended && b.endsAt <= now {
			s.end(now, b)
		}
		if b.ended {
			s.spares.Keep(b)
		}
		return b.ended
	})
	for _, b := range s.bookings {
		if s.freed && b.turns.Pointer == 0 && s.admit(b) {
			s.answer(now, b)
		}
		s.reviewAt(b.endsAt)
	}
	s.freed = false
}
