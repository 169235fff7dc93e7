package fast

import (
	"slices"

	"gselab/switchd/units"
)

// A burst with a trusted record is withheld from the NIC, and replayed, while it shares no part of the fabric with one that is
// simulated. So packets may run elsewhere meanwhile. Once the record stops fitting, the rest of the burst is released to packets.

// A replayed burst may meet another load than its record at its edges. Bursts are released once
// more than mostMisfit of the latest bytes have, beyond misfitSlack of those under way.
const mostMisfit, misfitSlack = 0.25, 0.05

// withholds decides about a burst at its first post. It changes nothing, as the mesh may be running.
func (s *shared) withholds(c *connection) bool {
	return s.mayWithhold() && c.epoch == s.epoch && !c.signals && !c.steady && !c.parts.anyOn(s.loads.simulated) &&
		slices.ContainsFunc(c.records, func(r *record) bool { return r.replays > 0 })
}

func (s *shared) mayWithhold() bool { return s.mayReplay && !s.inLongTick }

// list adds a connection to those modelled.
func (o *observer) list(c *connection) {
	if !c.listed {
		c.listed = true
		o.modelled = append(o.modelled, c)
	}
}

// planReplay sets a connection's next span from a record, and reports whether one fits.
func (o *observer) planReplay(c *connection) bool {
	if c.replaying == nil || !c.replaying.suits(c) {
		load := o.loads.on(&c.parts)
		r, _ := c.nearestRecord(&load)
		if r == nil {
			return false
		}
		c.follow(r)
	}
	if c.parts.anyOn(o.loads.simulated) || o.misfit > misfitSlack*float64(c.replaying.bytes)*float64(o.bursts.count) {
		return false
	}
	c.spanFromRecord()
	return true
}

func (c *connection) follow(r *record) {
	r.replays = max(0, r.replays-1)
	c.replaying = r
}

func (c *connection) spanFromRecord() {
	r, bytes, counted := c.replaying, c.messages.at(0).left, c.span.counted
	segment := r.segmentAt(c.current.bytes)
	if segment.end < r.bytes {
		bytes = min(bytes, segment.end-c.current.bytes)
	}
	c.span = c.spanAt(pace{perByte: float64(segment.time) / float64(segment.bytes)}, bytes, r.sample)
	c.span.counted = min(counted, bytes)
}

// reviewReplay holds a span to the load at its end, which is where records have theirs. It reports whether the span stands.
// If not, the connection has a new one from a better record, or has been released.
func (o *observer) reviewReplay(now units.Time, c *connection) bool {
	load := o.loads.on(&c.parts)
	r, distance := c.nearestRecord(&load)
	switch bytes := float64(c.span.bytes); {
	case r == nil:
		o.release(now, c)
		return false
	case r != c.replaying && !c.span.isReviewed:
		c.follow(r)
		c.spanFromRecord()
		c.span.isReviewed = true
		return false
	case distance > loadTolerance:
		o.misfit += float64((1 - mostMisfit) * bytes)
	default:
		o.misfit = max(0, o.misfit-float64(mostMisfit*bytes))
	}
	return true
}

// release makes the rest of a withheld burst one to simulate.
func (o *observer) release(now units.Time, c *connection) {
	c.withheld, o.hasNewcomer = false, true
	o.bursts.simulate(c)
	if o.skip == nil {
		o.resume(now, c)
		c.host.setTimer()
	}
}

// replayBeside is called between two ticks of the mesh. It gives the hosts notice of all that is delivered before the next look.
func (o *observer) replayBeside(now, nextLook units.Time) {
	for _, c := range o.modelled {
		o.replayUntil(now, nextLook, c)
	}
	o.modelled = slices.DeleteFunc(o.modelled, func(c *connection) bool {
		c.listed = c.withheld && c.messages.count > 0
		return !c.listed
	})
}

func (o *observer) replayUntil(now, nextLook units.Time, c *connection) {
	for c.withheld && c.messages.count > 0 {
		switch {
		case !o.mayReplay || c.parts.anyOn(o.loads.simulated) || c.span.bytes == 0 && !o.planReplay(c):
			o.release(now, c)
		case c.firstNewsOf(c.span.to) >= nextLook:
			return
		case o.reviewReplay(now, c):
			o.serveBeside(now, c)
		}
	}
}

func (o *observer) serveBeside(now units.Time, c *connection) {
	c.countUpTo(c.span.bytes)
	n, id, isOver := c.serveSpan(now)
	o.serve(&n)
	if n.notified {
		c.peer.notify(max(now, c.deliveryOf(n.done)), notice{delivers: true, arrival: n.from})
		c.peer.setTimer()
	}
	if isOver {
		c.host.notify(max(now, n.done), notice{id: id})
		c.host.setTimer()
	}
}
