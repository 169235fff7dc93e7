package worker

import (
	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/engine/memory"
	"gselab/orchestrator/internal/run/comparison"
	"gselab/orchestrator/internal/run/effort"
	"gselab/orchestrator/internal/run/explain"
	"gselab/orchestrator/internal/spec/lab"
	"gselab/orchestrator/internal/view/terminal"
)

// tracingCost is how many times as long a run takes if it is explained.
const tracingCost = 2

// smallSeconds is the longest run that is made without asking.
const smallSeconds = 1

// Estimate says what running a lab will take.
type Estimate struct {
	Extent  string  `json:"extent"`
	Memory  string  `json:"memory"`
	Seconds float64 `json:"seconds"`
	// SweepSeconds is for one value and one seed of a sweep, whose runs are not explained.
	SweepSeconds float64 `json:"sweepSeconds"`
	Small        bool    `json:"small"`
}

func estimate(l *lab.Lab, plan *engine.Plan) Estimate {
	var plain, swept float64
	for i := range l.Schemes {
		once := effort.Of(plan, &l.Schemes[i].Settings).Time(false, 1).Most
		plain += once * effort.Runs(plan)
		// A sweep finds the cost of all faults by one further run.
		swept += once * float64(1+min(1, len(plan.Faults)))
	}
	need, seconds := l.Need(), plain
	if explain.Fits(l) {
		need, seconds = explain.Need(l), plain*tracingCost
	}
	atOnce := min(need.AtOnce(), len(l.Schemes))
	seconds /= float64(atOnce)
	return Estimate{
		Extent: terminal.Extent(plan), Memory: memory.Text(need.Of(atOnce)),
		Seconds: seconds, SweepSeconds: swept / float64(l.Need().AtOnce()), Small: seconds <= smallSeconds,
	}
}

// explainChoice has every run explained that memory allows, so that any two can be compared by their causes.
func explainChoice(l *lab.Lab, plan *engine.Plan) string {
	switch {
	case !explain.Fits(l):
		return comparison.ExplainNever
	case explain.IsSmall(plan):
		return comparison.ExplainAuto
	}
	return comparison.ExplainAlways
}
