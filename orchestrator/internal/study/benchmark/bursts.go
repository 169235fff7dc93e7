package benchmark

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gselab/orchestrator/internal/engine"
	"gselab/switchd/device"
	"gselab/switchd/units"
)

// largestBurst bounds what all senders offer to a very deep buffer.
const largestBurst = 512 * units.MiB

// atLineRate has senders act as a traffic generator would. Under unmarked, switches make no marks for them to ignore.
var (
	atLineRate = []string{"congestion_control: none", "nic.queue_pairs: 1"}
	unmarked   = append([]string{"marking: none"}, atLineRate...)
)

func designBursts(b *bench, e *experiment) {
	e.description = "Bursts at line rate that are longer than the buffer, from several hosts to h0"
	e.measures = []string{"drops", "peak_queue_bytes"}
	if !e.only(roce) {
		return
	}
	whole := min(largestBurst, max(2*b.buffer(e), b.rate.BytesIn(b.trial())))
	for _, count := range e.within([]int{2, 4, 8, 16, 32}, len(b.senders()), "senders") {
		size := whole / units.Bytes(count)
		e.points = append(e.points, &point{
			name: fmt.Sprintf("%d-to-1", count), traffic: []string{incast(b.senders()[:count], size)}, settings: unmarked,
			stop: wholeMicroseconds(2*b.plan.Nodes[0].Ports[0].Rate.TimeFor(whole) + b.trial()), timed: true,
			probe: probeBursts, parameters: parameters{size: size, count: count},
		})
	}
	e.note("Figures are per sender, in full frames. Congestion control is off, and flow control is as the scheme has it. " +
		"A trial that lost no frame gives only the burst that was sent.")
	e.deviate("bursts that grow until one loses a frame, 50 times each, for each message size",
		"one long burst in each trial (--seeds), of which the frames before the first lost one are counted")
}

// buffer is the largest that the leaf of h0 has under an experiment's schemes.
func (f *fabric) buffer(e *experiment) (size units.Bytes) {
	for _, s := range e.schemes {
		size = max(size, cmp.Or(f.plan.Nodes[f.leafOf(0)].OwnBuffer, s.Switch.Buffer))
	}
	return size
}

// burst follows a sender.
type burst struct {
	firstPSN uint32
	sent     int
	// beforePause is -1 until the sender is held back.
	beforePause int
}

func (b *burst) trace(e *device.Event) {
	switch {
	case e.Kind == device.Produced && !e.Packet.Again:
		if b.sent == 0 {
			b.firstPSN = e.Frame.PSN
		}
		b.sent++
	case e.Kind == device.Blocked && e.Priorities != 0 && b.beforePause < 0:
		b.beforePause = b.sent
	}
}

func probeBursts(plan *engine.Plan) probe {
	const psnMask = 1<<24 - 1
	type packet struct{ src, psn uint32 }
	hosts := slices.Repeat([]burst{{beforePause: -1}}, len(plan.Scripts))
	dropped := make([][]packet, len(plan.Nodes))
	return probe{
		trace: func(node int) func(*device.Event) {
			if node < len(hosts) {
				return hosts[node].trace
			}
			return func(e *device.Event) {
				if e.Kind == device.Dropped && e.Frame.IsData() && e.Frame.Payload > 0 {
					dropped[node] = append(dropped[node], packet{e.Frame.Src, e.Frame.PSN})
				}
			}
		},
		measure: func(_ units.Time, _ *engine.State, f figures) {
			absorbed, unpaused := math.Inf(1), math.Inf(1)
			for _, flow := range plan.Flows {
				sender := &hosts[flow.Src]
				absorbed = min(absorbed, float64(sender.sent))
				if sender.beforePause >= 0 {
					unpaused = min(unpaused, float64(sender.beforePause))
				}
			}
			for _, p := range slices.Concat(dropped...) {
				absorbed = min(absorbed, float64((p.psn-hosts[p.src].firstPSN)&psnMask))
			}
			f.set("frames", absorbed)
			f.set("bytes", min(absorbed*float64(plan.Nodes[0].Settings.NIC.Payload), float64(plan.Flows[0].Size)))
			f.set("unpaused", unpaused)
		},
	}
}

func viewBursts(_ *bench, from []*experiment, out *Test) {
	table := out.table("", "Scheme", "Incast ratio", "Bound", "Capacity (frames)", "Capacity (bytes)", "Trials with loss",
		"Frames before a pause", "CV (%)")
	for _, r := range from[0].byScheme() {
		bound := "at least"
		if slices.Min(r.values(drops)) > 0 {
			bound = "exactly"
		}
		table.add(r.scheme.name, fmt.Sprintf("%d:1", r.count), bound, r.of("frames"), r.of("bytes"),
			r.share(func(t trial) bool { return t.summary.Drops > 0 }), r.of("unpaused"), r.variation(found("frames")))
	}
}
