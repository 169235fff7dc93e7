package effort

import (
	"math"
	"slices"
)

// Span is an estimate in seconds. Its ends are the same unless the run is fast-forwarded:
// it then takes Least if all traffic settles, and Most if none does.
type Span struct{ Least, Most float64 }

// Plus adds another.
func (s Span) Plus(other Span) Span { return Span{s.Least + other.Least, s.Most + other.Most} }

// Times scales both ends.
func (s Span) Times(factor float64) Span { return Span{s.Least * factor, s.Most * factor} }

// Likely is one figure for the whole span. The ends may be orders of magnitude apart, so it is their geometric mean.
func (s Span) Likely() float64 { return math.Sqrt(s.Least * s.Most) }

// SideBySide returns the time of runs that each go to the worker which is free first.
func SideBySide(runs []Span, workers int) Span {
	least, most := make([]float64, workers), make([]float64, workers)
	for _, run := range runs {
		least[slices.Index(least, slices.Min(least))] += run.Least
		most[slices.Index(most, slices.Min(most))] += run.Most
	}
	return Span{slices.Max(least), slices.Max(most)}
}
