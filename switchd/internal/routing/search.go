package routing

import (
	"encoding/binary"
	"slices"

	"gselab/switchd/device"
	"gselab/switchd/internal/wiring"
	"gselab/switchd/units"
)

// search is a breadth-first search outwards from one prefix at a time. It may visit
// every link for every prefix, so it works on a compact copy of the wiring.
type search struct {
	// vertices, hops and paths are indexed by node ID.
	vertices []vertex
	// hops is the distance plus one, and zero for a node not reached.
	hops []int32
	// paths describes the shortest paths to the prefix.
	paths  []device.Path
	queue  []uint32
	nearer []uint16
	key    []byte
}

type vertex struct {
	// edges leave out the peers that have no routes.
	edges              []edge
	isSwitch, hasHosts bool
	ownBuffer          units.Bytes
	routes             *device.Routes
	// groups finds a set of ports in routes, and latest is the last one found.
	groups map[string]uint16
	latest uint16
	// paths is nil in a switch without hosts. kinds finds a description in it, and latestKind is the last one found.
	paths      *device.Paths
	kinds      map[device.Path]uint16
	latestKind uint16
}

type edge struct {
	peer      uint32
	port      uint16
	toSwitch  bool
	roundTrip units.Time
	rate      units.Rate
}

func newSearch(nodes []*device.Config) *search {
	s := &search{vertices: make([]vertex, len(nodes)), hops: make([]int32, len(nodes)), paths: make([]device.Path, len(nodes))}
	for id, n := range nodes {
		if !routes(n) {
			continue
		}
		v := &s.vertices[id]
		*v = vertex{edges: make([]edge, 0, len(n.Ports)), isSwitch: n.Role == device.Switch, routes: &n.Routes, groups: map[string]uint16{}}
		v.ownBuffer = n.OwnBuffer
		for i, port := range n.Ports {
			v.hasHosts = v.hasHosts || port.PeerRole == device.Host
			if routes(nodes[port.Peer]) {
				v.edges = append(v.edges, edge{port.Peer, uint16(i), port.PeerRole == device.Switch, wiring.LinkRoundTrip(port), port.Rate})
			}
		}
		if v.hasHosts || !v.isSwitch {
			n.Paths = device.Paths{Kinds: []device.Path{{}}, KindOf: make([]uint16, len(n.Directory.Prefixes))}
			v.paths, v.kinds = &n.Paths, map[device.Path]uint16{{}: 0}
		}
	}
	return s
}

// routeTo is called for each prefix in turn.
func (s *search) routeTo(d *device.Directory, prefix int) {
	root := d.Prefixes[prefix].Node
	if prefix == 0 || !s.followTwin(d.Prefixes[prefix-1].Node, root, prefix) {
		s.searchFrom(d, root, prefix)
	}
}

func (s *search) searchFrom(d *device.Directory, root uint32, prefix int) {
	for _, id := range s.queue {
		s.hops[id] = 0
	}
	s.hops[root] = 1
	s.queue = append(s.queue[:0], root)
	for i := 0; i < len(s.queue); i++ { //nolint:intrange // visit adds to the queue
		id := s.queue[i]
		s.visit(id, root)
		s.note(id, root, prefix)
		if v := &s.vertices[id]; s.vertices[root].isSwitch && v.isSwitch && v.hasHosts {
			d.RoundTrip = max(d.RoundTrip, s.paths[id].RoundTrip)
			d.Hops = max(d.Hops, int(s.hops[id])-1)
		}
	}
}

// followTwin makes the routes to root from those to the last prefix's, if the two switches are linked alike, as a pod's leaves are.
// Only those two and their neighbours then need a visit. It reports whether they are.
func (s *search) followTwin(last, root uint32, prefix int) bool {
	was, is := &s.vertices[last], &s.vertices[root]
	alike := was.isSwitch && is.isSwitch && was.ownBuffer == is.ownBuffer && slices.Equal(was.edges, is.edges)
	if !alike || last == root || s.hops[root] == 0 {
		return false
	}
	s.hops[last], s.hops[root] = s.hops[root], s.hops[last]
	s.paths[last], s.paths[root] = s.paths[root], s.paths[last]
	for _, id := range s.queue {
		v := &s.vertices[id]
		v.routes.GroupOf[prefix] = v.routes.GroupOf[prefix-1]
		if v.paths != nil {
			v.paths.KindOf[prefix] = v.paths.KindOf[prefix-1]
		}
	}
	for _, e := range is.edges {
		// The far ends of the links may still differ.
		before := s.paths[e.peer]
		s.visit(e.peer, root)
		if s.paths[e.peer] != before {
			return false
		}
		s.note(e.peer, root, prefix)
	}
	for _, id := range [...]uint32{last, root} {
		s.visit(id, root)
		s.note(id, root, prefix)
	}
	return true
}

// note writes what the latest visit found into the node's tables.
func (s *search) note(id, root uint32, prefix int) {
	v := &s.vertices[id]
	v.routes.GroupOf[prefix] = 0
	if id != root {
		v.routes.GroupOf[prefix] = s.groupOfNearer(v)
	}
	if v.paths != nil {
		v.paths.KindOf[prefix] = v.kindOf(s.paths[id])
	}
}

// visit finds a node's ports that lead one hop nearer, and queues the nodes beyond it.
func (s *search) visit(id, root uint32) {
	v, hops, nearer := &s.vertices[id], s.hops, s.nearer[:0]
	own, relays := hops[id], v.isSwitch || id == root
	path := device.Path{Hops: int(own) - 1}
	for _, e := range v.edges {
		switch peer := hops[e.peer]; {
		case peer == 0:
			if relays {
				hops[e.peer] = own + 1
				s.queue = append(s.queue, e.peer)
			}
		case peer == own-1 && (e.toSwitch || e.peer == root):
			nearer = append(nearer, e.port)
			beyond := &s.paths[e.peer]
			path.RoundTrip = max(path.RoundTrip, beyond.RoundTrip+e.roundTrip)
			path.SlowestRate = wiring.Slower(wiring.Slower(path.SlowestRate, beyond.SlowestRate), e.rate)
			path.OwnBuffers = max(path.OwnBuffers, beyond.OwnBuffers)
			if len(nearer) == 1 || beyond.WithOwn < path.WithOwn {
				path.WithOwn = beyond.WithOwn
			}
		}
	}
	if v.ownBuffer > 0 {
		path.OwnBuffers += v.ownBuffer
		path.WithOwn++
	}
	s.nearer, s.paths[id] = nearer, path
}

func (v *vertex) kindOf(path device.Path) uint16 {
	if v.paths.Kinds[v.latestKind] == path {
		return v.latestKind
	}
	kind, known := v.kinds[path]
	if !known {
		kind = uint16(len(v.paths.Kinds))
		v.kinds[path] = kind
		v.paths.Kinds = append(v.paths.Kinds, path)
	}
	v.latestKind = kind
	return kind
}

func (s *search) groupOfNearer(v *vertex) uint16 {
	if slices.Equal(v.routes.Groups[v.latest], s.nearer) {
		return v.latest
	}
	s.key = s.key[:0]
	for _, port := range s.nearer {
		s.key = binary.BigEndian.AppendUint16(s.key, port)
	}
	var known bool
	v.latest, known = v.groups[string(s.key)]
	if !known {
		v.latest = uint16(len(v.routes.Groups))
		v.groups[string(s.key)] = v.latest
		v.routes.Groups = append(v.routes.Groups, slices.Clip(slices.Clone(s.nearer)))
	}
	return v.latest
}
