package benchmark

import (
	"fmt"
	"slices"
	"strings"

	"gselab/orchestrator/internal/engine"
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/units"
)

// fabric is what the experiments need to know of a topology.
type fabric struct {
	plan  *engine.Plan
	hosts int
	// leaves has the hosts of the first site, by the switch of their first link. The draft knows no links between sites.
	leaves [][]int
	// tiers is by node: 0 for a host, 1 for a leaf and -1 for a controller.
	tiers []int
	// rate is that of all the links of h0 together, the draft's B_acc.
	rate units.Rate
	// roundTrip is the longest that a full packet and its ACK take between h0 and another host of its site.
	roundTrip units.Time
}

// The wire bytes of RoCEv2, by which trials are sized.
const (
	packetOverhead = 82
	fullPacket     = frame.MaxPayload + packetOverhead
)

func survey(plan *engine.Plan) *fabric {
	f := &fabric{plan: plan, hosts: len(plan.Scripts), rate: rateOf(plan, 0)}
	places := map[uint32]int{}
	for host := range f.hosts / max(1, plan.Sites) {
		if len(plan.Nodes[host].Ports) == 0 {
			continue
		}
		leaf := plan.Nodes[host].Ports[0].Peer
		if _, known := places[leaf]; !known {
			places[leaf] = len(f.leaves)
			f.leaves = append(f.leaves, nil)
		}
		f.leaves[places[leaf]] = append(f.leaves[places[leaf]], host)
	}
	for _, way := range f.waysFrom(sequence(f.hosts)...) {
		f.tiers = append(f.tiers, way.hops)
	}
	ways := f.waysFrom(0)
	for _, host := range slices.Concat(f.leaves...) {
		f.roundTrip = max(f.roundTrip, 2*ways[host].delay+ways[host].serialization)
	}
	for id := range plan.Nodes {
		if plan.Nodes[id].Role == device.Controller {
			f.tiers[id] = -1
		}
	}
	return f
}

func sequence(n int) []int {
	all := make([]int, n)
	for i := range all {
		all[i] = i
	}
	return all
}

func rateOf(plan *engine.Plan, host int) (rate units.Rate) {
	for _, port := range plan.Nodes[host].Ports {
		rate += port.Rate
	}
	return rate
}

// A way describes the shortest paths to a node. Its hops are -1 if there is none.
type way struct {
	hops, paths int
	// On one of them, any frame takes the delay, and a full packet the serialization too.
	delay, serialization units.Time
}

// waysFrom returns, by node, the ways from the nearest of some hosts.
func (f *fabric) waysFrom(hosts ...int) []way {
	ways := slices.Repeat([]way{{hops: -1}}, len(f.plan.Nodes))
	for _, host := range hosts {
		ways[host] = way{paths: 1}
	}
	reached := slices.Clone(hosts)
	for i := 0; i < len(reached); i++ {
		node, from := &f.plan.Nodes[reached[i]], ways[reached[i]]
		for _, port := range node.Ports {
			to := &ways[port.Peer]
			if to.hops < 0 {
				*to = way{hops: from.hops + 1, delay: from.delay + port.Delay}
				to.serialization = from.serialization + port.Rate.TimeFor(fullPacket)
				if port.PeerRole == device.Switch {
					to.delay += node.Settings.Switch.Latency
					reached = append(reached, int(port.Peer))
				}
			}
			if to.hops == from.hops+1 {
				to.paths += from.paths
			}
		}
	}
	return ways
}

// uplinks returns the ports of a switch that lead to a higher tier.
func (f *fabric) uplinks(node int) (ports []int) {
	for i, port := range f.plan.Nodes[node].Ports {
		if f.tiers[node] > 0 && f.tiers[port.Peer] > f.tiers[node] {
			ports = append(ports, i)
		}
	}
	return ports
}

func (f *fabric) leafOf(host int) int { return int(f.plan.Nodes[host].Ports[0].Peer) }

// mostPairs bounds the hosts of a leaf that a test between two leaves uses.
const mostPairs = 16

// sides returns as many hosts of the first leaf as of the last, or with one leaf its two halves.
func (f *fabric) sides() (near, far []int) {
	near, far = f.leaves[0], f.leaves[len(f.leaves)-1]
	if len(f.leaves) == 1 {
		near, far = near[:len(near)/2], near[len(near)/2:]
	}
	pairs := min(len(near), len(far), mostPairs)
	return near[:pairs], far[:pairs]
}

// senders returns all other hosts that can send to h0: one of each other leaf in turn, and last those of its own leaf.
func (f *fabric) senders() []int {
	others := slices.Clone(f.leaves[1:])
	slices.Reverse(others)
	return append(interleave(others...), f.leaves[0][1:]...)
}

// interleave takes the first of each list, then the second, and so on.
func interleave(lists ...[]int) (all []int) {
	for place, more := 0, true; more; place++ {
		more = false
		for _, list := range lists {
			if place < len(list) {
				all = append(all, list[place])
				more = true
			}
		}
	}
	return all
}

// hostList is a value for a lab file.
func hostList(hosts []int) string { return `"` + hostNames(hosts) + `"` }

func hostNames(hosts []int) string {
	names := make([]string, len(hosts))
	for i, host := range hosts {
		names[i] = fmt.Sprintf("h%d", host)
	}
	return strings.Join(names, ",")
}
