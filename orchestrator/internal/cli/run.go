package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"runtime/pprof"
	"slices"

	"github.com/spf13/cobra"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/engine/heap"
	"gselab/orchestrator/internal/run"
	"gselab/orchestrator/internal/run/accuracy"
	"gselab/orchestrator/internal/run/comparison"
	"gselab/orchestrator/internal/spec/input"
	"gselab/orchestrator/internal/spec/lab"
	"gselab/orchestrator/internal/view/terminal"
	"gselab/switchd/config/spelling"
)

// defaultParent holds the result folders of runs that name none.
const defaultParent = "results"

var explainChoices = []string{comparison.ExplainAuto, comparison.ExplainAlways, comparison.ExplainNever}

type runFlags struct {
	labFlags
	dir, engine, cpuProfile string
	explain                 string
	force, fastCheck        bool
	threads                 int
	slowdown                float64
}

func runCommand(c console, e engines) *cobra.Command {
	var f runFlags
	command := &cobra.Command{
		Use:   "run LAB",
		Short: "Run each scheme of a lab on the same traffic and faults, and compare them",
		Long: `Run each scheme of a lab on the same traffic and faults, print the comparison,
and write the results and a report. LAB is a file or the name of a built-in lab.`,
		Example: `  gselab run demo
  gselab run mine.yaml -o out --scheme gse,roce-pfc --set topology.spines=4
  gselab run mine.yaml --fast
  sudo gselab run demo --engine containers --capture leaf0-spine0`,
		RunE: func(command *cobra.Command, args []string) error {
			if err := f.check(command); err != nil {
				return input.Bad(err)
			}
			heap.Expect(heap.Usual)
			l, plan, err := f.loadWithPlan(c, command, args[0])
			if err != nil {
				return err
			}
			return profiled(f.cpuProfile, func() error { return f.run(command.Context(), c, e.withThreads(f.threads), l, plan) })
		},
	}
	f.addTo(command)
	flags := command.Flags()
	flags.StringVarP(&f.dir, "output", "o", "",
		"write the results to `DIR`, which must be new or empty (default: a new folder under ./results)")
	flags.BoolVar(&f.force, "force", false, "accept a DIR that is not empty, and replace what an earlier run wrote there")
	addEngineFlag(command, &f.engine)
	addThreadsFlag(command, &f.threads)
	flags.StringSliceVar(&f.overrides.Capture, "capture", nil, "record `LINK` in SCHEME/LINK.pcapng; may be repeated")
	flags.Float64Var(&f.slowdown, "slowdown", 0, "pace containers at `N` seconds per second of lab time (default: as fast as they go)")
	flags.StringVar(&f.explain, "explain", comparison.ExplainAuto,
		"`WHEN` to say where the time went: always, never, or auto: if the run is small")
	addFastFlag(command, &f.overrides.Fast)
	flags.BoolVar(&f.fastCheck, "fast-check", false, "run both with --fast and without, into DIR/fast and DIR/exact, and print the error")
	flags.StringVar(&f.cpuProfile, "cpuprofile", "", "write a CPU profile to a new `FILE`")
	flags.Lookup("cpuprofile").Hidden = true
	return command
}

func (f *runFlags) check(command *cobra.Command) error {
	if err := cmp.Or(checkEngineFlag(f.engine), checkThreadsFlag(command, f.threads, f.engine)); err != nil {
		return err
	}
	switch {
	case f.slowdown < 0 || math.IsNaN(f.slowdown) || math.IsInf(f.slowdown, 0):
		return fmt.Errorf("--slowdown is %v; give a number above zero, such as 10000", f.slowdown)
	case f.slowdown > 0 && f.engine == engine.Virtual:
		return errors.New("--slowdown paces containers; add --engine containers, or leave it out")
	case !slices.Contains(explainChoices, f.explain):
		return fmt.Errorf("--explain is %q; choose one of %s", f.explain, spelling.List(explainChoices))
	case f.dir == "" && command.Flags().Changed("output"):
		return errors.New("-o is empty; name a folder, or leave it out")
	case f.fastCheck:
		return f.checkFast("--fast-check")
	case f.overrides.Fast:
		return f.checkFast("--fast")
	}
	return nil
}

// checkFast refuses what needs every packet.
func (f *runFlags) checkFast(flag string) error {
	switch {
	case f.engine == engine.Containers:
		return fastInContainers(flag)
	case f.slowdown > 0:
		return fmt.Errorf("%s runs in virtual time, and --slowdown paces containers; leave out one of them", flag)
	case len(f.overrides.Capture) > 0:
		return fmt.Errorf("%s skips packets, which a capture would lack; leave out either it or --capture", flag)
	case f.explain == comparison.ExplainAlways:
		return fmt.Errorf("%s skips packets, and an explanation follows every one; leave out either it or --explain always", flag)
	}
	return nil
}

func (f *runFlags) run(ctx context.Context, c console, e engines, l *lab.Lab, first *engine.Plan) error {
	options := comparison.Options{
		Engine: e.choose(f.engine), Slowdown: f.slowdown, Dir: f.dir, Parent: defaultParent, Force: f.force, Explain: f.explain,
		Version: programVersion(),
	}
	if f.fastCheck {
		return checkAccuracy(ctx, c, l, first, options)
	}
	options.Progress = beginRun(c, l, first, options.Engine)
	outcome, err := comparison.Run(ctx, l, first, options)
	if outcome == nil {
		return err
	}
	terminal.PrintRun(c.stdout, first, &outcome.Run, outcome.Summaries)
	if outcome.Report != "" {
		terminal.PrintWhy(c.stdout, outcome.Folder, outcome.Dir)
		fmt.Fprintln(c.stdout, "\nReport:", outcome.Report)
	}
	return errors.Join(err, outcome.Shortfall())
}

func checkAccuracy(ctx context.Context, c console, l *lab.Lab, first *engine.Plan, o comparison.Options) error {
	o.Engine.Name = engine.Virtual
	both, err := accuracy.Check(ctx, l, o, func(l *lab.Lab, first *engine.Plan) run.Progress {
		if first.Fast {
			fmt.Fprintln(c.stderr, "Running with fast-forward")
		} else {
			fmt.Fprintln(c.stderr, "Running exactly")
		}
		return beginRun(c, l, first, o.Engine)
	})
	if err != nil {
		return err
	}
	terminal.PrintAccuracy(c.stdout, first, both.Schemes)
	fmt.Fprintf(c.stdout, "\nReports: %s and %s\n", both.Exact.Report, both.Fast.Report)
	fmt.Fprintln(c.stdout, "For every difference:", spelling.Command("gselab", "compare", both.Exact.Dir, both.Fast.Dir))
	return both.Shortfall()
}

func profiled(path string, work func() error) error {
	if path == "" {
		return work()
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return input.Bad(err)
	}
	if err = pprof.StartCPUProfile(file); err == nil {
		err = work()
		pprof.StopCPUProfile()
	}
	return errors.Join(err, file.Close())
}
