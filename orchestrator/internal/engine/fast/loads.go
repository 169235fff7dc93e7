package fast

import (
	"slices"

	"gselab/orchestrator/internal/engine"
	"gselab/switchd/device"
)

// A part of the fabric is the links out of, or into, a host, a leaf, a pod or a site. Paths are not needed to tell
// which parts a connection crosses, so that holds for any way to choose them.
const (
	tiers     = 4
	mostParts = 2 * tiers
)

// parts are those that a connection crosses. The rest are zero, which is a part that stays empty.
type parts [mostParts]int32

// load is the number of connections on each of some parts.
type load [mostParts]float32

// loads counts the connections that are in a burst on each part.
type loads struct {
	// regions has, for each tier from the hosts up, the region that each host is in. It is named after one of its nodes.
	regions [][]int32
	// sideways says that switches of one tier are linked, so that traffic may pass through other regions.
	sideways bool
	// all counts every connection, and simulated those that are not withheld.
	all, simulated []int32
	nodes          int32
}

func newLoads(plan *engine.Plan) *loads {
	l := &loads{nodes: int32(len(plan.Nodes))}
	tierOf, joined := tiersOf(plan), make([]int32, len(plan.Nodes))
	for id := range joined {
		joined[id] = int32(id)
	}
	find := func(id int32) int32 {
		for ; joined[id] != id; id = joined[id] {
			joined[id] = joined[joined[id]]
		}
		return id
	}
	for tier := range tiers {
		for _, link := range plan.Links {
			a, b := tierOf[link.A.Node], tierOf[link.B.Node]
			if a == b {
				l.sideways = true
			} else if max(a, b) == tier && min(a, b) >= 0 {
				joined[find(int32(link.A.Node))] = find(int32(link.B.Node))
			}
		}
		regions := make([]int32, len(plan.Scripts))
		for host := range regions {
			regions[host] = find(int32(host))
		}
		l.regions = append(l.regions, regions)
	}
	l.all, l.simulated = make([]int32, 1+mostParts*l.nodes), make([]int32, 1+mostParts*l.nodes)
	return l
}

// tiersOf returns each node's distance from the nearest host, or -1 for a controller.
func tiersOf(plan *engine.Plan) []int {
	tierOf := slices.Repeat([]int{-1}, len(plan.Nodes))
	var found []uint32
	for host := range plan.Scripts {
		tierOf[host], found = 0, append(found, uint32(host))
	}
	for ; len(found) > 0; found = found[1:] {
		for _, port := range plan.Nodes[found[0]].Ports {
			if tierOf[port.Peer] < 0 && port.PeerRole == device.Switch {
				tierOf[port.Peer], found = tierOf[found[0]]+1, append(found, port.Peer)
			}
		}
	}
	return tierOf
}

// partsOf returns those between a sender and a receiver.
func (l *loads) partsOf(src, dst uint32) (p parts) {
	for tier, regions := range l.regions {
		from, to := regions[src], regions[dst]
		if from == to {
			break
		}
		if l.sideways && tier == tiers-1 { // all such traffic may meet
			from, to = 0, 0
		}
		out := 1 + 2*int32(tier)*l.nodes
		p[2*tier], p[2*tier+1] = out+from, out+l.nodes+to
	}
	return p
}

func (p *parts) count(on []int32, change int32) {
	for _, part := range p {
		if part != 0 {
			on[part] += change
		}
	}
}

// anyOn reports whether one of the parts has a connection.
func (p *parts) anyOn(on []int32) bool {
	for _, part := range p {
		if on[part] > 0 {
			return true
		}
	}
	return false
}

func (l *loads) on(p *parts) (now load) {
	for i, part := range p {
		now[i] = float32(l.all[part])
	}
	return now
}

// distance is the greatest excess of either load on any part.
func (l *load) distance(other *load) (most float32) {
	for i := range l {
		most = max(most, excess(i, l[i], other[i]), excess(i, other[i], l[i]))
	}
	return most
}

// excess returns the share of a load on the i'th part that is above another. A host's links are often full, and so count for more.
func excess(i int, load, other float32) float32 {
	const hostWeight = 3
	switch {
	case load <= other:
		return 0
	case i < 2:
		return hostWeight * (load - other) / load
	}
	return (load - other) / load
}

// mix moves a mean towards another load, which has this share of the whole.
func (l *load) mix(other *load, share float32) {
	for i := range l {
		l[i] += float32(share * (other[i] - l[i]))
	}
}
