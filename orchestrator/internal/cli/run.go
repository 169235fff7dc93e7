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
	"gselab/orchestrator/internal/run/comparison"
	"gselab/orchestrator/internal/spec/input"
	"gselab/orchestrator/internal/spec/lab"
	"gselab/orchestrator/internal/spec/spelling"
	"gselab/orchestrator/internal/view/terminal"
)

// defaultParent holds the result folders of runs that name none.
const defaultParent = "results"

var explainChoices = []string{comparison.ExplainAuto, comparison.ExplainAlways, comparison.ExplainNever}

type runFlags struct {
	labFlags
	dir, engine, cpuProfile string
	explain                 string
	force                   bool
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
	case f.overrides.Fast:
		return f.checkFast("--fast")
	}
	return nil
}

// checkFast refuses what needs every packet.
func (f *runFlags) checkFast(flag string) error {
	switch {
	case f.engine == engine.Containers:
		return fmt.Errorf("%s skips packets, which only the virtual engine can do; leave out either it or --engine containers", flag)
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
	announceLongRun(c, l, first)
	outcome, err := comparison.Run(ctx, l, first, comparison.Options{
		Engine: e.choose(f.engine), Slowdown: f.slowdown, Dir: f.dir, Parent: defaultParent, Force: f.force, Explain: f.explain,
		Version: programVersion(), Progress: terminal.NewProgress(c.stderr, len(l.Schemes)),
	})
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

// announceLongRun gives the estimate of a run that is too long to sit and wait for.
func announceLongRun(c console, l *lab.Lab, first *engine.Plan) {
	const longSeconds = 600
	schemes, seconds := estimateTimes(l, first)
	var total float64
	for _, each := range seconds {
		total += each
	}
	if total >= longSeconds {
		fmt.Fprintf(c.stderr, "This is a long run. On one core, in virtual time, it takes %s.\n", terminal.DescribeTimes(schemes, seconds))
		fmt.Fprintln(c.stderr, "Ctrl-C ends it, and keeps the results so far.")
	}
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
