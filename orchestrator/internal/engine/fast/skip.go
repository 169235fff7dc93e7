package fast

import (
	"context"
	"slices"

	"gselab/switchd/units"
)

// A replayed burst may meet another load than its record at its edges. A skip ends once
// more than mostMisfit of the latest bytes have, beyond misfitSlack of the bursts under way.
const mostMisfit, misfitSlack = 0.25, 0.1

// skip plays the hosts and servers while no message is given to a NIC.
type skip struct {
	*observer
	events schedule[event]
	// It began at from, and ends at until, which a change brings forward.
	from, until units.Time
	changed     bool
	// verdict has no windows if the fabric was idle, and so runs on. Otherwise sample is of the steady traffic.
	verdict verdict
	sample  *sample
	// connections are those that it has served, or is to.
	connections []*connection
	// The first message was skipped from firstServed, and the last until lastServed.
	firstServed, lastServed units.Time
	// misfit weighs the bytes that met another load against those that did not.
	misfit float64
}

type event struct {
	kind eventKind
	host *host
	// notice is for tellPlayer, and connection for the kinds from planSpan on.
	notice     notice
	connection *connection
}

type eventKind uint8

const (
	wakePlayer eventKind = iota
	tellPlayer
	runServer
	// planSpan follows a replayed burst's first post, by when the others that begin with it have too.
	planSpan
	// endSpan is at its delivery.
	endSpan
	checkEnd
)

func (s *skip) push(at units.Time, e event) { s.events.push(at, e.host.id, e) }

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
	case planSpan:
		s.plan(now, e.connection)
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

func (s *skip) list(c *connection) {
	if !c.listed {
		c.listed = true
		s.connections = append(s.connections, c)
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
	switch {
	case c.steady:
		s.plan(now, c)
	case c.signals || c.parts.anyOn(s.loads.steady) || !c.mayReplay():
		s.change(now)
	default:
		s.push(now+c.trip/2, event{kind: planSpan, host: c.host, connection: c})
	}
}

func (c *connection) mayReplay() bool {
	return c.replaying != nil || slices.ContainsFunc(c.records, func(r *record) bool { return r.replays > 0 })
}

// serveSignals schedules all that a connection has, and reports whether it knows how long they take.
func (s *skip) serveSignals(now units.Time, c *connection) bool {
	latency := s.latencyOf(c)
	if latency == 0 {
		return false
	}
	books := &c.receiver().books
	for ; c.messages.count > 0; c.dropServed() {
		m := c.messages.at(0)
		c.done = max(now, c.done, m.posted+latency)
		if m.notify {
			delivery := notice{delivers: true, arrival: arrival{c.host.id, m.tag}}
			s.push(max(now, c.deliveryOf(c.done)), event{kind: tellPlayer, host: c.peer, notice: delivery})
		}
		s.push(c.done, event{kind: tellPlayer, host: c.host, notice: notice{id: m.id}})
		books.served += m.left
		books.skipped += m.left
		s.skips.skipped += m.left
		m.left = 0
	}
	return true
}

// plan schedules a connection's next span, or else ends the skip.
func (s *skip) plan(now units.Time, c *connection) {
	if c.steady {
		s.planSteady(c)
	} else {
		s.planReplay(now, c)
	}
	if c.span.bytes == 0 {
		s.change(now)
		return
	}
	s.firstServed = min(s.firstServed, now)
	s.push(max(now, c.deliveryOf(c.span.to)), event{kind: endSpan, host: c.host, connection: c})
}

func (s *skip) planSteady(c *connection) {
	m := c.messages.at(0)
	if 2*m.size >= c.evidence.smallest && m.size <= 2*c.evidence.largest {
		c.span = c.spanAt(c.pace, min(m.left, c.bytesToSkip(&c.evidence)), s.sample)
	}
}

func (s *skip) planReplay(now units.Time, c *connection) {
	m, load := c.messages.at(0), s.loads.on(&c.parts)
	r, segment, distance := c.nearestRecord(m.size, &load)
	if r == nil {
		return
	}
	if c.replaying == nil || r != c.replaying && r.replays > 0 {
		r.replays--
		c.replaying = r
	}
	bytes := m.left
	if rest := segment.end - c.current.bytes; segment.end < r.bytes && rest < bytes {
		bytes = rest
	} else if float64(c.current.bytes+bytes) > (1+sizeTolerance)*float64(r.bytes) {
		return
	}
	if distance > loadTolerance {
		s.misfit += float64((1 - mostMisfit) * float64(bytes))
	} else {
		s.misfit = max(0, s.misfit-float64(mostMisfit*float64(bytes)))
	}
	if s.misfit > misfitSlack*float64(r.bytes)*float64(s.bursts.count) {
		s.change(now)
	}
	c.span = c.spanAt(pace{perByte: float64(segment.time) / float64(segment.bytes)}, bytes, r.sample)
}

func (s *skip) endSpan(now units.Time, c *connection) {
	c.span.sample.owe(c.span.bytes - c.counted)
	c.counted = 0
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
	if n.notified {
		s.tell(now, c.peer, notice{delivers: true, arrival: n.from})
	}
}

// awaitEnd ends the skip if a steady connection stays idle.
func (s *skip) awaitEnd(now units.Time, c *connection) {
	switch {
	case c.busy || c.awaitsEnd:
	case c.hasEnded(now):
		s.change(now)
	default:
		c.awaitsEnd = true
		s.push(c.endsAt(), event{kind: checkEnd, host: c.host, connection: c})
	}
}
