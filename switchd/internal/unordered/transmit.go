package unordered

import (
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/congestion"
	"gselab/switchd/internal/unordered/header"
	"gselab/switchd/units"
)

// transmitter makes the next frame of a sender whose turn has come.
type transmitter struct {
	*nicState
	scheduler *scheduler
	alarms    *alarms
	// last describes the last packet, for a trace.
	last device.Packet
}

func (t *transmitter) next(now units.Time, s *sender, entropy uint16) *frame.Frame {
	number := s.board.upcoming()
	again := number < s.board.next
	message := s.transferOf(number)
	offset := units.Bytes(number-message.first) * t.frames.payload
	payload := min(message.size-offset, t.frames.payload)
	if message.fetches() {
		payload = 0
	}
	if again {
		t.stats.RetransmittedPackets++
	} else {
		s.unsent.packets--
		s.unsent.bytes -= payload
		if s.feed != nil {
			s.feed.Sent(now)
		}
	}
	s.board.send(now, number, entropy, uint16(payload))

	wire := payload + t.frames.overhead
	s.controller.Sent(congestion.Packet{Now: now, Wire: wire, Payload: payload}, &s.limits)
	if s.account != nil {
		s.account.Spend(wire)
	}
	asks := again || s.forced || number+1 == message.end || t.mustWait(s)
	s.forced, s.limits.OneMore = false, false
	if asks {
		s.board.ask(number)
	} else {
		s.mayPass = min(s.mayPass+1, lookahead*len(s.exits))
	}
	s.timers.sent(now, asks)
	t.alarms.noLaterThan(s, now+s.timers.least)

	r := &t.frames.requestOut
	*r = header.Request{
		Connection: s.id.number, PSN: uint32(number), Acked: uint32(s.board.acked), Opens: s.opening, First: uint32(s.firstPacket),
		Again: again, WantsAck: asks,
		Verb: message.verb, Message: message.number, Offset: uint32(offset), Length: uint32(message.size),
		Notifies: message.notifies, Tag: message.tag,
	}
	if s.account != nil {
		r.HasTarget, r.Target = true, t.newTarget(s)
	}
	t.describe(s, message, again)
	return t.frames.request(s, entropy, payload)
}

// mustWait reports whether a sender will soon need an ACK or credit to go on.
func (t *transmitter) mustWait(s *sender) bool {
	return !s.hasPackets(&t.frames.layout) || !s.hasCredit() || !s.fitsWindow(t.nicState, 1)
}

// newTarget works out how much credit to ask for, and notes it.
func (t *transmitter) newTarget(s *sender) header.CreditCount {
	backlog := s.unsent.wire(t.frames.overhead) + s.board.lost.wire(t.frames.overhead)
	s.target = s.account.Target(congestion.Demand{Backlog: backlog, Window: s.limits.WindowBytes, Senders: t.scheduler.sharers(s)})
	return creditCount(s.target)
}

func (t *transmitter) askForCredit(now units.Time, s *sender) {
	t.counters.CreditRequests++
	request := header.Credit{Connection: s.id.number, Count: t.newTarget(s), Asks: true}
	t.frames.sendCredit(now, t.scheduler.routeOf(s, s.pickEntropy(now)), request)
}

func (t *transmitter) describe(s *sender, message *transfer, again bool) {
	t.last = device.Packet{
		Message: message.id, Answers: s.key.answers, Connection: s.id.number, Again: again,
		PacedUntil: s.pacedUntil, AdmittedAt: s.admittedAt, IdleUntil: s.idleUntil, TimedOutAt: s.timedOutAt,
	}
	if s.key.answers {
		t.last.Connection = uint32(s.key.name)
	}
}
