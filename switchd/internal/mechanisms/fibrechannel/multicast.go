package fibrechannel

import (
	"slices"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/feed"
	"gselab/switchd/units"
)

// multicast is class 6 in a host. It stands between the application and the
// NIC, and beside the NIC at its port, and sends the copies of a WRITE as one.
type multicast struct {
	*chassis.Chassis
	device.Application
	device.NIC
	// unicast is the NIC as its port knows it.
	unicast    chassis.Owner
	priorities uint8

	// copies are the posts so far of a message that has more.
	copies []device.Message
	// sending has the groups in the order of their turns.
	sending []*group
	serial  int64
	// yields has the priorities at which it is the NIC's turn.
	yields uint8
	timer  *chassis.Timer
	feeds  *feed.Feeds

	memberships map[groupKey]*membership
}

// newMulticast returns app with class 6 beneath it, if a priority has that class.
func newMulticast(c *chassis.Chassis, app device.Application) device.Application {
	priorities := prioritiesOf(c.Settings, classMulticast)
	if priorities == 0 || len(c.Ports) == 0 {
		return app
	}
	m := &multicast{Chassis: c, Application: app, priorities: priorities, feeds: feed.NewFeeds(c), memberships: map[groupKey]*membership{}}
	m.timer = c.NewTimer(m.wake)
	return m
}

// Start implements device.Application.
func (m *multicast) Start(nic device.NIC) {
	dispatch := chassis.DispatchOf(m.Chassis)
	m.NIC, m.unicast, dispatch.Owner = nic, dispatch.Owner, m
	m.intercept()
	slowed := m.Settings.NIC.Rate > 0
	m.OnImpair(func(units.Time) { // a NIC that is slowed for the first time replaces Forward
		if !slowed && m.Impairment.ReceiveRate > 0 {
			slowed = true
			m.intercept()
		}
	})
	m.Application.Start(m)
}

// Wake implements device.Application.
func (m *multicast) Wake(now units.Time) { m.Application.Wake(now) }

func (m *multicast) intercept() {
	dispatch := chassis.DispatchOf(m.Chassis)
	toNIC := dispatch.Forward
	dispatch.Forward = func(now units.Time, in *chassis.Port, f *frame.Frame) {
		switch {
		case isPacket(f) && isGroup(f.Dst):
			m.take(now, f)
		case f.Kind != frame.Circuit || f.Opcode < opJoin:
			toNIC(now, in, f)
			return
		case f.Opcode == opJoin || f.Opcode == opRejoin:
			m.joined(now, f)
		case f.Opcode == opLeave:
			delete(m.memberships, groupKey{f.Src, groupView.Of(f).group})
		default:
			if i := slices.IndexFunc(m.sending, func(g *group) bool { return g.number == replyView.Of(f).group }); i >= 0 {
				m.sending[i].takeReply(now, f)
			}
		}
		m.Consume(f)
	}
}

// Post implements device.NIC. What needs a queue pair's order or a receive buffer stays a unicast.
func (m *multicast) Post(now units.Time, message device.Message) {
	writes := message.Operation == device.Write || message.Operation == device.Put
	if message.Copies < 2 || !has(m.priorities, message.Priority) || !writes || message.Connection != 0 {
		m.NIC.Post(now, message)
		return
	}
	m.copies = append(m.copies, message)
	if len(m.copies) < message.Copies {
		return
	}
	copies := m.copies
	m.copies = nil
	// Numbers follow the clock, so that a restarted host does not use its last ones again.
	m.serial = max(m.serial+1, int64(now/(100*units.Nanosecond)))
	g := newGroup(m, firstGroup+uint32(m.serial%groups), message)
	for _, each := range copies {
		if !g.add(each) {
			m.NIC.Post(now, each)
		}
	}
	m.sending = append(m.sending, g)
	g.start(now)
	if budget := m.feeds.BudgetOf(&message); budget != nil {
		g.pace(now, budget)
	}
}

// Produce implements chassis.Owner: the groups take turns with one another, and with the NIC.
func (m *multicast) Produce(now units.Time, out *chassis.Port, priority uint8) *frame.Frame {
	i := slices.IndexFunc(m.sending, func(g *group) bool { return g.priority == priority && g.ready() })
	m.yields ^= 1 << priority
	if i < 0 || has(m.yields, priority) {
		if f := m.unicast.Produce(now, out, priority); f != nil || i < 0 {
			return f
		}
	}
	g := m.sending[i]
	m.sending = append(slices.Delete(m.sending, i, i+1), g)
	return g.nextPacket(now)
}

// Departing implements chassis.Owner. The NIC withdraws the offer when it has no more of its own.
func (m *multicast) Departing(now units.Time, out *chassis.Port, f *frame.Frame) {
	m.unicast.Departing(now, out, f)
	if len(m.sending) > 0 && isPacket(f) && has(m.priorities, f.Priority) {
		out.Offer(now, f.Priority)
	}
}

func (m *multicast) wake(now units.Time) {
	// A group that ends calls the application, which may post.
	for {
		i := slices.IndexFunc(m.sending, func(g *group) bool { return g.due() <= now })
		if i < 0 {
			break
		}
		m.sending[i].wake(now)
	}
	for _, g := range m.sending {
		m.timer.NoLaterThan(g.due())
	}
}
