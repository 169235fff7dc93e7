package sourceroute

import (
	"slices"

	"gselab/switchd/internal/balance"
	"gselab/switchd/internal/nic"
	"gselab/switchd/units"
)

const (
	// maxTries unanswered asks in a row make a NIC go on without the manager.
	maxTries = 4
	// renewalsPerLease lets a booking outlive two lost renewals.
	renewalsPerLease = 4
	// renewalShare keeps the renewals of all hosts to a 32nd of the manager's link.
	renewalShare   = 32
	longestRenewal = 10 * units.Second
	// excusesPerTimeout lets an ACK timer outlive a lost readWaits.
	excusesPerTimeout = 8
	// tickPerRoute spaces the ticks of a NIC with many routes, as each tick visits them all.
	tickPerRoute = 100 * units.Nanosecond
)

// renewal returns the time from one renewal of a booking to the next.
func (c *client) renewal() units.Time {
	fair := min(float64(c.round)*renewalShare*float64(len(c.routes)), float64(longestRenewal))
	return max(maxTries*c.patience, units.Time(fair))
}

// keepUp runs every tick for as long as the NIC has or wants a route.
func (c *client) keepUp(now units.Time) {
	isIdle := func(r *route) bool { return r.state >= routed && now-r.usedAt >= c.idle && now >= r.keptUntil }
	if slices.ContainsFunc(c.routes, isIdle) {
		nic.ConnectionsOf(c.NIC).EachBusy(func(dst uint32, priority uint8, link uint16) {
			if r := c.byWay[way{uint16(dst), link, uint16(priority)}]; r != nil {
				r.usedAt = now
			}
		})
	}
	kept := c.routes[:0]
	for _, r := range c.routes {
		if isIdle(r) {
			c.forget(now, r)
		} else {
			kept = append(kept, r)
		}
	}
	c.routes = kept
	for _, r := range c.routes {
		c.tend(now, r)
	}
	c.askNext(now)
	if len(c.routes) > 0 {
		c.timer.NoLaterThan(now + max(c.tick, tickPerRoute*units.Time(len(c.routes))))
	}
}

func (c *client) forget(now units.Time, r *route) {
	if r.state == routed {
		c.send(now, message{opcode: giveBack, to: c.manager, way: r.way})
	}
	delete(c.byWay, r.way)
	c.spares.Keep(r)
	c.recent = nil
}

func (c *client) tend(now units.Time, r *route) {
	if r.state < routed && now-r.excusedAt >= nic.AckTimeout(c.Config, uint32(r.dst))/excusesPerTimeout {
		c.excuse(now, r)
	}
	switch {
	case now < r.askAt:
	case r.state == routed:
		c.ask(now, r)
		r.askAt = r.renewAt
	case r.state == asked && r.tries < maxTries:
		c.ask(now, r)
	case r.state == asked:
		c.absent = true
		c.settle(now, r, balance.Turns{})
	}
}

// excuse keeps the wait for a route from counting as a timeout, at either end.
func (c *client) excuse(now units.Time, r *route) {
	r.excusedAt = now
	peer := uint32(r.dst)
	connections := nic.ConnectionsOf(c.NIC)
	connections.RestartTimeouts(now, peer, false)
	if connections.HoldsAnswer(peer) {
		c.send(now, message{opcode: readWaits, to: peer, way: r.way})
	}
}
