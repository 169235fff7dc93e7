package fast

import (
	"cmp"

	"gselab/switchd/units"
)

// signalSize is the largest message that only signals, as a clear-to-send does. Signals load nothing, and have a latency but no rate.
const signalSize = 256

// latency is how long a connection's signals take.
type latency struct {
	least  units.Time
	loaded mean
	// recent is of those since the evidence last began anew, if that was at recentFrom on the fabric's clock.
	recent     mean
	recentFrom units.Time
}

func (o *observer) noteSignal(c *connection, took units.Time) {
	c.latency.least = min(cmp.Or(c.latency.least, took), took)
	if c.parts.anyOn(o.loads.all) {
		c.latency.loaded.add(took)
	}
	if c.latency.recentFrom != o.settling.from {
		c.latency.recent, c.latency.recentFrom = mean{}, o.settling.from
	}
	c.latency.recent.add(took)
}

// latencyOf returns that of a signal now, or zero if it is not known.
func (o *observer) latencyOf(c *connection) units.Time {
	c.enter(o.epoch)
	switch {
	case !c.parts.anyOn(o.loads.all):
		return c.latency.least
	case c.parts.anyOn(o.loads.simulated) && c.latency.recentFrom == o.settling.from && c.latency.recent.count > 0:
		return c.latency.recent.value()
	case c.latency.loaded.count > 0:
		return c.latency.loaded.value()
	}
	return 0
}

// knowsSignals reports whether every signal under way could be skipped.
func (o *observer) knowsSignals() bool {
	for c := range o.signals {
		if !c.signals || o.latencyOf(c) == 0 {
			return false
		}
	}
	return true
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
