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

func TestRebasingKeepsWhatIsDueAndMovesTheLimit(t *testing.T) {
	a := New(2)
	var now units.Time
	for range 1000 {
		a.Set(0, now+units.MaxTime)
		a.Set(1, units.Never)
		a.Rebase(now + units.Second)
		a.Set(9, now+units.MaxTime+1) // the first time, it grows
		now += units.MaxTime
		a.Rebase(now)
		for i, want := range []units.Time{now, now + 1, units.Never} {
			slot, at := a.First()
			if at != want || i < 2 && slot != 9*i {
				t.Fatalf("slot %d is due at %v, want %v", slot, at, want)
			}
			a.Set(slot, units.Never)
		}
	}
}
