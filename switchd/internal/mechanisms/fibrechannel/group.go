package fibrechannel

import (
	"fmt"
	"slices"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/feed"
	"gselab/switchd/internal/nic"
	"gselab/switchd/units"
)

// membersPerAck keeps the members' ACKs to a third of the source's link.
const membersPerAck = 16

// group is one message on its way to several hosts. A credit is back when all
// have acknowledged its frame, and what one has lost is sent to all again.
type group struct {
	// timeout is the ACK timeout of the farthest member.
	timeout  units.Time
	host     *multicast
	number   uint32
	priority uint8
	size     units.Bytes
	members  []*member
	byHost   map[uint32]*member
	trip     units.Time

	credit, ackEvery uint64
	// Every member has the packets before base, and laggards of them have no more.
	base, next, highest, end uint64
	laggards, unjoined       int
	// feed is nil unless the message has a rate. It still has so many withheld packets.
	feed     *feed.Feed
	withheld uint64

	joinAt, deadline units.Time
	timeouts         int
	// A NAK for rewoundTo or later is no news until staleUntil.
	rewoundTo  uint64
	staleUntil units.Time
}

type member struct {
	device.Message
	expected uint64
	joined   bool
}

func newGroup(m *multicast, number uint32, like device.Message) *group {
	payload := m.Settings.NIC.Payload
	packets := uint64((like.Size + payload - 1) / payload)
	return &group{host: m, number: number, priority: like.Priority, size: like.Size, end: packets, byHost: map[uint32]*member{}}
}

// add reports whether a message is a copy for a host that has none yet.
func (g *group) add(message device.Message) bool {
	if g.byHost[message.Dst] != nil || message.Size != g.size {
		return false
	}
	g.byHost[message.Dst] = &member{Message: message}
	g.members, g.trip = append(g.members, g.byHost[message.Dst]), max(g.trip, roundTrip(g.host.Chassis, message.Dst))
	g.timeout = max(g.timeout, nic.AckTimeout(g.host.Config, message.Dst))
	return true
}

func (g *group) start(now units.Time) {
	const halfOfPSNs = 1 << 23
	g.credit = uint64(min(creditFor(g.host.Config, g.host.Hardware, g.trip), halfOfPSNs-1))
	g.ackEvery = max(1, min(uint64(len(g.members)+membersPerAck-1)/membersPerAck, g.credit/2))
	g.laggards, g.unjoined, g.deadline = len(g.members), len(g.members), now+g.timeout
	// An application may post while its node is still being built, when nothing can be sent.
	g.joinAt = now
	g.host.timer.NoLaterThan(now)
}

// pace holds a group that has started to a rate.
func (g *group) pace(now units.Time, budget *feed.Budget) {
	g.withheld = g.end
	g.feed = g.host.feeds.New(g.trip, func(now units.Time, _ units.Bytes) {
		g.withheld--
		g.proceed(now)
	})
	g.feed.Add(now, budget, g.size)
}

// join builds the tree, or renews it and mends it where routes have changed.
func (g *group) join(now units.Time) {
	for _, to := range g.members {
		f := g.signal(opJoin, to)
		if to.joined {
			f.Opcode = opRejoin
		}
		if to.Notify {
			groupView.Of(f).tag = to.Tag&device.MaxTag + 1
		}
		putTrip(f, g.interval())
		g.host.Ports[0].Send(now, f)
	}
	g.joinAt = now + renewTrips*g.interval()
	if g.unjoined > 0 {
		g.joinAt = now + repeatTrips*g.interval()
	}
	g.host.timer.NoLaterThan(g.due())
}

// interval is the round trip, or for a large group as much longer as keeps its joins to a trickle.
func (g *group) interval() units.Time {
	return g.trip + 8*units.Time(len(g.members))*g.host.Ports[0].TimeFor(frame.MinSize+frame.PreambleAndGap)
}

func (g *group) signal(opcode uint8, to *member) *frame.Frame {
	f := g.host.Control(frame.Circuit, to.Dst, nil)
	f.Opcode = opcode
	groupView.Of(f).group = g.number
	return f
}

func (g *group) due() units.Time { return min(g.joinAt, g.deadline) }

func (g *group) ready() bool {
	return g.unjoined == 0 && g.next < min(g.end-g.withheld, g.base+g.credit)
}

