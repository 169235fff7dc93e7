package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/study/campaign"
	"gselab/orchestrator/internal/study/slurm"
	"gselab/orchestrator/internal/study/tune"
	"gselab/orchestrator/internal/view/campaignreport"
)

const mostWorkers = 4096

type campaignFlags struct {
	dir, engine string
	workers     int
	dryRun      bool
	file        string
	slurm       bool
	sbatch      []string
	tasks       int
}

func (a *App) campaignCommand() *cobra.Command {
	var f campaignFlags
	command := &cobra.Command{
		Use:   "campaign FILE",
		Short: "Sweep a lab over values, schemes and seeds, with statistics and verdicts",
		Long: `Run a lab at every point of a sweep, with each scheme on the same seeds, and
write tables, verdicts and a report. FILE may be the name of a built-in campaign.
The same command, given again, does only the runs that are missing.`,
		Example: `  gselab campaign sweep.yaml --dry-run
  gselab campaign sweep.yaml -o out --workers 8`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("give one campaign: a file, or a name from `gselab labs`")
			}
			return nil
		},
		RunE: func(command *cobra.Command, args []string) error {
			if err := f.check(command); err != nil {
				return inputError{err}
			}
			f.file = args[0]
			c, err := campaign.Load(f.file)
			if err != nil {
				return inputError{err}
			}
			for _, warning := range c.Warnings {
				fmt.Fprintln(a.Stderr, "warning:", warning)
			}
			if f.dir == "" {
				f.dir = campaignFolder(c.Name)
			}
			err = a.campaign(command.Context(), c, &f)
			if _, refused := errors.AsType[campaign.RefusedError](err); refused {
				return inputError{err}
			}
			return err
		},
	}
	flags := command.Flags()
	flags.StringVarP(&f.dir, "output", "o", "", "keep the results in `DIR`, and go on from those it has (default: results/campaign-NAME)")
	flags.IntVar(&f.workers, "workers", 0, "make `N` runs at once (default: one per core, as far as memory allows)")
	flags.StringVar(&f.engine, "engine", virtualEngine, "`ENGINE` is virtual or containers")
	flags.BoolVar(&f.dryRun, "dry-run", false, "check every point and count the runs, but make none")
	flags.BoolVar(&f.slurm, "slurm", false, "make the runs as a Slurm job array, with at most --workers tasks at once")
	flags.IntVar(&f.tasks, "tasks", 0, "with --slurm, deal the runs to at most `N` tasks (default: one per run, up to 1000)")
	flags.StringArrayVar(&f.sbatch, "sbatch", nil, "pass `OPTION` to sbatch, as in --sbatch=--time=30; may be repeated")
	return command
}

func (f *campaignFlags) check(command *cobra.Command) error {
	switch {
	case f.engine != virtualEngine && f.engine != containerEngine:
		return fmt.Errorf("--engine is %q; choose %s or %s", f.engine, virtualEngine, containerEngine)
	case command.Flags().Changed("workers") && (f.workers < 1 || f.workers > mostWorkers):
		return fmt.Errorf("--workers is %d; give 1 to %d", f.workers, mostWorkers)
	case f.workers > 1 && f.engine == containerEngine:
		return errors.New("containers make one run at a time; leave --workers out")
	case f.dir == "" && command.Flags().Changed("output"):
		return errors.New("-o is empty; name a folder, or leave it out")
	}
	return f.checkSlurm(command.Flags().Changed("tasks"))
}

var notInFolderName = regexp.MustCompile(`[^\pL\pN_-]+`)

// campaignFolder is the same each time, so that the same command resumes.
func campaignFolder(name string) string {
	return filepath.Join(defaultParent, fmt.Sprintf("campaign-%.50s", notInFolderName.ReplaceAllString(name, "-")))
}

