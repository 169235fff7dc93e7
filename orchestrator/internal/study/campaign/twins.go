package campaign

import (
	"slices"

	"gselab/orchestrator/internal/run"
	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/spec/expect"
)

// twins says whether the runs of a point are repeated without their faults. Chaos and a tuning's trials make
// many runs, and do so only for a figure that needs it. The tables have no figure of a single fault.
func (c *Campaign) twins(p *Point) run.Twins {
	wanted := true
	switch {
	case c.TrialsFor != "":
		wanted = needsTwin(c.TrialsFor)
	case c.File.Chaos != nil:
		wanted = slices.ContainsFunc(c.Measures, needsTwin) ||
			slices.ContainsFunc(p.expectations, func(e expect.Expectation) bool { return slices.ContainsFunc(e.Fields(), needsTwin) })
	}
	if wanted {
		return run.OneTwin
	}
	return run.NoTwin
}

func needsTwin(figure string) bool { return slices.Contains(results.TwinFigures, lastWord(figure)) }

// HasFaults says that some run of the point had faults that chaos did not draw.
func (p *PointTable) HasFaults() bool {
	return slices.ContainsFunc(p.Schemes, func(s SchemeTable) bool {
		return slices.ContainsFunc(s.Runs, func(r RunRow) bool { return len(r.Faults) > 0 })
	})
}
