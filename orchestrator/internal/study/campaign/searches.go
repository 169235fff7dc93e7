package campaign

import (
	"slices"
	"strconv"
	"strings"

	"gselab/orchestrator/internal/study/campaign/stats"
)

const (
	// SearchAxis is the last axis of a comparison whose tuning was repeated.
	SearchAxis = "search"
	// SearchesFile has the figures of such a comparison over all its searches.
	SearchesFile = "searches.csv"
)

// Searched is a point of the campaign's file, as the comparison has it once for each search.
type Searched []PointTable

// BySearch groups the points that differ only in their search. Without repeated searches each stands alone.
func (t *Tables) BySearch() (all []Searched) {
	for points := range slices.Chunk(t.Points, max(1, t.Searches)) {
		all = append(all, points)
	}
	return all
}

// SweptAxes are the axes but that of the searches.
func (t *Tables) SweptAxes() []Axis {
	if t.Searches > 1 {
		return t.Axes[:len(t.Axes)-1]
	}
	return t.Axes
}

// Values returns a scheme's figure by search and seed.
func (s Searched) Values(scheme int, figure string) (values [][]*float64) {
	for _, point := range s {
		values = append(values, point.Schemes[scheme].Figures[figure].Values)
	}
	return values
}

// Pooled is a scheme's figure at one point, with intervals that include the luck of the search.
type Pooled struct {
	// Point is the index among the points of the campaign's file, and Values is indexed like Tables.SweptAxes.
	Point          int
	Values         []string
	Figure, Scheme string
	stats.Sample
	// Versus is nil for the baseline.
	Versus *stats.Comparison
	// Agreeing counts the searches that have the verdict of Versus by themselves.
	Agreeing int
	// Spread is the greatest of the searches' means over the least. It is nil if a figure is missing, or a mean is not above zero.
	Spread *float64
}

// Pool returns a figure over all searches, by point and then by scheme.
func (t *Tables) Pool(figure string) (all []Pooled) {
	baseline := slices.Index(t.Schemes, t.Baseline)
	for index, point := range t.BySearch() {
		for scheme, name := range t.Schemes {
			values := point.Values(scheme, figure)
			p := Pooled{Point: index, Values: point[0].Values[:len(t.SweptAxes())], Figure: figure, Scheme: name}
			p.Sample = stats.DescribeSearches(values)
			p.Mean.Confine(boundsOf(figure))
			p.Spread = stats.Spread(values)
			if scheme != baseline {
				p.Versus = new(stats.CompareSearches(values, point.Values(baseline, figure)))
				p.Agreeing = point.agreeing(scheme, figure, p.Versus.Verdict)
			}
			all = append(all, p)
		}
	}
	return all
}

func (s Searched) agreeing(scheme int, figure, verdict string) (count int) {
	for _, point := range s {
		if versus := point.Schemes[scheme].Figures[figure].Versus; versus != nil && versus.Verdict == verdict {
			count++
		}
	}
	return count
}

func (t *Tables) searchRows() [][]string {
	var all []Pooled
	for _, figure := range t.Measures {
		all = append(all, t.Pool(figure)...)
	}
	slices.SortStableFunc(all, func(a, b Pooled) int { return a.Point - b.Point })
	const columns = "scheme figure searches n missing mean mean_low mean_high baseline ratio ratio_low ratio_high " +
		"difference difference_low difference_high verdict searches_agreeing spread"
	rows := [][]string{slices.Concat(t.pointColumns()[:len(t.Axes)], strings.Fields(columns))}
	for _, p := range all {
		baseline, versus, agreeing := "", stats.Comparison{}, ""
		if p.Versus != nil {
			baseline, versus, agreeing = t.Baseline, *p.Versus, strconv.Itoa(p.Agreeing)
		}
		rows = append(rows, slices.Concat(
			[]string{strconv.Itoa(p.Point)}, textCells(p.Values),
			[]string{p.Scheme, p.Figure, strconv.Itoa(t.Searches), strconv.Itoa(p.N), strconv.Itoa(p.Missing)}, estimateCells(p.Mean),
			[]string{baseline}, estimateCells(versus.Ratio), estimateCells(versus.Difference),
			[]string{versus.Verdict, agreeing, NumberCell(p.Spread)}))
	}
	return rows
}
