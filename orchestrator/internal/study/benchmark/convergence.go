package benchmark

import (
	"fmt"
	"maps"
	"math/bits"
	"slices"

	"gonum.org/v1/gonum/floats"

	"gselab/orchestrator/internal/engine"
	"gselab/switchd/device"
	"gselab/switchd/units"
)

const (
	asConfigured = "as configured"
	// The first flows have the bottleneck for settleUnits, and all for watchUnits.
	settleUnits, watchUnits = 20, 100
	// A window has windowPackets for each flow, so that one grant or credit more or less is within fairTolerance.
	windowPackets = 64
	fewestWindows = 3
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
		p := &point{name: name, stop: stop, timed: true, settings: settings, probe: c.probe}
		p.label, p.count = label, c.flows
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
	e.note("M flows have h0 for %v, and 2M for %v more (--duration). Rates are measured at h0, over windows. "+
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

// queuePair names one as its packets do.
type queuePair struct{ src, number uint32 }

// probe measures at the receiver, where no queue hides a flow's rate. The senders tell which queue pairs are of one flow.
func (c convergence) probe(plan *engine.Plan) probe {
	windows := int((plan.Stop - c.start) / c.window)
	messageOf := make([]map[uint32]int, len(plan.Scripts))
	// received has the wire bytes in each window.
	received := map[queuePair][]float64{}
	var taking queuePair
	var wire units.Bytes
	receiver := func(e *device.Event) {
		switch window := int((e.Now - c.start) / c.window); {
		case e.Kind == device.Taking:
			taking, wire = queuePair{e.Frame.Src, e.Frame.QP}, e.Frame.Wire()
		case e.Kind == device.Taken && e.Goodput && e.Now >= c.start && window < windows:
			if received[taking] == nil {
				received[taking] = make([]float64, windows)
			}
			received[taking][window] += float64(wire)
		}
	}
	return probe{
		trace: func(node int) func(*device.Event) {
			switch {
			case node == 0:
				return receiver
			case node >= len(messageOf):
				return nil
			}
			messageOf[node] = map[uint32]int{}
			return func(e *device.Event) {
				if e.Kind == device.Produced {
					messageOf[node][e.Frame.QP] = e.Packet.Message
				}
			}
		},
		measure: func(_ units.Time, _ *engine.State, f figures) {
			byFlow := map[[2]int][]float64{}
			for qp, bytes := range received {
				flow := [2]int{int(qp.src), messageOf[qp.src][qp.number]}
				if byFlow[flow] == nil {
					byFlow[flow] = make([]float64, windows)
				}
				floats.Add(byFlow[flow], bytes)
			}
			c.judge(slices.Collect(maps.Values(byFlow)), windows, f)
		},
	}
}

// judge is given the wire bytes by flow and window, of the flows that had any.
func (c convergence) judge(flows [][]float64, windows int, f figures) {
	fair := float64(c.bottleneck.BytesIn(c.window)) / float64(2*c.flows)
	f.set("window", microseconds(c.window))
	for window := range windows {
		bytes := make([]float64, max(2*c.flows, len(flows)))
		for i := range flows {
			bytes[i] = flows[i][window]
		}
		slices.Sort(bytes)
		worst := max(1-bytes[0]/fair, bytes[len(bytes)-1]/fair-1)
		if worst <= fairTolerance && f["time"] == nil {
			f.set("time", microseconds(units.Time(window+1)*c.window))
		}
		if window == windows-1 {
			f.set("last", 100*worst)
			f.set("jfi", jainIndex(bytes))
		}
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
