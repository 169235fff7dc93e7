package unordered

import (
	"math/rand/v2"

	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/congestion"
	"gselab/switchd/internal/entropy"
	"gselab/switchd/internal/wiring"
	"gselab/switchd/units"
)

// connectionID is how both ends know a connection.
type connectionID struct{ peer, number uint32 }

// connectionKey is how a message finds its connection. With neither a name nor answers, it has one to itself.
type connectionKey struct {
	peer uint32
	// name is that of a lasting connection, or with answers the number of the one that the fetches come on.
	name     int
	priority uint8
	answers  bool
}

func (k connectionKey) isShared() bool { return k.name != 0 || k.answers }

// record is what lasts of a connection between its flows. The next flow to that peer takes it over, so neither end ever closes one.
type record struct {
	id connectionID
	// next is the first packet of the next flow, and credit the total that has been granted.
	next   int64
	credit units.Bytes
	// sender is nil while the connection is idle, and nextIdle then another such to that peer.
	sender   *sender
	nextIdle *record
}

// connections opens, finds and reuses a NIC's connections.
type connections struct {
	*nicState
	scheduler *scheduler
	alarms    *alarms
	random    *rand.Rand

	byID   map[connectionID]*record
	shared map[connectionKey]*sender
	idle   map[uint32]*record
	spares []*sender
	// taken counts the connections to each peer.
	taken map[uint32]uint64
	// opened counts from a number that the first opening takes from its time, so that a restarted NIC does not repeat its forerunner's.
	opened uint64

	// flow and pathFlow are scratch.
	flow     congestion.Flow
	pathFlow entropy.Flow
}

func newConnections(n *nicState, s *scheduler, a *alarms) connections {
	return connections{
		nicState: n, scheduler: s, alarms: a, random: n.host.Random("source ports"),
		byID: map[connectionID]*record{}, shared: map[connectionKey]*sender{}, idle: map[uint32]*record{}, taken: map[uint32]uint64{},
	}
}

// connect returns a sender that is ready for a message, or nil if all numbers to that peer are taken.
func (c *connections) connect(now units.Time, key connectionKey, priority uint8) *sender {
	var s *sender
	if key.isShared() {
		s = c.shared[key]
	}
	if s == nil {
		if s = c.reuse(now, key, priority); s == nil {
			s = c.open(now, key, priority)
		}
	}
	if s != nil && !s.busy() {
		c.wake(now, s)
	}
	return s
}

func (c *connections) reuse(now units.Time, key connectionKey, priority uint8) *sender {
	r := c.idle[key.peer]
	if r == nil {
		return nil
	}
	c.idle[key.peer], r.nextIdle = r.nextIdle, nil
	return c.start(now, r, key, priority)
}

func (c *connections) open(now units.Time, key connectionKey, priority uint8) *sender {
	if c.opened == 0 {
		c.opened = chassis.Mix(uint64(now)<<16+uint64(c.host.ID))>>1 + 1
	}
	layout := &c.frames.layout
	// The highest number means multicast to RoCE.
	numbers := uint64(1)<<layout.ConnectionBits - 1 - uint64(layout.FirstConnection)
	for c.taken[key.peer] < numbers {
		c.opened++
		id := connectionID{key.peer, layout.FirstConnection + uint32(c.opened%numbers)}
		if c.byID[id] != nil {
			continue
		}
		r := &record{id: id}
		opens := layout.OpeningReach > 0
		if opens {
			r.next = int64(uint32(chassis.Mix(c.opened)))
		}
		c.byID[id] = r
		c.taken[key.peer]++
		s := c.start(now, r, key, priority)
		s.opening, s.firstPacket = opens, r.next
		return s
	}
	return nil
}

// start gives a connection a sender, which knows nothing of earlier flows.
func (c *connections) start(now units.Time, r *record, key connectionKey, priority uint8) *sender {
	s := c.spare()
	*s = sender{
		id: r.id, key: key, record: r, priority: priority, end: r.next, entropy: uint16(entropy.First + c.random.IntN(entropy.Count)),
		transfers: s.transfers[:0], awaited: s.awaited, board: s.board,
		controller: s.controller, account: s.account, chooser: s.chooser, exits: s.exits,
	}
	s.board.restart(r.next)
	r.sender = s
	if key.isShared() {
		c.shared[key] = s
	}
	flow := c.flowOf(now, s)
	s.timers = newTimers(c.nicState, flow)
	s.controller.Start(flow, &s.limits)
	if s.chooser != nil {
		c.pathFlow = entropy.Flow{Now: now, Peer: key.peer, Entropy: s.entropy, RoundTrip: flow.RoundTrip}
		s.chooser.Start(&c.pathFlow)
	}
	return s
}

func (c *connections) spare() *sender {
	if last := len(c.spares) - 1; last >= 0 {
		s := c.spares[last]
		c.spares = c.spares[:last]
		return s
	}
	h := c.host
	s := &sender{controller: chassis.Required(h.Congestion.New(), "Congestion.New"), exits: make([]exit, len(h.Ports))}
	for i := range s.exits {
		s.exits[i].sender = s
	}
	if h.Congestion.Credits != nil {
		s.account = h.Congestion.Credits.NewAccount()
	}
	if h.NewPathChooser != nil {
		s.chooser = chassis.Required(h.NewPathChooser(), "PathChooser")
	}
	return s
}

func (c *connections) flowOf(now units.Time, s *sender) *congestion.Flow {
	c.flow = c.host.FlowTo(now, s.id.peer)
	if s.chooser != nil { // its packets leave by all of the host's links
		c.flow.LineRate = wiring.Rate(c.host.Config.Ports)
	}
	return &c.flow
}

// wake is for an idle sender that is about to get a message.
func (c *connections) wake(now units.Time, s *sender) {
	c.counters.Connections++
	s.progressed = false
	if s.account != nil {
		s.account.Start(c.flowOf(now, s), s.record.credit)
	}
}

// rest is for a sender whose last message has ended. A lasting connection keeps it, with its window and its paths.
func (c *connections) rest(s *sender) {
	c.stop(s)
	if s.key.name != 0 && !s.key.answers {
		return
	}
	r := s.record
	r.next, r.nextIdle = s.end, c.idle[r.id.peer]
	c.idle[r.id.peer] = r
	c.free(s)
}

// abandon ends a connection for good, whatever it has under way.
func (c *connections) abandon(s *sender) {
	c.stop(s)
	delete(c.byID, s.id)
	c.taken[s.id.peer]--
	c.free(s)
}

func (c *connections) stop(s *sender) {
	c.counters.Connections--
	c.scheduler.remove(s)
	c.alarms.clear(s)
	s.timers.stop()
	s.forced = false
	if s.feed != nil {
		s.feed.Stop()
		s.feed = nil
	}
}

func (c *connections) free(s *sender) {
	if s.key.isShared() {
		delete(c.shared, s.key)
	}
	s.record.sender, s.record = nil, nil
	c.spares = append(c.spares, s)
}

// busySender returns the sender that a reply is for, or nil if that has nothing under way.
func (c *connections) busySender(id connectionID) *sender {
	if r := c.byID[id]; r != nil && r.sender != nil && r.sender.busy() {
		return r.sender
	}
	return nil
}
