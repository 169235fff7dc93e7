package benchmark

import (
	"fmt"
	"slices"

	"gselab/orchestrator/internal/engine"
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/units"
)

const (
	// incastUnits leaves time for buffers to fill.
	incastUnits = 30
	// pauseHops is how many hops from the receiver have a column. The last also has those beyond.
	pauseHops = 3
)

func designIncast(b *bench, e *experiment) {
	e.description = "Senders at line rate to h0"
	e.measures = []string{"counters.nic.goodput_bytes", "pause_frames", "peak_queue_bytes"}
	stop, hops := incastUnits*b.unit(), b.waysFrom(0)
	for _, count := range e.within([]int{2, 4, 8, 16, 32, 64}, len(b.senders()), "senders") {
		e.points = append(e.points, &point{
			name: fmt.Sprintf("%d-to-1", count), traffic: []string{incast(b.senders()[:count], b.rate.BytesIn(stop))}, stop: stop,
			timed: true, probe: func(plan *engine.Plan) probe { return probeIncast(plan, hops) }, parameters: parameters{count: count},
		})
	}
	e.note("An incast lasts %v (--duration). Its senders are taken from the other leaves in turn, and last from h0's own.", stop)
}

// pauser counts the pauses that a switch sends. As in the draft, an XON is none.
type pauser struct {
	events      int
	firstToHost units.Time
}

func probeIncast(plan *engine.Plan, ways []way) probe {
	pausers := slices.Repeat([]pauser{{firstToHost: units.Never}}, len(plan.Nodes))
	var receiver arrivals
	return probe{
		trace: func(node int) func(*device.Event) {
			if node == 0 {
				return receiver.trace
			}
			own := &pausers[node]
			return func(e *device.Event) {
				if e.Kind != device.Departed || e.Frame.Kind != frame.PFC && e.Frame.Kind != frame.Pause || e.Frame.Arg == 0 {
					return
				}
				own.events++
				if plan.Nodes[node].Ports[e.Port].PeerRole == device.Host {
					own.firstToHost = min(own.firstToHost, e.Now)
				}
			}
		},
		measure: func(end units.Time, state *engine.State, f figures) {
			var byHop [pauseHops]float64
			var events, sent, storms float64
			onset, longest := units.Never, units.Time(0)
			for node, p := range pausers {
				byHop[min(max(ways[node].hops, 1), pauseHops)-1] += float64(p.events)
				events += float64(p.events)
				onset = min(onset, p.firstToHost)
				for _, port := range state.Nodes[node].Ports {
					longest = max(longest, port.PausedTime)
					storms += float64(port.PauseStorms)
					if node < len(plan.Scripts) {
						sent += float64(port.TxDataPackets)
					}
				}
			}
			for hop, count := range byHop {
				f.set(fmt.Sprint("hop ", hop+1), count/end.Seconds())
			}
			if onset < units.Never {
				f.set("onset", microseconds(onset))
			}
			first := slices.Concat(receiver.goodput.times, []units.Time{0})[0]
			f.set("gbps", receiver.goodput.bitRate(first, end)/1e9)
			f.set("events", events)
			f.set("paused", microseconds(longest))
			f.set("watchdog", storms)
			f.set("sent", sent)
		},
	}
}

func viewPauses(_ *bench, from []*experiment, out *Test) {
	table := out.table("", "Scheme", "N", "Hop 1 (PAUSE/s)", "Hop 2 (PAUSE/s)", "Hop 3+ (PAUSE/s)", "Longest paused port (us)",
		"Onset (us)", "Throughput (Gbps)", "Headroom drops", "Watchdog events", "CV (%)")
	headroomDrops := func(t trial) float64 { return float64(t.summary.DropsByReason[device.DropHeadroomFull.String()]) }
	for _, r := range out.rowsOf(from[0], pausing) {
		table.add(r.scheme.name, r.count, r.of("hop 1"), r.of("hop 2"), r.of("hop 3"), r.of("paused"), r.of("onset"), r.of("gbps"),
			r.mean(headroomDrops), r.of("watchdog"), r.variation(found("gbps")))
	}
	out.note("A hop has the PAUSE frames, without XON, of all switches that far from h0. The onset is the first pause of a sending host, " +
		"and is missing if a trial had none.")
}

func viewUETCongestion(b *bench, from []*experiment, out *Test) {
	table := out.table("incast", "Scheme", "Service", "Lossless", "N", "Throughput (Gbps)", "Peak queue (bytes)", "PFC events",
		"Drop rate (ppm)", "Trims", "Failed flows", "CV (%)")
	for _, r := range from[0].rows {
		table.add(r.scheme.name, r.scheme.service(), yesOrNo(r.scheme.isLossless()), r.count, r.of("gbps"),
			r.mean(func(t trial) float64 { return float64(t.summary.PeakQueueBytes) }), r.of("events"),
			1e6*r.mean(drops)/r.of("sent"), r.mean(trims),
			r.mean(failedFlows), r.variation(found("gbps")))
	}
	configured := slices.DeleteFunc(slices.Clone(from[1].rows), func(r row) bool { return r.label != asConfigured })
	tabulateConvergence(out, "convergence", configured)
	out.note("The drop rate is of frames on the wire. A loss that the application sees is a failed flow.")
	out.deviate("PFC turned off in (c), and the use of receiver credits in (d)",
		"each scheme keeps its flow control; credits are not measured")
	noteServices(b, out)
}

func yesOrNo(truth bool) string {
	if truth {
		return "yes"
	}
	return "no"
}
