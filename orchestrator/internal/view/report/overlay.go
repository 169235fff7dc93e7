package report

import (
	"slices"

	"gselab/dashboards"
	"gselab/orchestrator/internal/run/results"
)

// Read reads what a page needs of a result folder, and checks the rest.
func Read(dir string) (*results.Folder, error) { return read(dir) }

// Labels names each folder by as little of the end of its path as tells them all apart.
func Labels(dirs []string) []string { return labels(dirs) }

// Setup says what a folder's runs were given, as the top of its report does.
func Setup(folder *results.Folder) []dashboards.Fact { return setup(folder) }

// SplitTimes gives the parts of a time in the order of an Overlay's States.
func SplitTimes(split results.Split) []float64 { return times(split) }

// RankedPart names the job, flow or step whose time is explained, as in "the slowest flow". The explanation may be nil.
func RankedPart(group *results.GroupSummary, why *results.GroupWhy) string {
	return explainedPart(group, why)
}

// Overlay returns the charts of runs from any folders. It leaves out those over time in which nothing happens.
// groupIn gives the name that a group has in a run, which may lack it.
func Overlay(runs []*results.Scheme, faults []results.Fault, groups []string, groupIn func(group, run int) string) *dashboards.Report {
	report := &dashboards.Report{Faults: faultMarkers(faults), Why: &dashboards.Why{States: states()}}
	report.Approximation = approximation(runs)
	isLively := func(curve dashboards.Curve) bool {
		return slices.ContainsFunc(curve.Y, func(y float64) bool { return y != 0 })
	}
	for _, timeline := range ownTimelines(runs) {
		if slices.ContainsFunc(timeline.Curves, isLively) {
			report.Timelines = append(report.Timelines, timeline)
		}
	}
	points := pointsPerCDF(len(groups) * len(runs))
	for g, name := range groups {
		group := dashboards.Group{Name: name}
		for r, run := range runs {
			summary := run.Summary.Groups[groupIn(g, r)]
			result := dashboards.GroupResult{
				Flows: flowCounts(summary.FlowsCompleted, summary.FlowsFailed, summary.FlowsUnfinished),
				CDF:   cdfOf(run, groupIn(g, r), points),
			}
			if run.Summary.Partial {
				result.Flows.Unfinished = 0 // they are under way
			}
			result.BySize = sizeClasses(summary.SlowdownBySize)
			group.Results = append(group.Results, result)
		}
		report.Groups = append(report.Groups, group)
	}
	return report
}
