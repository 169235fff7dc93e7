package gse

import (
	"cmp"
	"math"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/wiring"
	"gselab/switchd/units"
)

// feedbackShare multiplies a host's dynamic PFC threshold. Feedback keeps slow
// DGSQs short, so a small buffer can go to the few that need it.
const feedbackShare = 4

// throttle feeds a DGSQ's depth back to its NIC (4). Past the waterline the NIC
// is told to stop sending to that one destination, and then, as the DGSQ
// drains, how much more it may send. Each word expires, so any may be lost.
//
// A DGSQ needs to hold about a round trip of whatever rate it is granted, so
// the waterline follows its recent grants: a slow one takes little of the
// host's ingress memory, and leaves the rest to the host's other flows.
type throttle struct {
	horizon units.Time
	// watched says that a packet has come, under a scheme with feedback.
	watched bool
	// recent sums the grants up to recentAt, fading with the horizon.
	recent   float64
	recentAt units.Time
	// toldAt is the time of the last feedback, and zero while the NIC is free.
	toldAt units.Time
	// announced is what the account will have been offered when the WRITEs under way end.
	announced units.Bytes
}

// Horizon returns the time over which a DGSQ's grants count towards its waterline. It is half as long
// again as it takes to hear from the NIC and then get a grant, which lets a throttled flow regain its rate.
func Horizon(host device.Port, span wiring.Span, quantum units.Bytes) units.Time {
	return 3 * (span.RoundTrip + 2*host.LongestDelay() + host.Rate.TimeFor(2*quantum)) / 2
}

// Waterline returns gse.waterline, or that of a DGSQ with these recent grants whose host has this much room.
func Waterline(s *device.GSESettings, quantum, recent, room units.Bytes) units.Bytes {
	return cmp.Or(s.Waterline, quantum+min(recent, room*2/3))
}

func (s *stage) waterline(now units.Time, q *dgsq) units.Bytes {
	q.recent *= math.Exp(float64(q.recentAt-now) / float64(q.horizon))
	q.recentAt = now
	return Waterline(s.settings, s.terms.Quantum, units.Bytes(q.recent), s.room(q.host))
}

// room returns the memory that a host may use before it is paused.
func (s *stage) room(host *chassis.Port) units.Bytes {
	return s.Buffer.PortThreshold(host.Index, s.Settings.PFC.Alpha)
}

// foresee makes up for an ingress too small to hold a round trip of packets: it
// asks that far ahead for the rest of a WRITE, whose first packet gives its length.
func (s *stage) foresee(q *dgsq, f *frame.Frame) {
	if f.Opcode == frame.OpWriteFirst {
		q.announced = max(q.announced, q.account.Offered) + units.Bytes(f.Arg)/s.Settings.NIC.Payload*s.FullFrame(s.Settings)
	}
	if needed := q.host.Rate.BytesIn(q.horizon); s.room(q.host) < needed {
		q.account.Foreseen = min(q.announced, q.account.Offered+needed*2/3)
	}
}

// watchDepth follows the arrival of a packet.
func (s *stage) watchDepth(now units.Time, q *dgsq) {
	if !q.watched || q.toldAt == 0 && now > q.recentAt+q.horizon { // a new burst is taken to be served at line rate
		q.recent, q.recentAt = float64(q.host.Rate.BytesIn(q.horizon)), now
	}
	q.watched = true
	if q.bytes > s.waterline(now, q) && q.toldAt == 0 {
		s.allow(now, q, 0)
	}
}

// drained follows a grant of this much credit.
func (s *stage) drained(now units.Time, q *dgsq, granted units.Bytes) {
	if !q.watched {
		return
	}
	room := s.waterline(now, q) - q.bytes
	q.recent += float64(granted)
	switch {
	case q.toldAt == 0 || room <= 0:
	case room > q.host.Rate.BytesIn(q.horizon)/2 || q.bytes == 0 && q.account.Open(s.terms.Quantum):
		s.unthrottle(now, q)
	default:
		s.allow(now, q, room)
	}
}

// renewThrottle keeps the NIC stopped while its DGSQ waits, and frees it after.
func (s *stage) renewThrottle(now units.Time, q *dgsq) {
	switch {
	case q.toldAt == 0 || now < q.toldAt+q.account.Timeout:
	case q.account.Settled():
		s.unthrottle(now, q)
	default:
		s.allow(now, q, 0)
	}
}

func (s *stage) allow(now units.Time, q *dgsq, bytes units.Bytes) {
	q.toldAt = now
	s.feedBack(now, q.host, uint32(q.key.dst), uint8(q.key.class), bytes, 2*q.account.Timeout)
}

func (s *stage) unthrottle(now units.Time, q *dgsq) {
	q.toldAt = 0
	s.feedBack(now, q.host, uint32(q.key.dst), uint8(q.key.class), 0, 0)
}

// feedBack limits what a host sends to dst for a time.
func (s *stage) feedBack(now units.Time, host *chassis.Port, dst uint32, class uint8, bytes units.Bytes, within units.Time) {
	f := s.Control(frame.Feedback, host.Peer, nil)
	f.Src, f.Opcode, f.GSE.Offset, f.Arg = dst, class, uint32(bytes), nanoseconds(within)
	s.stats.Feedbacks++
	s.Enqueue(now, host, f)
}
