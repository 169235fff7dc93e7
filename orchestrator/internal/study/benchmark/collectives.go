package benchmark

import (
	"fmt"
	"slices"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/run/results"
	"gselab/switchd/device"
	"gselab/switchd/units"
)

// jobGroup is the name of the traffic entry that is timed.
const jobGroup = "job"

var (
	collectiveNames  = []string{"allreduce", "alltoall", "allgather"}
	collectiveTitles = map[string]string{"allreduce": "AllReduce", "alltoall": "AllToAll", "allgather": "AllGather"}
	algorithms       = map[string]string{"allreduce": "ring", "alltoall": "direct", "allgather": "ring"}

	collectiveSizes = []units.Bytes{units.MiB, 8 * units.MiB, 64 * units.MiB, 256 * units.MiB, units.GiB, 4 * units.GiB}
	rankCounts      = []int{8, 16, 32, 64, 128, 256, 512, 1024}
)

// algoFactor is the draft's algo_factor.
func algoFactor(pattern string, ranks int) float64 {
	share := float64(ranks-1) / float64(ranks)
	if pattern == "allreduce" {
		return 2 * share
	}
	return share
}

// roofline is the time in which a collective's bytes leave a NIC at its line rate, in nanoseconds.
func (f *fabric) roofline(pattern string, size units.Bytes, ranks int) float64 {
	return 8e9 * float64(size) * algoFactor(pattern, ranks) / float64(f.rate)
}

// patience is a stop for a host that sends so many bytes in so many steps. It leaves room for congestion and timeouts.
func (f *fabric) patience(bytes units.Bytes, steps int) units.Time {
	roundTrip := max(f.roundTrip, f.plan.Nodes[0].Directory.RoundTrip)
	seconds := 0.1 + 100*8*float64(bytes)/float64(f.rate) + 20*float64(steps+10)*roundTrip.Seconds()
	return units.Time(min(seconds, units.MaxTime.Seconds())*1e3) * units.Millisecond
}

// upTo returns those of the draft's values that are below most, and then most.
func upTo[T int | units.Bytes](values []T, most T) []T {
	return append(slices.DeleteFunc(slices.Clone(values), func(value T) bool { return value >= most }), most)
}

func (b *bench) mostRanks() int { return min(b.hosts, b.MaxRanks) }

// job returns a point with one collective. Its ranks are a number, or a list of hosts.
func (b *bench) job(pattern string, size units.Bytes, count int, ranks any) *point {
	return &point{
		name:    fmt.Sprintf("%s-%dranks", sizeKey(size), count),
		traffic: []string{collective(jobGroup, pattern, size, ranks, b.Iterations)},
		stop:    b.patience(2*size*units.Bytes(b.Iterations), 2*count*b.Iterations),
		probe:   probeLinks, parameters: parameters{label: pattern, size: size, count: count},
	}
}

func collective(name, pattern string, size units.Bytes, ranks any, iterations int) string {
	return fmt.Sprintf("name: %s, pattern: %s, size: %v, ranks: %v, iterations: %d", name, pattern, size, ranks, iterations)
}

// crossesFabric reports whether the largest job leaves its server.
func (b *bench) crossesFabric(e *experiment) bool {
	if b.mostRanks() <= b.plan.Servers.Hosts {
		e.refusal = fmt.Sprintf("all %d ranks are in one server, so nothing crosses the fabric; use more hosts, or raise --max-ranks",
			b.mostRanks())
	}
	return e.refusal == ""
}

func designCollective(b *bench, e *experiment) {
	e.description = collectiveTitles[e.name] + " over sizes and ranks"
	e.measures, e.keepsServers, e.timesOnly = []string{jobGroup + ".busbw_gbytes_per_s"}, true, true
	if !b.crossesFabric(e) {
		return
	}
	for _, size := range upTo(collectiveSizes, b.MaxSize) {
		for _, ranks := range upTo(rankCounts, b.mostRanks()) {
			if ranks > b.plan.Servers.Hosts {
				e.points = append(e.points, b.job(e.name, size, ranks, ranks))
			}
		}
	}
	notePlacement(b, e)
	if b.MaxSize < slices.Max(collectiveSizes) {
		e.deviate("up to 4 GB", "sizes up to %v (--max-size)", b.MaxSize)
	}
	if b.mostRanks() < slices.Max(rankCounts) {
		e.deviate("up to 1024", "N up to %d (the hosts, or --max-ranks)", b.mostRanks())
	}
	if b.Iterations < 100 {
		e.deviate("100 or more", "%d iterations a trial (--iterations)", b.Iterations)
	}
}

