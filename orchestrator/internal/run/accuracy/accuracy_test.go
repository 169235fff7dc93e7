package accuracy

import (
	"math"
	"slices"
	"testing"

	"gselab/orchestrator/internal/run/results"
)

// took is a run of one training step. With a time of zero it did not complete.
func took(scheme string, ns float64) Run {
	s := &results.Summary{Scheme: scheme, Valid: true}
	group := results.GroupSummary{Flows: 1, StepSummary: &results.StepSummary{}}
	if ns > 0 {
		s.JobTimeNs, group.StepTimeNs, group.FCTP99Ns = new(1000.0), &ns, new(1e6/ns)
	}
	s.Groups = map[string]results.GroupSummary{"llm": group}
	return Run{Summary: s}
}

func compared(scheme string, exact, fast float64) Scheme {
	return Compare([]string{"llm"}, took(scheme, exact), took(scheme, fast))
}

func TestTheErrorIsAShareOfTheExactTime(t *testing.T) {
	figures := compared("a", 200, 250).Figures
	for i, want := range []struct {
		name  string
		share float64
	}{{JobTime, 0}, {StepTime, 0.25}, {P99, -0.2}} {
		if got, known := figures[i].Deviation(); figures[i].Name != want.name || !known || math.Abs(got-want.share) > 1e-12 {
			t.Errorf("%s is off by %v, want %+v", figures[i].Name, got, want)
		}
	}
	invalid := took("a", 250)
	invalid.Summary.Valid = false
	for _, s := range []Scheme{compared("a", 200, 0), Compare([]string{"llm"}, took("a", 200), invalid)} {
		if _, known := s.Figures[1].Deviation(); known {
			t.Error("an error is known without a fast time")
		}
	}
}

func TestOnlySchemesThatAreApartCanChangePlaces(t *testing.T) {
	for _, c := range []struct {
		exact, fast  float64
		pairs, swaps int
	}{{104, 90, 0, 0}, {106, 101, 1, 0}, {106, 99, 1, 1}, {106, 100, 1, 1}, {106, 0, 1, 0}, {0, 99, 2, 2}} {
		swaps, pairs := Swaps([]Scheme{compared("b", c.exact, c.fast), compared("a", 100, 100)})
		if pairs != c.pairs || len(swaps) != c.swaps || c.swaps > 0 && !slices.Contains(swaps, Swap{"llm", StepTime, "a", "b"}) {
			t.Errorf("%+v: %d pairs, and the swaps %v", c, pairs, swaps)
		}
	}
}
