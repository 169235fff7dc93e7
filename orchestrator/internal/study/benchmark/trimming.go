package benchmark

import (
	"fmt"
	"slices"

	"gselab/orchestrator/internal/engine"
	"gselab/switchd/device"
	"gselab/switchd/units"
)

func designTrimming(b *bench, e *experiment) {
	e.description = "Twice the senders that h0 can take, into queues that drop and into queues that trim"
	if !e.only(trimming) || len(e.within([]int{2}, len(b.senders()), "senders")) == 0 {
		return
	}
	size := b.rate.BytesIn(b.trial())
	for _, label := range []string{"drop", "trim"} {
		e.points = append(e.points, &point{
			name: label, traffic: []string{incast(b.senders()[:2], size)}, stop: b.patience(2*size, 1),
			settings: []string{fmt.Sprintf("uet.trimming: %t", label == "trim"), "uet.queue: 0.5"},
			probe:    probeTrimming, parameters: parameters{label: label, size: size},
		})
	}
	e.note("Two hosts send %v each to h0. Queues hold half a BDP in both rows, so that the first windows overflow them.", size)
	e.deviate("the time to the first request for a retransmission", "the time from the first full queue until a packet is sent again")
	e.deviate("also (a) LLR and (c) CBFC", "only (b) trimming: the model's link retry and credits follow other standards than the UEC's")
}

func probeTrimming(plan *engine.Plan) probe {
	now := make([]units.Time, len(plan.Nodes))
	full := slices.Repeat([]units.Time{units.Never}, len(plan.Nodes))
	again := slices.Clone(full)
	return probe{
		trace: func(node int) func(*device.Event) {
			return func(e *device.Event) {
				// A drop has no time of its own.
				now[node] = max(now[node], e.Now)
				switch {
				case e.Kind == device.Trimmed || e.Kind == device.Dropped && e.Reason == device.DropBufferFull:
					full[node] = min(full[node], now[node])
				case e.Kind == device.Produced && e.Packet.Again:
					again[node] = min(again[node], e.Now)
				}
			}
		},
		measure: func(_ units.Time, state *engine.State, f figures) {
			if onset, resent := slices.Min(full), slices.Min(again); onset < resent && resent < units.Never {
				f.set("reaction", microseconds(resent-onset))
			}
			var sent units.Bytes
			for _, flow := range plan.Flows {
				for _, port := range state.Nodes[flow.Src].Ports {
					sent += port.TxBytes
				}
			}
			f.set("sent", float64(sent))
		},
	}
}

func jobTime(t trial) float64 { return orNaN(t.summary.JobTimeNs) / 1e3 }

func trims(t trial) float64 { return float64(t.summary.Trims) }

func viewTrimming(_ *bench, from []*experiment, out *Test) {
	table := out.table("", "Scheme", "Full queue", "First retransmission (us)", "Trims", "Drops", "Sent (wire bytes)",
		"Bandwidth saved (%)", "Completion (us)", "CV (%)")
	for _, r := range from[0].byScheme() {
		saved := 100 * (1 - r.of("sent")/from[0].at("drop", r.scheme).of("sent"))
		table.add(r.scheme.name, r.label, r.of("reaction"), r.mean(trims), r.mean(drops), r.of("sent"), saved,
			r.mean(jobTime), r.variation(jobTime))
	}
}
