package why

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gselab/orchestrator/internal/run/results"
	"gselab/switchd/config/spelling"
)

// exposed says what the quickest scheme's step is made of, and which kind the slowest has more of.
func exposed(ranked []entrant) []string {
	// By less than this part of the step, a kind is not worth naming.
	const notable = 0.005
	quickest, slowest := ranked[0], ranked[len(ranked)-1]
	if quickest.Step == nil || slowest.Step == nil || quickest.summary.StepSummary == nil || len(quickest.Step.Kinds) == 0 {
		return nil
	}
	var kinds []string
	theirs := map[string]float64{}
	for i, k := range quickest.Step.Kinds {
		theirs[k.Kind] = k.TimeNs
		if i == 0 || k.TimeNs >= notable*quickest.time() {
			kinds = append(kinds, k.Kind+" "+spelling.Duration(k.TimeNs))
		}
	}
	byKind := " (" + strings.Join(kinds, ", ") + ")"
	if !quickest.summary.HasKinds() {
		byKind = ""
	}
	sentence := fmt.Sprintf("Under %s, %s took %s, with %s of communication on its critical path%s that needs %s at line rate.",
		quickest.scheme, StepName(&quickest.summary), spelling.Duration(quickest.time()),
		spelling.Duration(quickest.time()-quickest.ComputeNs), byKind, spelling.Duration(quickest.IdealNs))
	// The summary's exposed time is less than that on the path by this much.
	if hidden := quickest.summary.IdealStepTimeNs - quickest.ComputeNs; hidden >= notable*(quickest.time()-quickest.ComputeNs) {
		sentence += fmt.Sprintf(" Compute hides %s of it, which leaves %s exposed.",
			spelling.Duration(hidden), spelling.Duration(quickest.time()-quickest.summary.IdealStepTimeNs))
	}
	var more []string
	for _, k := range slowest.Step.Kinds {
		if k.TimeNs-theirs[k.Kind] >= notable*slowest.time() {
			more = append(more, spelling.Duration(k.TimeNs-theirs[k.Kind])+" more of "+k.Kind)
		}
	}
	if len(more) == 0 || byKind == "" {
		return []string{sentence}
	}
	return []string{sentence, "Against that, " + slowest.scheme + " had " + spelling.And(more) + "."}
}

// onlyComputed says that no scheme had communication on the step's critical path.
func onlyComputed(ranked []entrant) bool {
	return !slices.ContainsFunc(ranked, func(e entrant) bool { return e.Step == nil || len(e.Step.Kinds) > 0 })
}

// StepName is such as "the step" or "the slowest iteration", for the part of a group that is explained.
func StepName(group *results.GroupSummary) string {
	several := len(group.Jobs) > 1 || len(group.Jobs) == 1 && len(group.Jobs[0].IterationNs) > 1
	switch {
	case group.StepSummary != nil && several:
		return "the slowest step"
	case group.StepSummary != nil:
		return "the step"
	case several:
		return "the slowest iteration"
	}
	return "the job"
}

// LegPlace is such as "stage 2, to h16".
func LegPlace(leg *results.Leg) string {
	if len(leg.Stages) == 0 {
		return "to " + leg.Host
	}
	return route("stage", numbers(leg.Stages)) + ", to " + leg.Host
}

// PartName is such as "compute" or "64 × tp all-reduce".
func PartName(p results.LegPart) string {
	if p.Kind == "" || p.Operations == 1 {
		return OperationName(p.Kind, p.Verb)
	}
	return strconv.Itoa(p.Operations) + " × " + OperationName(p.Kind, p.Verb)
}

// OperationName leaves out a kind that says nothing.
func OperationName(kind, verb string) string {
	if kind == "" || kind == results.OtherKind {
		return verb
	}
	return kind + " " + verb
}

// LegNames is such as "forward, layer 1 … backward, layer 1". It is empty if its operations have no names.
func LegNames(leg *results.Leg) string {
	names := slices.DeleteFunc([]string{leg.First, leg.Last}, func(name string) bool { return name == "" })
	return strings.Join(slices.Compact(names), " … ")
}

// Route is such as "stages 0 → 1 → 0", or the same of hosts.
func Route(step *results.StepWhy) string {
	var stages, hosts []string
	for _, leg := range step.Chain {
		stages, hosts = append(stages, numbers(leg.Stages)...), append(hosts, leg.Host)
	}
	if len(stages) == 0 {
		return route("host", hosts)
	}
	return route("stage", stages)
}

// route leaves out the middle of a long one.
func route(noun string, places []string) string {
	const atEachEnd = 6
	places = slices.Compact(places)
	if len(places) > 2*atEachEnd+1 {
		places = slices.Replace(places, atEachEnd, len(places)-atEachEnd, "…")
	}
	if len(places) > 1 {
		noun += "s"
	}
	return noun + " " + strings.Join(places, " → ")
}

func numbers(all []int) (texts []string) {
	for _, n := range all {
		texts = append(texts, strconv.Itoa(n))
	}
	return texts
}

// Beyond says on what communication spent its time beyond line rate.
func Beyond(e *results.Exposure) string {
	if e.Cause.Kind == "" {
		return "next to nothing"
	}
	return e.Cause.Text
}

// SketchNote says of a group that is Sketched where its rows are.
func SketchNote(group *results.GroupSummary) string {
	rows := "each collective and send"
	if group.CollectivesLeftOut > 0 {
		rows = "the first " + spelling.Count(int64(results.MostCollectives), "collective") + " and sends"
	}
	return fmt.Sprintf("Its %s are more than flow_rows, so %s has none of them and their percentiles are within 0.1%%. "+
		"%s has a row for %s.", spelling.Count(group.Flows, "flow"), results.FlowsFile, results.CollectivesFile, rows)
}

// OverIdeal is such as "+5.7%" or "2.4×". It is empty for steps that did not all end, or that have no compute.
func OverIdeal(s *results.StepSummary) string {
	if s.StepTimeNs == nil || s.IdealStepTimeNs <= 0 {
		return ""
	}
	ratio := *s.StepTimeNs / s.IdealStepTimeNs
	if ratio >= 2 {
		return spelling.Rounded(ratio, 3) + "×"
	}
	return fmt.Sprintf("%+.1f%%", 100*(ratio-1))
}

// IsChain says that a path has enough to show. The split by states says all of one collective with its compute.
func IsChain(step *results.StepWhy) bool { return step.Operations > 2 && len(step.Costliest) > 0 }