func (a *App) campaign(ctx context.Context, c *campaign.Campaign, f *campaignFlags) error {
	tuning, err := tune.Read(c)
	if err != nil {
		return inputError{err}
	}
	store, err := campaign.InspectStore(f.dir, c, f.engine)
	if err != nil {
		return err
	}
	missing := store.Missing(c.Runs())
	work := fmt.Sprintf("%s: %s; %d to do in %s", printable(c.Name), campaignExtent(len(c.Points), len(c.Schemes), len(c.Seeds)), len(missing), f.dir)
	if tuning != nil {
		if work, err = describeTuning(c, tuning, f); err != nil {
			return err
		}
	}
	if f.dryRun {
		fmt.Fprintln(a.Stdout, work)
		return nil
	}
	fmt.Fprintln(a.Stderr, work)
	return a.withRunner(ctx, f, func(runner tune.Runner) (err error) {
		if store, err = campaign.OpenStore(f.dir, c, f.engine); err != nil {
			return err
		}
		unlock, err := store.Lock()
		if err != nil {
			return err
		}
		defer unlock()
		defer func() {
			if _, refused := errors.AsType[*engine.MissingError](err); refused {
				store.DiscardIfUnused()
			}
		}()
		compared := store
		if tuning != nil {
			if compared, err = a.tune(ctx, tuning, store, runner, f); err != nil {
				return err
			}
			missing = compared.Campaign.Runs()
		}
		err = runner.Run(ctx, compared, missing)
		// What the other tasks made is merged all the same.
		if _, someFailed := errors.AsType[*slurm.TasksError](err); err != nil && !someFailed {
			return err
		}
		return errors.Join(err, a.concludeCampaign(ctx, store, compared.Merge()))
	})
}

// withRunner lends work a runner on the chosen engine, which shows its progress.
func (a *App) withRunner(ctx context.Context, f *campaignFlags, work func(tune.Runner) error) (err error) {
	progress := newCampaignProgress(a.Stderr)
	runner := campaign.Runner{Engine: a.Virtual, Workers: f.workers, Progress: progress.update}
	if f.engine == containerEngine {
		runner.Workers = 1
		if runner.Engine, err = a.Containers.New(ctx, ContainerOptions{Log: progress.log}); err != nil {
			return err
		}
	}
	var chosen tune.Runner = runner
	if f.slurm {
		if chosen, err = f.slurmRunner(progress); err != nil {
			return err
		}
	}
	err = work(chosen)
	progress.close()
	if err != nil && ctx.Err() != nil && !errors.Is(err, slurm.ErrNotCancelled) {
		err = errors.New("interrupted; the finished runs are kept, and the same command goes on from here")
	}
	return errors.Join(err, runner.Engine.Close())
}

// concludeCampaign writes and prints the tables, and says whether the campaign failed.
func (a *App) concludeCampaign(ctx context.Context, store *campaign.Store, tables *campaign.Tables) error {
	printCampaign(a.Stdout, tables)
	if err := store.Write(tables); err != nil {
		return err
	}
	if err := campaignreport.Write(store.Dir); err != nil {
		return err
	}
	if err := a.concludeChaos(ctx, store, tables); err != nil {
		return err
	}
	fmt.Fprintln(a.Stdout, "\nTables:", filepath.Join(store.Dir, campaign.SummaryFile))
	fmt.Fprintln(a.Stdout, "Report:", filepath.Join(store.Dir, results.ReportFile))

	var reasons []string
	runs, expectations := tables.Failures()
	if runs > 0 {
		reasons = append(reasons, fmt.Sprintf("%s did not pass (%s says why)", count(int64(runs), "run"), filepath.Join(store.Dir, campaign.RunsFile)))
	}
	if expectations > 0 {
		reasons = append(reasons, count(int64(expectations), "expectation")+" failed")
	}
	if len(reasons) == 0 {
		return nil
	}
	return errors.New(strings.Join(reasons, "; "))
}

func campaignExtent(points, schemes, seeds int) string {
	return fmt.Sprintf("%s × %s × %s = %s",
		count(int64(points), "point"), count(int64(schemes), "scheme"), count(int64(seeds), "seed"), count(int64(points*schemes*seeds), "run"))
}
