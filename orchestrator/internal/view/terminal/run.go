// Package terminal draws runs, campaigns and their progress as text.
package terminal

import (
	"fmt"
	"io"
	"strings"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/view/approximate"
	"gselab/switchd/config/spelling"
	"gselab/switchd/device"
)

// PrintRun prints what came of running a lab, of which plan is one scheme.
func PrintRun(w io.Writer, plan *engine.Plan, run *results.Run, summaries []*results.Summary) {
	fmt.Fprintf(w, "%s: %s; engine %s, seed %d\n\n", spelling.Printable(plan.Lab), Extent(plan), run.Engine, plan.Seed)
	if run.Approximate {
		printSkipped(w, summaries)
	}
	PrintSchemes(w, run, summaries)
	if len(run.Verdicts) > 0 {
		fmt.Fprintln(w)
		printVerdicts(w, run.Verdicts)
	}
}

const approximateHeading = "APPROXIMATE: fast-forwarded. Counters are extrapolated over what was skipped, and peaks leave it out.\n" +
	approximate.Doubt

func printSkipped(w io.Writer, summaries []*results.Summary) {
	fmt.Fprintln(w, approximateHeading)
	for _, s := range summaries {
		fmt.Fprintln(w, " ", s.Scheme, approximate.Skipped(s.FastForward))
	}
	fmt.Fprintln(w)
}

// PrintSchemes prints the schemes side by side, and then what each one's fabric did.
func PrintSchemes(w io.Writer, run *results.Run, summaries []*results.Summary) {
	printComparison(w, run, summaries)
	fmt.Fprintln(w)
	printFabric(w, summaries)
}

// Extent counts the nodes, flows and faults of a plan.
func Extent(plan *engine.Plan) string {
	nodes := map[device.Role]int64{}
	for id := range plan.Nodes {
		nodes[plan.Nodes[id].Role]++
	}
	parts := []string{spelling.Count(nodes[device.Host], "host"), spelling.Count(nodes[device.Switch], "switch")}
	if n := nodes[device.Controller]; n > 0 {
		parts = append(parts, spelling.Count(n, "controller"))
	}
	var flows int64
	for i := range plan.Flows {
		flows += plan.Flows[i].Messages()
	}
	parts = append(parts, spelling.Count(flows, "flow"))
	if len(plan.Faults) > 0 {
		parts = append(parts, spelling.Count(len(plan.Faults), "fault"))
	}
	return strings.Join(parts, ", ")
}

func printVerdicts(w io.Writer, verdicts []results.Verdict) {
	for _, v := range verdicts {
		outcome := v.Outcome
		if outcome == results.Failed {
			outcome = strings.ToUpper(outcome)
		}
		fmt.Fprintf(w, "%-7s  %s  (%s)\n", outcome, spelling.Printable(v.Expectation), spelling.Printable(v.Detail))
	}
}
