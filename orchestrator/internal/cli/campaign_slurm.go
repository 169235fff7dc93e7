package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/study"
	"gselab/orchestrator/internal/study/slurm"
)

func (f *campaignFlags) addSlurmFlags(command *cobra.Command) {
	flags := command.Flags()
	flags.BoolVar(&f.slurm, "slurm", false, "make the runs as a Slurm job array, with at most --workers tasks at once")
	flags.IntVar(&f.tasks, "tasks", 0, "with --slurm, deal the runs to at most `N` tasks (default: one per run, up to 1000)")
	flags.StringArrayVar(&f.sbatch, "sbatch", nil, "pass `OPTION` to sbatch, as in --sbatch=--time=30; may be repeated")
}

func (f *campaignFlags) checkSlurm(hasTasks bool) error {
	switch {
	case !f.slurm && len(f.sbatch) > 0:
		return errors.New("--sbatch is for a job array; add --slurm")
	case !f.slurm && hasTasks:
		return errors.New("--tasks is for a job array; add --slurm")
	case hasTasks && (f.tasks < 1 || f.tasks > slurm.MostTasks):
		return fmt.Errorf("--tasks is %d; give 1 to %d", f.tasks, slurm.MostTasks)
	case f.slurm && f.engine != engine.Virtual:
		return errors.New("--slurm runs in virtual time only; leave --engine out")
	}
	return slurm.CheckOptions(f.sbatch)
}

// slurmTaskCommand is what the tasks of --slurm run.
func slurmTaskCommand(c console, e engines) *cobra.Command {
	var threads int
	task := &cobra.Command{
		Use:    study.SlurmTask + " FILE STORE JOB",
		Hidden: true,
		Args:   cobra.ExactArgs(3),
		RunE: func(command *cobra.Command, args []string) error {
			return study.RunSlurmTask(command.Context(), e.withThreads(threads).virtual, args[0], args[1], args[2], c.stderr)
		},
	}
	task.Flags().IntVar(&threads, "threads", 1, "use the `N` cores that the task was given")
	return task
}
