package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"

	"github.com/spf13/cobra"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/spec/input"
	"gselab/orchestrator/internal/study"
	"gselab/orchestrator/internal/study/campaign"
	"gselab/orchestrator/internal/view/terminal"
)

const mostWorkers = 4096

type campaignFlags struct {
	dir, engine string
	workers     int
	threads     int
	dryRun      bool
	fast        bool
	slurm       bool
	sbatch      []string
	tasks       int
}

func campaignCommand(c console, e engines) *cobra.Command {
	var f campaignFlags
	command := &cobra.Command{
		Use:   "campaign FILE",
		Short: "Sweep a lab over values, schemes and seeds, with statistics and verdicts",
		Long: `Run a lab at every point of a sweep, with each scheme on the same seeds, and
write tables, verdicts and a report. FILE may be the name of a built-in campaign.
The same command, given again, does only the runs that are missing.`,
		Example: `  gselab campaign sweep.yaml --dry-run
  gselab campaign sweep.yaml -o out --workers 8
  gselab campaign sweep.yaml --fast`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("give one campaign: a file, or a name from `gselab labs`")
			}
			return nil
		},
		RunE: func(command *cobra.Command, args []string) error {
			if err := f.check(command); err != nil {
				return input.Bad(err)
			}
			return f.run(command.Context(), c, e.withThreads(f.threads), args[0])
		},
	}
	flags := command.Flags()
	flags.StringVarP(&f.dir, "output", "o", "",
		"keep the results in `DIR`, and go on from those it has (default: results/campaign-NAME, or campaign-NAME-fast)")
	flags.IntVar(&f.workers, "workers", 0, "make `N` runs at once (default: one per core, as far as memory allows)")
	addThreadsFlag(command, &f.threads)
	flags.StringVar(&f.engine, "engine", engine.Virtual, "`ENGINE` is virtual or containers")
	addFastFlag(command, &f.fast)
	flags.BoolVar(&f.dryRun, "dry-run", false, "check every point, count the runs and estimate their time, but make none")
	f.addSlurmFlags(command)
	return command
}

func (f *campaignFlags) check(command *cobra.Command) error {
	switch {
	case f.engine != engine.Virtual && f.engine != engine.Containers:
		return fmt.Errorf("--engine is %q; choose %s or %s", f.engine, engine.Virtual, engine.Containers)
	case command.Flags().Changed("workers") && (f.workers < 1 || f.workers > mostWorkers):
		return fmt.Errorf("--workers is %d; give 1 to %d", f.workers, mostWorkers)
	case f.workers > 1 && f.engine == engine.Containers:
		return errors.New("containers make one run at a time; leave --workers out")
	case f.fast && f.engine == engine.Containers:
		return fastInContainers("--fast")
	case f.dir == "" && command.Flags().Changed("output"):
		return errors.New("-o is empty; name a folder, or leave it out")
	}
	return cmp.Or(checkThreadsFlag(command, f.threads, f.engine), f.checkSlurm(command.Flags().Changed("tasks")))
}

func (f *campaignFlags) run(ctx context.Context, c console, e engines, file string) error {
	loaded, err := campaign.Load(file)
	if err != nil {
		return input.Bad(err)
	}
	c.warn(loaded.Warnings...)
	loaded.Fast = f.fast
	progress := terminal.NewCampaignProgress(c.stderr)
	options := study.Options{
		Dir: cmp.Or(f.dir, resumableFolder("campaign", loaded.Name, f.fast)), Engine: e.choose(f.engine), Workers: f.workers,
		Output: c.stdout, Messages: c.stderr, Progress: progress, Advanced: progress.Advanced,
	}
	if f.slurm {
		options.Slurm = &study.Slurm{File: file, Sbatch: f.sbatch, Tasks: f.tasks, Threads: f.threads}
	}
	s, err := study.Prepare(loaded, options)
	if err != nil {
		return err
	}
	if f.dryRun {
		fmt.Fprintln(c.stdout, s.Work())
		if time := s.Time(); time != "" {
			fmt.Fprintln(c.stderr, " ", time)
		}
		return nil
	}
	return s.Run(ctx)
}

var notInFolderName = regexp.MustCompile(`[^\pL\pN_-]+`)

// resumableFolder is the same each time, so that the same command resumes.
func resumableFolder(kind, title string, fast bool) string {
	name := fmt.Sprintf("%s-%.50s", kind, notInFolderName.ReplaceAllString(title, "-"))
	if fast {
		name += "-fast"
	}
	return filepath.Join(defaultParent, name)
}
