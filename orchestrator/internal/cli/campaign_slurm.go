package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"gselab/orchestrator/internal/study/campaign"
	"gselab/orchestrator/internal/study/slurm"
)

const slurmTaskName = "slurm-task"

func (f *campaignFlags) checkSlurm(hasTasks bool) error {
	switch {
	case !f.slurm && len(f.sbatch) > 0:
		return errors.New("--sbatch is for a job array; add --slurm")
	case !f.slurm && hasTasks:
		return errors.New("--tasks is for a job array; add --slurm")
	case hasTasks && (f.tasks < 1 || f.tasks > slurm.MostTasks):
		return fmt.Errorf("--tasks is %d; give 1 to %d", f.tasks, slurm.MostTasks)
	case f.slurm && f.engine != virtualEngine:
		return errors.New("--slurm runs in virtual time only; leave --engine out")
	}
	return slurm.CheckOptions(f.sbatch)
}

func (f *campaignFlags) slurmRunner(progress *campaignProgress) (slurm.Runner, error) {
	if err := slurm.Available(); err != nil {
		return slurm.Runner{}, err
	}
	for _, note := range slurm.EnvironmentNotes() {
		progress.log(note)
	}
	program, err := os.Executable()
	return slurm.Runner{
		Array: slurm.Array{
			Command: []string{program, slurmTaskName, "--", f.file},
			Dir:     filepath.Join(f.dir, "slurm"), Options: f.sbatch, Tasks: f.tasks, Throttle: f.workers, Log: progress.log,
			Submitted: func(job string, tasks int, dir string) {
				progress.log(fmt.Sprintf("Slurm job %s has %s; its logs are in %s", job, count(int64(tasks), "task"), dir))
			},
		},
		Progress: func(done, total int) { progress.update(done, total, campaign.Run{}, campaign.Result{}) },
	}, err
}

// slurmTaskCommand is what the tasks of --slurm run.
func (a *App) slurmTaskCommand() *cobra.Command {
	return &cobra.Command{
		Use:    slurmTaskName + " FILE STORE JOB",
		Hidden: true,
		Args:   cobra.ExactArgs(3),
		RunE: func(command *cobra.Command, args []string) error {
			c, err := campaign.Load(args[0])
			if err != nil {
				return inputError{err}
			}
			runner := campaign.Runner{Engine: a.Virtual, Workers: 1, Progress: func(done, total int, r campaign.Run, result campaign.Result) {
				fmt.Fprintf(a.Stderr, "%d of %d: %v %s\n", done, total, r, result.Error)
			}}
			return slurm.RunTask(command.Context(), runner, c, virtualEngine, args[1], args[2])
		},
	}
}
