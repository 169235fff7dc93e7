package terminal

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/dustin/go-humanize"

	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/view/why"
	"gselab/switchd/config/spelling"
)

// mostLegs bounds the chain that is printed. The report has more.
const mostLegs = 12

// explainedStep is one scheme's explanation of a group that has a Step.
type explainedStep struct {
	scheme string
	*results.GroupWhy
}

// printStepPaths prints the kinds of every scheme, and the chain of the slowest, unless the path is a collective or two.
func printStepPaths(w io.Writer, steps []explainedStep) {
	if !slices.ContainsFunc(steps, func(s explainedStep) bool { return why.IsChain(s.Step) }) {
		return
	}
	printKinds(w, steps)
	slowest := slices.MaxFunc(steps, func(a, b explainedStep) int { return cmp.Compare(*a.TimeNs, *b.TimeNs) })
	printChain(w, slowest)
	printCostliest(w, slowest.Step)
}

func printKinds(w io.Writer, steps []explainedStep) {
	rows := [][]string{{"scheme", "kind", "operations", "on the path", "at line rate", "bottleneck", "spent beyond line rate"}}
	for _, s := range steps {
		scheme := s.scheme
		for _, k := range s.Step.Kinds {
			rows = append(rows, []string{
				scheme, k.Kind, humanize.Comma(int64(k.Operations)), spelling.Duration(k.TimeNs), spelling.Duration(k.LineRateNs),
				k.Cause.Link, why.Beyond(&k.Exposure),
			})
			scheme = ""
		}
	}
	fmt.Fprintln(w)
	printRuled(w, "  ", rows, func(column int) bool { return column < 2 || column > 4 })
}

func printChain(w io.Writer, s explainedStep) {
	fmt.Fprintf(w, "\n  %s\n", spelling.Printable(fmt.Sprintf("The critical path under %s, in step %d of job %d: %s, through %s",
		s.scheme, s.Step.Step+1, s.Step.Job, spelling.Count(s.Step.Operations, "operation"), why.Route(s.Step))))
	var kinds []string
	for _, k := range s.Step.Kinds {
		if k.Operations > 0 {
			kinds = append(kinds, k.Kind)
		}
	}
	rows := [][]string{slices.Concat([]string{"from", "takes", "compute"}, kinds, []string{"where", "its last operation"})}
	for _, leg := range results.Shortened(s.Step.Chain, mostLegs) {
		row := []string{spelling.Duration(leg.StartNs), spelling.Duration(leg.TimeNs), timeOfKind(&leg, "")}
		for _, kind := range kinds {
			row = append(row, timeOfKind(&leg, kind))
		}
		rows = append(rows, append(row, why.LegPlace(&leg), leg.Last))
	}
	printRuled(w, "  ", rows, func(column int) bool { return column > 2+len(kinds) })
}

// timeOfKind counts the operations, if they are several and not compute.
func timeOfKind(leg *results.Leg, kind string) string {
	operations, time := 0, 0.0
	for _, part := range leg.Parts {
		if part.Kind == kind {
			operations, time = operations+part.Operations, time+part.TimeNs
		}
	}
	switch {
	case operations == 0:
		return ""
	case operations == 1 || kind == "":
		return spelling.Duration(time)
	}
	return fmt.Sprintf("%d in %s", operations, spelling.Duration(time))
}

func printCostliest(w io.Writer, step *results.StepWhy) {
	fmt.Fprintln(w, "\n  Its longest communication")
	rows := [][]string{{"from", "takes", "at line rate", "last to come", "cause", "operation"}}
	for _, s := range step.Costliest {
		what, cause := fmt.Sprintf("%s of %s, %d ranks", why.OperationName(s.Kind, s.Verb), size(s.SizeBytes), s.Ranks), ""
		if s.Name != "" {
			what += ": " + s.Name
		}
		if s.Cause.Kind != "" {
			cause = s.Cause.Kind + " at " + s.Cause.Link
		}
		rows = append(rows, []string{
			spelling.Duration(s.StartNs), spelling.Duration(s.TimeNs), spelling.Duration(s.LineRateNs), s.LastToCome, cause, what,
		})
	}
	printRuled(w, "  ", rows, func(column int) bool { return column > 2 })
}
