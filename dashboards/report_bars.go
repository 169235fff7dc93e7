package dashboards

import "slices"

// outlierGap is how many times the others the longest bar must be before any is cut, as in report/scripts/outliers.js.
const outlierGap = 5

// barScale keeps a few far longer bars from flattening the others. Full is the Bar that takes the whole width.
type barScale struct{ Full float64 }

func newBarScale(results []GroupResult) barScale {
	var bars []float64
	for _, result := range results {
		if result.Bar > 0 {
			bars = append(bars, result.Bar)
		}
	}
	slices.Sort(bars)
	// Of two bars, neither is the outlier.
	if n := len(bars); n > 2 {
		if typical := bars[n-1-max(n/4, 1)]; bars[n-1] > outlierGap*typical {
			firstCut := slices.IndexFunc(bars, func(bar float64) bool { return bar > 2*typical })
			return barScale{min(1.25*bars[firstCut-1], 2*typical)}
		}
	}
	return barScale{1}
}

// Share is a bar's share of the width.
func (s barScale) Share(bar float64) float64 { return min(bar/s.Full, 1) }
