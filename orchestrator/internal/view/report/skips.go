package report

import (
	"gselab/dashboards"
	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/view/approximate"
)

// approximation is nil if every run is exact.
func approximation(schemes []*results.Scheme) *dashboards.Approximation {
	a := &dashboards.Approximation{Caveat: approximate.Caveat, Skips: make([][]dashboards.Skip, len(schemes))}
	var exact []string
	for i, scheme := range schemes {
		s := &scheme.Summary
		if s.FastForward == nil {
			exact = append(exact, s.Scheme+" is exact")
			continue
		}
		a.Lines = append(a.Lines, s.Scheme+" "+approximate.Skipped(s.FastForward))
		for _, stretch := range s.FastForward.Stretches {
			a.Skips[i] = append(a.Skips[i], dashboards.Skip{From: stretch.FromNs, Until: stretch.UntilNs, Skipped: stretch.SkippedNs})
		}
	}
	if len(exact) == len(schemes) {
		return nil
	}
	a.Lines = append(a.Lines, exact...)
	return a
}
