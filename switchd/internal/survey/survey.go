// Package survey finds the paths of a converged fabric that differ, so that checks need look at one flow of each.
package survey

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

// Distinct returns one transfer for each set of flows whose paths are alike. It looks at each of so many flows once.
// With none, every path counts as used. It ignores the nodes' settings.
func Distinct(nodes []*device.Config, flows int, flow func(int) Transfer) (distinct []Transfer) {
	places, shapes := placesOf(nodes), shapesOf(nodes)
	seen := map[uint64]bool{}
	add := func(t Transfer) {
		if t.Src == t.Dst || !routing.Reaches(nodes, t.Src, t.Dst) {
			return
		}
		if key := hash(shapes[t.Src], shapes[t.Dst], uint64(t.Operation), hashOfWay(nodes, t)); !seen[key] {
			seen[key] = true
			distinct = append(distinct, t)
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
	return distinct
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
			next[id] = hash(uint64(n.Role), uint64(n.OwnBuffer))
			for i := range n.Ports {
				next[id] += chassis.Mix(shapes[n.Ports[i].Peer] + links[id][i])
			}
		}
		shapes, next = next, shapes
	}
	return shapes
}

// hashOfWay covers what lies between a transfer's hosts.
func hashOfWay(nodes []*device.Config, t Transfer) (sum uint64) {
	describe := func(from *device.Config, prefix uint16) uint64 {
		path := from.Paths.Kinds[from.Paths.KindOf[prefix]]
		return hash(uint64(path.RoundTrip), uint64(path.Hops), uint64(path.SlowestRate), uint64(path.OwnBuffers), uint64(path.WithOwn))
	}
	src := nodes[t.Src]
	EachCrossing(nodes, t, func(c Crossing) { sum += describe(nodes[c.In.Peer], c.To) })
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

// Crossing is one way of a transfer through the switches. Hosts with several links have several.
type Crossing struct {
	// In is a port of the source, and Out one of the destination.
	In, Out device.Port
	// To is the prefix at which it leaves.
	To uint16
}

// EachCrossing visits those from the source's links on shortest paths. A switch keeps to its own link to the destination, if it has one.
func EachCrossing(nodes []*device.Config, t Transfer, visit func(Crossing)) {
	src, exits := nodes[t.Src], nodes[t.Dst].Ports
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
			if out.Peer == in.Peer || !isLocal && nodes[in.Peer].Routes.GroupOf[to] != 0 {
				visit(Crossing{in, out, to})
			}
		}
	}
}
