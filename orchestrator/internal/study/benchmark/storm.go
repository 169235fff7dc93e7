package benchmark

import (
	"fmt"
	"slices"

	"gselab/orchestrator/internal/engine"
	"gselab/switchd"
	"gselab/switchd/units"
)

// The storm begins and ends, and the run ends, after so many units.
const stormBegins, stormEnds, stormStop = 2, 10, 16

// stormSpread bounds the leaves of the cycle, the hosts of each, and the flows of a host to h0.
const stormSpread = 4

func designStorm(b *bench, e *experiment) {
	e.description = "Flows in a cycle over the leaves, while h0 pauses its link without end"
	e.measures = []string{"counters.nic.goodput_bytes", "fabric_pause_frames"}
	var leaves [][]int
	for _, leaf := range b.leaves[:min(len(b.leaves), stormSpread)] {
		leaves = append(leaves, leaf[:min(len(leaf), stormSpread)])
	}
	hosts := interleave(leaves...)
	if !e.only(pausing) || len(e.within([]int{4}, len(hosts), "hosts")) == 0 {
		return
	}
	// One host of each other leaf sends to h0, which carries the pauses to all of them.
	split := min(max(2, len(leaves)), len(hosts)-2)
	senders, ring := hosts[1:split], hosts[split:]
	// The storm lasts long enough to fill the buffers on the way to h0.
	unit := wholeMicroseconds(max(b.trial(), b.rate.TimeFor(min(3*b.buffer(e), largestBurst/4))/(stormEnds-stormBegins)))
	size := b.rate.BytesIn(stormStop * unit)
	// Several flows from each sender reach more of the paths.
	traffic := slices.Repeat([]string{incast(senders, size)}, stormSpread)
	for i, host := range ring {
		traffic = append(traffic, flow(host, ring[(i+1)%len(ring)], size))
	}
	add := func(name, label string, settings ...string) {
		e.points = append(e.points, &point{
			name: name, traffic: traffic, settings: settings, stop: stormStop * unit, timed: true, parameters: parameters{label: label},
			fault: fmt.Sprintf("kind: pause-storm, node: h0, priorities: [3], at: %v, for: %v", stormBegins*unit, (stormEnds-stormBegins)*unit),
			probe: func(*engine.Plan) probe { return probeStorm(ring, unit) },
		})
	}
	add("configured", asConfigured)
	add("watchdog", fmt.Sprintf("drop after %v", unit),
		"pfc.watchdog: drop", fmt.Sprintf("pfc.detection_time: %v", unit), fmt.Sprintf("pfc.restoration_time: %v", unit))
	e.note("%s send to h0, which pauses its link from %v to %v. Meanwhile %d other hosts send in a cycle. The goodput is their mean, "+
		"in the second half of the time before, during and after. Each scheme runs with its own watchdog, and with one that acts in time.",
		hostNames(senders), stormBegins*unit, stormEnds*unit, len(ring))
	e.deviate("300 s", "%v (--duration)", stormStop*unit)
	e.deviate("traffic that is known to deadlock", "a cycle of flows and a storm; shortest paths in a Clos fabric form no cycle of buffers")
}

func probeStorm(bystanders []int, unit units.Time) probe {
	var goodput curve
	return probe{
		step: func(now units.Time, state *engine.State) {
			var total units.Bytes
			for _, host := range bystanders {
				total += state.Nodes[host].NIC.GoodputBytes
			}
			goodput.set(now, float64(total))
		},
		measure: func(_ units.Time, state *engine.State, f figures) {
			phase := func(name string, from, to units.Time) {
				f.set(name, goodput.bitRate((from+to)*unit/2, to*unit)/1e9/float64(len(bystanders)))
			}
			phase("before", 0, stormBegins)
			phase("during", stormBegins, stormEnds)
			phase("after", stormEnds, stormStop)
			var storms float64
			for id := range state.Nodes {
				for _, port := range state.Nodes[id].Ports {
					storms += float64(port.PauseStorms)
				}
			}
			f.set("watchdog", storms)
		},
	}
}

func viewStorm(_ *bench, from []*experiment, out *Test) {
	table := out.table("", "Scheme", "Watchdog", "Deadlocks", "Watchdog events", "Before (Gbps)", "During (Gbps)",
		"After (Gbps)", "Failed flows", "CV (%)")
	for _, r := range from[0].byScheme() {
		watchdog := switchd.Watchdog(r.scheme.Settings)
		if r.label != asConfigured {
			watchdog = r.label
		} else if watchdog != "off" {
			watchdog += fmt.Sprintf(" after %v", r.scheme.PFC.DetectionTime)
		}
		table.add(r.scheme.name, watchdog, r.share(func(t trial) bool { return len(t.summary.Deadlock) > 0 }), r.of("watchdog"),
			r.of("before"), r.of("during"), r.of("after"), r.mean(func(t trial) float64 { return float64(t.summary.FlowsFailed) }),
			r.variation(found("during")))
	}
}
