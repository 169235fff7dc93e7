package fast

import (
	"cmp"
	"maps"
	"slices"

	"gselab/switchd/units"
)

// takeOver takes the hosts' timers and messages over from the mesh.
func (s *skip) takeOver(now units.Time) {
	s.skip = s
	for _, h := range s.hosts {
		for _, n := range h.notices {
			s.push(n.at, event{kind: tellPlayer, host: h, notice: n.item})
		}
		h.notices, h.queuedWakes = nil, h.queuedWakes[:0]
		h.pieces.cancelRefill()
		s.wakeAt(h, max(now, h.playerDue))
		h.setTimer()
		if h.server != nil && h.server.first == h.id {
			h.server.queuedAt = units.Never
			s.awaitServer(h)
		}
	}
	for _, owed := range s.deliveries.takeOwed() {
		h := s.hosts[owed.item.dst]
		h.stale[owed.item.arrival]++
		s.push(max(now, owed.at), event{kind: tellPlayer, host: h, notice: notice{delivers: true, arrival: owed.item.arrival}})
	}
	for _, c := range s.modelled {
		if c.span.bytes > 0 {
			s.awaitSpan(now, c)
		} else {
			s.plan(now, c)
		}
	}
	for _, c := range s.settling.connections {
		c.evidence = c.sum(s.settling.windows-s.verdict.windows, s.settling.windows)
		if c.evidence.pieces > 0 {
			s.takeSteady(now, c, c.paceOver(&c.evidence))
		}
	}
	for _, c := range slices.SortedFunc(maps.Keys(s.signals), compareConnections) {
		s.makeStale(c)
		s.serveSignals(now, c)
		s.rest(now, c)
	}
}

func compareConnections(a, b *connection) int {
	return cmp.Or(cmp.Compare(a.host.id, b.host.id), cmp.Compare(a.peer.id, b.peer.id), cmp.Compare(a.name, b.name),
		cmp.Compare(a.priority, b.priority), cmp.Compare(a.operation, b.operation))
}

func (s *skip) takeSteady(now units.Time, c *connection, p pace) {
	c.steady, c.pace, c.staleFor = true, p, 0
	c.longestGap = min(c.longestGap, units.Time(s.verdict.windows)*s.settling.length)
	s.list(c)
	if c.outstanding > 0 {
		from := c.lastDone
		if c.busySince+c.trip > from {
			from = c.busySince + c.trip + rounded(p.perStart)
		}
		c.staleFor = from + rounded(p.timeFor(c.outstanding)) - (now - s.behind)
	}
	s.makeStale(c)
	if c.messages.count > 0 {
		s.plan(now, c)
	} else {
		s.awaitEnd(now, c)
	}
}

// makeStale parts a connection's pieces from its messages, which are then served as if those had never been posted.
func (s *skip) makeStale(c *connection) {
	for i := range c.messages.count {
		m := c.messages.at(i)
		if m.notify && m.unposted == 0 && m.left > 0 {
			from := arrival{c.host.id, m.tag}
			if s.deliveries.takeEarly(delivery{from, c.peer.id}) {
				m.notify = false
			} else {
				c.peer.stale[from]++
			}
		}
		m.unposted = m.left
	}
	bytes, books := c.outstanding-c.staleBytes, &c.receiver().books
	books.stale += bytes
	books.undrained += bytes
	s.stale += bytes
	c.staleBytes, c.allPosted = c.outstanding, c.dropped
	c.skips++
	c.host.setHolds(c, false)
}

// timeToDrain returns how long the stale pieces will take of the connections that have ended, unless that is only a few round trips.
// They stand for no message, and would delay the traffic that follows.
func (s *skip) timeToDrain() (longest units.Time) {
	const fewTrips = 8
	for _, c := range s.modelled {
		if c.steady && c.messages.count == 0 && c.isAtEnd && c.staleFor > fewTrips*c.trip {
			longest = max(longest, min(c.staleFor, rounded(c.pace.timeFor(c.outstanding))))
		}
	}
	return longest
}

// handBack gives the hosts' timers and messages to the mesh, whose clock has been set. It returns until when stale pieces stand for messages.
func (s *skip) handBack(now units.Time) (coveredUntil units.Time) {
	for _, h := range s.hosts {
		if h.server != nil && h.server.first == h.id {
			h.server.Server.RunBefore(now)
		}
	}
	s.skip = nil
	for s.events.next() < units.Never {
		if due := s.events.pop(); due.item.kind == tellPlayer {
			due.item.host.notify(due.at, due.item.notice)
		}
	}
	for _, c := range s.modelled {
		if !c.withheld {
			s.resume(now, c)
		}
		coveredUntil = max(coveredUntil, c.coveredUntil)
	}
	for _, h := range s.hosts {
		h.setTimer()
	}
	return coveredUntil
}

// resume serves what would be on its way by now, as the first new packet is acknowledged only a round trip later.
func (o *observer) resume(now units.Time, c *connection) {
	c.countUpTo(c.span.bytesBy(now, 1))
	if c.steady {
		c.coveredUntil = now + max(c.trip, c.staleFor)
		c.serveCovered(now)
	} else if c.span.bytes > 0 {
		c.serveUntil(now, now+c.trip)
	}
	c.span, c.steady, c.awaitsEnd = span{}, false, false
	if c.messages.count > 0 {
		o.settling.watch(c)
		c.host.pumpSoon(now, c)
	}
}
