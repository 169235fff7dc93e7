package node

import (
	"cmp"
	"math/bits"
	"slices"

	"gselab/switchd/device"
	"gselab/switchd/units"
)

const (
	// mostColours bounds the sides of the nodes with short links, and of the others. The last takes the nodes that fit in no other.
	mostColours = 16
	// longestRow is in nodes, but for those of a cluster, which is never cut.
	longestRow = 32
	// rowsPerThread leaves a thread about a thirtieth of a window to wait for the others' last rows.
	rowsPerThread = 16
)

// takeSides parts the nodes so that no link joins two of a side, and cuts the sides into rows for so many threads.
// The sides, and so the windows, are the same for any number.
func takeSides(nodes []*Node, threads int) []side {
	colours, short := colour(nodes), findShort(nodes)
	var byKey [2 * mostColours][]*Node
	for id, n := range nodes {
		key := colours[id]
		if short[id] {
			key += mostColours
		}
		byKey[key] = append(byKey[key], n)
	}
	var sides []side
	sideOf, shares := make([]int, len(nodes)), shareOut(nodes, threads)
	for key, members := range byKey {
		if len(members) == 0 {
			continue
		}
		for _, n := range members {
			sideOf[n.spec.ID] = len(sides)
		}
		slices.SortStableFunc(members, func(a, b *Node) int { return cmp.Compare(shares[a.spec.ID], shares[b.spec.ID]) })
		s := side{nodes: members, short: key >= mostColours}
		s.cutRows(threads)
		sides = append(sides, s)
	}
	findDelays(sides, sideOf)
	return sides
}

// together returns the nodes that must run with node id, itself among them.
func together(nodes []*Node, id int) []*Node {
	if c := nodes[id].cluster; c != nil {
		return c.nodes
	}
	return nodes[id : id+1]
}

// colour gives each node the lowest colour that no neighbour has, in the order of a breadth-first search. Two do for a Clos fabric.
func colour(nodes []*Node) []int {
	const unseen, queued = -2, -1
	colours := slices.Repeat([]int{unseen}, len(nodes))
	for root := range nodes {
		for queue := []int{root}; len(queue) > 0; queue = queue[1:] {
			if colours[queue[0]] >= 0 {
				continue
			}
			var taken uint
			for _, n := range together(nodes, queue[0]) {
				for _, port := range n.spec.Ports {
					if c := colours[port.Peer]; c >= 0 {
						taken |= 1 << c
					} else if c == unseen {
						colours[port.Peer], queue = queued, append(queue, int(port.Peer))
					}
				}
			}
			for _, n := range together(nodes, queue[0]) {
				colours[n.spec.ID] = min(bits.TrailingZeros(^taken), mostColours-1)
			}
		}
	}
	return colours
}

// findShort marks the nodes whose shortest link is well below that of the median node.
func findShort(nodes []*Node) []bool {
	shortest := slices.Repeat([]units.Time{units.MaxTime}, len(nodes))
	for id := range nodes {
		for _, n := range together(nodes, id) {
			for _, port := range n.spec.Ports {
				shortest[id] = min(shortest[id], port.Delay)
			}
		}
	}
	short, sorted := make([]bool, len(nodes)), slices.Sorted(slices.Values(shortest))
	for id, delay := range shortest {
		short[id] = delay < sorted[len(sorted)/2]/4*3
	}
	return short
}

// shareOut deals each tier of the fabric to the threads in the order of IDs. So a thread has hosts, their leaves and their pod's spines.
func shareOut(nodes []*Node, threads int) []int {
	tiers := make([]int, len(nodes))
	var reached []*Node
	for id, n := range nodes {
		if n.spec.Role == device.Host {
			tiers[id], reached = 1, append(reached, n)
		}
	}
	for ; len(reached) > 0; reached = reached[1:] {
		for _, port := range reached[0].spec.Ports {
			if tiers[port.Peer] == 0 {
				tiers[port.Peer], reached = tiers[reached[0].spec.ID]+1, append(reached, nodes[port.Peer])
			}
		}
	}
	sizes, dealt, shares := make([]int, len(nodes)+1), make([]int, len(nodes)+1), make([]int, len(nodes))
	for _, tier := range tiers {
		sizes[tier]++
	}
	for id, tier := range tiers {
		shares[id] = dealt[tier] * threads / sizes[tier]
		dealt[tier]++
		if c := nodes[id].cluster; c != nil {
			shares[id] = shares[c.First]
		}
	}
	return shares
}

// cutRows makes rows of about as many ports each, and has the nodes note their next events there.
func (s *side) cutRows(threads int) {
	var all int
	for _, n := range s.nodes {
		all += len(n.cables)
	}
	most := all
	if threads > 1 {
		most = all / (threads * rowsPerThread)
	}
	s.rows = []int{0}
	ports := len(s.nodes[0].cables)
	for i := 1; i < len(s.nodes); i++ {
		n := s.nodes[i]
		full := ports+len(n.cables) > most || i-s.rows[len(s.rows)-1] >= longestRow
		if full && (n.cluster == nil || n.cluster != s.nodes[i-1].cluster) {
			s.rows, ports = append(s.rows, i), 0
		}
		ports += len(n.cables)
	}
	s.next, s.nextInRow = make([]units.Time, len(s.nodes)), make([]units.Time, len(s.rows))
	s.rows = append(s.rows, len(s.nodes))
	for row := range s.nextInRow {
		for i := s.rows[row]; i < s.rows[row+1]; i++ {
			n := s.nodes[i]
			n.due = due{&s.next[i], &s.nextInRow[row]}
			for port := range n.cables {
				n.cables[port].share = int32(row * threads / len(s.nextInRow))
			}
		}
	}
	s.review()
}

// findDelays finds the quickest way of one link or more from each side to each, by Floyd and Warshall's method.
func findDelays(sides []side, sideOf []int) {
	for i := range sides {
		s := &sides[i]
		s.delayFrom = slices.Repeat([]units.Time{units.Never}, len(sides))
		for _, n := range s.nodes {
			for _, port := range n.spec.Ports {
				s.delayFrom[sideOf[port.Peer]] = min(s.delayFrom[sideOf[port.Peer]], port.Delay)
			}
		}
		s.linked = s.delayFrom[i] < units.Never
	}
	for via := range sides {
		for to := range sides {
			delays := sides[to].delayFrom
			for from := range delays {
				delays[from] = min(delays[from], sides[via].delayFrom[from]+delays[via])
			}
		}
	}
}
