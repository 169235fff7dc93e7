package report

import (
	"gselab/dashboards"
	"gselab/orchestrator/internal/run/results"
	"gselab/switchd/config/spelling"
)

// details returns the rows under a group's comparison: what its jobs achieved, or else how its flows fared.
func details(entrants []entrant) (rows []dashboards.Counter) {
	add := func(label, help string, value func(results.GroupSummary) string) {
		row := dashboards.Counter{Label: label, Help: help}
		for _, e := range entrants {
			row.Values = append(row.Values, value(e.GroupSummary))
		}
		rows = append(rows, row)
	}
	first := entrants[0]
	for _, e := range entrants {
		if e.BusBW != nil {
			add("Bus bandwidth", "busbw", func(g results.GroupSummary) string { return optional(g.BusBW, gigabytesPerSecond) })
			add("Algorithm bandwidth", "algbw", func(g results.GroupSummary) string { return optional(g.AlgBW, gigabytesPerSecond) })
			break
		}
	}
	if len(first.Jobs) == 0 && first.IterationP50Ns != nil || len(first.Jobs) > 0 && len(first.Jobs[0].IterationNs) > 1 {
		add("Iteration", "median and longest", func(g results.GroupSummary) string { return both(g.IterationP50Ns, g.IterationMaxNs, duration) })
	}
	if len(first.SlowdownBySize) > 1 {
		for i, bucket := range first.SlowdownBySize {
			add("Slowdown up to "+size(bucket.UpToBytes), "median and p99 of "+spelling.Count(bucket.Flows, "flow"),
				func(g results.GroupSummary) string {
					if i >= len(g.SlowdownBySize) {
						return noFigure
					}
					return both(g.SlowdownBySize[i].SlowdownP50, g.SlowdownBySize[i].SlowdownP99, factor)
				})
		}
	}
	if first.Flows > 1 {
		add("Jain index", "1 if all flows are slowed alike", func(g results.GroupSummary) string {
			return optional(g.JainIndex, func(index float64) string { return spelling.Rounded(index, 3) })
		})
	}
	return rows
}

func gigabytesPerSecond(rate float64) string { return spelling.Rounded(rate, 4) + "\u00a0GB/s" }

func both(a, b *float64, format func(float64) string) string {
	return optional(a, format) + "\u00a0/ " + optional(b, format)
}