func (g *group) nextPacket(now units.Time) *frame.Frame {
	m, number := g.host, g.next
	f, s := m.Originate(frame.RoCE), &m.Settings.NIC
	f.Dst, f.PSN, f.Priority, f.Flags = g.number, uint32(number%(1<<24)), g.priority, m.Framing()
	f.Payload = uint16(min(s.Payload, g.size-units.Bytes(number)*s.Payload))
	g.next++
	switch {
	case g.end == 1:
		f.Opcode, f.Arg = frame.OpWriteOnly, uint32(g.size)
	case number == 0:
		f.Opcode, f.Arg = frame.OpWriteFirst, uint32(min(g.size, frame.MaxMessage))
	case g.next == g.end:
		f.Opcode = frame.OpWriteLast
	default:
		f.Opcode = frame.OpWriteMiddle
	}
	f.Size = frame.RoCESize(f.Opcode, int(f.Payload)) + m.FramingSize()
	if g.next%g.ackEvery == 0 || !g.ready() {
		f.Flags |= frame.AckRequest
	}
	if number < g.highest {
		m.Counters.NIC.RetransmittedPackets++
		return f
	}
	g.highest++
	if g.feed != nil {
		g.feed.Sent(now)
	}
	if number == g.base {
		g.deadline = now + g.timeout
		m.timer.NoLaterThan(g.deadline)
	}
	return f
}

func (g *group) takeReply(now units.Time, f *frame.Frame) {
	from, expected := g.byHost[f.Src], expectedOf(f)
	if from == nil || expected > g.highest {
		return
	}
	if f.Opcode == opStranger {
		g.dismiss(now, "the peer no longer knows the group", func(each *member) bool { return each == from })
		return
	}
	if !from.joined {
		from.joined, g.unjoined = true, g.unjoined-1
	}
	if expected > from.expected {
		if from.expected == g.base {
			g.laggards--
		}
		from.expected = expected
	}
	if f.Opcode == opGroupNAK {
		g.host.Counters.NIC.NAKsReceived++
		if expected < g.next && (expected < g.rewoundTo || now >= g.staleUntil) {
			g.next, g.rewoundTo, g.staleUntil = expected, expected, now+g.trip/2
		}
	}
	if expected == g.end {
		g.dismiss(now, "", func(each *member) bool { return each == from })
	} else {
		g.proceed(now)
	}
}

// proceed takes back the credits that all have returned, and sends on.
func (g *group) proceed(now units.Time) {
	if g.laggards == 0 {
		g.base = g.end
		for _, each := range g.members {
			if each.expected < g.base {
				g.base, g.laggards = each.expected, 0
			}
			if each.expected == g.base {
				g.laggards++
			}
		}
		g.next, g.timeouts, g.deadline = max(g.next, g.base), 0, now+g.timeout
	}
	if g.unjoined == 0 && g.base == g.highest { // nothing is awaited
		g.timeouts, g.deadline = 0, units.Never
	}
	if g.ready() {
		g.host.Ports[0].Offer(now, g.priority)
	}
}

func (g *group) wake(now units.Time) {
	if g.joinAt <= now {
		g.join(now)
	}
	if g.deadline > now {
		return
	}
	s, stats := &g.host.Settings.NIC, &g.host.Counters.NIC
	stats.AckTimeouts++
	g.timeouts, g.next, g.deadline = g.timeouts+1, g.base, now+g.timeout
	if g.timeouts <= s.RetryLimit {
		g.proceed(now)
		return
	}
	stats.RetriesExceeded++
	started := g.unjoined == 0
	g.dismiss(now, fmt.Sprintf("retry limit exceeded: no acknowledgement in %d timeouts", g.timeouts),
		func(each *member) bool { return !each.joined || started && each.expected == g.base })
}

// dismiss ends the messages of some members. The others go on without them.
func (g *group) dismiss(now units.Time, failure string, leaves func(*member) bool) {
	m := g.host
	var ended []int
	g.members = slices.DeleteFunc(g.members, func(each *member) bool {
		if !leaves(each) {
			return false
		}
		if !each.joined {
			g.unjoined--
		}
		if each.expected == g.base {
			g.laggards--
		}
		delete(g.byHost, each.Dst)
		m.Ports[0].Send(now, g.signal(opLeave, each))
		ended = append(ended, each.ID)
		return true
	})
	if len(g.members) > 0 {
		g.proceed(now)
	} else {
		m.sending = slices.DeleteFunc(m.sending, func(other *group) bool { return other == g })
		if g.feed != nil {
			g.feed.Stop()
		}
	}
	for _, id := range ended {
		if failure == "" {
			m.Counters.NIC.MessagesCompleted++
		} else {
			m.Counters.NIC.MessagesFailed++
		}
		m.Completed(now, device.Completion{ID: id, Failure: failure})
	}
}
