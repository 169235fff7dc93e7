package report

import (
	"math"
	"slices"

	"gselab/dashboards"
	"gselab/orchestrator/internal/run/results"
)

// The CDFs of a page share a budget of points, which bounds its size.
const (
	cdfBudget    = 60_000
	minCDFPoints = 30
	maxCDFPoints = 1000
)

func pointsPerCDF(curves int) int {
	return min(max(cdfBudget/max(curves, 1), minCDFPoints), maxCDFPoints)
}

// cdfOf has the percentiles of a group whose flows have no rows.
func cdfOf(run *results.Scheme, name string, points int) (curve dashboards.Curve) {
	group := run.Summary.Groups[name]
	if !group.Sketched {
		return cdf(run.Digests.Of(name), points)
	}
	for percent, time := range group.FCTPercentilesNs[:min(len(group.FCTPercentilesNs), 101)] {
		share := max(float64(percent)/100, 1/float64(max(1, group.Flows)))
		if n := len(curve.X); n > 0 && time <= curve.X[n-1] {
			curve.Y[n-1] = share
		} else {
			curve.X, curve.Y = append(curve.X, time), append(curve.Y, share)
		}
	}
	return curve
}

// cdf is the distribution of completion times in at most the given number of
// points, each of which is a real flow at its real rank. Shares are of all
// offered flows. It sorts the group's times.
func cdf(group *results.Digest, points int) dashboards.Curve {
	times := group.FCTNs
	slices.Sort(times)

	var curve dashboards.Curve
	for _, rank := range keptRanks(len(times), points) {
		for rank < len(times) && times[rank] == times[rank-1] {
			rank++
		}
		if n := len(curve.X); n == 0 || curve.X[n-1] < times[rank-1] {
			curve.X = append(curve.X, times[rank-1])
			curve.Y = append(curve.Y, float64(rank)/float64(group.Flows))
		}
	}
	return curve
}

// keptRanks chooses among the ranks 1 to n. Half are evenly spaced. The others
// are spaced geometrically from the slowest, so that every decade of the tail
// (p99, p99.9, ...) is drawn equally well.
func keptRanks(n, points int) []int {
	var ranks []int
	if n <= points {
		for i := range n {
			ranks = append(ranks, i+1)
		}
		return ranks
	}
	half := points / 2
	for i := range half {
		along := float64(i) / float64(half)
		ranks = append(ranks, 1+int(along*float64(n)), n+1-int(math.Pow(float64(n), along)))
	}
	slices.Sort(ranks)
	return slices.Compact(ranks)
}
