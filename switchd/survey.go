package switchd

import (
	"cmp"
	"slices"

	"gselab/switchd/device"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/routing"
	"gselab/switchd/internal/wiring"
	"gselab/switchd/units"
)

// Transfer is a flow, as far as its path goes. The bytes go from Src to Dst, whatever the operation.
type Transfer struct {
	Src, Dst  uint32
	Operation device.Operation
}

// Survey is a converged fabric and the paths that its traffic uses. It serves any scheme, and is only read once made.
type Survey struct {
	nodes []*device.Config
	// paths has one transfer for each set of those that are alike.
	paths []Transfer
}

// NewSurvey looks at each of so many flows once. With none, every path counts as used. It ignores the nodes' settings.
func NewSurvey(nodes []*device.Config, flows int, flow func(int) Transfer) *Survey {
	v := &Survey{nodes: nodes}
	places, shapes := placesOf(nodes), shapesOf(nodes)
	seen := map[uint64]bool{}
	add := func(t Transfer) {
		if t.Src == t.Dst || !routing.Reaches(nodes, t.Src, t.Dst) {
			return
		}
		if key := hash(shapes[t.Src], shapes[t.Dst], uint64(t.Operation), v.hashOfWay(t)); !seen[key] {
			seen[key] = true
			v.paths = append(v.paths, t)
		}
	}
	if flows == 0 {
		hosts := extremeHosts(nodes)
		for _, src := range hosts {
			for _, dst := range hosts {
				add(Transfer{Src: src, Dst: dst})
			}
		}
	}
	between := map[uint64]bool{}
	for i := range flows {
		t := flow(i)
		if key := hash(places[t.Src], places[t.Dst], uint64(t.Operation)); t.Src != t.Dst && !between[key] {
			between[key] = true
			add(t)
		}
	}
	return v
}

func hash(words ...uint64) (sum uint64) {
	for _, word := range words {
		sum = chassis.Mix(sum+1) ^ word
	}
	return chassis.Mix(sum)
}

// placesOf gives equal numbers to hosts that have the same links to the same switches.
func placesOf(nodes []*device.Config) []uint64 {
	places := make([]uint64, len(nodes))
	for id, n := range nodes {
		for _, port := range n.Ports {
			places[id] = hash(places[id], uint64(port.Peer), uint64(port.Rate), uint64(port.LongestDelay()))
		}
	}
	return places
}

// shapeDepth reaches from a host to the top of a fabric of four tiers.
const shapeDepth = 4

// shapesOf gives equal numbers to nodes that see the same links up to shapeDepth hops away.
func shapesOf(nodes []*device.Config) []uint64 {
	shapes, next := make([]uint64, len(nodes)), make([]uint64, len(nodes))
	links := make([][]uint64, len(nodes))
	for id, n := range nodes {
		links[id] = make([]uint64, len(n.Ports))
		for i := range n.Ports {
			links[id][i] = hash(uint64(n.Ports[i].Rate), uint64(n.Ports[i].LongestDelay()))
		}
	}
	for range shapeDepth {
		for id, n := range nodes {
			next[id] = uint64(n.Role)
			for i := range n.Ports {
				next[id] += chassis.Mix(shapes[n.Ports[i].Peer] + links[id][i])
			}
		}
		shapes, next = next, shapes
	}
	return shapes
}

// hashOfWay covers what lies between a transfer's hosts.
func (v *Survey) hashOfWay(t Transfer) (sum uint64) {
	describe := func(from *device.Config, prefix uint16) uint64 {
		path := from.Paths.Kinds[from.Paths.KindOf[prefix]]
		return hash(uint64(path.RoundTrip), uint64(path.Hops), uint64(path.SlowestRate))
	}
	src := v.nodes[t.Src]
	v.eachCrossing(t, func(c crossing) { sum += describe(v.nodes[c.in.Peer], c.to) })
	return hash(sum, describe(src, src.Directory.Hosts[t.Dst].Prefix))
}

// extremeHosts returns, of the hosts with links of the same rates to the same switches, the two nearest and the two farthest.
func extremeHosts(nodes []*device.Config) (extremes []uint32) {
	groups, delays := map[uint64][]uint32{}, make([]units.Time, len(nodes))
	for _, n := range nodes {
		if n.Role != device.Host {
			break
		}
		var key uint64
		for _, port := range n.Ports {
			key = hash(key, uint64(port.Peer), uint64(port.Rate))
			delays[n.ID] += wiring.LinkRoundTrip(port)
		}
		groups[key] = append(groups[key], n.ID)
	}
	for _, hosts := range groups {
		slices.SortStableFunc(hosts, func(a, b uint32) int { return cmp.Compare(delays[a], delays[b]) })
		extremes = append(extremes, hosts[:min(2, len(hosts))]...)
		if len(hosts) > 2 && delays[hosts[0]] != delays[hosts[len(hosts)-1]] {
			extremes = append(extremes, hosts[max(2, len(hosts)-2):]...)
		}
	}
	slices.Sort(extremes)
	return extremes
}

// crossing is one way of a transfer through the switches. Hosts with several links have several.
type crossing struct {
	// in is a port of the source, and out one of the destination.
	in, out device.Port
	// to is the prefix at which it leaves.
	to uint16
}

// eachCrossing visits those from the source's links on shortest paths. A switch keeps to its own link to the destination, if it has one.
func (v *Survey) eachCrossing(t Transfer, visit func(crossing)) {
	src, exits := v.nodes[t.Src], v.nodes[t.Dst].Ports
	entry := src.Directory.Hosts[t.Dst]
	for i, in := range src.Ports {
		if len(src.Ports) > 1 && !slices.Contains(src.Routes.Groups[src.Routes.GroupOf[entry.Prefix]], uint16(i)) {
			continue
		}
		isLocal := slices.ContainsFunc(exits, func(out device.Port) bool { return out.Peer == in.Peer })
		for link, out := range exits {
			to := entry.Prefix
			if entry.Links > 0 {
				to += 1 + uint16(link)
			}
			if out.Peer == in.Peer || !isLocal && v.nodes[in.Peer].Routes.GroupOf[to] != 0 {
				visit(crossing{in, out, to})
			}
		}
	}
}

// fabric is a survey under one scheme.
type fabric struct {
	*Survey
	settings *device.Settings
	hardware chassis.Hardware
}

func (v *Survey) under(s *device.Settings) fabric { return fabric{v, s, hardware(s)} }

// with returns the fabric under changed settings.
func (f fabric) with(change func(*device.Settings)) fabric {
	s := *f.settings
	change(&s)
	f.settings = &s
	return f
}

func (f fabric) withBuffer(size units.Bytes) fabric {
	if size == f.settings.Switch.Buffer { // every switch is checked as it is built
		return f
	}
	return f.with(func(s *device.Settings) { s.Switch.Buffer = size })
}

func (f fabric) node(id uint32) *device.Config {
	c := *f.nodes[id]
	c.Settings = f.settings
	return &c
}

// each visits the nodes of a role.
func (f fabric) each(role device.Role, visit func(*device.Config)) {
	for id, n := range f.nodes {
		if n.Role == role {
			visit(f.node(uint32(id)))
		}
	}
}

// describe names a transfer's path in a message.
func (f fabric) describe(t Transfer) string {
	return "from " + f.nodes[t.Src].Name + " to " + f.nodes[t.Dst].Name
}
