package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"gselab/dashboards"
	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/view/why"
	"gselab/switchd/config/spelling"
)

const maxFailureReasons = 3

func groups(folder *results.Folder) []dashboards.Group {
	points := pointsPerCDF(len(folder.Run.Groups) * len(folder.Schemes))

	var all []dashboards.Group
	for _, name := range folder.Run.Groups {
		entrants := make([]entrant, len(folder.Schemes))
		var longest float64
		failures := map[string]bool{}
		for i, scheme := range folder.Schemes {
			entrants[i] = entrant{scheme.Summary.Scheme, scheme.Summary.Valid, scheme.Summary.Groups[name]}
			if time := entrants[i].time(); time != nil {
				longest = max(longest, *time)
			}
			maps.Copy(failures, scheme.Digests.Of(name).Failures)
		}
		verdict := judge(entrants)
		if folder.Schemes[0].Summary.InvalidReason == engine.RealTimeNotComparable {
			verdict.headline, verdict.details = "Not ranked", []string{"The lab ran in real time, so its times are those of the machine."}
		}
		group := dashboards.Group{
			Name: name, Traffic: describeFlows(folder.Schemes[0].Digests.Of(name)), Verdict: verdict.headline,
			IsJob: len(entrants[0].Jobs) > 0, Details: details(entrants),
			Detail: strings.Join(append(verdict.details, describeFailures(failures)...), " "),
		}
		if first := &entrants[0].GroupSummary; first.Sketched {
			group.Traffic = spelling.Count(first.Flows, "flow") + ", " + size(first.OfferedBytes) + " in all"
			group.Detail = strings.TrimSpace(group.Detail + " " + why.SketchNote(first))
		}
		for i, e := range entrants {
			result := dashboards.GroupResult{
				Flows:  flowCounts(e.FlowsCompleted, e.FlowsFailed, e.FlowsUnfinished),
				Median: optional(e.FCTP50Ns, duration), P99: optional(e.time(), duration), Slowdown: optional(e.SlowdownP99, factor),
				Best: slices.Contains(verdict.best, e.scheme),
				CDF:  cdfOf(folder.Schemes[i], name, points),
			}
			if e.Flows == 0 && e.StepSummary != nil {
				result.Median, result.Slowdown = "–", "–"
			}
			result.BySize = sizeClasses(e.SlowdownBySize)
			if e.time() != nil && longest > 0 {
				result.Bar = *e.time() / longest
			}
			group.Results = append(group.Results, result)
		}
		all = append(all, group)
	}
	return all
}

func sizeClasses(buckets []results.SizeBucket) (classes []dashboards.SizeClass) {
	for _, b := range buckets {
		classes = append(classes, dashboards.SizeClass{UpToBytes: b.UpToBytes, Median: b.SlowdownP50, P99: b.SlowdownP99})
	}
	return classes
}

// describeFlows gives, for instance, "5 flows of 1 MB, 5 hosts → h0".
func describeFlows(group *results.Digest) string {
	if group.Flows == 0 {
		return "no flows"
	}
	hosts := func(set map[string]bool) string {
		if len(set) == 1 {
			return slices.Collect(maps.Keys(set))[0]
		}
		return spelling.Count(len(set), "host")
	}
	return fmt.Sprintf("%s of %s, %s → %s", spelling.Count(group.Flows, "flow"),
		between(group.SmallestBytes, group.LargestBytes, size), hosts(group.Sources), hosts(group.Destinations))
}

func describeFailures(reasons map[string]bool) []string {
	if len(reasons) == 0 {
		return nil
	}
	return []string{"Why flows failed: " + strings.Join(abridged(slices.Sorted(maps.Keys(reasons)), maxFailureReasons), "; ") + "."}
}
