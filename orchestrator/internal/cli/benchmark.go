package cli

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/spec/input"
	"gselab/orchestrator/internal/study"
	"gselab/orchestrator/internal/study/benchmark"
	"gselab/orchestrator/internal/view/benchmarkreport"
	"gselab/orchestrator/internal/view/terminal"
	"gselab/switchd/config/spelling"
)

const mostTrials = 1000

type benchmarkFlags struct {
	labFlags
	options benchmark.Options
	// campaign has the flags that the two commands share.
	campaign campaignFlags
}

func benchmarkCommand(c console, e engines) *cobra.Command {
	f := benchmarkFlags{campaign: campaignFlags{engine: engine.Virtual}}
	command := &cobra.Command{
		Use:   "benchmark LAB",
		Short: "Run the IETF's draft benchmarks for AI training fabrics on a lab's fabric and schemes",
		Long: `Run the tests of ` + benchmark.DraftName + ` on the
topology, settings and schemes of a lab, and print the draft's tables. Each test
brings its own traffic and faults. The report says where a test is scaled down,
and which are left out and why. The same command, given again, does only the
runs that are missing.`,
		Example: `  gselab benchmark demo --dry-run
  gselab benchmark my-lab.yaml -o out --scheme gse,roce,uet
  gselab benchmark my-lab.yaml --test 9.1,10 --max-size 1GiB --iterations 10 --fast`,
		RunE: func(command *cobra.Command, args []string) error {
			if err := f.check(command); err != nil {
				return input.Bad(err)
			}
			return f.run(command, c, e.withThreads(f.campaign.threads), args[0])
		},
	}
	f.addTo(command)
	flags, o, defaults := command.Flags(), &f.options, benchmark.DefaultScale
	flags.StringVarP(&f.campaign.dir, "output", "o", "",
		"keep the results in `DIR`, and go on from those it has (default: results/benchmark-NAME, or benchmark-NAME-fast)")
	flags.StringSliceVar(&o.Tests, "test", nil, "run only the draft's sections `A,B`, such as 9.1, or 7 for a whole category")
	flags.IntVar(&o.Seeds, "seeds", 3, "make `N` trials of each test, from the lab's seed on")
	flags.TextVar(&o.Scale.MaxSize, "max-size", defaults.MaxSize, "take the draft's sizes of collectives up to `SIZE`")
	flags.IntVar(&o.Scale.MaxRanks, "max-ranks", defaults.MaxRanks, "take the draft's numbers of ranks up to `N`, or the lab's hosts")
	flags.IntVar(&o.Scale.Iterations, "iterations", defaults.Iterations, "run each collective `N` times in a trial")
	flags.TextVar(&o.Scale.Duration, "duration", defaults.Duration,
		"let a trial at line rate last `TIME`; other tests last multiples of it")
	flags.IntVar(&f.campaign.workers, "workers", 0, "make `N` runs at once (default: one per core, as far as memory allows)")
	addThreadsFlag(command, &f.campaign.threads)
	addFastFlag(command, &f.campaign.fast)
	flags.BoolVar(&f.campaign.dryRun, "dry-run", false, "list the tests, count their runs and estimate their time, but make none")
	f.campaign.addSlurmFlags(command)
	return command
}

func (f *benchmarkFlags) check(command *cobra.Command) error {
	switch o := &f.options; {
	case len(o.Tests) == 0 && command.Flags().Changed("test"):
		return errors.New("--test is empty; give sections such as 9.1, or leave it out")
	case o.Seeds < 1 || o.Seeds > mostTrials:
		return fmt.Errorf("--seeds is %d; give 1 to %d", o.Seeds, mostTrials)
	}
	return cmp.Or(f.options.Scale.Check(), f.campaign.check(command))
}

func (f *benchmarkFlags) run(command *cobra.Command, c console, e engines, name string) error {
	if command.Flags().Changed("seed") {
		f.overrides.Seed = &f.seed
	}
	l, err := benchmark.Load(name, f.overrides)
	if err != nil {
		return input.Bad(err)
	}
	c.warn(l.Warnings...)
	f.options.Fast = f.campaign.fast
	f.options.Dir = cmp.Or(f.campaign.dir, resumableFolder("benchmark", l.Name, f.options.Fast))
	b, err := benchmark.Prepare(l, f.options)
	if err != nil {
		return err
	}
	if f.campaign.dryRun {
		fmt.Fprintln(c.stdout, b.Work())
		if time := b.Time(); time.Most > 0 {
			fmt.Fprintln(c.stderr, "  time on one core:", terminal.DescribeSpan(time))
		}
		benchmarkreport.PrintOutline(c.stdout, b.Outline())
		return nil
	}
	fmt.Fprintln(c.stderr, b.Work())
	progress := terminal.NewCampaignProgress(c.stderr)
	machine := benchmark.Machine{
		Engine: e.virtual, Workers: f.campaign.workers, Messages: c.stderr, Progress: progress, Advanced: progress.Advanced,
	}
	if own := &f.campaign; own.slurm {
		machine.Slurm = &study.Slurm{Sbatch: own.sbatch, Tasks: own.tasks, Threads: own.threads}
	}
	report, err := b.Run(command.Context(), machine)
	if err != nil {
		return err
	}
	return concludeBenchmark(c, f.options.Dir, report)
}

func concludeBenchmark(c console, dir string, report *benchmark.Report) error {
	benchmarkreport.Print(c.stdout, report)
	if err := benchmarkreport.Write(dir, report); err != nil {
		return err
	}
	fmt.Fprintln(c.stdout, "\nTables:", filepath.Join(dir, benchmarkreport.TablesFolder))
	fmt.Fprintln(c.stdout, "Report:", filepath.Join(dir, benchmarkreport.MarkdownFile))
	if len(report.Tests) == 0 {
		return errors.New("none of the chosen tests can run; the list above says why")
	}
	if excluded := report.ExcludedTrials(); excluded > 0 {
		return fmt.Errorf("%s gave no figures; the report says why", spelling.Count(excluded, "trial"))
	}
	return nil
}

// benchmarkTaskCommand is what the tasks of --slurm run.
func benchmarkTaskCommand(c console, e engines) *cobra.Command {
	var threads int
	task := &cobra.Command{
		Use:    benchmark.SlurmTask + " SCALE STORE JOB",
		Hidden: true,
		Args:   cobra.ExactArgs(3),
		RunE: func(command *cobra.Command, args []string) error {
			return benchmark.RunSlurmTask(command.Context(), e.withThreads(threads).virtual, args[0], args[1], args[2], c.stderr)
		},
	}
	task.Flags().IntVar(&threads, "threads", 1, "use the `N` cores that the task was given")
	return task
}
