package fibrechannel

import (
	"slices"

	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/nic"
	"gselab/switchd/units"
)

// patientMoves is how often a request is refused at yet another node before it insists.
const patientMoves = 8

// initiator is a host's end of connections: it lets a priority of class 1 or 4 go
// to a host only while it has one, and at the rate reserved.
type initiator struct {
	*nic.NIC
	reservations reservations
	connections  map[uint64]*connection
	inOrder      []*connection
	spares       chassis.Spares[connection]
	attempts     uint16
	timer        *chassis.Timer
}

type connectionState uint8

const (
	waiting connectionState = iota
	asking
	connected
)

type connection struct {
	request
	state   connectionState
	attempt uint8
	// salt picks the path.
	salt, refusedBy uint16
	moves           int
	demand          units.Bytes
	trip            units.Time
	// askAt is when the request is next made or renewed, and endAt when a connection without data ends.
	askAt, endAt units.Time
	// heardAt is the last answer, and lostAt the first of those that found no route, or Never. Long after
	// either it is stranded: packets go without it, so that the retry limit ends their flow.
	heardAt, lostAt units.Time
	stranded        bool
	rate            units.Rate
	sendAt          units.Time
	paced           bool
}

// newInitiator returns the admission by connections.
func newInitiator(n *nic.NIC) nic.Admission {
	g := &initiator{NIC: n, reservations: newReservations(n.Chassis), connections: map[uint64]*connection{}}
	g.timer = n.NewTimer(g.wake)
	n.OnCarrier(func(now units.Time, _ *chassis.Port) {
		for _, c := range g.inOrder {
			g.retreat(now, c)
		}
	})
	return g
}

func (g *initiator) find(dst uint32, priority uint8) *connection {
	if !has(g.reservations.connected, priority) {
		return nil
	}
	return g.connections[pair{g.ID, dst, priority}.number()]
}

func (g *initiator) Demand(now units.Time, dst uint32, priority uint8, more units.Bytes) {
	c := g.find(dst, priority)
	if c == nil {
		if more <= 0 || !has(g.reservations.connected, priority) {
			return
		}
		c = g.spares.Take()
		*c = connection{trip: roundTrip(g.Chassis, dst), askAt: now, heardAt: now, lostAt: units.Never}
		c.pair, c.ticket = pair{g.ID, dst, priority}, uint32(now/units.Microsecond)
		g.connections[c.number()], g.inOrder = c, append(g.inOrder, c)
	}
	g.want(now, c, more)
}

// want keeps a connection for a round trip after its last packet, in which a NAK would come.
func (g *initiator) want(now units.Time, c *connection, more units.Bytes) {
	c.demand, c.endAt = c.demand+more, units.Never
	if c.demand <= 0 {
		c.demand, c.endAt = 0, now+c.trip
	}
	g.timer.NoLaterThan(c.due())
}

func (c *connection) due() units.Time {
	if c.paced {
		return min(c.askAt, c.endAt, c.sendAt)
	}
	return min(c.askAt, c.endAt)
}

func (g *initiator) Admits(dst uint32, priority uint8, _ units.Bytes) bool {
	c := g.find(dst, priority)
	return c == nil || c.stranded || c.state == connected && !c.paced
}

func (g *initiator) Sent(now units.Time, f *frame.Frame) {
	c := g.find(f.Dst, f.Priority)
	if c == nil {
		return
	}
	if port := &g.Ports[0]; c.state == connected && c.rate < port.Rate {
		// A packet that had to wait for the wire does not delay the next.
		late := 2 * port.TimeFor(g.LargestFrame(g.Settings))
		c.sendAt = max(c.sendAt, now-late) + c.rate.TimeFor(f.Wire())
		c.paced = c.sendAt > now+port.TimeFor(f.Wire())
	}
	g.want(now, c, -f.Wire())
}

func (g *initiator) wake(now units.Time) {
	g.inOrder = slices.DeleteFunc(g.inOrder, func(c *connection) bool {
		if c.endAt <= now {
			g.disconnect(now, c)
			return true
		}
		if c.paced && c.sendAt <= now {
			c.paced = false
			g.Resume(now, c.dst)
		}
		if c.askAt <= now {
			g.ask(now, c)
		}
		g.timer.NoLaterThan(c.due())
		return false
	})
}

func (g *initiator) disconnect(now units.Time, c *connection) {
	if port := &g.Ports[0]; c.state != waiting {
		g.reservations.release(now, port, c.priority)
		port.Send(now, g.reservations.signal(opRelease, c.pair, c.attempt))
	}
	delete(g.connections, c.number())
	g.spares.Keep(c)
}
