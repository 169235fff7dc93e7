package benchmark

import (
	"fmt"
	"slices"

	"gselab/orchestrator/internal/engine"
	"gselab/switchd"
	"gselab/switchd/device"
	"gselab/switchd/units"
)

const (
	// The storm begins and ends, and the run ends, after so many units.
	stormBegins, stormEnds, stormStop = 2, 10, 16
	// stormSpread bounds the leaves that a storm involves, the hosts of each, and the flows of a host to h0.
	stormSpread = 4
	// The cycle lasts cycleStop units, and has at most cycleLeaves.
	cycleStop, cycleLeaves = 6, 16

	storm, cycle = "storm", "cycle"
)

func designStorm(b *bench, e *experiment) {
	e.description = "A host that pauses its link without end, and flows in a cycle over the leaves"
	e.measures = []string{"counters.nic.goodput_bytes", "fabric_pause_frames"}
	var leaves [][]int
	for _, leaf := range b.leaves[:min(len(b.leaves), stormSpread)] {
		leaves = append(leaves, leaf[:min(len(leaf), stormSpread)])
	}
	hosts := interleave(leaves...)
	if !e.only(pausing) || len(e.within([]int{4}, len(hosts), "hosts")) == 0 {
		return
	}
	// The storm lasts long enough to fill the buffers on the way to h0.
	unit := wholeMicroseconds(max(b.trial(), b.rate.TimeFor(min(3*b.buffer(e), largestBurst/4))/(stormEnds-stormBegins)))
	// One host of each other leaf sends to h0, which carries the pauses to all of them.
	split := min(max(2, len(leaves)), len(hosts)-2)
	addStorm(b, e, hosts[1:split], hosts[split:], unit)
	if len(b.leaves) < 3 {
		e.deviate("cyclic traffic", "only the storm, as a cycle takes three leaves")
	} else {
		addCycle(b, e, unit)
	}
	e.note("Each scheme runs with its own watchdog, and with one that acts within the test. " +
		"A deadlock is a paused port whose queue stood still for all of the last time measured.")
	e.deviate("300 s", "up to %v (--duration)", stormStop*unit)
}

// ringOf has each host send to the one so many places on.
func ringOf(hosts []int, stride int, size units.Bytes) (traffic []string) {
	for i, host := range hosts {
		traffic = append(traffic, flow(host, hosts[(i+stride)%len(hosts)], size))
	}
	return traffic
}

// addWithWatchdog adds a point as it is, and again with a watchdog that acts after a unit.
func addWithWatchdog(e *experiment, p point, unit units.Time) {
	watched := p
	watched.name, watched.label = p.name+"-watchdog", fmt.Sprintf("drop after %v", unit)
	watched.settings = slices.Concat(p.settings,
		[]string{"pfc.watchdog: drop", fmt.Sprintf("pfc.detection_time: %v", unit), fmt.Sprintf("pfc.restoration_time: %v", unit)})
	e.points = append(e.points, &p, &watched)
}

func addStorm(b *bench, e *experiment, senders, bystanders []int, unit units.Time) {
	size := b.rate.BytesIn(stormStop * unit)
	addWithWatchdog(e, point{
		name: storm, stop: stormStop * unit, timed: true,
		// Several flows from each sender reach more of the paths.
		traffic: append(slices.Repeat([]string{incast(senders, size)}, stormSpread), ringOf(bystanders, 1, size)...),
		fault: fmt.Sprintf("kind: pause-storm, node: h0, priorities: [3], at: %v, for: %v", stormBegins*unit,
			(stormEnds-stormBegins)*unit),
		probe: func(*engine.Plan) probe {
			return probePhases(bystanders, 0, stormBegins*unit, stormEnds*unit, stormStop*unit)
		},
	}, unit)
	e.note("Storm: h0 receives from %s, and pauses its link from %v to %v. The goodput is the mean of %d other hosts, "+
		"which send to each other, in the second half of the time before, during and after.",
		hostNames(senders), stormBegins*unit, stormEnds*unit, len(bystanders))
}

