package stats

import "slices"

// Fits says that a sample which was read back has all that Describe gives for the figures.
func (s Sample) Fits(figures []*float64) bool {
	n := len(present(figures))
	if s.N != n || s.Missing != len(figures)-n {
		return false
	}
	return n == 0 || s.Mean.fits(n) && !slices.Contains([]*float64{s.Min, s.P50, s.P95, s.Max}, nil)
}

// Fits says the same of a comparison, which may be nil, and Compare.
func (c *Comparison) Fits(scheme, baseline []*float64) bool {
	both := slices.Concat(scheme, baseline)
	values := present(both)
	if c == nil || len(values) == 0 || len(values) < len(both) {
		return c != nil
	}
	return c.Difference.fits(len(scheme)) && (slices.Min(values) <= 0 || c.Ratio.fits(len(scheme)))
}

func (e *Estimate) fits(n int) bool {
	return e != nil && (e.Low != nil) == (n > 1) && (e.High != nil) == (n > 1)
}
