package cli

import (
	"fmt"
	"io"
	"runtime"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/engine/virtual"
	"gselab/orchestrator/internal/run"
	"gselab/orchestrator/internal/run/effort"
	"gselab/orchestrator/internal/spec/lab"
	"gselab/orchestrator/internal/view/terminal"
	"gselab/switchd/config/spelling"
)

const rangeNote = "The lower time is for traffic that all settles, and the higher for traffic that never does."

// timeEstimate is how long a lab takes in virtual time on this machine.
type timeEstimate struct {
	schemes []string
	// alone and here are by scheme, with its twins: on one core, and with the threads that it gets here.
	alone, here     []effort.Span
	atOnce, threads int
}

// estimateTime takes the plan of any scheme.
func estimateTime(l *lab.Lab, plan *engine.Plan, e virtual.Engine) timeEstimate {
	t := timeEstimate{atOnce: min(len(l.Schemes), l.Need().AtOnce(), virtual.AtOnce(e))}
	t.threads = min(e.ThreadsAmong(t.atOnce, len(plan.Links)), runtime.GOMAXPROCS(0))
	for i := range l.Schemes {
		cost, runs := effort.Of(plan, &l.Schemes[i].Settings), effort.Runs(plan)
		t.schemes = append(t.schemes, l.Schemes[i].Name)
		t.alone = append(t.alone, cost.Time(plan.Fast, 1).Times(runs))
		t.here = append(t.here, cost.Time(plan.Fast, t.threads).Times(runs))
	}
	return t
}

func (t *timeEstimate) whole() effort.Span { return effort.SideBySide(t.here, t.atOnce) }

func (t *timeEstimate) describeWhole() string {
	return fmt.Sprintf("%s in all, as %s at a time with %s",
		terminal.DescribeSpan(t.whole()), spelling.Count(t.atOnce, "scheme"), spelling.Count(t.threads, "thread"))
}

func printTimes(w io.Writer, l *lab.Lab, plan *engine.Plan, e virtual.Engine) {
	t := estimateTime(l, plan, e)
	fmt.Fprintln(w, "  time on one core:", terminal.DescribeTimes(t.schemes, t.alone))
	if t.whole().Most < 1 {
		return
	}
	fmt.Fprintln(w, "  time on this machine:", t.describeWhole())
	if plan.Fast {
		fmt.Fprintln(w, "   ", rangeNote)
	}
}

// beginRun returns the progress of a lab's run, and gives the estimate of one that may be too long to sit and wait for.
func beginRun(c console, l *lab.Lab, first *engine.Plan, choice engine.Choice) run.Progress {
	const longSeconds = 600
	t := estimateTime(l, first, virtual.Like(choice.Virtual))
	if t.whole().Most >= longSeconds {
		if first.Fast {
			fmt.Fprintf(c.stderr, "This run takes %s.\n%s\n", t.describeWhole(), rangeNote)
		} else {
			fmt.Fprintf(c.stderr, "This is a long run. In virtual time it takes %s.\n", t.describeWhole())
		}
		fmt.Fprintln(c.stderr, "Ctrl-C ends it, and keeps the results so far.")
	}
	progress := terminal.NewProgress(c.stderr, len(t.schemes))
	if choice.Name == engine.Virtual || first.Fast {
		progress.Expect(t.here)
	}
	return progress
}
