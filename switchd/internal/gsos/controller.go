package gsos

import (
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/units"
)

// maxRecords bounds the surveys in a controller's history, and apart from them the changes.
const maxRecords = 50_000

// Controller is GSOS. It hangs off one switch, by port 0.
type Controller struct {
	*chassis.Chassis
	peers  *neighbours
	wiring wiring
	// members is indexed by node ID, and nil where no switch has reported.
	members []*member

	bootedAt, beaconAt units.Time
	rollout

	records          []device.PathRecord
	surveys, changes int
}

// member is what the controller knows of a switch in its present life.
type member struct {
	// latest is its latest report.
	latest *message
	// serial is the number of its next record.
	serial int
	links  []*record
	// offeredAt is when it was first offered its present tables, or zero.
	offeredAt, heardAt units.Time
	mayStart           bool
}

// NewController plugs GSOS into c.
func NewController(c *chassis.Chassis) *Controller {
	g := &Controller{Chassis: c, wiring: newWiring(c.ID), members: make([]*member, c.ID)}
	g.peers = newNeighbours(c, func(now units.Time, _ *chassis.Port) { g.beacon(now, true) })
	g.reviewTimer, g.rollCallTimer = c.NewTimer(g.review), c.NewTimer(g.callRoll)
	dispatch := chassis.DispatchOf(c)
	dispatch.Owner = noDatapath{}
	dispatch.Forward = func(_ units.Time, _ *chassis.Port, f *frame.Frame) { c.Consume(f) }
	c.Handle(frame.Management, g.receive)
	return g
}

// TakeRecords implements device.Recorder.
func (g *Controller) TakeRecords() []device.PathRecord {
	records := g.records
	g.records = nil
	return records
}

func (g *Controller) beacon(now units.Time, rollCall bool) {
	if g.beaconAt == 0 {
		g.bootedAt = now
	} else if now < g.beaconAt+reviewDelay {
		return
	}
	g.beaconAt = now
	g.peers.tell(now, 0, &message{kind: beacon, sentAt: now, bootedAt: g.bootedAt, rollCall: rollCall})
	g.reviewSoon(now)
}

func (g *Controller) receive(now units.Time, _ *chassis.Port, f *frame.Frame) {
	switch m := receive(g.Chassis, f); {
	case m == nil:
	case m.kind == call:
		g.beacon(now, false)
	case m.kind == report && m.node < g.ID && g.beaconAt > 0:
		g.takeReport(now, m)
	}
}

func (g *Controller) takeReport(now units.Time, m *message) {
	s := g.members[m.node]
	if s == nil || m.bootedAt > s.latest.bootedAt {
		s = &member{latest: &message{}, links: make([]*record, m.ports)}
		g.members[m.node] = s
		g.reviewSoon(now)
	} else if m.bootedAt < s.latest.bootedAt || m.sentAt < s.latest.sentAt {
		return
	}
	if m.running != s.latest.running || m.loaded != s.latest.loaded {
		g.reviewSoon(now)
		g.progress(now)
	} else if m.offset != s.latest.offset {
		g.progress(now)
	}
	s.latest, s.heardAt = m, now
	for i := range m.records {
		if m.serial+i >= s.serial {
			s.serial = m.serial + i + 1
			g.learn(now, s, &m.records[i])
		}
	}
	m.records = nil
	g.reply(now, s, m.sentAt)
}

// learn takes in one record, and adds it to the history.
func (g *Controller) learn(now units.Time, s *member, r *record) {
	entry := device.PathRecord{At: r.at, RecordedAt: now, Node: s.latest.node}
	switch {
	case r.nextHops:
		entry.Event, entry.First, entry.Last, entry.Ports = device.NextHopsSet, r.first, r.last, portsOf(r.live)
	case int(r.port) >= len(s.links):
		g.Counters.GSOS.Malformed++
		return
	default:
		was := s.links[r.port]
		s.links[r.port] = r
		if g.wiring.add(entry.Node, len(s.links), r) || was == nil {
			g.newsAt = now
			g.progress(now)
		}
		g.Counters.GSOS.KnownLinks = int64(g.wiring.links)
		g.reviewSoon(now)
		// A link enters the history once its far end has spoken, or it is down.
		if r.up && !r.heard || was != nil && was.up == r.up && (was.heard || !was.up) {
			return
		}
		entry.Event, entry.Ports = device.LinkFoundDown, []uint16{r.port}
		if r.up {
			entry.Event = device.LinkFoundUp
		}
	}
	count := &g.surveys
	if r.change {
		count = &g.changes
	}
	if *count == maxRecords {
		g.Counters.GSOS.LostPathRecords++
		return
	}
	*count++
	g.Counters.GSOS.PathRecords++
	g.records = append(g.records, entry)
}

// reply confirms a switch's records, and adds what it is to do next.
func (g *Controller) reply(now units.Time, s *member, echo units.Time) {
	asked := s.latest
	m := message{kind: reply, sentAt: echo, bootedAt: asked.bootedAt, node: asked.node, route: asked.route, serial: s.serial}
	if s.offeredAt > 0 {
		t := &g.tables[asked.node]
		m.tables, m.size, m.start = t.digest, t.size(), s.mayStart
		if asked.tables == t.digest {
			m.offset = asked.offset
		}
		if asked.loaded != t.digest {
			m.chunk = t.chunk(m.offset)
		}
	}
	g.peers.tell(now, 0, &m)
}
