package node

import (
	"gselab/switchd/frame"
	"gselab/switchd/internal/crew"
	"gselab/switchd/internal/prefetch"
	"gselab/switchd/units"
)

// eventsPerThread is the least work in a window that pays for a thread's two barriers, and for moving its nodes to its core.
const eventsPerThread = 400

// eventsPerStatus is about how many take as long as reading a node's status.
const eventsPerStatus = 3

// Threads says how many threads a mesh may use. The zero value is one.
//
// A panic beside other threads is raised again in the caller, as an error that has the method
// Origin() (value any, callers []uintptr, stack []byte).
type Threads struct {
	// Most counts the caller.
	Most int
	// Free, if set, is asked before a large window how many of them may be used now.
	Free func() int
	// Always uses them even in a window that is too small to pay. It is for tests.
	Always bool
}

// team runs the windows of a mesh, each on as many threads as it is worth.
type team struct {
	Threads
	crew    *crew.Crew
	workers []*worker
	// used is the most threads that a window has had.
	used int

	// The window under way has side and limit. Its two rounds are made once, so that it allocates nothing.
	side            *side
	limit           units.Time
	turns, notifies func(member, task int)
}

// worker is what one thread writes while others run.
type worker struct {
	pool frame.Pool
	// notices has the cables that were empty when it sent on them, by their share.
	notices [][]*cable
	events  int
	encoded []byte
	_       [64]byte // keeps the next worker off this one's cache line
}

func (t *team) init(threads Threads) {
	most := max(threads.Most, 1)
	*t = team{Threads: threads, crew: crew.New(most), used: 1, turns: t.runRow, notifies: t.notify}
	var pool frame.Pool
	for range most {
		// The spare room, too, keeps workers off one another's cache lines.
		t.workers = append(t.workers, &worker{pool: pool.Fork(), notices: make([][]*cable, most, most+3)})
	}
}

// ThreadsUsed returns the most threads that a window has been given so far.
func (m *Mesh) ThreadsUsed() int { return m.team.used }

// sizeFor returns the number of threads for so many events.
func (t *team) sizeFor(events int) int {
	size := len(t.workers)
	if !t.Always {
		size = min(size, events/eventsPerThread)
	}
	if size > 1 && t.Free != nil {
		size = min(size, t.Free())
	}
	return max(size, 1)
}

// run has a side handle its events before limit.
func (t *team) run(s *side, limit units.Time) {
	var events int
	if size := min(t.sizeFor(s.load), len(s.nextInRow)); size == 1 || s.linked {
		events = s.runBefore(limit)
	} else {
		t.side, t.limit, t.used = s, limit, max(t.used, size)
		t.crew.Do(size, len(s.nextInRow), t.turns)
		t.crew.Do(size, len(t.workers), t.notifies)
		for _, w := range t.workers {
			events += w.events
			w.events = 0
		}
	}
	// A window that the caller's limit cut short says little of the next.
	s.load = max(events, s.load/2)
}

func (t *team) runRow(member, row int) {
	if w := t.workers[member]; t.side.nextInRow[row] < t.limit {
		w.events += t.side.runRow(row, t.limit, w)
	}
}

// notify tells the nodes of one share of the frames that were sent to them in the window.
func (t *team) notify(_, share int) {
	const ahead = 8
	for _, w := range t.workers {
		cables := w.notices[share]
		for i, c := range cables {
			if i+ahead < len(cables) {
				prefetch.Of(cables[i+ahead])
			}
			c.notify()
		}
		if len(cables) > 0 {
			w.notices[share] = cables[:0]
		}
	}
}

// Statuses is Node.Status for every node. into is indexed by node ID.
func (m *Mesh) Statuses(now units.Time, into []Status) {
	size := m.team.sizeFor(eventsPerStatus * len(m.nodes))
	if size == 1 {
		for id, n := range m.nodes {
			n.Status(now, &into[id])
		}
		return
	}
	defer m.team.crew.Rest()
	m.layOut()
	for i := range m.sides {
		s := &m.sides[i]
		m.team.crew.Do(size, len(s.nextInRow), func(member, row int) {
			for _, n := range s.nodes[s.rows[row]:s.rows[row+1]] {
				n.lent = m.team.workers[member].pool
				n.Status(now, &into[n.spec.ID])
			}
		})
	}
}
