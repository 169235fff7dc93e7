package recent

import (
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestItHoldsWhatAGoMapDoes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var m Map[int]
		want := map[int]int{}
		for i, key := range rapid.SliceOfN(rapid.IntRange(0, 40), 20, 200).Draw(t, "keys") {
			got := m.Find(key)
			if value, found := want[key]; found != (got != nil) || found && *got != value {
				t.Fatalf("key %d has %v, not %d", key, got, value)
			}
			if got == nil {
				*m.Add(key) += i
				want[key] = i
			} else {
				m.Delete(key)
				delete(want, key)
			}
		}
		if got := slices.Sorted(m.Keys()); m.Len() != len(want) || !slices.Equal(got, slices.Sorted(maps.Keys(want))) || m.Find(-1) != nil {
			t.Fatalf("it has the %d keys %v, not those of %v", m.Len(), got, want)
		}
	})
}

func TestAKeyThatStaysDoesNotMakeItGrow(t *testing.T) {
	var m Map[int]
	*m.Add(0) = 7
	for key := 1; key < 1000; key++ {
		m.Add(key)
		m.Delete(key)
	}
	if len(m.slots) != leastSlots || *m.Find(0) != 7 {
		t.Errorf("it has %d slots, and %d for the first key", len(m.slots), *m.Find(0))
	}
}
