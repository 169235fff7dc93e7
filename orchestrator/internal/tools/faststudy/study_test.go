package main

import (
	"io"
	"testing"

	"gselab/orchestrator/internal/run/accuracy"
	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/spec/lab"
)

func TestEveryDrawnLabLoads(t *testing.T) {
	for number := range 5 * len(kinds) {
		name, text := drawLab(7, number)
		if _, err := lab.LoadText(name+".yaml", []byte(text), lab.Overrides{}); err != nil {
			t.Errorf("%v\n%s", err, text)
		}
	}
}

func TestTheStudyFailsOnOneLargeErrorOrOneMissingTime(t *testing.T) {
	run := func(ns *float64) accuracy.Run {
		return accuracy.Run{Summary: &results.Summary{Valid: true, JobTimeNs: ns}, Seconds: 1}
	}
	for _, c := range []struct {
		last   *float64
		passes bool
	}{{new(104.0), true}, {new(94.0), false}, {nil, false}} {
		var compared []accuracy.Scheme
		for range len(schemes) - 1 {
			compared = append(compared, accuracy.Compare(nil, run(new(100.0)), run(new(100.5))))
		}
		compared = append(compared, accuracy.Compare(nil, run(new(100.0)), run(c.last)))
		if err := conclude(io.Discard, [][]accuracy.Scheme{compared}); (err == nil) != c.passes {
			t.Errorf("%+v: %v", c, err)
		}
	}
}
