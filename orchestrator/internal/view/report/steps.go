package report

import (
	"cmp"
	"fmt"
	"slices"

	"gselab/dashboards"
	"gselab/orchestrator/internal/run/results"
	prose "gselab/orchestrator/internal/view/why"
	"gselab/switchd/config/spelling"
	"gselab/traffic"
)

// maxStepGroups bounds the groups that get a figure of their steps.
const maxStepGroups = 50

// stepParts has compute, and then the kinds, with the one that says nothing last.
func stepParts() []dashboards.State {
	parts := []dashboards.State{{Key: "compute", Label: "compute"}}
	for _, kind := range slices.Concat(traffic.Kinds()[1:], traffic.Kinds()[:1]) {
		parts = append(parts, dashboards.State{Key: kind, Label: kind})
	}
	return parts
}

// steps returns nil unless some group is training or a trace in every run.
func steps(folder *results.Folder) *dashboards.Steps {
	all := &dashboards.Steps{Parts: stepParts()}
	for _, name := range folder.Run.Groups {
		var byRun []*results.StepSummary
		for _, scheme := range folder.Schemes {
			byRun = append(byRun, scheme.Summary.Groups[name].StepSummary)
		}
		if len(byRun) > 0 && !slices.Contains(byRun, nil) && len(all.Groups) < maxStepGroups {
			all.Groups = append(all.Groups, stepGroup(name, byRun, all.Parts))
		}
	}
	if all.Groups == nil {
		return nil
	}
	return all
}

func stepGroup(name string, byRun []*results.StepSummary, parts []dashboards.State) dashboards.StepGroup {
	group := dashboards.StepGroup{Name: name, Title: "Compute and exposed communication in a step of " + name, Figures: stepFigures(byRun)}
	for run, s := range byRun {
		bar := dashboards.Split{Run: run, IsJob: true, Ideal: tenths(s.IdealStepTimeNs)}
		if s.ComputeNs != nil {
			bar.Times = []float64{tenths(*s.ComputeNs)}
			for _, part := range parts[1:] {
				bar.Times = append(bar.Times, tenths(s.ExposedByKindNs[part.Key]))
			}
		}
		group.Bars = append(group.Bars, bar)
	}
	return group
}

func stepFigures(byRun []*results.StepSummary) (rows []dashboards.Counter) {
	texts := func(value func(*results.StepSummary) string) (all []string) {
		for _, s := range byRun {
			all = append(all, value(s))
		}
		return all
	}
	add := func(label, help string, value func(*results.StepSummary) string) {
		rows = append(rows, dashboards.Counter{Label: label, Help: help, Values: texts(value)})
	}
	// The runs of several folders may differ in what a lab fixes.
	fixed := func(value func(*results.StepSummary) string) string {
		return spelling.And(slices.Compact(texts(value)))
	}
	tokens := func(perSecond float64) string { return spelling.Rounded(perSecond, 4) }
	add("Mean step time", "over "+fixed(func(s *results.StepSummary) string { return spelling.Count(s.Steps, "step") }),
		func(s *results.StepSummary) string { return optional(s.StepTimeNs, duration) })
	add("Over the ideal", "of "+fixed(func(s *results.StepSummary) string { return duration(s.IdealStepTimeNs) }),
		func(s *results.StepSummary) string { return cmp.Or(prose.OverIdeal(s), "–") })
	if !slices.ContainsFunc(byRun, func(s *results.StepSummary) bool { return s.IdealTokensPerSecond == nil }) {
		add("Tokens a second", "ideally "+fixed(func(s *results.StepSummary) string { return tokens(*s.IdealTokensPerSecond) }),
			func(s *results.StepSummary) string { return optional(s.TokensPerSecond, tokens) })
	}
	add("Exposed communication", "", func(s *results.StepSummary) string { return optional(s.ExposedCommunicationNs, duration) })
	if !slices.ContainsFunc(byRun, (*results.StepSummary).HasKinds) {
		return rows
	}
	for _, part := range stepParts()[1:] {
		if !slices.ContainsFunc(byRun, func(s *results.StepSummary) bool { return s.BytesByKind[part.Key] > 0 }) {
			continue
		}
		sent := fixed(func(s *results.StepSummary) string { return size(s.BytesByKind[part.Key]) })
		add("of "+part.Key, "which sends "+sent+" in a step", func(s *results.StepSummary) string {
			if s.StepTimeNs == nil {
				return noFigure
			}
			return duration(s.ExposedByKindNs[part.Key])
		})
	}
	return rows
}

// stepPaths returns nil unless a run has explained a step of the group that is a chain of operations.
func stepPaths(name string, schemes []*results.Scheme) *dashboards.StepPaths {
	paths := &dashboards.StepPaths{Parts: stepParts()}
	isChain := false
	for run, scheme := range schemes {
		if scheme.Why == nil {
			continue
		}
		at := slices.IndexFunc(scheme.Why.Groups, func(g results.GroupWhy) bool { return g.Name == name && g.Step != nil })
		if at < 0 {
			continue
		}
		step := scheme.Why.Groups[at].Step
		isChain = isChain || prose.IsChain(step)
		paths.Title = "The critical path of " + prose.StepName(new(scheme.Summary.Groups[name])) + " of " + name
		paths.Chains = append(paths.Chains, chain(run, step, scheme.Summary.Faults))
		for _, k := range step.Kinds {
			what := k.Kind + ", " + spelling.Count(k.Operations, "operation")
			paths.Kinds = append(paths.Kinds, exposure(run, what, &k.Exposure))
		}
		for _, s := range step.Costliest {
			what := fmt.Sprintf("%s of %s among %d ranks, from %s, when %s came",
				prose.OperationName(s.Kind, s.Verb), size(s.SizeBytes), s.Ranks, duration(s.StartNs), s.LastToCome)
			row := exposure(run, what, &s.Exposure)
			row.Name = s.Name
			paths.Costliest = append(paths.Costliest, row)
		}
	}
	if !isChain {
		return nil
	}
	return paths
}

func exposure(run int, what string, e *results.Exposure) dashboards.Exposure {
	return dashboards.Exposure{
		Run: run, What: what, Time: duration(e.TimeNs), LineRate: duration(e.LineRateNs),
		Bottleneck: bottleneck(e.Cause), Cause: unbroken([]string{prose.Beyond(e)})[0],
	}
}

func chain(run int, step *results.StepWhy, faults []results.FaultImpact) dashboards.Chain {
	c, parts := dashboards.Chain{Run: run, Start: tenths(step.StartNs), Legs: []dashboards.Leg{}}, stepParts()
	for i := range faults[:min(len(faults), maxFaultMarkers)] {
		c.Faults = append(c.Faults, faultMarker(faults[i].Fault))
	}
	for i := range step.Chain {
		from := &step.Chain[i]
		leg := dashboards.Leg{Place: prose.LegPlace(from), Names: prose.LegNames(from), Start: tenths(from.StartNs)}
		if len(from.Stages) > 0 {
			leg.Stages = [2]int{slices.Min(from.Stages), slices.Max(from.Stages)}
		}
		for _, p := range from.Parts {
			part := slices.IndexFunc(parts, func(s dashboards.State) bool { return s.Key == p.Kind })
			leg.Parts = append(leg.Parts, dashboards.LegPart{Part: max(part, 0), Label: prose.PartName(p), Time: tenths(p.TimeNs)})
		}
		c.Legs = append(c.Legs, leg)
	}
	return c
}
