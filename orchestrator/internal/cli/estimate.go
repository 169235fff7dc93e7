package cli

import (
	"fmt"
	"io"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/run"
	"gselab/orchestrator/internal/run/effort"
	"gselab/orchestrator/internal/spec/lab"
	"gselab/orchestrator/internal/view/terminal"
)

const rangeNote = "The lower time is for traffic that all settles, and the higher for traffic that never does."

// estimateTimes returns how long each scheme takes in virtual time, with its twins. The plan is that of any of them.
func estimateTimes(l *lab.Lab, plan *engine.Plan, threads int) (schemes []string, times []effort.Span) {
	for i := range l.Schemes {
		once := effort.Of(plan, &l.Schemes[i].Settings).Time(plan.Fast, threads)
		schemes, times = append(schemes, l.Schemes[i].Name), append(times, once.Times(effort.Runs(plan)))
	}
	return schemes, times
}

func printTimes(w io.Writer, l *lab.Lab, plan *engine.Plan) {
	fmt.Fprintf(w, "  time on one core: %s\n", terminal.DescribeTimes(estimateTimes(l, plan, 1)))
	if plan.Fast {
		fmt.Fprintln(w, "   ", rangeNote)
	}
}

// beginRun returns the progress of a lab's run, and gives the estimate of one that may be too long to sit and wait for.
func beginRun(c console, l *lab.Lab, first *engine.Plan, inVirtualTime bool) run.Progress {
	const longSeconds = 600
	schemes, times := estimateTimes(l, first, 1)
	var total effort.Span
	for _, each := range times {
		total = total.Plus(each)
	}
	if total.Most >= longSeconds {
		announceLongRun(c.stderr, terminal.DescribeTimes(schemes, times), first.Fast)
	}
	progress := terminal.NewProgress(c.stderr, len(schemes))
	if inVirtualTime {
		progress.Expect(times)
	}
	return progress
}

func announceLongRun(w io.Writer, times string, fast bool) {
	if fast {
		fmt.Fprintf(w, "On one core this run takes %s.\n%s\n", times, rangeNote)
	} else {
		fmt.Fprintf(w, "This is a long run. On one core, in virtual time, it takes %s.\n", times)
		fmt.Fprintln(w, "--fast may shorten it, for approximate results.")
	}
	fmt.Fprintln(w, "Ctrl-C ends it, and keeps the results so far.")
}
