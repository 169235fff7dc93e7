package benchmark

import (
	"fmt"
	"math"
	"slices"

	"gselab/orchestrator/internal/engine"
	"gselab/switchd/device"
	"gselab/switchd/units"
)

const steady = "steady"

// failureTime is in the second iteration on an ideal fabric, and in the first on one that is much slower.
func (b *bench) failureTime(ranks int) units.Time {
	iteration := units.Time(b.roofline("allreduce", b.MaxSize, ranks))*units.Nanosecond + units.Time(ranks-1)*b.roundTrip
	return wholeMicroseconds(iteration * units.Time(min(3, 2*b.Iterations-1)) / 2)
}

func designFailures(b *bench, e *experiment) {
	e.description = "An AllReduce between two leaves, in which a link or a spine fails for good"
	e.measures = []string{jobGroup + ".jct_ns", "frames_lost_to_faults"}
	leaf := b.leafOf(0)
	if len(b.leaves) < 2 || len(b.uplinks(leaf)) < 2 {
		e.refusal = "it needs two leaves, and a second uplink to fail over to"
		return
	}
	ring := interleave(b.sides())
	at := b.failureTime(len(ring))
	add := func(name, fault string) {
		p := b.job("allreduce", b.MaxSize, len(ring), hostList(ring))
		p.name, p.probe = name, func(plan *engine.Plan) probe { return probeLosses(plan, at) }
		if fault != "" {
			p.fault = fmt.Sprintf("%s, at: %v", fault, at)
		}
		e.points = append(e.points, p)
	}
	// The last uplink is taken, as a controller is on the first spine.
	lastUplink := func(node int) (fault string, peer int) {
		end := engine.End{Node: node, Port: slices.Max(b.uplinks(node))}
		link := b.plan.Links[slices.IndexFunc(b.plan.Links, func(l engine.Link) bool { return l.A == end || l.B == end })]
		return fmt.Sprintf("kind: link-down, link: %q", link.Name), int(b.plan.Nodes[node].Ports[end.Port].Peer)
	}
	add(steady, "")
	fault, spine := lastUplink(leaf)
	add("leaf-uplink", fault)
	if int(b.plan.Nodes[leaf].Ports[b.uplinks(leaf)[0]].Peer) != spine {
		add("spine-switch", fmt.Sprintf("kind: node-down, node: %q", b.plan.Nodes[spine].Name))
	} else {
		e.note("No spine fails, as the leaf has only one.")
	}
	if crossesPods := b.waysFrom(0)[ring[1]].hops > 4; crossesPods && len(b.uplinks(spine)) > 0 {
		fault, _ = lastUplink(spine)
		add("superspine-link", fault)
	}
	e.note("The ring alternates between two leaves, so that every message crosses the fabric. The failure comes at %v, lasts, "+
		"and is detected after switch.detection_delay. The failure iteration is the one that is then under way.", at)
	e.deviate("N=128 and 1 GB", "N=%d and %v (--max-size), for %d iterations (--iterations)", len(ring), b.MaxSize, b.Iterations)
}

// losses has the times at which a node lost frames to a failure.
type losses struct{ now, first, last, lastData units.Time }

func (l *losses) trace(e *device.Event) {
	// A drop has no time of its own.
	l.now = max(l.now, e.Now)
	if e.Kind == device.Lost || e.Kind == device.Dropped && (e.Reason == device.DropNoRoute || e.Reason == device.DropLinkDown) {
		l.first, l.last = min(l.first, l.now), l.now
		if e.Frame.IsData() {
			l.lastData = l.now
		}
	}
}

func probeLosses(plan *engine.Plan, at units.Time) probe {
	nodes := slices.Repeat([]losses{{first: units.Never}}, len(plan.Nodes))
	return probe{
		trace: func(node int) func(*device.Event) { return nodes[node].trace },
		measure: func(_ units.Time, _ *engine.State, f figures) {
			first, last, lastData := units.Never, at, at
			for _, n := range nodes {
				first, last, lastData = min(first, n.first), max(last, n.last), max(lastData, n.lastData)
			}
			f.set("at", at.Nanoseconds())
			f.set("duration", microseconds(last-max(at, min(first, last))))
			f.set("redistributed", microseconds(lastData-at))
		},
	}
}

// failureIteration returns the place of the iteration in which the failure came, or -1 if the job had ended.
func failureIteration(t trial) int {
	ended := 0.0
	return slices.IndexFunc(iterations(t), func(time float64) bool {
		ended += time
		return ended > found("at")(t)
	})
}

// failureJCT is the time of that iteration, in microseconds.
func failureJCT(t trial) float64 {
	if i := failureIteration(t); i >= 0 {
		return iterations(t)[i] / 1e3
	}
	return math.NaN()
}

// steadyJCT is the mean time of the same iterations without the failure, as a job's first can be slower than its later ones.
func steadyJCT(failing, healthy row) float64 {
	var times []float64
	for seed, t := range failing.trials {
		if t.excluded != "" || healthy.trials[seed].excluded != "" || failureIteration(t) < 0 {
			return math.NaN()
		}
		times = append(times, iterations(healthy.trials[seed])[failureIteration(t)]/1e3)
	}
	return mean(times)
}

func viewFailures(_ *bench, from []*experiment, out *Test) {
	table := out.table("", "Scheme", "LB strategy", "Failure", "Loss duration (us)", "Packets lost", "Redistribution (us)",
		"Steady JCT (us)", "Failure JCT (us)", "JCT overhead (%)", "CV (%)")
	for _, r := range from[0].byScheme() {
		if r.name == steady {
			continue
		}
		usual := steadyJCT(r, from[0].at(steady, r.scheme))
		table.add(r.scheme.name, r.scheme.strategy(), r.name, r.of("duration"),
			r.mean(func(t trial) float64 { return float64(t.summary.FramesLostToFaults) }), r.of("redistributed"),
			usual, r.mean(failureJCT), 100*(r.mean(failureJCT)/usual-1), r.variation(failureJCT))
	}
	out.note("The loss lasts from the first frame lost to the last, of any kind. Redistribution runs from the failure until the last " +
		"data packet takes the failed way, and is 0 if none does after it. " +
		"The steady JCT is that of the same iteration without the failure.")
}

func viewFailover(_ *bench, from []*experiment, out *Test) {
	table := out.table("", "Scheme", "Failure", "Loss duration (ns)", "Failure JCT (us)", "Steady P99 JCT (us)", "Zero-impact trials")
	for _, r := range from[0].byScheme() {
		if r.name == steady {
			continue
		}
		limit := percentile(from[0].at(steady, r.scheme).pooled(iterations), 99) / 1e3
		table.add(r.scheme.name, r.name, 1e3*r.of("duration"), r.mean(failureJCT), limit,
			r.share(func(t trial) bool { return failureJCT(t) <= limit }))
	}
	out.note("The P99 is of the iterations of all trials without the failure; below 100 of them it is the slowest.")
}
