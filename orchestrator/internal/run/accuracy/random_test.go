package accuracy

import (
	"flag"
	"fmt"
	"maps"
	"math"
	"slices"
	"testing"

	"gselab/orchestrator/internal/engine/virtual"
	"gselab/orchestrator/internal/run"
	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/spec/lab"
)

var (
	firstLab  = flag.Uint64("first-lab", 1, "the seed of the first random lab")
	labCount  = flag.Uint64("labs", 300, "how many random labs are drawn, without -short")
	timeError = flag.Float64("time-error", 0.05, "the share by which a random lab's job times may be wrong")
)

// runDrawn returns nil if validation refuses the lab.
func runDrawn(t *testing.T, seed uint64, nudge int, fast bool, e virtual.Engine) *results.Summary {
	t.Helper()
	text, scheme := drawLab(seed, nudge)
	l, err := lab.LoadText("lab.yaml", fmt.Appendf(nil, "%s\nschemes: [%s]\naudit: true\n", text, scheme), lab.Overrides{})
	if err != nil {
		t.Log(err)
		return nil
	}
	plan, err := l.WithFast(fast).Plan(scheme)
	if err != nil {
		t.Log(err)
		return nil
	}
	s, err := run.Plan(t.Context(), e, plan, run.Options{Twins: run.NoTwin})
	if err != nil {
		t.Fatalf("fast %v: %v", fast, err)
	}
	return s
}

func TestRandomLabsEndAsTheyDoExactly(t *testing.T) {
	count := *labCount
	if testing.Short() {
		count = 4
	}
	drawn, ran := 0, 0
	for seed := *firstLab; seed < *firstLab+count; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			drawn++
			text, scheme := drawLab(seed, 0)
			t.Logf("\n%s\nschemes: [%s]", text, scheme)
			if fast := runDrawn(t, seed, 0, true, virtual.Engine{Threads: 1}); fast != nil {
				ran++
				checkDrawn(t, seed, fast)
			}
		})
	}
	if ran < drawn/2 {
		t.Errorf("validation took only %d of %d labs", ran, drawn)
	}
}

// checkDrawn holds a fast run to the exact one. If they differ, nudged exact runs show how much of that is chance.
func checkDrawn(t *testing.T, seed uint64, fast *results.Summary) {
	const nudges = 6
	t.Logf("skipped %.2f", fast.FastForward.SkippedBytesShare)
	if seed%8 == 0 {
		if again := runDrawn(t, seed, 0, true, virtual.Engine{Threads: 2, AlwaysThreads: true}); asText(t, again) != asText(t, fast) {
			t.Error("a second run, on two threads, gave other results")
		}
	}
	var exact []*results.Summary
	var wrong []string
	for nudge := range nudges {
		exact = append(exact, runDrawn(t, seed, nudge, false, virtual.Engine{Threads: 1}))
		if wrong = differences(fast, exact); len(wrong) == 0 {
			return
		}
	}
	for _, each := range wrong {
		t.Error(each)
	}
}

// differences returns the figures of a fast run that lie outside those of some exact runs.
func differences(fast *results.Summary, exact []*results.Summary) (wrong []string) {
	if !fast.Valid && exact[0].Valid {
		return []string{fmt.Sprintf("it is invalid: %+v", fast.Violations)}
	}
	check := func(what string, tolerance float64, of func(*results.Summary) float64) {
		var all []float64
		for _, s := range exact {
			all = append(all, of(s))
		}
		least, most := slices.Min(all), slices.Max(all)
		spread := 0.0 // a few runs do not show all that chance can do
		if tolerance > 0 && !math.IsInf(most, 1) {
			spread = most - least
		}
		if got := of(fast); got < least*(1-tolerance)-spread || got > most*(1+tolerance)+spread {
			wrong = append(wrong, fmt.Sprintf("%s: %.0f, and exactly %.0f", what, got, all))
		}
	}
	// A stop or a lasting fault ends a job wherever it happens to be, so counts are then only as exact as times.
	share := 0.0
	if exact[0].JobTimeNs == nil {
		share = *timeError
	}
	check("flows completed", share, func(s *results.Summary) float64 { return float64(s.FlowsCompleted) })
	check("any flow failed", 0, func(s *results.Summary) float64 { return float64(min(1, s.FlowsFailed)) })
	check("any flow unexcused", 0, func(s *results.Summary) float64 { return float64(min(1, s.FlowsUnexcused)) })
	check("goodput", share, func(s *results.Summary) float64 { return s.Counters["nic.goodput_bytes"] })
	for _, name := range slices.Sorted(maps.Keys(fast.Groups)) {
		check(name+"'s time", *timeError, func(s *results.Summary) float64 { return math.Round(orNever(s.Groups[name].JCTNs)) })
	}
	return wrong
}
