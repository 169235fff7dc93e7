package main

import (
	"slices"

	"gonum.org/v1/gonum/stat"

	"gselab/orchestrator/internal/study/campaign"
	"gselab/orchestrator/internal/study/campaign/stats"
)

// jobTime is the figure by which everything is tuned and judged.
const jobTime = "job_time_ns"

// outcome is a campaign that has cases, and whose runs are all ok.
type outcome struct {
	*campaign.Tables
	dir string
}

func (o *outcome) cases() []string { return o.Axes[0].Values }

func (o *outcome) searches() int { return max(1, o.Searches) }

// firstPoint is the point that has a case with the first search's settings.
func (o *outcome) firstPoint(name string) int { return slices.Index(o.cases(), name) * o.searches() }

func (o *outcome) at(name string) campaign.Searched {
	return o.BySearch()[slices.Index(o.cases(), name)]
}

// values returns a figure by search and seed.
func (o *outcome) values(name, scheme, figure string) [][]*float64 {
	return o.at(name).Values(slices.Index(o.Schemes, scheme), figure)
}

func (o *outcome) mean(name, scheme, figure string) float64 {
	return stats.DescribeSearches(o.values(name, scheme, figure)).Mean.Value
}

// spread is the mean time of the worst search over that of the best.
func (o *outcome) spread(name, scheme string) float64 {
	return *stats.Spread(o.values(name, scheme, jobTime))
}

// ratio is the time of a pair's first scheme over that of its second.
func (o *outcome) ratio(name string, p pair) stats.Estimate {
	return *stats.CompareSearches(o.values(name, p[0], jobTime), o.values(name, p[1], jobTime)).Ratio
}

// ratioBySearch has the same for each search by itself.
func (o *outcome) ratioBySearch(name string, p pair) (ratios []float64) {
	second := o.values(name, p[1], jobTime)
	for i, first := range o.values(name, p[0], jobTime) {
		ratios = append(ratios, stats.Compare(first, second[i]).Ratio.Value)
	}
	return ratios
}

func (o *outcome) hasFaults(name string) bool { return o.at(name)[0].HasFaults() }

// overallSpread is like spread, for the geometric mean over all cases, by which a shared setting is chosen.
func (o *outcome) overallSpread(scheme string) float64 {
	bySearch := make([][]float64, o.searches())
	for _, name := range o.cases() {
		for search, values := range o.values(name, scheme, jobTime) {
			bySearch[search] = append(bySearch[search], stats.Describe(values).Mean.Value)
		}
	}
	scores := each(bySearch, func(means []float64) float64 { return stat.GeometricMean(means, nil) })
	return slices.Max(scores) / slices.Min(scores)
}
