package run_test

import (
	"testing"

	"gselab/orchestrator/internal/engine/virtual"
	"gselab/orchestrator/internal/run"
	"gselab/orchestrator/internal/spec/lab"
	"gselab/orchestrator/internal/tools/testkit"
	"gselab/switchd/units"
)

// Two stages pass 32 micro-batches, and then reduce gradients that are most of the bytes.
func TestTheShareDoneOfAStepFollowsItsPacketsOrItsOperations(t *testing.T) {
	for _, c := range []struct {
		fast        bool
		least, most float64
	}{{false, 0.05, 0.25}, {true, 0.3, 0.5}} {
		l, err := lab.Load("dense-model", lab.Overrides{Fast: c.fast, Set: []string{
			"traffic.llm.dp=2", "traffic.llm.microbatches=32", "traffic.llm.sequence=512",
		}})
		testkit.Must(t, err)
		plan, err := l.Plan("gse")
		testkit.Must(t, err)
		var times []units.Time
		shares := []float64{0}
		_, err = run.Plan(t.Context(), virtual.Engine{}, plan, run.Options{Progress: func(now units.Time, done float64) {
			if before := shares[len(shares)-1]; done < before {
				t.Errorf("fast %v: at %v the share fell from %v to %v", c.fast, now, before, done)
			}
			times, shares = append(times, now), append(shares, done)
		}})
		testkit.Must(t, err)
		half := 0
		for 2*times[half] < times[len(times)-1] {
			half++
		}
		if got, last := shares[half+1], shares[len(times)]; got < c.least || got > c.most || last != 1 {
			t.Errorf("fast %v: %v is done at half time, want %v to %v; and %v at the end", c.fast, got, c.least, c.most, last)
		}
	}
}

func TestATwinCountsItsOwnShareFromZero(t *testing.T) {
	l, err := lab.Load("demo", lab.Overrides{Set: []string{"faults=[{kind: link-down, link: leaf0-spine0, at: 20us, for: 10us}]"}})
	testkit.Must(t, err)
	plan, err := l.Plan("gse")
	testkit.Must(t, err)
	var before float64
	_, err = run.Plan(t.Context(), virtual.Engine{}, plan, run.Options{Progress: func(now units.Time, done float64) {
		if done < before || done > before+0.25 {
			t.Errorf("at %v the share went from %v to %v", now, before, done)
		}
		before = done
	}})
	testkit.Must(t, err)
	if before != 1 {
		t.Errorf("the share ended at %v", before)
	}
}
