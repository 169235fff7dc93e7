package node

import (
	"gselab/switchd/units"
)

// rowLength is how many nodes a side can pass over at one look.
const rowLength = 32

// side is nodes that a mesh runs together, with the times of their next events.
type side struct {
	nodes []*Node
	// next is indexed like nodes, and nextInRow has the least of each row of it.
	next, nextInRow []units.Time
}

// due is where a node's side notes its next event. It is empty outside a mesh.
type due struct{ own, row *units.Time }

func (d due) advance(at units.Time) {
	if d.own != nil {
		*d.own, *d.row = min(*d.own, at), min(*d.row, at)
	}
}

func newSide(nodes []*Node) side {
	s := side{nodes, make([]units.Time, len(nodes)), make([]units.Time, (len(nodes)+rowLength-1)/rowLength)}
	for i, n := range nodes {
		n.due = due{&s.next[i], &s.nextInRow[i/rowLength]}
	}
	s.review()
	return s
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

func (s *side) first() units.Time {
	first := units.Never
	for _, at := range s.nextInRow {
		first = min(first, at)
	}
	return first
}

// runBefore takes the nodes in the order in which they were made, and so lie in memory.
func (s *side) runBefore(limit units.Time) {
	for row, at := range s.nextInRow {
		if at >= limit {
			continue
		}
		s.nextInRow[row] = units.Never
		for i := row * rowLength; i < min((row+1)*rowLength, len(s.nodes)); i++ {
			if i+1 < len(s.nodes) && s.next[i+1] < limit {
				s.nodes[i+1].warm()
			}
			switch n := s.nodes[i]; {
			case s.next[i] >= limit:
			case n.cluster != nil:
				n.cluster.runBefore(limit)
			default:
				n.warmQueues()
				n.RunBefore(limit)
				s.next[i] = n.Next()
			}
			s.nextInRow[row] = min(s.nextInRow[row], s.next[i])
		}
	}
}

// split parts the nodes so that every link joins one side to the other, as it
// does in any Clos fabric. If they cannot be parted so, with coupled hosts on one side, the second is empty.
func split(nodes []*Node) (sides [2][]*Node) {
	const unseen = 2
	sideOf := make([]uint8, len(nodes))
	for id := range sideOf {
		sideOf[id] = unseen
	}
	for root := range nodes {
		if sideOf[root] != unseen {
			continue
		}
		sideOf[root] = 0
		for queue := []uint32{uint32(root)}; len(queue) > 0; queue = queue[1:] {
			for _, port := range nodes[queue[0]].spec.Ports {
				switch own := sideOf[queue[0]]; sideOf[port.Peer] {
				case unseen:
					sideOf[port.Peer], queue = 1-own, append(queue, port.Peer)
				case own:
					return [2][]*Node{nodes}
				}
			}
		}
	}
	for id, n := range nodes {
		if n.cluster != nil && sideOf[id] != sideOf[n.cluster.First] {
			return [2][]*Node{nodes}
		}
		sides[sideOf[id]] = append(sides[sideOf[id]], n)
	}
	return sides
}
