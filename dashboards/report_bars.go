package dashboards

import "slices"

// outlierGap is how many times the others a bar must be before it is cut, as in report/scripts/outliers.js.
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
	for first := max(len(bars)-max(len(bars)/4, 1), 2); first < len(bars); first++ {
		if rest := bars[first-1]; bars[first] > outlierGap*rest {
			return barScale{1.25 * rest}
		}
	}
	return barScale{1}
}

// Share is a bar's share of the width.
func (s barScale) Share(bar float64) float64 { return min(bar/s.Full, 1) }
