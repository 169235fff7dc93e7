package report

import (
	"fmt"
	"slices"

	"gselab/dashboards"
	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/run/results"
	"gselab/switchd/config/spelling"
)

// stillGoing stands for a figure that a flow under way decides.
const stillGoing = "under way"

// Live is the report of a live lab's episode, in which flows that may still end count as progress and not as failures.
func Live(folder *results.Folder) *dashboards.Report {
	report := view(folder)
	// The page keeps the charts that it opened with, and a fault, or a setting that trims, may come later.
	report.Timelines = timelinesWithTwins(folder.Schemes)
	for i, scheme := range folder.Schemes {
		run := &report.Runs[i]
		run.UnderWay, run.Delivered = underWay(&scheme.Summary), deliveredShare(scheme)
		if !run.UnderWay {
			continue
		}
		// A host that waits for another is no news until it waits for good.
		run.Waits = standstill(&scheme.Series)
		for _, counter := range report.Counters {
			if counter.Values[i] == noFigure && run.Flows.Failed == 0 {
				counter.Values[i] = stillGoing
			}
		}
	}
	if slices.ContainsFunc(report.Runs, func(run dashboards.Run) bool { return run.UnderWay }) {
		report.FaultCosts, report.Impacts, report.Expectations = nil, nil, nil
	}
	return report
}

// underWay tells an episode that goes on from one that has ended or stalled, or that a restart or a failure cut short.
func underWay(s *results.Summary) bool {
	return s.Partial && !s.Stalled && (s.Valid || engine.IsIncomparable(s.InvalidReason))
}

// standstill speaks of a fabric that pauses hold still. A run would end there with a diagnosis, but a live lab goes on.
func standstill(series *results.Series) []string {
	const leastNs = 1e6 // far longer than a pause that relieves a queue
	quiet := len(series.GoodputBytes)
	for quiet > 0 && series.GoodputBytes[quiet-1] == 0 {
		quiet--
	}
	ends, samples := slices.Concat([]float64{0}, series.EndNs), series.Ports.PausedPercent
	quietNs := ends[len(ends)-1] - ends[quiet]
	if quietNs < leastNs || len(samples) == 0 {
		return nil
	}
	paused := 0
	for _, percent := range samples[len(samples)-1] {
		if percent >= 100 {
			paused++
		}
	}
	if paused == 0 {
		return nil
	}
	return []string{fmt.Sprintf("Nothing has arrived for %s, with %s paused.", duration(quietNs), spelling.Count(paused, "port"))}
}

func deliveredShare(scheme *results.Scheme) float64 {
	var offered, delivered int64
	for _, group := range scheme.Summary.Groups {
		offered += group.OfferedBytes
	}
	for _, bytes := range scheme.Series.GoodputBytes {
		delivered += bytes
	}
	// The flows that an earlier episode left unfinished may add to the goodput.
	return min(float64(delivered)/float64(max(offered, 1)), 1)
}
