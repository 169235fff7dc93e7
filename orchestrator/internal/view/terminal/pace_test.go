package terminal

import (
	"math"
	"testing"
)

// followed has done a thousandth of the work at each step, for so many steps.
func followed(expected float64, steps int, secondsAt func(step int) float64) pace {
	p, at := pace{expected: expected}, 0.0
	for step := range steps + 1 {
		p.note(at, float64(step)/1000)
		at += secondsAt(step)
	}
	return p
}

func TestTheTimeLeftGoesFromTheEstimateToThePace(t *testing.T) {
	steady := func(int) float64 { return 0.1 }
	slowStart := func(step int) float64 {
		if step < 10 {
			return 1
		}
		return 0.1
	}
	for name, c := range map[string]struct {
		all    []pace
		atOnce int
		want   float64
	}{
		"the estimate at first":     {[]pace{followed(300, 0, steady)}, 1, 300},
		"the pace later":            {[]pace{followed(50, 500, steady)}, 1, 50},
		"without an estimate":       {[]pace{followed(0, 100, steady), {}}, 1, 190},
		"a slow start is forgotten": {[]pace{followed(0, 500, slowStart)}, 1, 50},
		"those that wait stray too": {[]pace{followed(50, 500, steady), {expected: 100}}, 1, 250},
		"side by side":              {[]pace{followed(100, 500, steady), followed(100, 800, steady), {expected: 100}}, 2, 120},
	} {
		if got, known := timeLeft(c.all, c.atOnce); !known || math.Abs(got/c.want-1) > 0.03 {
			t.Errorf("%s: %v s (%v), want %v", name, got, known, c.want)
		}
	}
	if left, known := timeLeft([]pace{followed(0, 5, steady)}, 1); known {
		t.Errorf("%v s are left by half a percent of the work", left)
	}
}
