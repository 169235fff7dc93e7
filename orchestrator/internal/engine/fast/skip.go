package fast

import (
	"context"
	"slices"

	"gselab/switchd/units"
)

// skip plays the hosts and servers while no message is given to a NIC.
type skip struct {
	*observer
	events schedule[event]
	// It began at from, and ends at until, which a change brings forward.
	from, until units.Time
	changed     bool
	// verdict and sample are of the steady traffic. They are zero if the fabric was idle, and only bursts are replayed.
	verdict verdict
	sample  *sample
	// The first message was skipped from firstServed, and the last until lastServed.
	firstServed, lastServed units.Time
}

type event struct {
	kind eventKind
	host *host
	// notice is for tellPlayer, and connection for the last two kinds.
	notice     notice
	connection *connection
}

type eventKind uint8

const (
	wakePlayer eventKind = iota
	tellPlayer
	runServer
	// endSpan is when the first of its players hears of it.
	endSpan
	checkEnd
)

func (s *skip) push(at units.Time, e event) { s.events.push(at, e.host.id, e) }

// freezes says that the fabric's clock stands still.
func (s *skip) freezes() bool { return s.verdict.windows > 0 }

// change ends the skip, after the events of this instant.
func (s *skip) change(now units.Time) {
	if now < s.until {
		s.until, s.changed = now, true
	}
}

// runBefore handles the events before limit, and those up to the skip's end.
func (s *skip) runBefore(ctx context.Context, limit units.Time) {
	const eventsPerLook = 1 << 16
	for count := 1; s.events.next() < limit && s.events.next() <= s.until; count++ {
		if count%eventsPerLook == 0 && ctx.Err() != nil {
			return
		}
		due := s.events.pop()
		s.bursts.expire(due.at)
		s.handle(due.at, &due.item)
	}
}

func (s *skip) handle(now units.Time, e *event) {
	switch h := e.host; e.kind {
	case wakePlayer:
		h.queuedWakes = slices.DeleteFunc(h.queuedWakes, func(at units.Time) bool { return at == now })
		if h.playerDue <= now {
			h.wakePlayer(now)
			s.collectTransfers(h)
		}
	case tellPlayer:
		s.tell(now, h, e.notice)
	case runServer:
		if h.server.queuedAt == now {
			h.server.queuedAt = units.Never
			h.server.Server.RunBefore(now)
			s.awaitServer(h)
		}
	case endSpan:
		s.endSpan(now, e.connection)
	case checkEnd:
		e.connection.awaitsEnd = false
		s.awaitEnd(now, e.connection)
	}
}

func (s *skip) tell(now units.Time, h *host, n notice) {
	h.tell(now, n)
	s.collectTransfers(h)
}

func (s *skip) wakeAt(h *host, at units.Time) {
	if at < units.Never && !slices.Contains(h.queuedWakes, at) {
		h.queuedWakes = append(h.queuedWakes, at)
		s.push(at, event{kind: wakePlayer, host: h})
	}
}

func (s *skip) collectTransfers(h *host) {
	if h.server == nil {
		return
	}
	if transfers := h.player.TakeTransfers(); len(transfers) > 0 {
		h.server.Post(transfers)
		s.awaitServer(h)
	}
}

// awaitServer runs a host's server just before its first notice could be due.
func (s *skip) awaitServer(h *host) {
	next := h.server.Server.Next()
	if next == units.Never {
		return
	}
	if at := next + max(1, h.server.delay-1); at < h.server.queuedAt {
		h.server.queuedAt = at
		s.push(at, event{kind: runServer, host: h})
	}
}

// post takes the message that a connection has just been given.
func (s *skip) post(now units.Time, c *connection, begins bool) {
	if !begins {
		return
	}
	if c.signals && s.serveSignals(now, c) {
		return
	}
	s.list(c)
	s.begin(now, c)
	if c.steady || c.withheld {
		s.plan(now, c)
	} else {
		s.change(now)
	}
}

// plan schedules a connection's next span, or else ends the skip.
func (s *skip) plan(now units.Time, c *connection) {
	if c.steady {
		s.planSteady(c)
	} else if !s.planReplay(c) {
		s.release(now, c)
	}
	if c.span.bytes == 0 {
		s.change(now)
		return
	}
	s.awaitSpan(now, c)
}

func (s *skip) awaitSpan(now units.Time, c *connection) {
	s.firstServed = min(s.firstServed, now)
	s.push(max(now, c.firstNewsOf(c.span.to)), event{kind: endSpan, host: c.host, connection: c})
}

func (s *skip) planSteady(c *connection) {
	m := c.messages.at(0)
	if s.verdict.isCalm || 2*m.size >= c.evidence.smallest && m.size <= 2*c.evidence.largest {
		c.span = c.spanAt(c.pace, min(m.left, c.bytesToSkip(&c.evidence, s.verdict.isCalm)), s.sample)
	}
}

func (s *skip) endSpan(now units.Time, c *connection) {
	if c.withheld && !s.reviewReplay(now, c) {
		if c.withheld {
			s.awaitSpan(now, c)
		} else {
			s.change(now)
		}
		return
	}
	c.countUpTo(c.span.bytes)
	n, id, isOver := c.serveSpan(now)
	s.serve(&n)
	s.lastServed = max(s.lastServed, n.done)
	if isOver {
		s.push(max(now, n.done), event{kind: tellPlayer, host: c.host, notice: notice{id: id}})
	}
	if !n.empties {
		s.plan(now, c)
	} else if c.steady {
		s.awaitEnd(now, c)
	}
	if !n.notified {
		return
	}
	arrives := notice{delivers: true, arrival: n.from}
	if at := c.deliveryOf(n.done); at > max(now, n.done) {
		s.push(at, event{kind: tellPlayer, host: c.peer, notice: arrives})
	} else {
		s.tell(now, c.peer, arrives)
	}
}

// awaitEnd ends the skip if a steady connection stays idle.
func (s *skip) awaitEnd(now units.Time, c *connection) {
	if c.busy || c.awaitsEnd {
		return
	}
	if at := s.endOf(c); at > now {
		c.awaitsEnd = true
		s.push(at, event{kind: checkEnd, host: c.host, connection: c})
	} else {
		s.change(now)
	}
}

// endOf returns when an idle connection counts as ended. Its rivals keep their paces until then, which is right only for
// such gaps as the evidence had. So after its last known message, it gets little more than those.
func (s *skip) endOf(c *connection) units.Time {
	hasRivals := !s.verdict.isCalm || s.loads.all[c.parts[0]] > 1
	if !c.isAtEnd || !hasRivals {
		return c.endsAt()
	}
	harmless := rounded(mostDrift * float64(max(0, c.idleSince-s.from)))
	return min(c.endsAt(), c.idleSince+pauseTrips*c.trip+2*c.evidence.longestGap+harmless)
}
