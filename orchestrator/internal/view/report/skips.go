package report

import (
	"slices"

	"gselab/dashboards"
	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/view/approximate"
)

// approximation is nil if every run is exact.
func approximation(schemes []*results.Scheme) *dashboards.Approximation {
	a := &dashboards.Approximation{Caveat: approximate.Caveat + " " + approximate.Doubt, Skips: make([][]dashboards.Skip, len(schemes))}
	var exact []string
	for i, scheme := range schemes {
		s := &scheme.Summary
		if s.FastForward == nil {
			exact = append(exact, s.Scheme+" is exact")
			continue
		}
		a.Lines = append(a.Lines, s.Scheme+" "+approximate.Skipped(s.FastForward))
		a.Skips[i] = ownSkips(scheme)
	}
	if len(exact) == len(schemes) {
		return nil
	}
	a.Lines = append(a.Lines, exact...)
	return a
}

func ownSkips(scheme *results.Scheme) []dashboards.Skip {
	if f := scheme.Summary.FastForward; f != nil {
		return skips(f.Stretches)
	}
	return nil
}

// twinSkips is by run, and is nil if every run is exact. A run without faults is its own twin.
func twinSkips(schemes []*results.Scheme) (all [][]dashboards.Skip) {
	if !slices.ContainsFunc(schemes, func(s *results.Scheme) bool { return s.Summary.Approximate }) {
		return nil
	}
	for _, scheme := range schemes {
		if twin := scheme.Series.WithoutFaults; twin != nil {
			all = append(all, skips(twin.Stretches))
		} else {
			all = append(all, ownSkips(scheme))
		}
	}
	return all
}

func skips(stretches []results.Stretch) (all []dashboards.Skip) {
	for _, s := range stretches {
		all = append(all, dashboards.Skip{From: s.FromNs, Until: s.UntilNs, Skipped: s.SkippedNs})
	}
	return all
}
