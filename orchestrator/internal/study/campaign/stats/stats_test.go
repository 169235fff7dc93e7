package stats

import (
	"math"
	"math/rand/v2"
	"testing"
)

func figures(values ...float64) []*float64 {
	list := make([]*float64, len(values))
	for i := range values {
		if !math.IsNaN(values[i]) {
			list[i] = &values[i]
		}
	}
	return list
}

func wantEstimate(t *testing.T, e *Estimate, value, low, high float64) {
	t.Helper()
	if math.Abs(e.Value-value)+math.Abs(*e.Low-low)+math.Abs(*e.High-high) > 1e-3 {
		t.Errorf("got %v (%v to %v), want %v (%v to %v)", e.Value, *e.Low, *e.High, value, low, high)
	}
}

// The data are those of Student's "The probable error of a mean" (1908): hours
// of sleep gained with two drugs.
func TestStudentsSleepData(t *testing.T) {
	first := figures(0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0, 2)
	second := figures(1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4)
	s := Describe(first)
	wantEstimate(t, s.Mean, 0.75, -0.5298, 2.0298)
	if got := [...]float64{*s.Min, *s.P50, *s.P95, *s.Max}; got != [...]float64{-1.6, 0, 3.7, 3.7} {
		t.Errorf("the percentiles are %v", got)
	}
	c := Compare(first, second)
	wantEstimate(t, c.Difference, -1.58, -2.4599, -0.7001)
	if c.Ratio != nil || c.Verdict != Lower {
		t.Errorf("want no ratio of negative figures, and a lower difference: %+v", c)
	}
}

func TestRatiosArePairedAndGeometric(t *testing.T) {
	// The ratios are 2^1, 2^2 and 2^3, and t is 4.30265 for two degrees of freedom.
	margin := 4.30265 / math.Sqrt(3)
	wantEstimate(t, Compare(figures(2, 40, 800), figures(1, 10, 100)).Ratio, 4, math.Exp2(2-margin), math.Exp2(2+margin))
}

func TestVerdicts(t *testing.T) {
	null := math.NaN()
	for _, c := range []struct {
		scheme, baseline []*float64
		want             string
	}{
		{figures(11, 111, 1090), figures(10, 100, 1000), Higher},
		{figures(9, 11, 10), figures(10, 10, 10), NoDifference},
		{figures(0.1, 0.1, 0.1), figures(0.1, 0.1, 0.1), NoDifference},
		{figures(0, 0), figures(0, 0), NoDifference},
		{figures(0, 0, 0), figures(50, 51, 52), Lower},
		{figures(1), figures(100), OneSeed},
		{figures(1, 1, null), figures(5, 5, 5), Incomplete},
		{figures(1, 1, 1), figures(null, 5, 5), Incomplete},
	} {
		if got := Compare(c.scheme, c.baseline).Verdict; got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
	if s := Describe(figures(1, null, 3)); s.N != 2 || s.Missing != 1 || s.Mean.Value != 2 {
		t.Errorf("one of three is missing: %+v", s)
	}
	if s := Describe(figures(null)); s.Mean != nil || s.Missing != 1 {
		t.Errorf("all are missing: %+v", s)
	}
}

func TestEqualSchemesDifferOnceInTwenty(t *testing.T) {
	random, alarms := rand.New(rand.NewPCG(1, 2)), 0
	draw := func() (sample []*float64) {
		for range 5 {
			sample = append(sample, new(math.Exp(random.NormFloat64())))
		}
		return sample
	}
	for range 4000 {
		if Compare(draw(), draw()).Verdict != NoDifference {
			alarms++
		}
	}
	if alarms < 160 || alarms > 240 {
		t.Errorf("%d of 4000 comparisons found a difference, want about 200", alarms)
	}
}
