package report

import (
	"slices"

	"gselab/dashboards"
	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/run/results"
)

// stillGoing stands for a figure that a flow under way decides.
const stillGoing = "under way"

// Live is the report of a live lab's episode, in which flows that may still end count as progress and not as failures.
func Live(folder *results.Folder) *dashboards.Report {
	report := view(folder)
	// The page keeps the charts that it opened with, and a fault may come later.
	report.Timelines = timelinesWithTwins(folder.Schemes)
	for i, scheme := range folder.Schemes {
		run := &report.Runs[i]
		run.UnderWay, run.Delivered = underWay(&scheme.Summary), deliveredShare(scheme)
		if !run.UnderWay {
			continue
		}
		// A host that waits for another is no news until it waits for good.
		run.Waits = nil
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
	return s.Partial && !s.Stalled && (s.Valid || s.InvalidReason == engine.NotComparable)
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
