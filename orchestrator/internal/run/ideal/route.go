package ideal

import (
	"slices"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/node"
	"gselab/switchd/units"
)

// A route is all the shortest paths between two switches, taken together, with
// or without the links of a host at each end.
type route struct {
	hops []hop
	cost
}

// A hop is the links at one distance along a route.
type hop struct {
	fastest, capacity units.Rate
	// freeAt is when the packets sent so far have crossed, delays apart.
	freeAt units.Time
}

// cost is what a path takes regardless of the flow's size: its links' and
// switches' delays one way, and the whole of an ACK's or a READ request's way back.
type cost struct{ delay, ackTime, requestTime units.Time }

func (c cost) plus(other cost) cost {
	return cost{c.delay + other.delay, c.ackTime + other.ackTime, c.requestTime + other.requestTime}
}

// back returns the time of the one packet that travels against the bytes.
func (c cost) back(operation device.Operation) units.Time {
	if operation.Fetches() {
		return c.requestTime
	}
	return c.ackTime
}

func (c cost) least(other cost) cost {
	return cost{min(c.delay, other.delay), min(c.ackTime, other.ackTime), min(c.requestTime, other.requestTime)}
}

func (h *hop) add(link units.Rate) { h.fastest, h.capacity = max(h.fastest, link), h.capacity+link }

// An access is all the links between a host and one switch.
type access struct {
	edge uint32
	hop
	up, down cost
}

const unreached = -1

// A trunk is a link to a switch. It is small, as every search reads them all.
type trunk struct {
	peer uint32
	// kind is an index of graph.costs.
	kind uint32
}

type linkCosts struct {
	rate units.Rate
	cost
}

// graph finds routes to one target at a time.
type graph struct {
	nodes []node.Spec
	// byHost has the accesses found so far.
	byHost [][]*access
	// trunks has each node's links to switches, and costs what they cost.
	trunks [][]trunk
	costs  []linkCosts
	// distance is by node, and order has those that were reached, the nearest first.
	distance []int32
	order    []uint32
	// onward has, by node, those of its trunks that lead nearer to the target. They share the memory of nearer.
	onward [][]trunk
	nearer []trunk
	// routes has those found so far to the target, by their first node.
	routes map[uint32]route

	// least is, during explore, each node's cost from the start, and zero until it is reached.
	least   []cost
	scratch []uint32
}

func newGraph(nodes []node.Spec) *graph {
	g := &graph{
		nodes: nodes, byHost: make([][]*access, len(nodes)), distance: slices.Repeat([]int32{unreached}, len(nodes)),
		trunks: make([][]trunk, len(nodes)), onward: make([][]trunk, len(nodes)),
		routes: map[uint32]route{}, least: make([]cost, len(nodes)),
	}
	kinds := map[linkCosts]uint32{}
	for id := range nodes {
		for _, port := range nodes[id].Ports {
			if port.PeerRole != device.Switch {
				continue
			}
			costs := linkCosts{port.Rate, g.linkCost(port, port.Peer)}
			kind, known := kinds[costs]
			if !known {
				kind = uint32(len(g.costs))
				kinds[costs], g.costs = kind, append(g.costs, costs)
			}
			g.trunks[id] = append(g.trunks[id], trunk{port.Peer, kind})
		}
	}
	return g
}

// accesses returns a host's links, grouped by their switch.
func (g *graph) accesses(host uint32) []*access {
	if known := g.byHost[host]; known != nil {
		return known
	}
	var found []*access
	for _, port := range g.nodes[host].Ports {
		up, down := g.linkCost(port, port.Peer), g.linkCost(port, host)
		i := slices.IndexFunc(found, func(a *access) bool { return a.edge == port.Peer })
		if i < 0 {
			i, found = len(found), append(found, &access{edge: port.Peer, up: up, down: down})
		}
		a := found[i]
		a.add(port.Rate)
		a.up, a.down = a.up.least(up), a.down.least(down)
	}
	g.byHost[host] = found
	return found
}

// aimAt finds the distances to a switch. Hosts and controllers do not forward.
func (g *graph) aimAt(target uint32) {
	clear(g.routes)
	for _, id := range g.order {
		g.distance[id] = unreached
	}
	distance, order, nearer := g.distance, g.order[:0], g.nearer[:0]
	distance[target], order = 0, append(order, target)
	for i := 0; i < len(order); i++ {
		id, first := order[i], len(nearer)
		own := distance[id]
		for _, link := range g.trunks[id] {
			if other := distance[link.peer]; other == unreached {
				distance[link.peer], order = own+1, append(order, link.peer)
			} else if other < own {
				nearer = append(nearer, link)
			}
		}
		g.onward[id] = nearer[first:]
	}
	g.order, g.nearer = order, nearer
}

// find sets into to the route between two accesses, of which down is at the target.
func (g *graph) find(up, down *access, into *route) bool {
	if g.distance[up.edge] == unreached {
		return false
	}
	middle, known := g.routes[up.edge]
	if !known {
		middle = g.explore(up.edge)
		g.routes[up.edge] = middle
	}
	into.hops = append(append(append(into.hops[:0], up.hop), middle.hops...), down.hop)
	into.cost = up.up.plus(middle.cost).plus(down.down)
	return true
}

// explore follows every shortest path to the target, a hop at a time.
func (g *graph) explore(from uint32) route {
	var r route
	reached, front := g.scratch[:0], 0
	reached = append(reached, from)
	for range g.distance[from] {
		var h hop
		layer := reached[front:]
		front = len(reached)
		for _, id := range layer {
			for _, link := range g.onward[id] {
				h.add(g.costs[link.kind].rate)
				c, best := g.least[id].plus(g.costs[link.kind].cost), &g.least[link.peer]
				if *best == (cost{}) {
					*best, reached = c, append(reached, link.peer)
				}
				*best = best.least(c)
			}
		}
		r.hops = append(r.hops, h)
	}
	r.cost = g.least[reached[len(reached)-1]]
	for _, id := range reached {
		g.least[id] = cost{}
	}
	g.scratch = reached
	return r
}

// linkCost returns the cost of a link and of the node that it leads to.
func (g *graph) linkCost(link device.Port, to uint32) cost {
	delay := link.ShortestDelay()
	if g.nodes[to].Role == device.Switch {
		delay += g.nodes[to].Settings.Switch.Latency
	}
	return cost{delay, delay + link.Rate.TimeFor(wireSize(frame.OpAck, 0)), delay + link.Rate.TimeFor(wireSize(frame.OpReadRequest, 0))}
}
