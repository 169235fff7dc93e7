package benchmark

import (
	"fmt"
	"maps"
	"math"
	"math/bits"
	"slices"

	"gselab/orchestrator/internal/engine"
	"gselab/switchd/device"
	"gselab/switchd/units"
)

const (
	asConfigured = "as configured"
	// The first flows have the bottleneck for settleUnits, and all for watchUnits.
	settleUnits, watchUnits = 20, 100
	// A window has windowPackets for each flow, so that one more or less is well within fairTolerance.
	windowPackets = 32
	fewestWindows = 4
	fairTolerance = 0.1
)

// convergence is the doubling of the flows to h0.
type convergence struct {
	flows         int
	start, window units.Time
	// bottleneck is in wire bits.
	bottleneck units.Rate
}

func designConvergence(b *bench, e *experiment) {
	e.description = "Long flows to h0, whose number then doubles"
	e.measures = []string{"counters.nic.goodput_bytes", "peak_queue_bytes"}
	senders := b.senders()
	if len(e.within([]int{2}, len(senders), "senders")) == 0 {
		return
	}
	c, stop := convergence{start: settleUnits * b.unit(), bottleneck: b.rate}, (settleUnits+watchUnits)*b.unit()
	// Senders from h0's own leaf would not cross a bottleneck above it.
	if remote := len(senders) - len(b.leaves[0]) + 1; remote >= 2 {
		senders, c.bottleneck = senders[:remote], min(b.rate, b.intake(0))
	}
	// With a power of two, every sender has as many flows as the next.
	senders = senders[:1<<(bits.Len(uint(len(senders)))-1)]
	add := func(name, label string, settings ...string) {
		p := &point{name: name, stop: stop, timed: true, settings: settings, probe: c.probe, parameters: parameters{label: label, count: c.flows}}
		for i := range 2 * c.flows {
			p.traffic = append(p.traffic, fmt.Sprintf("%s, at: %v",
				flow(senders[i%len(senders)], 0, b.rate.BytesIn(stop)), c.start*units.Time(i/c.flows)))
		}
		e.points = append(e.points, p)
	}
	for _, c.flows = range []int{4, 16, 64, 256} {
		c.window = wholeMicroseconds(max(2*b.unit(), c.bottleneck.TimeFor(units.Bytes(2*c.flows*windowPackets*fullPacket))))
		if c.flows > 4 && fewestWindows*c.window > stop-c.start {
			e.deviate("M up to 256", "no M of %d or more, whose rates take longer to measure (--duration)", c.flows)
			break
		}
		add(fmt.Sprintf("m-%d", c.flows), asConfigured)
		if own := slices.IndexFunc(e.schemes, followingCNPs.fits); c.flows == 4 && own >= 0 {
			interval := e.schemes[own].DCQCN.IncreaseInterval
			for i, other := range []units.Time{max(units.Microsecond, interval/4), min(units.Second, 4*interval)} {
				setting := fmt.Sprintf("dcqcn.increase_interval: %v", other)
				add(fmt.Sprintf("m-4-interval-%d", i), setting, setting)
			}
		}
	}
	e.note("M flows have h0 for %v, and 2M for %v more (--duration). Rates are measured at the senders, over windows. "+
		"The time is the end of the first window in which all are within 10%% of the fair share, and is missing if a trial had none.",
		c.start, stop-c.start)
}

// intake is what the leaves of a host can get from the tier above.
func (f *fabric) intake(host int) (rate units.Rate) {
	counted := map[uint32]bool{}
	for _, link := range f.plan.Nodes[host].Ports {
		for _, port := range f.uplinks(int(link.Peer)) {
			if !counted[link.Peer] {
				rate += f.plan.Nodes[link.Peer].Ports[port].Rate
			}
		}
		counted[link.Peer] = true
	}
	if rate == 0 {
		return f.rate
	}
	return rate
}

func (c convergence) probe(plan *engine.Plan) probe {
	windows := int((plan.Stop - c.start) / c.window)
	// sent has the wire bytes by host, message and window.
	sent := make([]map[int][]float64, len(plan.Scripts))
	return probe{
		trace: func(node int) func(*device.Event) {
			if node >= len(sent) {
				return nil
			}
			own := map[int][]float64{}
			sent[node] = own
			return func(e *device.Event) {
				window := int((e.Now - c.start) / c.window)
				if e.Kind != device.Produced || e.Packet.Again || e.Now < c.start || window >= windows {
					return
				}
				if own[e.Packet.Message] == nil {
					own[e.Packet.Message] = make([]float64, windows)
				}
				own[e.Packet.Message][window] += float64(e.Frame.Wire())
			}
		},
		measure: func(_ units.Time, _ *engine.State, f figures) {
			fair := float64(c.bottleneck.BytesIn(c.window)) / float64(2*c.flows)
			worst := make([]float64, windows)
			var last []float64
			for _, flows := range sent {
				for _, message := range slices.Sorted(maps.Keys(flows)) {
					bytes := flows[message]
					last = append(last, bytes[windows-1])
					for i := range worst {
						worst[i] = max(worst[i], math.Abs(bytes[i]/fair-1))
					}
				}
			}
			for i := range worst {
				if len(last) < 2*c.flows {
					worst[i] = max(worst[i], 1)
				}
				if worst[i] <= fairTolerance && f["time"] == nil {
					f.set("time", microseconds(units.Time(i+1)*c.window))
				}
			}
			f.set("window", microseconds(c.window))
			if windows > 0 {
				f.set("last", 100*worst[windows-1])
				f.set("jfi", jainIndex(append(last, make([]float64, 2*c.flows-len(last))...)))
			}
		},
	}
}

func tabulateConvergence(out *Test, title string, rows []row) {
	table := out.table(title, "Scheme", "M", "Parameters", "Convergence (us)", "Trials converged", "Window (us)",
		"Worst flow at the end (% off)", "Last JFI", "CV (%)")
	for _, r := range rows {
		table.add(r.scheme.name, r.count, r.label, r.of("time"), r.share(func(t trial) bool { return t.figures["time"] != nil }),
			r.of("window"), r.of("last"), r.of("jfi"), r.variation(found("time")))
	}
}

func viewConvergence(_ *bench, from []*experiment, out *Test) {
	if others := followingCNPs.others(from[0].schemes); others != "" {
		out.note("Shown only for comparison: %s, for lack of %s.", others, followingCNPs.what)
	}
	tabulateConvergence(out, "", slices.DeleteFunc(from[0].byScheme(), func(r row) bool {
		return !followingCNPs.fits(r.scheme) && r.label != asConfigured
	}))
}
