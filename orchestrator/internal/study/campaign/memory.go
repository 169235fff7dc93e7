package campaign

import (
	"fmt"

	"gselab/orchestrator/internal/engine/memory"
	"gselab/orchestrator/internal/engine/virtual"
)

// WorkersFor returns how many of the runs to make at once, or an *engine.MissingError if they do not fit.
func (x Runner) WorkersFor(runs []Run) (int, error) {
	var largest memory.Need
	for _, r := range runs {
		if r.Point.tooLarge != nil {
			return 0, r.Point.describe(r.Point.tooLarge)
		}
		largest.PerRun = max(largest.PerRun, r.Point.need.PerRun)
		largest.Queued = max(largest.Queued, r.Point.need.Queued)
	}
	available, err := memory.Available()
	if err != nil {
		return 0, err
	}
	if x.Workers == 0 {
		// Half is left for congestion and for other programs.
		return min(virtual.AtOnce(x.Engine), largest.RunsIn(available/2), largest.Congested().RunsIn(available)), nil
	}
	return x.Workers, largest.Check(min(x.Workers, len(runs)), available, fmt.Sprintf("use --workers %d", largest.RunsIn(available)))
}

func (p *Point) describe(err error) error {
	if label := p.Label(); label != "" {
		return fmt.Errorf("at %.200s, %w", label, err)
	}
	return err
}
