package fast

import (
	"cmp"
	"slices"

	"gselab/orchestrator/internal/engine"
	"gselab/switchd/device"
	"gselab/switchd/node"
	"gselab/switchd/units"
)

const (
	// marginTrips is the round trips that are simulated before a fault begins or ends, and after the fabric can have noticed.
	marginTrips = 32
	// probeIntervals is how many keep-alives it takes to find a silent link, at most.
	probeIntervals = 5
)

// lasting has the kinds of fault under which a fabric can settle. The others strike at times of their own, or stop a host.
var lasting = []node.FaultKind{node.LinkDown, node.NodeDown, node.BlackHole, node.SlowLink, node.SlowReceiver, node.BufferShrink}

// barred has the times that are never skipped, in order.
type barred []node.Outage

func findBarred(plan *engine.Plan) barred {
	var all barred
	if slices.ContainsFunc(plan.Nodes, hasBitErrors) { // they are too rare to show in the evidence
		all = append(all, node.Outage{Until: units.Never})
	}
	for _, f := range plan.Faults {
		config := &plan.Nodes[0].Config
		margin := marginTrips * longestTrip(plan)
		noticing := config.Settings.Switch.DetectionDelay + probeIntervals*config.Settings.Switch.Keepalive
		around := func(from, until units.Time) {
			if from < units.Never {
				all = append(all, node.Outage{At: from - margin, Until: min(until, units.MaxTime) + noticing + margin})
			}
		}
		if slices.Contains(lasting, f.Met.Kind) || f.Met.Kind == node.Delay && f.Met.Jitter == 0 {
			around(f.At, f.At)
			around(f.Until, f.Until)
		} else {
			around(f.At, f.Until)
		}
		if f.Met.Kind == node.NodeDown && slices.ContainsFunc(f.Nodes, func(id int) bool { return id < len(plan.Scripts) }) {
			around(f.At, f.Until)
		}
	}
	slices.SortFunc(all, func(a, b node.Outage) int { return cmp.Compare(a.At, b.At) })
	return all
}

func hasBitErrors(n node.Spec) bool {
	return slices.ContainsFunc(n.Ports, func(p device.Port) bool { return p.FEC.BER > 0 })
}

func longestTrip(plan *engine.Plan) (trip units.Time) {
	if d := plan.Nodes[0].Directory; d != nil {
		trip = max(d.Diameter.RoundTrip, d.RoundTrip)
	}
	return max(trip, units.Microsecond)
}

// next drops what is over, and returns the one that is in force or comes next.
func (b *barred) next(now units.Time) node.Outage {
	for len(*b) > 0 && (*b)[0].Until <= now {
		*b = (*b)[1:]
	}
	if len(*b) == 0 {
		return node.Outage{At: units.Never, Until: units.Never}
	}
	return (*b)[0]
}

// hastenFaults brings forward, on the fabric's clock, all of them that is still to come.
func hastenFaults(mesh *node.Mesh, now, by units.Time) error {
	for _, n := range mesh.Nodes() {
		var times []node.Outage
		moves := false
		sooner := func(t units.Time) units.Time {
			if t <= now || t >= units.Never {
				return t
			}
			moves = true
			return t - by
		}
		for _, f := range n.Spec().Faults {
			times = append(times, node.Outage{At: sooner(f.At), Until: sooner(f.Until)})
		}
		if !moves {
			continue
		}
		if err := n.Change(now, node.Change{Times: times}); err != nil {
			return err
		}
	}
	return nil
}
