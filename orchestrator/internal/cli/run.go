package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"runtime/pprof"
	"slices"

	"github.com/spf13/cobra"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/engine/heap"
	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/spec/lab"
)

// The values of --engine.
const (
	virtualEngine   = "virtual"
	containerEngine = "containers"
	eitherEngine    = "auto"
)

// defaultParent holds the result folders of runs that name none.
const defaultParent = "results"

type runFlags struct {
	labFlags
	dir, engine, cpuProfile string
	force                   bool
	slowdown                float64
}

func (a *App) runCommand() *cobra.Command {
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
				return inputError{err}
			}
			heap.Expect(heap.Usual)
			l, plan, err := a.load(command, args[0], &f.labFlags)
			if err != nil {
				return err
			}
			if len(plan.Linux) > 0 {
				return inputError{engine.ErrLinux}
			}
			return profiled(f.cpuProfile, func() error { return a.run(command.Context(), l, plan, &f) })
		},
	}
	f.addTo(command)
	flags := command.Flags()
	flags.StringVarP(&f.dir, "output", "o", "", "write the results to `DIR`, which must be new or empty (default: a new folder under ./results)")
	flags.BoolVar(&f.force, "force", false, "accept a DIR that is not empty, and replace what an earlier run wrote there")
	flags.StringVar(&f.engine, "engine", virtualEngine, "`ENGINE` is virtual, containers, or auto: containers if the machine allows")
	flags.StringSliceVar(&f.overrides.Capture, "capture", nil, "record `LINK` in SCHEME/LINK.pcapng; may be repeated")
	flags.Float64Var(&f.slowdown, "slowdown", 0, "pace containers at `N` seconds per second of lab time (default: as fast as they go)")
	flags.StringVar(&f.cpuProfile, "cpuprofile", "", "write a CPU profile to a new `FILE`")
	flags.Lookup("cpuprofile").Hidden = true
	return command
}

func (f *runFlags) check(command *cobra.Command) error {
	switch {
	case !slices.Contains([]string{virtualEngine, containerEngine, eitherEngine}, f.engine):
		return fmt.Errorf("--engine is %q; choose %s, %s or %s", f.engine, virtualEngine, containerEngine, eitherEngine)
	case f.slowdown < 0 || math.IsNaN(f.slowdown) || math.IsInf(f.slowdown, 0):
		return fmt.Errorf("--slowdown is %v; give a number above zero, such as 10000", f.slowdown)
	case f.slowdown > 0 && f.engine == virtualEngine:
		return errors.New("--slowdown paces containers; add --engine containers, or leave it out")
	case f.dir == "" && command.Flags().Changed("output"):
		return errors.New("-o is empty; name a folder, or leave it out")
	}
	return nil
}

func profiled(path string, work func() error) error {
	if path == "" {
		return work()
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return inputError{err}
	}
	if err = pprof.StartCPUProfile(file); err == nil {
		err = work()
		pprof.StopCPUProfile()
	}
	return errors.Join(err, file.Close())
}

func (a *App) run(ctx context.Context, l *lab.Lab, first *engine.Plan, f *runFlags) error {
	out, err := openOutput(l, first, f)
	if err != nil {
		return err
	}
	c := &comparison{lab: l, first: first, out: out, progress: newProgress(a.Stderr, len(l.Schemes))}
	if err := a.chooseEngine(ctx, c, f); err != nil {
		return errors.Join(err, out.Discard())
	}
	runErr := c.runSchemes(ctx)
	if len(c.summaries) == 0 {
		return errors.Join(runErr, out.Discard())
	}
	saveErr := c.save()

	fmt.Fprintf(a.Stdout, "%s: %s; engine %s, seed %d\n\n", printable(l.Name), extent(first), c.engineName, first.Seed)
	printComparison(a.Stdout, &c.run, c.summaries)
	fmt.Fprintln(a.Stdout)
	printFabric(a.Stdout, c.summaries)
	if len(c.run.Verdicts) > 0 {
		fmt.Fprintln(a.Stdout)
		printVerdicts(a.Stdout, c.run.Verdicts)
	}
	if saveErr == nil {
		fmt.Fprintln(a.Stdout, "\nReport:", filepath.Join(out.Dir, results.ReportFile))
	}
	return errors.Join(runErr, saveErr, c.shortfall())
}

// openOutput claims the result folder, and makes sure before the work starts
// that the results will have room there.
func openOutput(l *lab.Lab, plan *engine.Plan, f *runFlags) (out *results.Output, err error) {
	if f.dir == "" {
		out, err = results.OpenFresh(defaultParent, l.Name)
	} else {
		out, err = results.Open(f.dir, f.force)
	}
	if err != nil {
		return nil, inputError{err}
	}
	if err := l.WriteResolved(out.Staging); err != nil {
		return nil, errors.Join(err, out.Discard())
	}
	names := []string{results.RunFile, results.FabricFile, results.ReportFile}
	for _, scheme := range l.Schemes {
		names = append(names, results.SchemeFiles(scheme.Name, plan)...)
	}
	if err := out.Reserve(names); err != nil {
		return nil, errors.Join(inputError{err}, out.Discard())
	}
	return out, nil
}

func (a *App) chooseEngine(ctx context.Context, c *comparison, f *runFlags) (err error) {
	if f.engine != virtualEngine {
		c.engineName = containerEngine
		if err = engine.CheckContainerCount(c.lab.NodeCount()); err == nil {
			c.engine, err = a.Containers.New(ctx, ContainerOptions{Slowdown: f.slowdown, ResultDir: c.out.Staging, Log: c.progress.log})
		}
		if _, missing := errors.AsType[*engine.MissingError](err); !missing || f.engine == containerEngine {
			return err
		}
		c.progress.log("Running in virtual time, because " + err.Error())
	}
	c.engineName, c.engine = virtualEngine, a.Virtual
	return nil
}
