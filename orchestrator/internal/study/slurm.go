package study

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/spec/input"
	"gselab/orchestrator/internal/study/campaign"
	"gselab/orchestrator/internal/study/slurm"
	"gselab/switchd/config/spelling"
)

// SlurmTask is the command of this program that each task runs. It passes its arguments to RunSlurmTask.
const SlurmTask = "slurm-task"

// Slurm describes the job array that makes a campaign's runs.
type Slurm struct {
	// File is the campaign's file or built-in name, which each task loads for itself.
	File string
	// Sbatch has further options for sbatch.
	Sbatch []string
	// Tasks is the most tasks to deal the runs to, or zero for one per run.
	Tasks int
	// Threads is the number of cores of each task, or zero for one.
	Threads int
}

// Check says whether Slurm can be used, and logs what sbatch will take from the environment.
func (s *Slurm) Check(progress Progress) error {
	if err := slurm.Available(); err != nil {
		return err
	}
	for _, note := range slurm.EnvironmentNotes() {
		progress.Log(note)
	}
	return nil
}

func (s *Slurm) campaignRunner(o *Options) (slurm.Runner, error) {
	if err := s.Check(o.Progress); err != nil {
		return slurm.Runner{}, err
	}
	return s.Runner(SlurmTask, s.File, o.Dir, o.Workers, o.Progress)
}

// Runner has the tasks run a command of this very program, so that they have its mechanisms. Their logs go under dir.
func (s *Slurm) Runner(task, argument, dir string, workers int, progress Progress) (slurm.Runner, error) {
	program, err := os.Executable()
	command, options := []string{program, task}, s.Sbatch
	if s.Threads > 1 {
		command = append(command, fmt.Sprintf("--threads=%d", s.Threads))
		options = append([]string{fmt.Sprintf("--cpus-per-task=%d", s.Threads)}, options...)
	}
	return slurm.Runner{
		Array: slurm.Array{
			Command: append(command, "--", argument),
			Dir:     filepath.Join(dir, "slurm"), Options: options, Tasks: s.Tasks, Throttle: workers, Log: progress.Log,
			Submitted: func(job string, tasks int, logs string) {
				progress.Log(fmt.Sprintf("Slurm job %s has %s; its logs are in %s", job, spelling.Count(tasks, "task"), logs))
			},
		},
		Progress: func(done, total int) { progress.Ran(done, total, campaign.Run{}, campaign.Result{}) },
	}, err
}

// RunSlurmTask makes this task's share of a job's runs in virtual time, and logs each.
func RunSlurmTask(ctx context.Context, virtual engine.Engine, file, store, job string, log io.Writer) error {
	c, err := campaign.Load(file)
	if err != nil {
		return input.Bad(err)
	}
	runner := campaign.Runner{Engine: virtual, Workers: 1, Progress: func(done, total int, r campaign.Run, result campaign.Result) {
		fmt.Fprintf(log, "%d of %d: %v %s\n", done, total, r, result.Error)
	}}
	return slurm.RunTask(ctx, runner, c, engine.Virtual, store, job)
}
