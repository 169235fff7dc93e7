package terminal

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/run/accuracy"
	"gselab/orchestrator/internal/view/approximate"
	"gselab/switchd/config/spelling"
)

// PrintAccuracy prints what fast-forward made of a lab beside the exact results. The plan is that of any scheme.
func PrintAccuracy(w io.Writer, plan *engine.Plan, schemes []accuracy.Scheme) {
	fmt.Fprintf(w, "%s: %s; seed %d; fast-forward against the exact run\n", spelling.Printable(plan.Lab), Extent(plan), plan.Seed)
	rows := [][]string{{"scheme", "group", "figure", "exact", "fast", "error"}}
	for _, s := range schemes {
		name := s.Name
		for _, f := range s.Figures {
			group := cmp.Or(spelling.Printable(f.Group), "(all)")
			rows = append(rows, []string{name, group, f.Name, timeOrMissing(f.ExactNs), timeOrMissing(f.FastNs), deviationText(f)})
			name = ""
		}
	}
	printGrid(w, rows, 3)
	fmt.Fprintln(w)
	for _, s := range schemes {
		fmt.Fprintf(w, "%s took %s s of wall time exactly and %s s fast, a speed-up of %.1f×; it %s\n", s.Name,
			figure(&s.Exact.Seconds, 1), figure(&s.Fast.Seconds, 1), s.Exact.Seconds/s.Fast.Seconds,
			approximate.Skipped(s.Fast.Summary.FastForward))
	}
	if len(schemes) > 1 {
		fmt.Fprintln(w)
		printSwaps(w, schemes)
	}
}

func timeOrMissing(ns *float64) string {
	if ns == nil {
		return missingFigure
	}
	return timeFigure(ns)
}

func deviationText(f accuracy.Figure) string {
	share, known := f.Deviation()
	if !known {
		return missingFigure
	}
	return strings.Replace(fmt.Sprintf("%+.2f%%", 100*share), "-0.00", "+0.00", 1)
}

func printSwaps(w io.Writer, schemes []accuracy.Scheme) {
	swaps, pairs := accuracy.Swaps(schemes)
	apart := spelling.Percent(accuracy.Apart)
	switch {
	case pairs == 0:
		fmt.Fprintf(w, "No two valid runs differ by over %s in a job or step time, so there is no order to keep.\n", apart)
	case len(swaps) == 0:
		fmt.Fprintf(w, "No two schemes that differ by over %s in a job or step time changed places.\n", apart)
	}
	for _, s := range swaps {
		figure := "the " + s.Figure
		if s.Group != "" {
			figure += " of " + spelling.Printable(s.Group)
		}
		fmt.Fprintf(w, "CHANGED PLACES: by %s, %s takes over %s longer than %s in the exact run, and no longer in the fast one.\n",
			figure, s.Slower, apart, s.Quicker)
	}
}