func notePlacement(b *bench, e *experiment) {
	e.note("Rank i is host i. The messages are those of the algorithm alone, without a library's channels, and there is no barrier. " +
		"Each step of a ring waits for a trip across the fabric, which decides the time of small sizes on many ranks.")
	if servers := b.plan.Servers; servers.Hosts > 1 {
		e.note("Within a server of %d hosts, messages stay off the fabric, and their time is part of the figures. "+
			"BusBW can then pass the NIC's rate. A job within one server is left out.", servers.Hosts)
	}
}

// probeLinks finds how busy the links between switches were, or with one switch its links to the hosts.
func probeLinks(plan *engine.Plan) probe {
	return probe{measure: func(_ units.Time, state *engine.State, f figures) {
		var inner, outer []float64
		var sent float64
		for node := range plan.Nodes {
			for i, port := range plan.Nodes[node].Ports {
				counters := &state.Nodes[node].Ports[i]
				busy := port.Rate.TimeFor(counters.TxBytes).Nanoseconds()
				switch role := plan.Nodes[node].Role; {
				case role == device.Host:
					sent += float64(counters.TxDataPackets)
				case role == device.Switch && port.PeerRole == device.Switch:
					inner = append(inner, busy)
				case role == device.Switch && port.PeerRole == device.Host:
					outer = append(outer, busy)
				}
			}
		}
		if len(inner) == 0 {
			inner = outer
		}
		f.set("sent", sent)
		f.set("mean busy", mean(inner))
		f.set("most busy", percentile(inner, 100))
	}}
}

func groupOf(t trial) results.GroupSummary { return t.summary.Groups[jobGroup] }

// jct is that of the timed job, in nanoseconds.
func jct(t trial) float64 { return orNaN(groupOf(t).JCTNs) }

// iterations has the times of the timed job's, in nanoseconds.
func iterations(t trial) (times []float64) {
	for _, job := range groupOf(t).Jobs {
		for _, time := range job.IterationNs {
			times = append(times, orNaN(time))
		}
	}
	return times
}

func markingRatio(t trial) float64 { return 100 * float64(t.summary.ECNMarks) / found("sent")(t) }

func pauseFrames(t trial) float64 { return float64(t.summary.PauseFrames) }

// busBW is in Gb/s, for an iteration of so many nanoseconds.
func (p *point) busBW(ns float64) float64 {
	return 8 * float64(p.size) * algoFactor(p.label, p.count) / ns
}

// iteration is the mean time of one, in nanoseconds.
func (b *bench) iteration(r row) float64 { return r.mean(jct) / float64(b.Iterations) }

// fabricBytes is the draft's S_fabric.
func (b *bench) fabricBytes(r row) float64 {
	return r.mean(func(t trial) float64 { return t.summary.Counters["nic.goodput_bytes"] }) / float64(r.count*b.Iterations)
}

func noteFabricBytes(out *Test) {
	out.note("S_fabric is the message bytes that the NICs counted, per rank and iteration.")
}

func notePauseFrames(out *Test) { out.deviate("without XON", "PFC frames are counted with XON") }

func viewCollective(b *bench, from []*experiment, out *Test) {
	e := from[0]
	bandwidth := out.table("bus bandwidth", "Msg size", "N", "Scheme", "LB strategy", "Algorithm (verified)", "BusBW (Gbps)",
		"P50", "P95", "P99", "Efficiency (%)", "CV (%)")
	fabric := out.table("time and fabric", "Msg size", "N", "Scheme", "JCT/iteration (s)", "JCT vs ECMP (%)", "S_fabric (bytes)",
		"ECN ratio (%)", "PFC frames", "Mean link (%)", "Busiest link (%)")
	for _, r := range e.rows {
		times, busBW := r.pooled(iterations), r.busBW(b.iteration(r))
		bandwidth.add(r.size, r.count, r.scheme.name, r.scheme.strategy(), algorithms[e.name], busBW, r.busBW(percentile(times, 50)),
			r.busBW(percentile(times, 95)), r.busBW(percentile(times, 99)), 100*busBW*1e9/float64(b.rate), r.variation(jct))
		var delta any
		if baseline, ok := e.find(func(other row) bool { return other.point == r.point && hashing.fits(other.scheme) }); ok {
			delta = 100 * (r.mean(jct)/baseline.mean(jct) - 1)
		}
		fabric.add(r.size, r.count, r.scheme.name, b.iteration(r)/1e9, delta, b.fabricBytes(r), r.mean(markingRatio), r.mean(pauseFrames),
			100*r.of("mean busy")/r.mean(jct), 100*r.of("most busy")/r.mean(jct))
	}
	out.note("P95 is the BusBW that 95%% of the iterations of all trials reached. Links are those between switches, if there are any.")
	noteFabricBytes(out)
	notePauseFrames(out)
}

