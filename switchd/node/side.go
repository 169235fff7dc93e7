package node

import (
	"gselab/switchd/units"
)

// side is nodes that a mesh runs together, with the times of their next events.
type side struct {
	nodes []*Node
	// A row is nodes that are passed over at one look, and that one thread runs. rows has where each begins, and then their end.
	rows []int
	// next is indexed like nodes, and nextInRow has the least of each row of it.
	next, nextInRow []units.Time
	// first is the least of all, as of findFirst.
	first units.Time
	// delayFrom has, for each side and this one too, the least time after which an event there can cause an arrival here.
	delayFrom []units.Time
	// short says that each node has a link that is shorter than most, and linked that some have links to one another.
	short, linked bool
	// load is the number of events to expect of the next window.
	load int
}

// due is where a node's side notes its next event. It is empty outside a mesh.
type due struct{ own, row *units.Time }

func (d due) advance(at units.Time) {
	if d.own != nil {
		*d.own, *d.row = min(*d.own, at), min(*d.row, at)
	}
}

// review asks every node for its next event.
func (s *side) review() {
	for row := range s.nextInRow {
		s.nextInRow[row] = units.Never
	}
	for _, n := range s.nodes {
		n.review()
	}
}

// review notes the node's next event, or its cluster's, with its side.
func (n *Node) review() {
	*n.due.own = units.Never
	n.due.advance(n.Next())
	if n.cluster != nil {
		n.due.advance(n.cluster.Coupling.Next())
	}
}

func (s *side) findFirst() {
	first := units.Never
	for _, at := range s.nextInRow {
		first = min(first, at)
	}
	s.first = first
}

// runBefore runs the side on this thread alone, and returns the number of events.
func (s *side) runBefore(limit units.Time) (events int) {
	for row, at := range s.nextInRow {
		if at < limit {
			events += s.runRow(row, limit, nil)
		}
	}
	return events
}

// runRow takes the nodes in the order in which they were made, and so lie in memory. w is nil unless other threads run other rows.
func (s *side) runRow(row int, limit units.Time, w *worker) (events int) {
	begin, end := s.rows[row], s.rows[row+1]
	warmable := len(s.nodes)
	if w != nil {
		warmable = end
		if s.next[begin] < limit {
			s.nodes[begin].warm()
		}
	}
	s.nextInRow[row] = units.Never
	first := units.Never
	for i := begin; i < end; i++ {
		if i+1 < warmable && s.next[i+1] < limit {
			s.nodes[i+1].warm()
		}
		switch n := s.nodes[i]; {
		case s.next[i] >= limit:
		case n.cluster != nil:
			events += n.cluster.runBefore(limit, w)
		default:
			n.begin(w)
			n.warmQueues()
			n.RunBefore(limit)
			n.worker, s.next[i] = nil, n.Next()
			events += n.events
		}
		first = min(first, s.next[i])
	}
	s.nextInRow[row] = min(s.nextInRow[row], first)
	return events
}

// begin gives the node's turn to a worker, if there is one.
func (n *Node) begin(w *worker) {
	if w != nil {
		n.worker, n.lent = w, w.pool
	}
}
