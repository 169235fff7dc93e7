package job

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"

	"gselab/switchd/units"
)

func TestMarksAreSortedStably(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var sorter Sorter
	for _, count := range []int{0, fewMarks, 1000, fewMarks + 1} {
		for _, span := range []int64{1, 1 << digitBits, 1<<digitBits + 1, int64(units.MaxTime)} {
			marks := make([]Mark, count)
			for i := range marks {
				marks[i] = Mark{At: units.Second + units.Time(random.Int64N(span)), Op: int32(i)}
			}
			want := slices.SortedStableFunc(slices.Values(marks), func(a, b Mark) int { return cmp.Compare(a.At, b.At) })
			if !slices.Equal(sorter.Sort(marks), want) {
				t.Errorf("%d marks within %d ps are out of order", count, span)
			}
		}
	}
}
