package sourceroute

import (
	"cmp"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/balance"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/nic"
	"gselab/switchd/units"
)

// window is the most requests that a NIC has open, so that the manager's
// backlog, and with it the time to wait for an answer, has a bound.
const window = 8

type state uint8

const (
	unasked state = iota
	asked
	routed
	unrouted
)

type route struct {
	way
	state state
	turns balance.Turns
	// keptUntil is when the last packet that nobody acknowledges is sure to have arrived.
	keptUntil units.Time
	// tries counts the asks since the last answer.
	tries int
	// The next ask is due at askAt, which an answer puts off until renewAt.
	askAt, renewAt    units.Time
	usedAt, excusedAt units.Time
}

// client is the admission that keeps packets back until they have a route.
type client struct {
	*nic.NIC
	departure *nic.Departure
	manager   uint32
	// server is nil but in the manager's host, which talks to it through local.
	server     *server
	local      chassis.Turns[message]
	localTimer *chassis.Timer

	routes []*route
	byWay  map[way]*route
	// recent is the route that Open last looked at.
	recent *route
	spares chassis.Spares[route]
	// unasked wait for one of the open requests to end.
	unasked chassis.Turns[*route]
	open    int
	// absent says that the manager has stopped answering, so nothing waits for it.
	absent bool

	timer                       *chassis.Timer
	idle, tick, patience, round units.Time
}

// idleTime returns manager.idle, or some round trips from a host to the manager. They outlast the wait between
// the steps of a collective, except with admission, where others wait for the route.
func idleTime(c *device.Config) units.Time {
	if c.Settings.Manager.Admission {
		return cmp.Or(c.Settings.Manager.Idle, 2*roundTrip(c))
	}
	return cmp.Or(c.Settings.Manager.Idle, 8*roundTrip(c))
}

// newAdmission returns a NIC's part in source routing, and in one host the fabric manager too.
func newAdmission(n *nic.NIC) nic.Admission {
	s, trip := n.Settings, roundTrip(n.Config)
	c := &client{NIC: n, departure: nic.DepartureOf(n), manager: uint32(s.Manager.Host), byWay: map[way]*route{}}
	c.round, c.idle = roundOfAsks(n.Config), idleTime(n.Config)
	c.tick = min(trip, nic.AckTimeout(n.Config, c.manager)/excusesPerTimeout)
	c.patience = 2 * (trip + window*c.round)
	c.timer = n.NewTimer(c.keepUp)
	if n.ID == c.manager {
		c.server = newServer(n.Chassis, c.send)
		c.localTimer = n.NewTimer(func(now units.Time) {
			for !c.local.Empty() {
				c.takeMessage(now, c.local.Pop())
			}
		})
	}
	return c
}

func (c *client) Demand(units.Time, uint32, uint8, units.Bytes) {}

func (c *client) Admits(dst uint32, priority uint8, _ units.Bytes) bool {
	w := way{uint16(dst), c.departure.Port.Index, uint16(priority)}
	if c.recent == nil || c.recent.way != w {
		c.recent = c.byWay[w]
		if c.recent == nil {
			c.recent = c.want(c.departure.Now, w)
		}
	}
	c.departure.Turns = c.recent.turns
	return c.recent.state >= routed
}

func (c *client) Sent(now units.Time, f *frame.Frame) {
	r := c.recent
	r.usedAt = now
	// What took a new route could overtake it. With admission the route must go back at once, as others wait for it.
	if s := &c.Settings.Manager; !acknowledged(f) && !s.Admission && s.Idle == 0 {
		r.keptUntil = now + nic.AckTimeout(c.Config, f.Dst)
	}
	if r.state == routed {
		f.Encapsulate(c.Header)
		r.turns.Put(f)
	}
}

// acknowledged reports whether the NIC keeps f's queue pair busy until it has arrived. It does not for a READ or its answer.
func acknowledged(f *frame.Frame) bool {
	return f.QP&1 != 0 && f.Opcode != frame.OpReadRequest && f.Opcode != frame.OpFetchAdd
}

func (c *client) want(now units.Time, w way) *route {
	r := c.spares.Take()
	*r = route{way: w, usedAt: now, excusedAt: now}
	c.routes, c.byWay[w] = append(c.routes, r), r
	c.timer.NoLaterThan(now + c.tick)
	c.unasked.Push(r)
	c.askNext(now)
	return r
}

func (c *client) askNext(now units.Time) {
	for !c.unasked.Empty() && (c.open < window || c.absent) {
		r := c.unasked.Pop()
		c.ask(now, r) // of an absent manager too, to learn that it is back
		if c.absent {
			c.settle(now, r, balance.Turns{})
		} else {
			r.state = asked
			c.open++
		}
	}
}

func (c *client) ask(now units.Time, r *route) {
	r.tries++
	r.askAt, r.renewAt = now+c.patience, now+c.renewal()
	c.send(now, message{opcode: ask, to: c.manager, way: r.way, turns: r.turns, lease: renewalsPerLease * c.renewal()})
}

// settle lets a route's packets go, with these turns or with none. It keeps
// them until it is idle, as a change would reorder its flows.
func (c *client) settle(now units.Time, r *route, turns balance.Turns) {
	if r.state == asked {
		c.open--
	}
	r.state, r.turns, r.usedAt = routed, turns, now
	if turns.Pointer == 0 {
		r.state = unrouted
		c.Counters.Manager.Unrouted++
	}
	c.Resume(now, uint32(r.dst))
}

func (c *client) send(now units.Time, m message) {
	m.from = c.ID
	if m.to == c.ID {
		c.local.Push(m)
		c.localTimer.NoLaterThan(now)
		return
	}
	f := c.Control(frame.Path, m.to, nil)
	m.put(f)
	c.SendControl(now, f)
}

func (c *client) Receive(now units.Time, f *frame.Frame) {
	if f.Kind == frame.Path {
		c.takeMessage(now, messageIn(f))
	}
}

func (c *client) takeMessage(now units.Time, m message) {
	switch {
	case m.opcode == readWaits:
		nic.ConnectionsOf(c.NIC).RestartTimeouts(now, m.from, true)
	case m.opcode == granted || m.opcode == deferred:
		c.takeAnswer(now, m)
	case c.server != nil:
		c.server.takeMessage(now, m)
	}
}

func (c *client) takeAnswer(now units.Time, m message) {
	c.absent = false
	switch r := c.byWay[m.way]; {
	case r == nil || r.state == unrouted:
		c.send(now, message{opcode: giveBack, to: c.manager, way: m.way})
	case r.state == asked:
		r.tries, r.askAt = 0, r.renewAt
		if m.opcode == granted {
			c.settle(now, r, m.turns)
			c.askNext(now)
		}
	}
}
