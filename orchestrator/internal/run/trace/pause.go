package trace

import (
	"sort"

	"gselab/switchd/frame"
	"gselab/switchd/units"
)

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
		p.pauses, p.queues = new([frame.Priorities][]pause), new([frame.Priorities]queue)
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

// queue is one priority of a port, as of the last packet whose wait owed nothing to pauses.
type queue struct{ at, wait units.Time }

// builtByPauses returns how much of a wait that ends now is that of a queue which pauses have built, and their source.
// A packet that comes after a pause still waits behind those that came during it.
func (p *port) builtByPauses(priority uint8, now, wait units.Time) (units.Time, Source) {
	if p.pausedUntil == 0 {
		return 0, Source{}
	}
	before := &p.queues[priority%frame.Priorities]
	paused, source := p.pausedSince(priority, before.at, now)
	built := min(paused, wait-before.wait)
	if built <= 0 {
		*before = queue{now, wait}
	}
	return max(0, built), source
}
