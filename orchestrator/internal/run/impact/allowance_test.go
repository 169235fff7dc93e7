package impact

import "testing"

func TestMaxMinShares(t *testing.T) {
	// The first cut gives its three flows 1, 4 and 4; the last flow then has the 16 that are left of the second.
	demands := []demand{{1, []int{0}}, {99, []int{0}}, {99, []int{0, 1}}, {99, []int{1}}}
	if got := maxMin(demands, []float64{9, 20}); got != 25 {
		t.Errorf("the shares add up to %v, want 25", got)
	}
}
