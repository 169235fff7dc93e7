package benchmark

import (
	"fmt"
	"slices"

	"gselab/switchd/units"
)

var (
	syntheticSizes = []units.Bytes{256 * units.MiB, units.GiB, 4 * units.GiB}
	computeTimes   = []units.Time{10 * units.Millisecond, 50 * units.Millisecond, 100 * units.Millisecond, 500 * units.Millisecond}
)

func designSynthetic(b *bench, e *experiment) {
	e.description = "Iterations of compute and then an AllReduce"
	e.measures, e.keepsServers, e.timesOnly = []string{jobGroup + ".jct_ns"}, true, true
	if !b.crossesFabric(e) {
		return
	}
	// With the draft's compute, a small collective would vanish in the ratio.
	shrink := min(1, float64(b.MaxSize)/float64(syntheticSizes[0]))
	ranks := slices.DeleteFunc(upTo(rankCounts[3:], b.mostRanks()), func(n int) bool { return n <= b.plan.Servers.Hosts })
	for _, whole := range computeTimes {
		compute := wholeMicroseconds(units.Time(shrink * float64(whole)))
		for _, size := range upTo(syntheticSizes, b.MaxSize) {
			for _, count := range ranks {
				p := b.job("allreduce", size, count, count)
				p.name, p.compute = fmt.Sprintf("%v-%s", whole, p.name), compute
				p.traffic[0] += fmt.Sprintf(", compute: %v", compute)
				p.stop += compute * units.Time(b.Iterations)
				e.points = append(e.points, p)
			}
		}
	}
	notePlacement(b, e)
	if shrink < 1 {
		e.deviate("256 MB to 4 GB, and 10 to 500 ms", "S is %v (--max-size), and C is cut by as much as S is from 256MiB", b.MaxSize)
	} else if b.MaxSize < slices.Max(syntheticSizes) {
		e.deviate("up to 4 GB", "S up to %v (--max-size)", b.MaxSize)
	}
	if b.mostRanks() < slices.Max(rankCounts) {
		e.deviate("64 to 1024", "N of %s (the hosts, or --max-ranks)", listOf(ranks))
	}
	if b.Iterations < 1000 {
		e.deviate("1000", "%d iterations a trial (--iterations)", b.Iterations)
	}
}

func viewSynthetic(b *bench, from []*experiment, out *Test) {
	table := out.table("", "C (ms)", "S", "N", "Scheme", "LB strategy", "JCT (s)", "Roofline (s)", "JCT ratio", "S_fabric (bytes)",
		"CV (%)")
	for _, r := range from[0].rows {
		roofline := float64(b.Iterations) * (r.compute.Nanoseconds() + b.roofline(r.label, r.size, r.count))
		table.add(r.compute.Nanoseconds()/1e6, r.size, r.count, r.scheme.name, r.scheme.strategy(), r.mean(jct)/1e9, roofline/1e9,
			r.mean(jct)/roofline, b.fabricBytes(r), r.variation(jct))
	}
	noteFabricBytes(out)
}
