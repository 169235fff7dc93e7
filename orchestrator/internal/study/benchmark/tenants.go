package benchmark

import (
	"fmt"
	"slices"
)

// tenantLeaves is the fewest that can overlap by quarters.
const tenantLeaves = 4

func designTenants(b *bench, e *experiment) {
	e.description = "Two AllReduce jobs that share some of their leaves, and so those leaves' links to the spines"
	e.measures, e.timesOnly = []string{jobGroup + ".jct_ns"}, true
	leaves := slices.DeleteFunc(slices.Clone(b.leaves), func(leaf []int) bool { return len(leaf) < 2 })
	if len(leaves) < 4 {
		e.refusal = fmt.Sprintf("two jobs that can be apart need four leaves of two hosts or more in a site, and there are %d", len(leaves))
		return
	}
	span := tenantLeaves
	if len(leaves) < 2*span {
		span /= 2
		e.deviate("0, 25, 50 and 75%", "overlaps of 0 and 50%%, as the others take eight leaves")
	}
	// Neighbours in a ring are on different leaves, so that every message crosses a spine.
	ring := func(first, half int) []int {
		var parts [][]int
		for _, leaf := range leaves[first:][:span] {
			count := max(1, min(len(leaf)/2, b.MaxRanks/(2*span)))
			parts = append(parts, leaf[half*count:][:count])
		}
		return interleave(parts...)
	}
	own := ring(0, 0)
	add := func(name string) *point {
		p := b.job("allreduce", b.MaxSize, len(own), hostList(own))
		p.name = name
		e.points = append(e.points, p)
		return p
	}
	add("alone")
	for shared := range span {
		p := add(fmt.Sprintf("overlap-%d", 100*shared/span))
		p.traffic = append(p.traffic, collective("other", "allreduce", b.MaxSize, hostList(ring(span-shared, 1)), b.Iterations))
	}
	e.note("Each job is %d iterations (--iterations) of an AllReduce of %v (--max-size) on %d ranks, which are on %d leaves. "+
		"The overlap is the share of those leaves, and so of their links to the spines, that the other job uses too. "+
		"At 0%% they share only the spines' memory. The times are those of the first job.", b.Iterations, b.MaxSize, len(own), span)
}

func viewTenants(b *bench, from []*experiment, out *Test) {
	e := from[0]
	table := out.table("", "Scheme", "Spine link overlap (%)", "Baseline JCT (s)", "Contention JCT (s)", "Interference factor",
		"S_fabric (bytes)", "CV (%)")
	for _, s := range e.schemes {
		alone, together := e.at("alone", s), e.points[1:]
		for shared, p := range together {
			r := e.at(p.name, s)
			table.add(s.name, 100*shared/len(together), alone.mean(jct)/1e9, r.mean(jct)/1e9, r.mean(jct)/alone.mean(jct),
				b.fabricBytes(alone), r.variation(jct))
		}
	}
	noteFabricBytes(out)
}
