package stats

import (
	"math"
	"math/rand/v2"
	"reflect"
	"testing"
)

// drawSearches gives each search, each seed and each run a normal effect with its own deviation.
func drawSearches(random *rand.Rand, searches, seeds int, deviations [3]float64, shape func(float64) float64) [][]*float64 {
	ofSeed := make([]float64, seeds)
	for seed := range ofSeed {
		ofSeed[seed] = deviations[1] * random.NormFloat64()
	}
	table := make([][]*float64, searches)
	for search := range table {
		ofSearch := deviations[0] * random.NormFloat64()
		for seed := range seeds {
			table[search] = append(table[search], new(shape(ofSearch+ofSeed[seed]+deviations[2]*random.NormFloat64())))
		}
	}
	return table
}

func TestIntervalsOverSearchesCoverTheTruth(t *testing.T) {
	const draws = 1000
	random := rand.New(rand.NewPCG(1, 2))
	sizes := [][2]int{{2, 5}, {3, 5}, {5, 5}, {5, 20}}
	if testing.Short() {
		sizes = sizes[2:3]
	}
	for _, size := range sizes {
		for _, deviations := range [][3]float64{{1, 0, 0.1}, {0, 1, 0.1}, {1, 1, 1}, {0.3, 1, 0.3}, {0.3, 0, 1}} {
			means, ratios := 0, 0
			for range draws {
				mean := DescribeSearches(drawSearches(random, size[0], size[1], deviations, identity)).Mean
				if *mean.Low <= 0 && 0 <= *mean.High {
					means++
				}
				draw := func() [][]*float64 { return drawSearches(random, size[0], size[1], deviations, math.Exp) }
				if CompareSearches(draw(), draw()).Verdict == NoDifference {
					ratios++
				}
			}
			t.Logf("%v with deviations %v: %d means and %d ratios", size, deviations, means, ratios)
			// Where one source is all, the interval must be Student's and no wider.
			tooWide := deviations[2] == 0.1 && size[0] == 5 && max(means, ratios) > 975
			if min(means, ratios) < 930 || tooWide {
				t.Errorf("%v with deviations %v: %d means and %d ratios of %d are covered", size, deviations, means, ratios, draws)
			}
		}
	}
}

func TestSearchesThatAgreeAreAsOne(t *testing.T) {
	a, b := []*float64{new(3.0), new(5.0), new(4.0)}, []*float64{new(6.0), new(9.0), new(9.0)}
	if got := DescribeSearches([][]*float64{a, a, a}); !reflect.DeepEqual(got, Describe(a)) {
		t.Errorf("described as %+v", got)
	}
	if got := CompareSearches([][]*float64{a, a}, [][]*float64{b}); !reflect.DeepEqual(got, Compare(a, b)) {
		t.Errorf("compared as %+v", got)
	}
}

func TestASeedThatOneSearchLacksIsMissing(t *testing.T) {
	whole := [][]*float64{{new(1.0), new(2.0), new(3.0)}, {new(3.0), new(4.0), new(5.0)}}
	gapped := [][]*float64{whole[0], {new(3.0), nil, new(5.0)}}
	if s := DescribeSearches(gapped); s.N != 2 || s.Missing != 1 || s.Mean.Value != 3 || Spread(gapped) != nil || *Spread(whole) != 2 {
		t.Errorf("described as %+v, with the spreads %v and %v", s, Spread(gapped), Spread(whole))
	}
	for _, other := range [][][]*float64{gapped, nil, {nil, nil}, {whole[0], whole[0], whole[1]}} {
		if got := CompareSearches(whole, other); got.Verdict != Incomplete {
			t.Errorf("against %v: %+v", other, got)
		}
	}
}
