package benchmark

import (
	"fmt"
	"math"
	"slices"

	"gselab/orchestrator/internal/engine"
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/units"
)

const (
	// rampParts is how many equal parts the depths between the thresholds are shown in.
	rampParts = 4
	// rampBytes is about what the bursts of a trial queue between the thresholds.
	rampBytes = 10 * units.MB
)

func designMarking(b *bench, e *experiment) {
	e.description = "Bursts to h0 that fill a queue past both ECN thresholds"
	e.measures = []string{"ecn_marks", "peak_queue_bytes"}
	// With a sender more than h0 has links, two must share one.
	count := len(b.plan.Nodes[0].Ports) + 1
	if !e.only(marking) || len(e.within([]int{count}, len(b.senders()), "senders")) == 0 {
		return
	}
	rate := b.plan.Nodes[0].Ports[0].Rate
	for _, threshold := range []units.Bytes{100 * units.KB, units.MB, 5 * units.MB} {
		// The keys are for 100 Gb/s.
		kmin := units.Bytes(math.Ceil(float64(threshold) * float64(100*units.Gbps) / float64(rate)))
		thresholds := []string{fmt.Sprintf("ecn.kmin: %v", kmin), fmt.Sprintf("ecn.kmax: %v", 2*kmin), "ecn.least_bdp: 0%"}
		size, bursts := 5*threshold/2, int(rampBytes/threshold)
		e.points = append(e.points, &point{
			name: "threshold-" + sizeKey(threshold), traffic: []string{fmt.Sprintf("%s, repeat: %d", incast(b.senders()[:count], size),
				bursts)},
			settings: slices.Concat(thresholds, atLineRate, []string{"flow_control: none"}),
			stop:     wholeMicroseconds(2 * units.Time(bursts) * (rate.TimeFor(size*units.Bytes(count)) + b.roundTrip)), timed: true,
			probe:      func(plan *engine.Plan) probe { return probeMarking(plan, threshold, rate) },
			parameters: parameters{size: threshold},
		})
	}
	e.note("Marking starts at T and is certain above 2T; between them it rises to the scheme's ecn.pmax. " +
		"Congestion and flow control are off. The depth is what a packet leaves behind in its queue. " +
		"A share is missing if the buffer kept the queue from that depth.")
	e.note("The deviations are of the lowest depth with a mark, from T, and of the highest without one, from 2T. " +
		"Marks just above T are rare, so the first shrinks with more trials.")
}

// passage is a data packet's stay in a switch.
type passage struct {
	queued, left units.Time
	size         units.Bytes
	// markedBefore is of its arrival, and marked of its departure.
	markedBefore, marked bool
}

// queues follows the data through one switch.
type queues struct {
	latency units.Time
	inside  map[*frame.Frame]passage
	// passed is by port, in order of departure.
	passed [][]passage
}

func (q *queues) trace(e *device.Event) {
	if e.Frame == nil || !e.Frame.IsData() {
		return
	}
	marked := e.Frame.Flags&frame.CE != 0
	if e.Kind == device.Arrived {
		q.inside[e.Frame] = passage{queued: e.Now + q.latency, size: units.Bytes(e.Frame.Size), markedBefore: marked}
	} else if p, known := q.inside[e.Frame]; known && e.Kind == device.Departed {
		p.left, p.marked = e.Now, marked
		q.passed[e.Port] = append(q.passed[e.Port], p)
		delete(q.inside, e.Frame)
	}
}

// eachDepth visits the packets that left a port unmarked until then, with the bytes that waited behind each.
func eachDepth(passed []passage, visit func(depth units.Bytes, marked bool)) {
	var depth units.Bytes
	next := 0
	for i, p := range passed {
		for ; next < len(passed) && (next <= i || passed[next].queued <= p.left); next++ {
			depth += passed[next].size
		}
		depth -= p.size
		// Once the last packet seen is behind it, others may be too that never left.
		if !p.markedBefore && next < len(passed) {
			visit(depth, p.marked)
		}
	}
}

// probeMarking finds the depths from the packets' times, and so does not rely on what the marker was told.
func probeMarking(plan *engine.Plan, threshold units.Bytes, rate units.Rate) probe {
	switches := make([]queues, len(plan.Nodes))
	return probe{
		trace: func(node int) func(*device.Event) {
			spec := &plan.Nodes[node]
			if spec.Role != device.Switch {
				return nil
			}
			switches[node] = queues{spec.Settings.Switch.Latency, map[*frame.Frame]passage{}, make([][]passage, len(spec.Ports))}
			return switches[node].trace
		},
		measure: func(_ units.Time, _ *engine.State, f figures) {
			packets, marks := make([]float64, rampParts+2), make([]float64, rampParts+2)
			lowestMarked, highestUnmarked := math.Inf(1), 0.0
			for node := range switches {
				for port, passed := range switches[node].passed {
					// Thresholds are in proportion to a port's rate.
					own := float64(threshold) * float64(plan.Nodes[node].Ports[port].Rate) / float64(rate)
					eachDepth(passed, func(bytes units.Bytes, marked bool) {
						depth := float64(bytes) / own
						band := int(min(max(math.Ceil((depth-1)*rampParts), 0), rampParts+1))
						packets[band]++
						if marked {
							marks[band]++
							lowestMarked = min(lowestMarked, depth)
						} else {
							highestUnmarked = max(highestUnmarked, depth)
						}
					})
				}
			}
			f["packets"], f["marks"] = packets, marks
			f.set("lowest marked", lowestMarked)
			if packets[rampParts+1] > 0 {
				f.set("highest unmarked", highestUnmarked)
			}
		},
	}
}

func viewMarking(_ *bench, from []*experiment, out *Test) {
	columns := []string{"Scheme", "Threshold T", "Marked below T (%)"}
	for part := 1; part <= rampParts; part++ {
		columns = append(columns, fmt.Sprintf("to %gT (%%)", 1+float64(part)/rampParts))
	}
	table := out.table("", append(columns, "above 2T (%)", "Deviation at T (%)", "Deviation at 2T (%)")...)
	for _, r := range from[0].byScheme() {
		cells := []any{r.scheme.name, r.size}
		for band := range rampParts + 2 {
			count := func(name string) float64 {
				return r.mean(func(t trial) float64 { return slices.Concat(t.figures[name], make([]float64, band+1))[band] })
			}
			cells = append(cells, 100*count("marks")/count("packets"))
		}
		extreme := func(name string, percent float64) float64 {
			return percentile(r.pooled(func(t trial) []float64 { return t.figures[name] }), percent)
		}
		table.add(append(cells, 100*(extreme("lowest marked", 0)-1), 100*(extreme("highest unmarked", 100)/2-1))...)
	}
}
