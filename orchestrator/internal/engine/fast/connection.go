package fast

import (
	"gselab/switchd/device"
	"gselab/switchd/units"
)

// message is one that the player has posted.
type message struct {
	id     int
	posted units.Time
	// Of its size, unposted is not yet with the NIC, and left has not been served.
	size, unposted, left units.Bytes
	rate                 units.Rate
	tag                  uint32
	copies, following    int32
	// notify says that the receiver has yet to be told.
	notify bool
}

// connection is the messages that go in order from a host to a peer. A message that names none has one of its own.
type connection struct {
	host, peer *host
	// name is the NIC's for it, and lasting says that the player gave it.
	name      int
	priority  uint8
	operation device.Operation
	lasting   bool
	// signals says that all its messages so far have been signals.
	signals bool
	// announced is the bytes that its player said would follow the first message of the latest series.
	// isAtEnd says that the last message ended a series, and wentOn that this burst has had more than one series.
	announced       units.Bytes
	isAtEnd, wentOn bool
	// rate is the limit of its last message, or zero.
	rate units.Rate
	// trip is about the least time from a post to its completion.
	trip units.Time

	messages queue[message]
	// done is when the bytes served so far were acknowledged, or will be.
	done units.Time

	model
	burst
	posting
	meter
}

// learnFrom is called before a message joins the queue.
func (c *connection) learnFrom(m *device.Message) {
	c.signals, c.rate = c.signals && m.Size <= signalSize, m.Rate
	if m.Following > 0 && (c.isAtEnd || c.announced == 0) {
		c.announced = units.Bytes(m.Following) * m.Size
	}
	c.wentOn = (c.wentOn || c.isAtEnd) && (c.inBurst || c.messages.count > 0)
	c.isAtEnd = m.Following == 0
}

// receiver is the host that gets the bytes.
func (c *connection) receiver() *host {
	if c.operation.Fetches() {
		return c.host
	}
	return c.peer
}

// leastPerByte returns about the picoseconds that a byte takes at the host's rate, or at the connection's own.
func (c *connection) leastPerByte() float64 {
	payload := c.host.config.Settings.NIC.Payload
	least := c.host.rate.TimeFor(payload + headerBytes)
	if c.rate > 0 {
		least = max(least, c.rate.TimeFor(payload))
	}
	return float64(least) / float64(payload)
}

// dropServed forgets the oldest messages if nothing is left of them. A transport may complete them in any order.
func (c *connection) dropServed() {
	for c.messages.count > 0 && c.messages.at(0).left == 0 {
		c.messages.pop()
		c.dropped++
	}
}

// connectionOf returns a message's connection, which it makes if need be.
func (h *host) connectionOf(m *device.Message) *connection {
	if m.Connection == 0 {
		return h.newConnection(m)
	}
	key := connectionKey{int32(m.Connection), m.Dst<<8 | uint32(m.Priority)<<4 | uint32(m.Operation)}
	c := h.connections[key]
	if c == nil {
		c = h.newConnection(m)
		h.connections[key] = c
	}
	return c
}

// connectionKey fits a word, for which maps are quickest.
type connectionKey struct {
	name                  int32
	peerPriorityOperation uint32
}

func (h *host) newConnection(m *device.Message) *connection {
	return &connection{
		host: h, peer: h.hosts[m.Dst], name: m.Connection, priority: m.Priority, operation: m.Operation,
		lasting: m.Connection != 0, signals: m.Connection != 0, trip: tripBetween(h.config, h.hosts[m.Dst].config),
	}
}

// tripBetween need not be exact: whatever it leaves out is measured as part of the messages' times.
func tripBetween(host, peer *device.Config) units.Time {
	trip := 2 * host.Settings.NIC.Latency
	if host.Directory != nil && len(host.Paths.KindOf) > 0 {
		trip += host.Paths.Kinds[host.Paths.KindOf[host.Directory.Hosts[peer.ID].Prefix]].RoundTrip
	}
	for _, end := range [...]*device.Config{host, peer} {
		if len(end.Ports) == 1 {
			trip += 2 * end.Ports[0].Delay
		}
	}
	return max(trip, units.Nanosecond)
}
