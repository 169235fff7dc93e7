package benchmark

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"gselab/orchestrator/internal/engine"
	"gselab/switchd/mechanism"
	"gselab/switchd/units"
)

// flowletConnections is the draft's Q for flowlets.
const flowletConnections = 4

func balanceName(connections int) string { return fmt.Sprintf("%dqp", connections) }

// shift returns a point in which each host sends to its like on the leaf half a site away.
func (b *bench) shift(connections int) *point {
	var pairs []pair
	for i, leaf := range b.leaves {
		far := b.leaves[(i+len(b.leaves)/2)%len(b.leaves)]
		count := min(len(leaf), len(far))
		if len(pairs) > 0 && len(pairs)+count > b.MaxRanks {
			break
		}
		pairs = append(pairs, pairsOf(leaf[:count], far[:count])...)
	}
	whole := b.rate.BytesIn(b.trial())
	m := &messages{pairs: pairs, connections: connections, count: connections, size: whole / units.Bytes(connections)}
	return &point{
		name: balanceName(connections), messages: m, stop: b.patience(whole, 1), parameters: parameters{count: connections},
		probe: func(plan *engine.Plan) probe { return b.probeBalance(plan, m) },
	}
}

// hasChoice reports whether traffic between leaves has several paths.
func (b *bench) hasChoice(e *experiment) bool {
	switch {
	case len(b.leaves) < 2:
		e.refusal = "all hosts are on one leaf, so there is no load to balance; use two leaves or more"
	case !slices.ContainsFunc(sequence(len(b.plan.Nodes)), func(node int) bool { return b.withinSite(node) && len(b.uplinks(node)) > 1 }):
		e.refusal = "no switch has two uplinks to choose from; use two spines or more"
	}
	return e.refusal == ""
}

// withinSite is false of the switches whose uplinks lead to other sites.
func (f *fabric) withinSite(node int) bool {
	return f.plan.Sites < 2 || f.tiers[node] < slices.Max(f.tiers)-1
}

func designBalance(b *bench, e *experiment) {
	e.description = "Each host sends to another leaf, over several connections"
	if !b.hasChoice(e) {
		return
	}
	for _, connections := range []int{1, 4, 8, 16, 32} {
		e.points = append(e.points, b.shift(connections))
	}
	e.note("%d hosts each send %v (--duration) to a host of another leaf. MMR and JFI are over the uplinks of a switch, and are the mean "+
		"of all switches that chose. Links are measured until the last flow ends. "+
		"Goodput is the mean share of the line rate that a pair had, over its own time less a round trip.",
		len(e.points[0].messages.pairs), b.rate.BytesIn(b.trial()))
	e.deviate("MMR of flows", "MMR of data packets, which is the same for hashed flows of one size, and is defined under spraying too")
	noteQueuePairs(e)
}

func designFlowlets(b *bench, e *experiment) {
	e.description = "Each host sends to another leaf, with several gaps between flowlets"
	if !b.hasChoice(e) || !e.only(switchingFlowlets) {
		return
	}
	e.notes = nil // the others are the baseline
	for _, gap := range []units.Time{units.Microsecond, 4 * units.Microsecond, 16 * units.Microsecond, 256 * units.Microsecond} {
		p := b.shift(flowletConnections)
		p.name, p.label, p.settings = fmt.Sprintf("gap-%v", gap), gap.String(), []string{fmt.Sprintf("balance.flowlet_gap: %v", gap)}
		e.points = append(e.points, p)
	}
}

// maxToMean and jainIndex are the draft's MMR and JFI.
func maxToMean(loads []float64) float64 { return slices.Max(loads) / mean(loads) }

func jainIndex(loads []float64) float64 {
	sum := floats.Sum(loads)
	return sum * sum / (float64(len(loads)) * floats.Dot(loads, loads))
}

func (b *bench) probeBalance(plan *engine.Plan, m *messages) probe {
	// ends is by sender.
	ends := make([]units.Time, len(plan.Scripts))
	return probe{
		step: func(_ units.Time, state *engine.State) {
			for _, o := range state.Outcomes {
				sender := plan.Flows[o.Flow].Src
				ends[sender] = max(ends[sender], o.End)
			}
		},
		measure: func(_ units.Time, state *engine.State, f figures) {
			ended := slices.Max(ends)
			var ratios, indexes, utilizations []float64
			for node := range plan.Nodes {
				var packets, busy []float64
				for _, port := range b.uplinks(node) {
					counters, rate := &state.Nodes[node].Ports[port], plan.Nodes[node].Ports[port].Rate
					packets = append(packets, float64(counters.TxDataPackets))
					busy = append(busy, 100*float64(rate.TimeFor(counters.TxBytes))/float64(ended))
				}
				if len(packets) > 1 && floats.Sum(packets) > 0 {
					ratios, indexes = append(ratios, maxToMean(packets)), append(indexes, jainIndex(packets))
					utilizations = append(utilizations, busy...)
				}
			}
			f.set("mmr", mean(ratios))
			f.set("jfi", mean(indexes))
			f.set("least", percentile(utilizations, 0))
			f.set("mean", mean(utilizations))
			f.set("most", percentile(utilizations, 100))
			var goodputs []float64
			for _, p := range m.pairs {
				// A trial is too short for the way of its last packet and ACK to vanish in it.
				sending := ends[p.from] - b.roundTrip + b.rate.TimeFor(fullPacket)
				goodputs = append(goodputs, 100*float64(rateOf(plan, p.from).TimeFor(m.size*units.Bytes(m.count)))/float64(sending))
			}
			f.set("goodput", mean(goodputs))
			f.set("slowest", slices.Min(goodputs))
		},
	}
}

