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

// runner has the tasks run this very program, so that they have its mechanisms.
func (s *Slurm) runner(o *Options) (slurm.Runner, error) {
	if err := slurm.Available(); err != nil {
		return slurm.Runner{}, err
	}
	for _, note := range slurm.EnvironmentNotes() {
		o.Progress.Log(note)
	}
	program, err := os.Executable()
	command, options := []string{program, SlurmTask}, s.Sbatch
	if s.Threads > 1 {
		command = append(command, fmt.Sprintf("--threads=%d", s.Threads))
		options = append([]string{fmt.Sprintf("--cpus-per-task=%d", s.Threads)}, options...)
	}
	return slurm.Runner{
		Array: slurm.Array{
			Command: append(command, "--", s.File),
			Dir:     filepath.Join(o.Dir, "slurm"), Options: options, Tasks: s.Tasks, Throttle: o.Workers, Log: o.Progress.Log,
			Submitted: func(job string, tasks int, dir string) {
				o.Progress.Log(fmt.Sprintf("Slurm job %s has %s; its logs are in %s", job, spelling.Count(tasks, "task"), dir))
			},
		},
		Progress: func(done, total int) { o.Progress.Ran(done, total, campaign.Run{}, campaign.Result{}) },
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
