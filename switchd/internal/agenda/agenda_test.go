package agenda

import (
	"math/rand/v2"
	"slices"
	"testing"

	"gselab/switchd/units"
)

func TestAgendaAgreesWithAScanAndBreaksTiesBySlot(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	times := []units.Time{0, 1, 2, 3, units.MaxTime, units.Never}
	a, due := New(1), []units.Time{units.Never}
	for range 20_000 {
		slot, at := random.IntN(min(len(due)+1, 70)), times[random.IntN(len(times))]
		switch {
		case slot == len(due):
			due = append(due, at)
			a.Set(slot, at)
		case random.IntN(4) == 0:
			due[slot] = min(due[slot], at)
			a.Advance(slot, at)
		default:
			due[slot] = at
			a.Set(slot, at)
		}
		if isClear := a.IsClear(slot); isClear != (due[slot] == units.Never) {
			t.Fatalf("slot %d is due at %d, and IsClear gives %t", slot, due[slot], isClear)
		}
		first, when := a.First()
		if want := slices.Min(due); when != want || want != units.Never && first != slices.Index(due, want) {
			t.Fatalf("got slot %d at %d from %v", first, when, due)
		}
	}
}