func outOfOrderRate(t trial) float64 { return 1e6 * float64(t.summary.OutOfOrderPackets) / jobTime(t) }

func retransmissionRate(t trial) float64 {
	return 1e6 * float64(t.summary.RetransmittedPackets) / jobTime(t)
}

func viewHashing(b *bench, from []*experiment, out *Test) {
	table := out.table("", "Scheme", "QPs", "MMR", "JFI", "Least link (%)", "Mean link (%)", "Busiest link (%)", "Goodput (%)",
		"Slowest pair (%)", "CV (%)")
	for _, r := range out.rowsOf(from[0], hashing) {
		table.add(r.scheme.name, r.count, r.of("mmr"), r.of("jfi"), r.of("least"), r.of("mean"), r.of("most"), r.of("goodput"),
			r.of("slowest"), r.variation(found("mmr")))
	}
	out.deviate("8, 16, 32 and 64 leaves", "the lab's %d leaves (--set topology.leaves=N)", len(b.leaves))
	out.deviate("with and without the destination QP in the hash", "one hash, in which each QP has a UDP source port of its own")
}

func viewFlowlets(_ *bench, from []*experiment, out *Test) {
	table := out.table("", "Scheme", "LB strategy", "Flowlet gap", "MMR", "JFI", "Least link (%)", "Busiest link (%)",
		"OOO rate (pkt/s)", "Goodput (%)", "Goodput vs ECMP (%)", "CV (%)")
	name := balanceName(flowletConnections)
	baseline, hasBaseline := from[0].find(func(r row) bool { return r.name == name && hashing.fits(r.scheme) })
	add := func(r row, gap string) {
		var delta any
		if hasBaseline {
			delta = 100 * (r.of("goodput")/baseline.of("goodput") - 1)
		}
		table.add(r.scheme.name, r.scheme.strategy(), gap, r.of("mmr"), r.of("jfi"), r.of("least"), r.of("most"), r.mean(outOfOrderRate),
			r.of("goodput"), delta, r.variation(found("mmr")))
	}
	if hasBaseline {
		add(baseline, "")
	} else {
		out.deviate("ECMP as the baseline", "no comparison, as %s", hashing.lacking())
	}
	for _, s := range from[1].schemes {
		add(from[0].at(name, s), s.Balance.FlowletGap.String()+", "+asConfigured)
		for _, p := range from[1].points {
			add(from[1].at(p.name, s), p.label)
		}
		out.note("The algorithm of %s: %s.", s.name, s.On(mechanism.LoadBalancing).Summary)
	}
}

func viewSpraying(_ *bench, from []*experiment, out *Test) {
	table := out.table("", "Scheme", "Fabric restores order", "MMR", "JFI", "OOO rate (pkt/s)", "Retx rate (retx/s)", "Goodput (%)",
		"CV (%)")
	for _, r := range out.rowsOf(from[0], spraying) {
		if r.count == 1 {
			table.add(r.scheme.name, yesOrNo(r.scheme.Has(mechanism.PKTCs)), r.of("mmr"), r.of("jfi"), r.mean(outOfOrderRate),
				r.mean(retransmissionRate), r.of("goodput"), r.variation(found("mmr")))
		}
	}
	out.note("Each pair has one QP. The OOO rate is as the NICs see it.")
}

func viewFairness(_ *bench, from []*experiment, out *Test) {
	columns := []string{"Scheme", "LB strategy"}
	for _, p := range from[0].points {
		columns = append(columns, fmt.Sprintf("JFI, Q=%d", p.count))
	}
	table := out.table("", columns...)
	for _, s := range from[0].schemes {
		cells := []any{s.name, s.strategy()}
		for _, p := range from[0].points {
			cells = append(cells, from[0].at(p.name, s).of("jfi"))
		}
		table.add(cells...)
	}
}

func viewUETSpray(b *bench, from []*experiment, out *Test) {
	table := out.table("", "Scheme", "Load balancing config", "MMR", "JFI", "OOO rate (pkt/s)", "Retx rate (retx/s)",
		"Effective goodput (%)", "CV (%)")
	for _, s := range from[0].schemes {
		r := from[0].at(balanceName(1), s)
		table.add(s.name, s.service()+" + "+s.strategy(), r.of("mmr"), r.of("jfi"), r.mean(outOfOrderRate), r.mean(retransmissionRate),
			r.of("goodput"), r.variation(found("goodput")))
	}
	out.note("Each pair has one connection. The OOO rate is as the NICs see it; under RUD the application sees none.")
	out.deviate("five configurations, on 4, 8, 16 and 32 paths", "the lab's schemes (--scheme), on its %d uplinks a leaf",
		len(b.uplinks(b.leafOf(0))))
	noteServices(b, out)
}
