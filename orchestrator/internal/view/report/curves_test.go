package report

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"gselab/orchestrator/internal/run/results"
)

func TestCDFPointsAreTrueShares(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		// Zero stands for a flow that did not finish.
		times := rapid.SliceOfN(rapid.IntRange(0, 80), 0, 300).Draw(t, "times")
		digests := results.Digests{}
		for _, ns := range times {
			flow := &results.Flow{Status: results.Completed, FCTNs: float64(ns)}
			if ns == 0 {
				flow.Status = results.Unfinished
			}
			digests.Add(flow)
		}
		points := rapid.IntRange(4, 40).Draw(t, "points")
		curve := cdf(digests.Of(""), points)
		if len(curve.X) > points || !slices.IsSorted(curve.X) {
			t.Fatalf("%v is not at most %d ascending points", curve.X, points)
		}
		for i, x := range curve.X {
			within := 0
			for _, ns := range times {
				if ns > 0 && float64(ns) <= x {
					within++
				}
			}
			if want := float64(within) / float64(len(times)); curve.Y[i] != want {
				t.Fatalf("share at %v is %v, want %v", x, curve.Y[i], want)
			}
		}
		if slowest := slices.Max(append(times, 0)); slowest > 0 && !slices.Contains(curve.X, float64(slowest)) {
			t.Fatalf("the slowest flow, %d, is not in %v", slowest, curve.X)
		}
	})
}

func TestThinningKeepsTheTail(t *testing.T) {
	const n = 1_000_000
	ranks := keptRanks(n, maxCDFPoints)
	for i := 1; i < len(ranks); i++ {
		skipped, slower := ranks[i]-ranks[i-1]-1, n-ranks[i]
		if skipped > n/400 || skipped > 1+slower/25 {
			t.Fatalf("%d flows are skipped where %d are slower", skipped, slower)
		}
	}
	if ranks[0] != 1 || ranks[len(ranks)-1] != n {
		t.Errorf("ranks run from %d to %d", ranks[0], ranks[len(ranks)-1])
	}
}

func TestCurvesKeepTotalsAndPeaks(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, samples := range []int{1, maxSamples, maxSamples + 1, 10*maxSamples + 3} {
		var series results.Series
		var sent float64
		for i := range samples {
			bytes := random.Int64N(1e6)
			sent += float64(bytes)
			series.EndNs = append(series.EndNs, float64(i+1)*1000)
			series.GoodputBytes = append(series.GoodputBytes, bytes)
		}
		series.EndNs[samples-1] -= 700
		series.PeakQueueBytes = series.GoodputBytes

		goodput, queue := measures[0].curve(&series), measures[1].curve(&series)
		var area, start float64
		for i, end := range goodput.X {
			area += goodput.Y[i] / 8 * (end - start) / 1e9
			start = end
		}
		if math.Abs(area/sent-1) > 1e-5 || len(goodput.X) > maxSamples {
			t.Errorf("%d samples: %d points enclose %v bytes, want %v", samples, len(goodput.X), area, sent)
		}
		if got, want := slices.Max(queue.Y), float64(slices.Max(series.PeakQueueBytes)); got != want {
			t.Errorf("%d samples: peak is %v, want %v", samples, got, want)
		}
	}
}

func TestASketchedGroupsCDFIsItsPercentiles(t *testing.T) {
	run := &results.Scheme{Summary: results.Summary{Groups: map[string]results.GroupSummary{
		"llm": {Flows: 1000, Sketched: true, FCTPercentilesNs: []float64{5, 7, 7, 9}},
	}}}
	if got := cdfOf(run, "llm", 30); !slices.Equal(got.X, []float64{5, 7, 9}) || !slices.Equal(got.Y, []float64{0.001, 0.02, 0.03}) {
		t.Errorf("the curve is %+v", got)
	}
}
