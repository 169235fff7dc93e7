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

// caller is a host's end of connections: it lets a priority of class 1 or 4 go
// to a host only while it has one, and at the rate reserved.
type caller struct {
	*nic.NIC
	ledger   ledger
	calls    map[uint64]*call
	inOrder  []*call
	spares   chassis.Spares[call]
	attempts uint16
	timer    *chassis.Timer
}

type callState uint8

const (
	waiting callState = iota
	asking
	connected
)

type call struct {
	request
	state   callState
	attempt uint8
	// salt picks the path.
	salt, refusedBy uint16
	moves           int
	demand          units.Bytes
	trip            units.Time
	// askAt is when the request is next made or renewed, and endAt when a connection without data ends.
	askAt, endAt units.Time
	// heardAt is the last answer, and lostAt the first of those that found no route, or Never. Long after
	// either the call is stranded: packets go without a connection, so that the retry limit ends their flow.
	heardAt, lostAt units.Time
	stranded        bool
	rate            units.Rate
	sendAt          units.Time
	paced           bool
}

// NewCaller returns the admission by connections.
func NewCaller(n *nic.NIC) nic.Admission {
	g := &caller{NIC: n, ledger: newLedger(n.Chassis), calls: map[uint64]*call{}}
	g.timer = n.NewTimer(g.wake)
	n.OnCarrier(func(now units.Time, _ *chassis.Port) {
		for _, c := range g.inOrder {
			g.retreat(now, c)
		}
	})
	return g
}

func (g *caller) find(dst uint32, priority uint8) *call {
	if !has(g.ledger.connected, priority) {
		return nil
	}
	return g.calls[pair{g.ID, dst, priority}.number()]
}

func (g *caller) Demand(now units.Time, dst uint32, priority uint8, more units.Bytes) {
	c := g.find(dst, priority)
	if c == nil {
		if more <= 0 || !has(g.ledger.connected, priority) {
			return
		}
		c = g.spares.Take()
		*c = call{trip: roundTrip(g.Chassis, dst), askAt: now, heardAt: now, lostAt: units.Never}
		c.pair, c.ticket = pair{g.ID, dst, priority}, uint32(now/units.Microsecond)
		g.calls[c.number()], g.inOrder = c, append(g.inOrder, c)
	}
	g.want(now, c, more)
}

// want keeps a connection for a round trip after its last packet, in which a NAK would come.
func (g *caller) want(now units.Time, c *call, more units.Bytes) {
	c.demand, c.endAt = c.demand+more, units.Never
	if c.demand <= 0 {
		c.demand, c.endAt = 0, now+c.trip
	}
	g.timer.NoLaterThan(c.due())
}

func (c *call) due() units.Time {
	if c.paced {
		return min(c.askAt, c.endAt, c.sendAt)
	}
	return min(c.askAt, c.endAt)
}

func (g *caller) Admits(dst uint32, priority uint8, _ units.Bytes) bool {
	c := g.find(dst, priority)
	return c == nil || c.stranded || c.state == connected && !c.paced
}

func (g *caller) Sent(now units.Time, f *frame.Frame) {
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

func (g *caller) wake(now units.Time) {
	g.inOrder = slices.DeleteFunc(g.inOrder, func(c *call) bool {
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

func (g *caller) disconnect(now units.Time, c *call) {
	if port := &g.Ports[0]; c.state != waiting {
		g.ledger.release(now, port, c.priority)
		port.Send(now, g.ledger.signal(opRelease, c.pair, c.attempt))
	}
	delete(g.calls, c.number())
	g.spares.Keep(c)
}
