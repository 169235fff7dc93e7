package terminal

import (
	"fmt"

	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/spec/spelling"
)

// describeFaults gives a line for each of the first faults.
func describeFaults(s *results.Summary) (lines []string) {
	const mostShown = 6
	for _, f := range s.Faults[:min(len(s.Faults), mostShown)] {
		cost := fmt.Sprintf("%s lost, %s hurt, dip %.0f%%, ",
			spelling.Count(f.FramesLost, "frame"), spelling.Count(f.FlowsHurt, "flow"), 100*f.Dip)
		switch {
		case f.AtNs >= s.LabTimeNs:
			cost = "the run had ended"
		case f.RecoveryNs == nil:
			cost += "never recovered"
		case *f.RecoveryNs == 0:
			cost += "no shortfall"
		case f.AtTheEnd:
			cost += fmt.Sprintf("short for %s µs, until the traffic ended", figure(f.RecoveryNs, 1e-3))
		default:
			cost += fmt.Sprintf("recovered in %s µs", figure(f.RecoveryNs, 1e-3))
		}
		if f.ShareBefore < results.Recovered {
			cost += fmt.Sprintf(" (goodput was already down to %.0f%%)", 100*f.ShareBefore)
		}
		lines = append(lines, fmt.Sprintf("%s %s at %s µs: %s", f.Kind, f.Target, figure(&f.AtNs, 1e-3), cost))
	}
	if more := len(s.Faults) - mostShown; more > 0 {
		lines = append(lines, fmt.Sprintf("and %s, listed in %s", spelling.Count(more, "more fault"), results.FaultsFile))
	}
	return lines
}

// describeStall gives the diagnosis, and says who is paused by whom.
func describeStall(s *results.Summary) []string {
	const mostShown = 8
	if !s.Stalled {
		return nil
	}
	if s.Diagnosis == results.NothingCanStart {
		return []string{fmt.Sprintf("STALLED at %s µs: no more flows can start", figure(&s.LabTimeNs, 1e-3))}
	}
	lines, pauses := []string{fmt.Sprintf("ENDED at %s µs by a %s", figure(&s.LabTimeNs, 1e-3), s.Diagnosis)}, s.Pauses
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
