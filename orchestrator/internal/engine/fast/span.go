package fast

import (
	"math"

	"gselab/switchd/units"
)

// model is what gives a connection's skipped messages their times.
type model struct {
	// steady says that a skip has it go at the pace of its evidence.
	steady   bool
	evidence tally
	pace     pace
	// withheld says that its burst is kept from the NIC, and replaying is the record that it last followed.
	withheld  bool
	replaying *record
	// span is being served without packets, if it has bytes.
	span span
	// lag is from a message's delivery to its completion. It is negative if the completion comes first.
	lag     mean
	latency latency
	// recoveredAt is the end of its last message from an earlier epoch. Those posted before then may have waited for a timeout.
	recoveredAt units.Time

	// staleFor is how long the pieces that the NIC had at the start of a skip will take once packets resume.
	// They then stand for all that would be served until coveredUntil.
	staleFor, coveredUntil units.Time
	// listed says that it is among those modelled, and awaitsEnd that the skip has an event to see if it has ended.
	listed, awaitsEnd bool
}

// span is some bytes of a connection's first message, which are acknowledged evenly over a time.
type span struct {
	bytes    units.Bytes
	from, to units.Time
	// sample is what the devices count for such bytes.
	sample *sample
	// counted is the bytes that it has been scaled by so far.
	counted units.Bytes
	// isReviewed says that it has replaced one from another record.
	isReviewed bool
}

// countUpTo has the counters extrapolated for so many bytes of a connection's span.
func (c *connection) countUpTo(bytes units.Bytes) {
	if s := &c.span; bytes > s.counted {
		s.sample.owe(bytes - s.counted)
		s.counted = bytes
	}
}

// bytesBy returns those that are acknowledged by a time, in whole packets.
func (s *span) bytesBy(t units.Time, payload units.Bytes) units.Bytes {
	switch {
	case t >= s.to:
		return s.bytes
	case t <= s.from:
		return 0
	}
	return units.Bytes(float64(s.bytes)*float64(t-s.from)/float64(s.to-s.from)) / payload * payload
}

// cutAt leaves what is acknowledged by a time.
func (s *span) cutAt(t units.Time, payload units.Bytes) {
	if bytes := s.bytesBy(t, payload); bytes < s.bytes {
		s.to = s.from + units.Time(float64(s.to-s.from)*float64(bytes)/float64(s.bytes))
		s.bytes = bytes
	}
}

// spanAt returns so many bytes of the first message, at a pace.
func (c *connection) spanAt(p pace, bytes units.Bytes, counted *sample) span {
	m, from := c.messages.at(0), c.done
	if m.left == m.size && m.posted+c.trip > from {
		from = m.posted + c.trip + rounded(p.perStart)
	}
	return span{bytes: bytes, from: from, to: max(c.done, from+rounded(p.timeFor(bytes))), sample: counted}
}

// bytesToSkip leaves the end of what a connection is known to send to packets, unless such ends are part of what is steady.
// The stale pieces then stand for just what is left.
func (c *connection) bytesToSkip(evidence *tally, isCalm bool) units.Bytes {
	// At the last end, the stale pieces must then be drained, which empties the queues. So that must be rare.
	const leastTimesStale = 8
	goesOn := evidence.ends > 1 || isCalm && c.wentOn && c.announced >= leastTimesStale*c.outstanding
	if c.announced == 0 {
		goesOn = goesOn || c.messages.count > 1 || c.starts > 1
	}
	switch {
	case goesOn:
		return math.MaxInt64
	case c.messages.count == 0 && c.isAtEnd:
		return 0
	case c.messages.count == 0: // it waits for its next message
		return c.announced
	}
	m := c.messages.at(0)
	return max(0, m.left+units.Bytes(m.following)*m.size-c.outstanding-c.host.rate.BytesIn(c.trip))
}

func rounded(picoseconds float64) units.Time {
	return units.Time(math.Round(min(picoseconds, float64(units.MaxTime))))
}

// serveSpan takes the span off the first message. It returns the news of that, and the message if it is over.
func (c *connection) serveSpan(now units.Time) (n news, id int, isOver bool) {
	m, kind := c.messages.at(0), replayed
	if c.steady {
		kind = paced
	}
	m.left -= c.span.bytes
	m.unposted, c.done = m.left, c.span.to
	n = c.newsOf(now, kind, m, c.span.bytes)
	id, isOver = m.id, m.left == 0
	c.span = span{}
	c.dropServed()
	n.empties = c.messages.count == 0
	return n, id, isOver
}

// serveCovered serves at the steady pace what the stale pieces stand for. The fabric carries those in their place.
func (c *connection) serveCovered(now units.Time) {
	for c.messages.count > 0 && c.messages.at(0).unposted == c.messages.at(0).left {
		c.span = c.spanAt(c.pace, c.messages.at(0).left, nil)
		if !c.serveUntil(now, c.coveredUntil) {
			return
		}
	}
}

// serveUntil serves the span as far as it reaches by a time, with notices for the players. It reports whether that ended the message.
func (c *connection) serveUntil(now, until units.Time) bool {
	c.span.cutAt(until, c.host.config.Settings.NIC.Payload)
	if c.span.bytes == 0 {
		return false
	}
	from := c.span.from
	n, id, isOver := c.serveSpan(now)
	n.aheadFrom = from
	if n.notified {
		n.to, n.deliverAt = c.peer, c.deliveryOf(n.done)
	}
	c.host.report(n)
	if isOver {
		c.host.notify(max(now, n.done), notice{id: id})
	}
	return isOver
}
