package trace

import (
	"sort"

	"gselab/switchd/frame"
	"gselab/switchd/units"
)

// Port is one direction of a link: 2i leaves end A of link i, and 2i+1 end B.
type Port int32

// NoPort is the bottleneck of a flow that sent nothing.
const NoPort Port = -1

// Source is where pauses began.
type Source struct {
	Port Port
	Kind SourceKind
}

// SourceKind says what filled up at a Source.
type SourceKind uint8

// The kinds of source.
const (
	// Queue is the port's own queue.
	Queue SourceKind = iota
	// Grants is the packets that wait, anywhere, for grants to use the port.
	Grants
	// Peer is the node at the far end, which held the link back with no queue to show for it.
	Peer
)

// PauseTotal is what the pauses of one Source came to.
type PauseTotal struct {
	Ports       map[Port]bool
	Paused      units.Time
	From, Until units.Time
}

// Use is the time for which a flow sent much of its data by a port.
type Use struct {
	Flow int
	Hosts
	From, Until units.Time
	Busy        units.Time
}

// Slowness is what faults did to a port.
type Slowness struct {
	// Rate is the lowest that it had, or zero, and Delay the most that was added to a frame's way.
	Rate        units.Rate
	Delay       units.Time
	From, Until units.Time
}

type port struct {
	id               Port
	fromHost, toHost bool
	blocked          uint8
	*load
	nominalRate units.Rate
	// farLatency is what the switch at the far end takes before a frame can wait for anything.
	delay, farLatency units.Time
	reverse           *port
	// pausedUntil is the end of its latest pause, at any priority.
	pausedUntil units.Time

	// backlog is the longest recent wait, in this node, of a frame that came in here.
	backlog  backlog
	released release
	// pauses is nil until the first.
	pauses *[frame.Priorities][]pause

	uses     []Use
	slowness Slowness
	// slowReceiver says that frames have waited in the NIC at its far end, and lossy that its link has destroyed packets.
	slowReceiver, lossy bool
	// With this a port is whole lines of the cache, and what every frame needs is in the first.
	_ [8]byte
}

type pause struct {
	// until is units.Never while it lasts, and before is the length of all the earlier ones.
	from, until, before units.Time
	source              Source
}

// backlog is a frame's wait, which ended at a time.
type backlog struct {
	wait, ended units.Time
	source      Source
}

// waited notes a wait of a frame that came in at this port. An older one counts for less by its age.
func (p *port) waited(now, wait units.Time, source Source) {
	if wait+now >= p.backlog.wait+p.backlog.ended {
		p.backlog = backlog{wait, now, source}
	}
}

// farQueue returns where the frames of this port have lately waited in the far node.
func (p *port) farQueue() Source {
	if b := &p.reverse.backlog; b.wait > 0 {
		return b.source
	}
	return Source{p.id, Peer}
}

// sourceOf says who began a pause that is ending. The far node pauses a link because it holds too many of its
// frames, and resumes it when they have left. So they have just told where they waited, and for whom.
func (p *port) sourceOf(ending *pause) Source {
	// A shorter wait than this part of the pause cannot have caused it.
	const fraction = 4
	b := &p.reverse.backlog
	if b.wait*fraction >= ending.until-ending.from && b.ended+b.wait+2*p.delay >= ending.from {
		return b.source
	}
	return Source{p.id, Peer}
}

func (t *Tracer) blocked(p *port, now units.Time, priorities uint8) {
	changed := p.blocked ^ priorities
	p.blocked, p.pausedUntil = priorities, now
	if priorities != 0 {
		p.pausedUntil = units.Never
	}
	if p.pauses == nil {
		p.pauses = new([frame.Priorities][]pause)
	}
	counted := false
	for priority := range p.pauses {
		list := &p.pauses[priority]
		switch {
		case changed>>priority&1 == 0:
		case priorities>>priority&1 != 0:
			*list = append(*list, pause{from: now, until: units.Never, before: pausedBefore(*list, now)})
		default:
			ending := &(*list)[len(*list)-1]
			ending.until = now
			ending.source = p.sourceOf(ending)
			// A pause of the whole link ends all priorities at once, and counts once.
			if !counted {
				t.countPause(p, ending)
			}
			counted = true
		}
	}
}

func (t *Tracer) countPause(p *port, ended *pause) {
	total := t.sources[ended.source]
	if total == nil {
		total = &PauseTotal{Ports: map[Port]bool{}, From: ended.from}
		t.sources[ended.source] = total
	}
	total.Ports[p.id] = true
	total.Paused += ended.until - ended.from
	total.From, total.Until = min(total.From, ended.from), max(total.Until, ended.until)
}

// pausedBefore returns how much of the time before at was paused.
func pausedBefore(list []pause, at units.Time) units.Time {
	begun := len(list)
	if begun > 0 && list[begun-1].from > at {
		begun = sort.Search(len(list), func(i int) bool { return list[i].from > at })
	}
	if begun == 0 {
		return 0
	}
	last := &list[begun-1]
	return last.before + min(at, last.until) - last.from
}

// pausedSince returns for how long a priority was paused between from and now, and the source of the last pause.
func (p *port) pausedSince(priority uint8, from, now units.Time) (units.Time, Source) {
	if p.pausedUntil <= from {
		return 0, Source{}
	}
	list := p.pauses[priority%frame.Priorities]
	if len(list) == 0 || list[len(list)-1].until <= from || now <= from {
		return 0, Source{}
	}
	last := &list[len(list)-1]
	// The frame that leaves now may be the one that uses up the port's credits.
	if last.until == units.Never && len(list) > 1 {
		last = &list[len(list)-2]
	}
	return pausedBefore(list, now) - pausedBefore(list, from), last.source
}

// slowed notes a frame that a fault has made late.
func (p *port) slowed(now units.Time, rate units.Rate, delay units.Time) {
	s := &p.slowness
	if s.Until == 0 {
		s.From = now
	}
	if rate > 0 && (s.Rate == 0 || rate < s.Rate) {
		s.Rate = rate
	}
	s.Delay, s.Until = max(s.Delay, delay), now
}
