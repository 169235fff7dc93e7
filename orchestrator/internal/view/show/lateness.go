package show

import (
	"fmt"

	"gselab/orchestrator/internal/live"
	"gselab/switchd/config/spelling"
	"gselab/switchd/units"
)

// Lateness says in one line how late a scheme's nodes have been.
func Lateness(l live.Lateness) string {
	if l.Worst == 0 {
		return l.Scheme + ": no event has been late"
	}
	line := fmt.Sprintf("%s: half of all events within %v of their time, 99%% within %v, the worst %v at %s",
		l.Scheme, units.Round(l.Within(0.5)), units.Round(l.Within(0.99)), units.Round(l.Worst), spelling.Printable(l.WorstNode))
	if l.Overruns > 0 {
		line += fmt.Sprintf("; %s lost unread, so lower real_time.rate", spelling.Count(int(l.Overruns), "frame"))
	}
	return line
}

func realTimeAsJSON(l live.Inspection) map[string]any {
	schemes := map[string]any{}
	for _, late := range l.Status.Lateness {
		schemes[late.Scheme] = map[string]any{
			"events": late.Count(), "median_ns": late.Within(0.5).Nanoseconds(), "p99_ns": late.Within(0.99).Nanoseconds(),
			"worst_ns": late.Worst.Nanoseconds(), "worst_node": late.WorstNode, "overrun_frames": late.Overruns,
		}
	}
	return map[string]any{"rate_bps": int64(l.RealTime.Rate), "divisor": l.RealTime.Divisor, "lateness": schemes}
}
