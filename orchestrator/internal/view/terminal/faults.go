package terminal

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"gselab/orchestrator/internal/run/results"
	"gselab/switchd/config/spelling"
)

// describeFaults says what the faults cost together, and then gives a line for each of the first.
func describeFaults(s *results.Summary) (lines []string) {
	const mostShown = 6
	if len(s.Faults) > 0 && s.HasTwin() {
		lines = append([]string{describeCost(s)}, describeGroupCosts(s)...)
	}
	for i := range s.Faults[:min(len(s.Faults), mostShown)] {
		f := &s.Faults[i]
		lines = append(lines, fmt.Sprintf("%s %s at %s: %s", f.Kind, f.Target, timeFigure(&f.AtNs), describeImpact(s, f)))
	}
	if more := len(s.Faults) - mostShown; more > 0 {
		lines = append(lines, fmt.Sprintf("and %s, listed in %s", spelling.Count(more, "more fault"), results.FaultsFile))
	}
	return lines
}

func describeCost(s *results.Summary) string {
	faults, them := "the fault", "it"
	if len(s.Faults) > 1 {
		faults, them = "the faults", "them"
	}
	delayed := describeDelayed(*s.FlowsDelayed, s.FlowsCompleted+s.FlowsFailed+s.FlowsUnfinished)
	for _, g := range s.Groups {
		// It is not known which of a sketched group's messages were delayed.
		if g.Sketched && g.FlowsDelayed != nil && *g.FlowsDelayed > 0 {
			delayed = "about " + delayed
			break
		}
	}
	if *s.FlowDelayMaxNs > 0 && s.JobTimeNs != nil {
		delayed += fmt.Sprintf(", by up to %s", timeFigure(s.FlowDelayMaxNs))
	}
	without := timeFigure(s.JobTimeWithoutFaultsNs)
	switch {
	case s.JobTimeWithoutFaultsNs == nil && *s.FlowsDelayed == 0:
		return fmt.Sprintf("no cost in time can be given, as the job does not complete without %s", faults)
	case s.JobTimeWithoutFaultsNs == nil:
		return fmt.Sprintf("the job does not complete without %s; %s or lost", faults, delayed)
	case s.JobTimeNs == nil:
		return fmt.Sprintf("%s kept the job from completing, which takes %s without %s; %s or lost", faults, without, them, delayed)
	case *s.FaultCostNs == 0:
		return fmt.Sprintf("%s cost the job no time; %s", faults, delayed)
	}
	return fmt.Sprintf("%s %s: %.2f× the %s without %s; %s", faults, costText(*s.FaultCostNs), *s.FaultSlowdown, without, them, delayed)
}

func describeDelayed(delayed, flows int64) string {
	if delayed == 0 {
		return "no flow delayed"
	}
	return fmt.Sprintf("%s of %s delayed", humanize.Comma(delayed), spelling.Count(flows, "flow"))
}

func costText(ns float64) string {
	verb := "cost"
	if ns < 0 {
		verb = "saved"
	}
	return fmt.Sprintf("%s %s", verb, timeFigure(new(math.Abs(ns))))
}

// describeGroupCosts names the groups that ended at another time, since the job time shows only the last to end.
func describeGroupCosts(s *results.Summary) []string {
	const mostShown = 4
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(s.Groups)) {
		switch g := s.Groups[name]; {
		case g.JobTimeNs == nil && g.JobTimeWithoutFaultsNs != nil:
			parts = append(parts, spelling.Printable(name)+" incomplete")
		case g.FaultCostNs != nil && *g.FaultCostNs > 0:
			parts = append(parts, fmt.Sprintf("%s %s later", spelling.Printable(name), timeFigure(g.FaultCostNs)))
		case g.FaultCostNs != nil && *g.FaultCostNs < 0:
			parts = append(parts, fmt.Sprintf("%s %s earlier", spelling.Printable(name), timeFigure(new(-*g.FaultCostNs))))
		}
	}
	if len(s.Groups) < 2 || len(parts) == 0 {
		return nil
	}
	if more := len(parts) - mostShown; more > 0 {
		parts = append(parts[:mostShown], fmt.Sprintf("and %d more", more))
	}
	return []string{"by group: " + strings.Join(parts, ", ")}
}

func describeImpact(s *results.Summary, f *results.FaultImpact) string {
	if f.AtNs >= s.LabTimeNs {
		return "the run had ended"
	}
	parts := []string{spelling.Count(f.FramesLost, "frame") + " lost", spelling.Count(f.FlowsHurt, "flow") + " hurt"}
	if len(s.Faults) > 1 && f.CostNs != nil {
		parts = slices.Insert(parts, 0, costText(*f.CostNs))
	}
	if !s.HasTwin() {
		return strings.Join(parts, ", ")
	}
	dip, recovery := fmt.Sprintf("dip %.0f%%", math.Max(1, 100*f.Dip)), timeFigure(f.RecoveryNs)
	if f.Dip == 0 {
		dip = "no dip"
	}
	parts = append(parts, dip)
	switch {
	case f.RecoveryNs == nil:
		parts = append(parts, "never recovered")
	case f.AtTheEnd:
		parts = append(parts, fmt.Sprintf("short for %s, until the traffic ended", recovery))
	case *f.RecoveryNs > 0:
		parts = append(parts, fmt.Sprintf("recovered in %s", recovery))
	}
	if f.Overlaps && f.FlowsDelayed == nil {
		return strings.Join(parts, ", ") + " (with another fault)"
	}
	return strings.Join(parts, ", ")
}

// describeStall gives the diagnosis, and says who is paused by whom.
func describeStall(s *results.Summary) []string {
	const mostShown = 8
	if !s.Stalled {
		return nil
	}
	if s.Diagnosis == results.NothingCanStart {
		return []string{fmt.Sprintf("STALLED at %s: no more flows can start", timeFigure(&s.LabTimeNs))}
	}
	lines, pauses := []string{fmt.Sprintf("ENDED at %s by a %s", timeFigure(&s.LabTimeNs), s.Diagnosis)}, s.Pauses
	if s.Deadlock != nil {
		pauses = s.Deadlock
	}
	pauses = pauses[:min(len(pauses), mostShown)]
	for _, pause := range pauses {
		lines = append(lines, pause.String())
	}
	if more := len(s.Pauses) - len(pauses); more > 0 {
		lines = append(lines, "and "+spelling.Count(more, "more paused port")+", listed under pauses in "+results.SummaryFile)
	}
	if s.Excuse != "" {
		lines = append(lines, s.Excuse)
	}
	return lines
}