func viewSummary(b *bench, from []*experiment, out *Test) {
	columns := []string{"Collective", "Msg size", "N accels"}
	for _, s := range from[0].schemes {
		columns = append(columns, fmt.Sprintf("%s: %s BusBW (Gbps/accel)", s.name, s.strategy()))
	}
	table := out.table("", columns...)
	for _, e := range from {
		for _, p := range summaryPoints(e) {
			cells := []any{collectiveTitles[e.name], p.size, p.count}
			for _, s := range from[0].schemes {
				cells = append(cells, p.busBW(b.iteration(e.at(p.name, s))))
			}
			table.add(cells...)
		}
	}
}

// summaryPoints returns those that the draft sums up, 1 GB on 128 and 512 ranks, or the nearest below.
func summaryPoints(e *experiment) (points []*point) {
	for _, ranks := range []int{128, 512} {
		nearest := e.points[0]
		for _, p := range e.points {
			if p.size <= units.GiB && p.count <= ranks {
				nearest = p
			}
		}
		points = append(points, nearest)
	}
	return slices.Compact(points)
}

func viewUETCollectives(b *bench, from []*experiment, out *Test) {
	table := out.table("", "Collective", "Msg size", "N accels", "UET scheme", "UET RUD BusBW (Gbps)", "RoCEv2 scheme",
		"RoCEv2 RC BusBW (Gbps)", "Delta UET/RoCEv2 (%)", "JCT delta (%)", "S_fabric (bytes)")
	for _, e := range from {
		for _, p := range summaryPoints(e) {
			for _, r := range e.rows {
				if r.point == p && uet.fits(r.scheme) {
					compareWithRoCE(b, e, r, table)
				}
			}
		}
	}
	out.note("AllReduce and AllGather are rings, and AllToAll is direct. Nothing is encrypted.")
	noteFabricBytes(out)
	noteServices(b, out)
}

func compareWithRoCE(b *bench, e *experiment, r row, table *Table) {
	own := []any{collectiveTitles[e.name], r.size, r.count, r.scheme.name, r.busBW(b.iteration(r))}
	for _, s := range e.schemes {
		if other := e.at(r.name, s); roce.fits(s) {
			ratio := r.mean(jct) / other.mean(jct)
			table.add(slices.Concat(own, []any{s.name, r.busBW(b.iteration(other)), 100 * (1/ratio - 1), 100 * (ratio - 1),
				b.fabricBytes(r)})...)
		}
	}
	if !slices.ContainsFunc(e.schemes, roce.fits) {
		table.add(append(own, "", nil, nil, nil, b.fabricBytes(r))...)
	}
}

func viewScale(b *bench, from []*experiment, out *Test) {
	table := out.table("", "Scheme", "N", "Msg size", "JCT ratio", "BusBW (Gbps)", "ECN ratio (%)", "PFC frames", "CV (%)")
	for _, r := range from[0].byScheme() {
		if r.size == min(b.MaxSize, units.GiB) {
			table.add(r.scheme.name, r.count, r.size, b.iteration(r)/b.roofline(r.label, r.size, r.count), r.busBW(b.iteration(r)),
				r.mean(markingRatio), r.mean(pauseFrames), r.variation(jct))
		}
	}
	out.deviate("from N=64, at 1 GB", "every N of section 9.1, at %v", min(b.MaxSize, units.GiB))
	out.deviate("also the switches' CPU and memory, and BGP's convergence", "none of those, as the model's switches have no software")
	notePauseFrames(out)
}
