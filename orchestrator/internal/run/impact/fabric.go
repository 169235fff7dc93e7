// Package impact judges a run from the counters that both engines report: what
// each fault cost, whether the fabric is stuck and why, and whether the
// invariants hold. docs/reference/faults.md has the definitions.
package impact

import (
	"slices"

	"gselab/orchestrator/internal/engine"
	"gselab/switchd/device"
	"gselab/switchd/units"
)

// packetOverhead is what a plain RoCEv2 packet adds to its payload on the wire.
const packetOverhead = 82

// fabric is a plan's topology, and what faults leave of it over time.
type fabric struct {
	*engine.Plan
	settings *device.Settings
	exposed  exposure
	// damage has the faults of each port that sends.
	damage map[engine.End][]*engine.Fault
	// edges are the times at which some fault begins or ends, in order.
	edges []units.Time
	// searches is by edge switch.
	searches map[uint32]*search
	// stopped has what sharing has worked out.
	stopped map[uint8]uint8
}

// search has the switches in order of their distance from one.
type search struct {
	order []uint32
	hops  []int32
}

func newFabric(plan *engine.Plan) *fabric {
	f := &fabric{
		Plan: plan, settings: plan.Nodes[0].Settings, exposed: exposureOf(plan),
		searches: map[uint32]*search{}, stopped: map[uint8]uint8{},
	}
	for _, fault := range plan.Faults {
		f.edges = append(f.edges, fault.At, fault.Until)
	}
	for id := range plan.Nodes {
		for _, fault := range plan.Nodes[id].Faults {
			f.edges = append(f.edges, fault.At, fault.Until)
		}
	}
	f.indexDamage()
	slices.Sort(f.edges)
	f.edges = slices.DeleteFunc(slices.Compact(f.edges), func(t units.Time) bool { return t >= units.Never })
	return f
}

// passed counts the edges up to and including a time.
func (f *fabric) passed(at units.Time) int {
	i, _ := slices.BinarySearch(f.edges, at+1)
	return i
}

// lastEdge returns the time after which faults change nothing more.
func (f *fabric) lastEdge() units.Time {
	if len(f.edges) == 0 {
		return 0
	}
	return f.edges[len(f.edges)-1]
}

// packet returns the wire bytes of a full one.
func (f *fabric) packet() units.Bytes { return f.settings.NIC.Payload + packetOverhead }

func (f *fabric) packetTime(rate units.Rate) units.Time { return rate.TimeFor(f.packet()) }

// roundTrip returns the longest idle round trip between two hosts, with a full frame one way.
func (f *fabric) roundTrip() units.Time {
	var access, core units.Time
	for id := range f.Nodes {
		if n := &f.Nodes[id]; n.Role == device.Host {
			for _, port := range n.Ports {
				access = max(access, 2*port.Delay+f.packetTime(port.Rate))
			}
		}
	}
	switches := 1
	if d := f.Nodes[0].Directory; d != nil {
		core, switches = d.RoundTrip, d.Hops+1
	}
	return 2*access + core + 2*units.Time(switches)*f.settings.Switch.Latency
}

func (f *fabric) searchFrom(edge uint32) *search {
	if s := f.searches[edge]; s != nil {
		return s
	}
	s := &search{order: []uint32{edge}, hops: slices.Repeat([]int32{-1}, len(f.Nodes))}
	s.hops[edge] = 0
	for i := 0; i < len(s.order); i++ {
		for _, port := range f.Nodes[s.order[i]].Ports {
			if port.PeerRole == device.Switch && s.hops[port.Peer] < 0 {
				s.hops[port.Peer] = s.hops[s.order[i]] + 1
				s.order = append(s.order, port.Peer)
			}
		}
	}
	f.searches[edge] = s
	return s
}

// leadsOn reports whether a port of a switch is on a shortest path of the search.
func (s *search) leadsOn(from uint32, port device.Port) bool {
	return s.hops[from] > 0 && s.hops[port.Peer] == s.hops[from]-1
}