func addCycle(b *bench, e *experiment, unit units.Time) {
	hosts := interleave(b.leaves...)[:min(len(b.leaves), cycleLeaves)]
	addWithWatchdog(e, point{
		name: cycle, stop: cycleStop * unit, timed: true, settings: unmarked, traffic: ringOf(hosts, 2, b.rate.BytesIn(cycleStop*unit)),
		probe: func(*engine.Plan) probe { return probePhases(hosts, 0, cycleStop*unit) },
	}, unit)
	e.note("Cycle: a host of each of %d leaves sends to the leaf after the next, without congestion control. "+
		"That deadlocks a ring of switches; the shortest paths of a Clos fabric form no cycle of buffers.", len(hosts))
}

// probePhases finds the mean goodput of some hosts in the second half of the time between each two bounds.
func probePhases(hosts []int, bounds ...units.Time) probe {
	var goodput curve
	// earlier has the ports' counters at the start of the last of those halves.
	var earlier [][]device.PortCounters
	lastHalf := (bounds[len(bounds)-2] + bounds[len(bounds)-1]) / 2
	return probe{
		step: func(now units.Time, state *engine.State) {
			var total units.Bytes
			for _, host := range hosts {
				total += state.Nodes[host].NIC.GoodputBytes
			}
			goodput.set(now, float64(total))
			for id := len(earlier); now >= lastHalf && id < len(state.Nodes); id++ {
				earlier = append(earlier, slices.Clone(state.Nodes[id].Ports))
			}
		},
		measure: func(_ units.Time, state *engine.State, f figures) {
			for i, to := range bounds[1:] {
				f.set(fmt.Sprint("phase ", i+1), goodput.bitRate((bounds[i]+to)/2, to)/1e9/float64(len(hosts)))
			}
			var storms, stuck float64
			for id := range state.Nodes {
				for i, port := range state.Nodes[id].Ports {
					storms += float64(port.PauseStorms)
					if id < len(earlier) && isStuck(&earlier[id][i], &port) {
						stuck++
					}
				}
			}
			f.set("watchdog", storms)
			f.set("stuck", stuck)
		},
	}
}

// isStuck says that a port had a queue all the while, and neither sent data nor dropped any.
// A run names a deadlock only after a silence that may be longer than a trial.
func isStuck(was, is *device.PortCounters) bool {
	return was.QueueBytes > 0 && is.QueueBytes > 0 && is.PausedTime > was.PausedTime &&
		is.TxDataPackets == was.TxDataPackets && is.Drops == was.Drops
}

func failedFlows(t trial) float64 { return float64(t.summary.FlowsFailed) }

func viewStorm(b *bench, from []*experiment, out *Test) {
	first := []string{"Scheme", "Watchdog", "Deadlocks", "Watchdog events", "Failed flows"}
	storms := out.table(storm, slices.Concat(first, []string{"Before (Gbps)", "During (Gbps)", "After (Gbps)", "CV (%)"})...)
	var cycles *Table
	if len(b.leaves) >= 3 {
		cycles = out.table(cycle, slices.Concat(first, []string{"Goodput (Gbps)", "CV (%)"})...)
	}
	for _, r := range from[0].byScheme() {
		watchdog := switchd.Watchdog(r.scheme.Settings)
		if r.label != "" {
			watchdog = r.label
		} else if watchdog != "off" {
			watchdog += fmt.Sprintf(" after %v", r.scheme.PFC.DetectionTime)
		}
		deadlocks := r.share(func(t trial) bool { return len(t.summary.Deadlock) > 0 || found("stuck")(t) > 0 })
		cells := []any{r.scheme.name, watchdog, deadlocks, r.of("watchdog"), r.mean(failedFlows), r.of("phase 1")}
		if r.fault != "" {
			storms.add(append(cells, r.of("phase 2"), r.of("phase 3"), r.variation(found("phase 2")))...)
		} else {
			cycles.add(append(cells, r.variation(found("phase 1")))...)
		}
	}
}
