package sourceroute

import (
	"math"

	"gselab/switchd/device"
	"gselab/switchd/internal/balance"
	"gselab/switchd/units"
)

// far is the distance of a switch that cannot be reached.
const far = math.MaxUint8

// link is what is booked on one direction of a cable.
type link struct {
	flows    int
	reserved units.Rate
}

// paths is the manager's map of the fabric.
type paths struct {
	wiring [][]device.Port
	hosts  uint32
	// links is indexed like wiring.
	links   [][]link
	fastest units.Rate
	// distances has, for each edge switch that was asked for, the links to it
	// from every switch. Both are indexed by ID less hosts.
	distances [][]uint8

	// The rest belongs to one search.
	dst    uint32
	rate   units.Rate
	edges  [][]uint8
	search uint64
	best   []choice
}

// choice is the cheapest way on from a switch.
type choice struct {
	search uint64
	cost   float64
	port   uint16
}

func newPaths(c *device.Config) *paths {
	p := &paths{wiring: c.Wiring, hosts: uint32(len(c.Directory.Hosts)), links: make([][]link, len(c.Wiring))}
	for id, ports := range p.wiring {
		p.links[id] = make([]link, len(ports))
		for _, port := range ports {
			p.fastest = max(p.fastest, port.Rate)
		}
	}
	switches := len(p.wiring) - int(p.hosts)
	p.distances, p.best = make([][]uint8, switches), make([]choice, switches)
	return p
}

func (p *paths) knows(f flow) bool {
	return f.src < p.hosts && uint32(f.dst) < p.hosts && int(f.link) < len(p.wiring[f.src])
}

func (p *paths) distancesTo(edge uint32) []uint8 {
	if known := p.distances[edge-p.hosts]; known != nil {
		return known
	}
	d := make([]uint8, len(p.distances))
	for i := range d {
		d[i] = far
	}
	d[edge-p.hosts], p.distances[edge-p.hosts] = 0, d
	for queue := []uint32{edge}; len(queue) > 0 && d[queue[0]-p.hosts] < balance.PoolBits; queue = queue[1:] {
		for i := range p.wiring[queue[0]] {
			if port := &p.wiring[queue[0]][i]; port.PeerRole == device.Switch && d[port.Peer-p.hosts] == far {
				d[port.Peer-p.hosts] = d[queue[0]-p.hosts] + 1
				queue = append(queue, port.Peer)
			}
		}
	}
	return d
}

// distance returns the links from a switch to the destination's nearest edge switch.
func (p *paths) distance(node uint32) uint8 {
	least := uint8(far)
	for _, d := range p.edges {
		least = min(least, d[node-p.hosts])
	}
	return least
}

// hasRoom lets a flow have an empty link however slow, or it would wait for ever.
func (p *paths) hasRoom(node uint32, port int) bool {
	l := p.links[node][port]
	return l.flows == 0 || p.rate == 0 || l.reserved+p.rate <= p.wiring[node][port].Rate
}

// connects reports whether a flow would have a path in an empty fabric.
func (p *paths) connects(f flow) bool { return p.find(f, 0).Pointer > 0 }

// find returns the least loaded shortest path that has room for rate, or no turns.
func (p *paths) find(f flow, rate units.Rate) (turns balance.Turns) {
	p.dst, p.rate, p.edges = uint32(f.dst), rate, p.edges[:0]
	p.search++
	arrives := false
	for _, port := range p.wiring[p.dst] {
		p.edges = append(p.edges, p.distancesTo(port.Peer))
		arrives = arrives || p.hasRoom(port.Peer, port.PeerPort)
	}
	node := p.wiring[f.src][f.link].Peer
	if !arrives || !p.hasRoom(f.src, int(f.link)) || p.distance(node) == far || math.IsInf(p.cheapest(node), 1) {
		return turns
	}
	for node != p.dst {
		var fits bool
		port := p.best[node-p.hosts].port
		turns, fits = turns.Then(port, balance.TurnBits(len(p.wiring[node])))
		if !fits {
			return balance.Turns{}
		}
		node = p.wiring[node][port].Peer
	}
	return turns
}

// cheapest returns the cost from a switch on. A link costs the square of its
// flows per rate, so that two half-loaded links beat a full and an empty one.
func (p *paths) cheapest(node uint32) float64 {
	best := &p.best[node-p.hosts]
	if best.search == p.search {
		return best.cost
	}
	*best = choice{search: p.search, cost: math.Inf(1)}
	left := p.distance(node)
	for i := range p.wiring[node] {
		port := &p.wiring[node][i]
		nearer := port.Peer == p.dst || left > 0 && port.PeerRole == device.Switch && p.distance(port.Peer) == left-1
		if !nearer || !p.hasRoom(node, i) {
			continue
		}
		cost := p.costOf(node, i)
		if left > 0 && cost < best.cost {
			cost += p.cheapest(port.Peer)
		}
		if cost < best.cost {
			best.cost, best.port = cost, uint16(i)
		}
	}
	return best.cost
}

// costOf is zero for an empty link of the fastest kind, and for a link that
// every path ends with. Most searches can then stop at their first path.
func (p *paths) costOf(node uint32, port int) float64 {
	end := &p.wiring[node][port]
	if end.Peer == p.dst && len(p.edges) == 1 {
		return 0
	}
	load := float64(p.links[node][port].flows+1) * float64(p.fastest) / float64(end.Rate)
	return float64(load*load) - 1
}

// walk visits the links of a route, and reports whether it ends at the flow's destination.
func (p *paths) walk(f flow, turns balance.Turns, visit func(*link)) bool {
	for node, port, more := f.src, f.link, true; more && int(port) < len(p.wiring[node]); {
		visit(&p.links[node][port])
		node = p.wiring[node][port].Peer
		if node < p.hosts {
			return node == uint32(f.dst)
		}
		port, turns, more = turns.Next(balance.TurnBits(len(p.wiring[node])))
	}
	return false
}

func (p *paths) isPath(f flow, turns balance.Turns) bool { return p.walk(f, turns, func(*link) {}) }

func (p *paths) load(f flow, turns balance.Turns, flows int, rate units.Rate) {
	p.walk(f, turns, func(l *link) { l.flows, l.reserved = l.flows+flows, l.reserved+rate })
}
