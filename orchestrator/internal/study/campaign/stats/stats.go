// Package stats describes a figure over seeds, and compares two schemes seed by seed.
package stats

import (
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// Estimate is a value with its 95% interval, which is nil for a single seed.
type Estimate struct {
	Value float64  `json:"value"`
	Low   *float64 `json:"low"`
	High  *float64 `json:"high"`
}

// Confine cuts the interval to what the value can be. The estimate may be nil.
func (e *Estimate) Confine(least, most float64) {
	if e != nil && e.Low != nil && e.High != nil {
		e.Low, e.High = new(max(*e.Low, least)), new(min(*e.High, most))
	}
}

// Sample describes the N seeds that have a figure. Missing ones have none, and
// are often the worst, so the rest is to be shown only together with that count.
type Sample struct {
	N       int `json:"n"`
	Missing int `json:"missing"`
	// Mean and the percentiles, which are by nearest rank, are nil if N is zero.
	Mean *Estimate `json:"mean"`
	Min  *float64  `json:"min"`
	P50  *float64  `json:"p50"`
	P95  *float64  `json:"p95"`
	Max  *float64  `json:"max"`
}

// The verdicts of a Comparison.
const (
	Lower        = "lower"
	Higher       = "higher"
	NoDifference = "no significant difference"
	OneSeed      = "too few seeds"
	Incomplete   = "figures missing"
)

// Comparison sets a scheme against the baseline on the same seeds.
type Comparison struct {
	// Ratio is the geometric mean of the seeds' ratios. It is nil unless all figures are positive.
	Ratio *Estimate `json:"ratio"`
	// Difference is the mean of the seeds' differences. It is nil if a figure is missing.
	Difference *Estimate `json:"difference"`
	// Verdict is from the interval of Ratio or, without one, of Difference.
	Verdict string `json:"verdict"`
}

// Describe takes a figure per seed, nil where it is missing.
func Describe(figures []*float64) Sample {
	values := present(figures)
	s := Sample{N: len(values), Missing: len(figures) - len(values)}
	if s.N == 0 {
		return s
	}
	s.Mean = estimate(values, identity)
	s.setPercentiles(values)
	return s
}

func (s *Sample) setPercentiles(values []float64) {
	slices.Sort(values)
	percentile := func(percent int) *float64 { return &values[max(1, (len(values)*percent+99)/100)-1] }
	s.Min, s.P50, s.P95, s.Max = percentile(0), percentile(50), percentile(95), percentile(100)
}

// Compare takes the figures of two schemes, in the same order of seeds. To
// leave out a pair with a missing figure would flatter the scheme that failed,
// so it then compares nothing.
func Compare(scheme, baseline []*float64) Comparison {
	a, b := present(scheme), present(baseline)
	if len(a) == 0 || len(a) < len(scheme) || len(b) < len(baseline) {
		return Comparison{Verdict: Incomplete}
	}
	differences, logs := pair(a, b)
	c := Comparison{Difference: estimate(differences, identity)}
	c.Verdict = judge(c.Difference, 0)
	if slices.Min(a) > 0 && slices.Min(b) > 0 {
		c.Ratio = estimate(logs, math.Exp)
		c.Verdict = judge(c.Ratio, 1)
	}
	return c
}

// pair returns the differences, and the logarithms of the ratios.
func pair(a, b []float64) (differences, logs []float64) {
	differences, logs = make([]float64, len(a)), make([]float64, len(a))
	for i := range a {
		differences[i], logs[i] = a[i]-b[i], math.Log(a[i]/b[i])
	}
	return differences, logs
}

func judge(e *Estimate, equal float64) string {
	switch {
	case e.Low == nil:
		return OneSeed
	case *e.High < equal:
		return Lower
	case *e.Low > equal:
		return Higher
	}
	return NoDifference
}

// estimate is the mean with Student's interval, both mapped back by undo.
func estimate(values []float64, undo func(float64) float64) *Estimate {
	if len(values) == 1 {
		return &Estimate{Value: round(undo(values[0]))}
	}
	n := float64(len(values))
	mean, deviation := stat.MeanStdDev(values, nil)
	if slices.Min(values) == slices.Max(values) {
		mean, deviation = values[0], 0
	}
	return around(mean, student(n-1)*stat.StdErr(deviation, n), undo)
}

// student returns how many standard errors a 95% interval reaches to each side.
func student(freedom float64) float64 { return distuv.StudentsT{Sigma: 1, Nu: freedom}.Quantile(0.975) }

func around(mean, margin float64, undo func(float64) float64) *Estimate {
	return &Estimate{round(undo(mean)), new(round(undo(mean - margin))), new(round(undo(mean + margin)))}
}

func identity(value float64) float64 { return value }

// round drops the digits that differ from one CPU to another.
func round(value float64) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(min(value, 1e300), 'g', 10, 64), 64)
	return rounded
}

func present(figures []*float64) []float64 {
	var values []float64
	for _, figure := range figures {
		if figure != nil {
			values = append(values, *figure)
		}
	}
	return values
}
