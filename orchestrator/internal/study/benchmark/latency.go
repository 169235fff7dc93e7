package benchmark

import (
	"fmt"
	"slices"
	"strconv"

	"gselab/orchestrator/internal/engine"
	"gselab/switchd/units"
)

const (
	unloaded, loaded = "unloaded", "loaded"
	// tripsPerTrial is at the default duration.
	tripsPerTrial = 250
	mostTrips     = 5000
	// loadedUnits is the length of the run under load.
	loadedUnits = 10
)

// latencySizes leaves out the draft's larger ones, whose time is their throughput's.
var latencySizes = messageSizes[:5]

func pingpong(p pair, size units.Bytes, trips int) string {
	return fmt.Sprintf("pattern: pingpong, from: h%d, to: h%d, size: %v, repeat: %d", p.from, p.to, size, trips)
}

func designLatency(b *bench, e *experiment) {
	near, far := b.sides()
	pairs := pairsOf(near, far)
	e.description = "Round trips between two leaves, on an idle fabric and beside flows at line rate"
	e.measures = []string{"counters.nic.messages_completed"}
	trips := min(mostTrips, tripsPerTrial*max(1, int(b.Duration/DefaultScale.Duration)))
	for _, size := range latencySizes {
		e.points = append(e.points, &point{
			name: unloaded + "-" + sizeKey(size), traffic: []string{pingpong(pairs[0], size, trips)},
			stop: b.patience(0, 2*trips) + 100*b.rate.TimeFor(size*units.Bytes(2*trips)), probe: probeLatency,
		})
	}
	stop := loadedUnits * b.trial()
	busy := &point{name: loaded, stop: stop, timed: true, probe: probeLatency}
	for _, p := range pairs {
		busy.traffic = append(busy.traffic, flow(p.from, p.to, b.rate.BytesIn(stop)), flow(p.to, p.from, b.rate.BytesIn(stop)))
		for _, size := range latencySizes {
			busy.traffic = append(busy.traffic, fmt.Sprintf("%s, at: %v", pingpong(p, size, min(mostTrips, int(2*stop/b.roundTrip))),
				b.trial()))
		}
	}
	e.points = append(e.points, busy)
	e.note("A sample runs from posting a message until the far application has all of it. Percentiles are of all trials pooled, " +
		"by nearest rank, so with few samples the highest are the maximum.")
	e.deviate("10,000 samples in each of 20 runs", "%d round trips unloaded, and those that end within %v loaded (--duration, --seeds)",
		trips, stop-b.trial())
	e.deviate("the whole fabric loaded",
		"the load is a flow at line rate each way in each of %d pairs of hosts, which also exchange the samples", len(pairs))
	e.deviate("sizes up to 4MB", "sizes up to %v", slices.Max(latencySizes))
}

func sizeKey(size units.Bytes) string { return strconv.FormatInt(int64(size), 10) + "B" }

// probeLatency uses that each message of a pingpong is posted as the one before arrives.
func probeLatency(plan *engine.Plan) probe {
	posted := slices.Repeat([]units.Time{units.Never}, len(plan.Flows))
	return probe{
		step: func(_ units.Time, state *engine.State) {
			for _, o := range slices.Concat(state.Posted, state.Outcomes) {
				posted[o.Flow] = o.Start
			}
		},
		measure: func(_ units.Time, _ *engine.State, f figures) {
			first := 0
			for id := range plan.Flows {
				flow := &plan.Flows[id]
				if flow.Group != plan.Flows[first].Group {
					first = id
				}
				place, key := id-first, sizeKey(flow.Size)
				if place == 0 || posted[id] == units.Never {
					continue
				}
				f.set("one-way "+key, microseconds(posted[id]-posted[id-1]))
				if place == 1 {
					f.set("first "+key, microseconds(posted[id]-posted[id-1]))
				}
				if place%2 == 0 {
					f.set("round-trip "+key, microseconds(posted[id]-posted[id-2]))
				}
			}
		},
	}
}

// latencies has the samples of one kind, size, load and scheme.
type latencies struct {
	row
	key string
}

func latenciesOf(e *experiment, s scheme, kind string, size units.Bytes, load string) latencies {
	if load == unloaded {
		load += "-" + sizeKey(size)
	}
	return latencies{e.at(load, s), kind + " " + sizeKey(size)}
}

func (l latencies) all() []float64 {
	return l.pooled(func(t trial) []float64 { return t.figures[l.key] })
}

var latencyColumns = []string{"Samples", "Min (us)", "Mean (us)", "P50 (us)", "P95 (us)", "P99 (us)", "P99.9 (us)", "Max (us)", "CV (%)"}

func (l latencies) cells() []any {
	all := l.all()
	return []any{
		len(all), percentile(all, 0), mean(all), percentile(all, 50), percentile(all, 95), percentile(all, 99), percentile(all, 99.9),
		percentile(all, 100), l.variation(func(t trial) float64 { return mean(t.figures[l.key]) }),
	}
}

func viewLatency(_ *bench, from []*experiment, out *Test) {
	for _, kind := range []string{"one-way", "round-trip"} {
		table := out.table(kind, slices.Concat([]string{"Scheme", "Message size", "Load"}, latencyColumns, []string{"Increase factor"})...)
		for _, s := range from[0].schemes {
			for _, size := range latencySizes {
				idle, busy := latenciesOf(from[0], s, kind, size, unloaded), latenciesOf(from[0], s, kind, size, loaded)
				table.add(slices.Concat([]any{s.name, size, unloaded}, idle.cells(), []any{""})...)
				table.add(slices.Concat([]any{s.name, size, loaded}, busy.cells(), []any{mean(busy.all()) / mean(idle.all())})...)
			}
		}
	}
	out.note("The increase factor is of the means.")
}

func viewUETLatency(b *bench, from []*experiment, out *Test) {
	table := out.table("one-way", slices.Concat([]string{"Scheme", "Service", "Message size", "Load", "First (us)"}, latencyColumns)...)
	for _, s := range from[0].schemes {
		for _, size := range latencySizes {
			for _, load := range []string{unloaded, loaded} {
				first := mean(latenciesOf(from[0], s, "first", size, load).all())
				table.add(append([]any{s.name, s.service(), size, load, first},
					latenciesOf(from[0], s, "one-way", size, load).cells()...)...)
			}
		}
	}
	out.note("First is the mean for a connection's first message. No transport of the model has a handshake before it.")
	noteServices(b, out)
}
