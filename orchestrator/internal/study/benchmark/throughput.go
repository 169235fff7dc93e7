package benchmark

import (
	"fmt"
	"slices"

	"gselab/orchestrator/internal/engine"
	"gselab/switchd/device"
	"gselab/switchd/units"
)

var (
	messageSizes = []units.Bytes{64, 256, units.KiB, 4 * units.KiB, 64 * units.KiB, 256 * units.KiB, units.MiB, 4 * units.MiB}
	queuePairs   = []int{1, 4, 16, 32}
)

const (
	oneWay, bothWays = "unidirectional", "bidirectional"
	// Each message is a flow of the lab, so their number is bounded: for one direction of all pairs at the default duration,
	// and for one pair at any.
	messagesPerTrial, mostMessages = 8192, 32768
	// spareMessages keep the connections that have good paths from running dry.
	spareMessages = 256
)

func throughputName(size units.Bytes, connections int, direction string) string {
	return fmt.Sprintf("%.3s-%dB-%dqp", direction, int64(size), connections)
}

func designThroughput(b *bench, e *experiment) {
	near, far := b.sides()
	e.description = "Back-to-back WRITEs between the hosts of two leaves"
	e.measures = []string{"counters.nic.goodput_bytes"}
	budget := min(2*mostMessages, messagesPerTrial*max(1, int(b.Duration/DefaultScale.Duration)))
	for _, direction := range []string{oneWay, bothWays} {
		for _, size := range messageSizes {
			// A trial of under a few round trips would measure only the start. So small messages have fewer pairs, rather than less time.
			filling := min(mostMessages, int(b.rate.BytesIn(b.trial())/(size+packetOverhead))+1)
			if size < units.KiB {
				filling /= 2
			}
			senders := min(max(budget/filling, 1), len(near))
			pairs := pairsOf(near[:senders], far)
			if direction == bothWays {
				pairs = append(pairs, pairsOf(far[:senders], near)...)
			}
			for _, connections := range queuePairs {
				count := max(filling, min(spareMessages, connections*filling))
				m := &messages{pairs: pairs, connections: connections, count: count, size: size}
				e.points = append(e.points, &point{
					name: throughputName(size, connections, direction), messages: m, stop: b.trial(), timed: true,
					probe: m.probeThroughput, parameters: parameters{label: direction, size: size, count: connections},
				})
			}
		}
	}
	e.note("The pairs are from %s to %s, and if bidirectional also the reverse. Small messages have only the first pairs. "+
		"The window is the last three quarters of the time in which all pairs receive. "+
		"Efficiency counts message bytes and utilization all wire bytes, as shares of the receivers' line rate.", hostNames(near),
		hostNames(far))
	e.deviate("60 s or more", "trials of up to %v (--duration)", b.trial())
	e.deviate("a binary search for the highest rate without loss", "senders post all their messages at once, and drops are counted")
	noteQueuePairs(e)
}

func noteQueuePairs(e *experiment) {
	for _, s := range e.schemes {
		if roce.fits(s) && s.NIC.QueuePairs > 1 {
			e.note("%s spreads each QP's messages over %d of its own.", s.name, s.NIC.QueuePairs)
		}
	}
}

// arrivals follows what a host receives.
type arrivals struct {
	goodput, wire curve
	taking        float64
}

func (a *arrivals) trace(e *device.Event) {
	switch {
	case e.Kind == device.Arrived:
		a.wire.add(e.Now, float64(e.Frame.Wire()))
	case e.Kind == device.Taking:
		a.taking = float64(e.Frame.Payload)
	case e.Kind == device.Taken && e.Goodput:
		a.goodput.add(e.Now, a.taking)
	}
}

// probeThroughput measures while every pair still has messages, since the others would speed up once one is done.
func (m *messages) probeThroughput(plan *engine.Plan) probe {
	receivers := map[int]*arrivals{}
	for _, p := range m.pairs {
		receivers[p.to] = new(arrivals)
	}
	return probe{
		trace: func(node int) func(*device.Event) {
			if a := receivers[node]; a != nil {
				return a.trace
			}
			return nil
		},
		measure: func(end units.Time, _ *engine.State, f figures) {
			// A packet that is still arriving at the end is in no curve.
			first, last := end, end-end/50
			for _, a := range receivers {
				if times := a.goodput.times; len(times) > 0 {
					first = min(first, times[0])
					if a.goodput.last() >= float64(m.size)*float64(m.count) {
						last = min(last, times[len(times)-1])
					}
				}
			}
			from := first + (last-first)/4
			var goodput, wire, line float64
			for _, p := range m.pairs {
				goodput += receivers[p.to].goodput.bitRate(from, last)
				wire += receivers[p.to].wire.bitRate(from, last)
				line += float64(rateOf(plan, p.to))
			}
			f.set("window", microseconds(last-from))
			f.set("tbps", goodput/1e12)
			f.set("efficiency", 100*goodput/line)
			f.set("utilization", 100*wire/line)
		},
	}
}

func drops(t trial) float64 { return float64(t.summary.Drops) }

// byScheme returns the rows of one scheme after another.
func (e *experiment) byScheme() (rows []row) {
	for _, s := range e.schemes {
		rows = append(rows, slices.DeleteFunc(slices.Clone(e.rows), func(r row) bool { return r.scheme.name != s.name })...)
	}
	return rows
}

func viewThroughput(_ *bench, from []*experiment, out *Test) {
	for _, direction := range []string{oneWay, bothWays} {
		table := out.table(direction, "Scheme", "Message size", "QPs", "Senders", "Throughput (Tbps)", "Port utilization (%)",
			"Efficiency (%)", "Drops", "Window (us)", "CV (%)")
		for _, r := range from[0].byScheme() {
			if r.label == direction {
				table.add(r.scheme.name, r.size, r.count, len(r.messages.pairs), r.of("tbps"), r.of("utilization"), r.of("efficiency"),
					r.mean(drops), r.of("window"), r.variation(found("tbps")))
			}
		}
	}
}

func viewUETThroughput(b *bench, from []*experiment, out *Test) {
	e := from[0]
	table := out.table("", "Scheme", "Service", "Direction", "PDCs/QPs", "Throughput @ 1MB (Gbps)", "Throughput @ 4MB (Gbps)",
		"Efficiency @ 4MB (% line rate)", "CV (%)")
	for _, r := range e.byScheme() {
		if r.size == 4*units.MiB {
			smaller := e.at(throughputName(units.MiB, r.count, r.label), r.scheme)
			table.add(r.scheme.name, r.scheme.service(), r.label, r.count, 1e3*smaller.of("tbps"), 1e3*r.of("tbps"),
				r.of("efficiency"), r.variation(found("tbps")))
		}
	}
	noteServices(b, out)
	out.deviate("both", "no initiation latency and no highest count of connections, as the model's cost nothing")
}

// noteServices says which of the draft's transport services the model lacks.
func noteServices(b *bench, out *Test) {
	out.deviate("also ROD, and in 6.1 RUDI, UUD and UC", "the services RUD and RC, the only ones modelled")
	if !slices.ContainsFunc(b.schemes, roce.fits) {
		out.deviate("RoCEv2 beside UET", "no comparison, as %s", roce.lacking())
	}
}
