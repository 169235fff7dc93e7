package main

import (
	"cmp"
	"fmt"
	"slices"

	"gselab/switchd/units"
)

func (b *bench) printHeading(r row, runs int) {
	work := cmp.Or(r.lab, trafficFile(r.tree.hosts()))
	if r.fast {
		work += " with --fast"
	}
	fmt.Fprintf(b.out, "\n%s: %s on %s, runs: %d\n", r.name, r.scheme, work, runs)
}

func (b *bench) printWall(what string, costs []cost) {
	c := medianCost(costs)
	fmt.Fprintf(b.out, "  %-28s %.2f s of wall time, %.2f s of CPU, %.0f MiB\n", what, c.wall, c.cpu, c.peakMiB)
}

func (b *bench) printCost(program string, costs []cost) {
	c := medianCost(costs)
	fmt.Fprintf(b.out, "  %-28s %.3f s of CPU, %.0f MiB", program, c.cpu, c.peakMiB)
	if c.perHop > 0 {
		fmt.Fprintf(b.out, ", %.0f ns a hop", c.perHop*1e9)
	}
	fmt.Fprintln(b.out)
}

func (b *bench) printMemory(r row, costs []cost) {
	if peak, limit := medianCost(costs).peakMiB, float64(r.memory/units.MiB); limit > 0 {
		b.printTarget("gselab's peak memory", fmt.Sprintf("%.0f MiB", peak), fmt.Sprintf("at most %.0f MiB", limit), peak <= limit)
	}
}

func (b *bench) printTarget(what, measured, target string, met bool) {
	verdict := "MISSED"
	if met {
		verdict = "met"
	}
	fmt.Fprintf(b.out, "  %-28s %-36s target %s: %s\n", what, measured, target, verdict)
}

// spread gives the median and the range of some ratios.
func spread(ratios []float64) string {
	return fmt.Sprintf("%.2f x (%.2f to %.2f)", median(ratios), slices.Min(ratios), slices.Max(ratios))
}

func medianCost(costs []cost) cost {
	var wall, cpu, peak, perHop []float64
	for _, c := range costs {
		wall = append(wall, c.wall)
		cpu, peak, perHop = append(cpu, c.cpu), append(peak, c.peakMiB), append(perHop, c.perHop)
	}
	return cost{wall: median(wall), cpu: median(cpu), peakMiB: median(peak), perHop: median(perHop)}
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}
