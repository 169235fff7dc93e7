package difference

import (
	"math"
	"testing"

	"pgregory.net/rapid"

	"gselab/orchestrator/internal/run/results"
)

func TestALedgerAddsUpAndStaysWithinAStep(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		scale := math.Pow10(rapid.IntRange(0, 11).Draw(t, "scale"))
		draw := func() results.Split {
			var times [results.StateCount]float64
			for i := range times {
				times[i] = scale * float64(rapid.IntRange(0, 99_999).Draw(t, "time")) / 1e5
			}
			return results.Split{States: results.StatesOf(times)}
		}
		was, now := draw(), draw()
		l := newLedger(was, now)
		var sum float64
		for i, steps := range l.steps {
			sum += steps
			if exact := (partsOf(now)[i] - partsOf(was)[i]) / math.Pow10(l.exponent); math.Abs(steps-exact) >= 1 {
				t.Fatalf("%s is %v steps, and is written as %v", states[i].label, exact, steps)
			}
		}
		if sum != l.total {
			t.Fatalf("%v add up to %v, not %v", l.steps, sum, l.total)
		}
	})
}

func TestAChangeIsNeverRoundedToAllOrNothing(t *testing.T) {
	for now, want := range map[float64]string{
		0: "−100%", 2: "−99.998%", 50_000: "−50%", 100_001: "under 0.01%", 100_500: "+0.5%", 250_000: "2.5×",
	} {
		if got := relativeChange(100_000, now); got != want {
			t.Errorf("100,000 to %v is %q, want %q", now, got, want)
		}
	}
}
