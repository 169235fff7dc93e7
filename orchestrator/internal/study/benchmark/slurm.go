package benchmark

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/spec/input"
	"gselab/orchestrator/internal/spec/lab"
	"gselab/orchestrator/internal/study/campaign"
	"gselab/orchestrator/internal/study/slurm"
	"gselab/switchd/config/spelling"
)

// SlurmTask is the command of this program that each task runs. It passes its arguments to RunSlurmTask.
// A campaign's own would make the runs without their probes.
const SlurmTask = "benchmark-task"

func (m *Machine) checkSlurm() error {
	if m.Slurm == nil {
		return nil
	}
	for _, note := range slurm.EnvironmentNotes() {
		m.Progress.Log(note)
	}
	return slurm.Available()
}

// submit makes the missing runs of an experiment as a job array, and waits for them.
func (b *Benchmark) submit(ctx context.Context, m Machine, e *experiment, store *campaign.Store) error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	scale, err := json.Marshal(b.options.Scale)
	if err != nil {
		return err
	}
	command, options := []string{program, SlurmTask}, m.Slurm.Sbatch
	if threads := m.Slurm.Threads; threads > 1 {
		command = append(command, fmt.Sprintf("--threads=%d", threads))
		options = append([]string{fmt.Sprintf("--cpus-per-task=%d", threads)}, options...)
	}
	return slurm.Runner{
		Array: slurm.Array{
			Command: append(command, "--", string(scale)),
			Dir:     filepath.Join(store.Dir, "slurm"), Options: options, Tasks: m.Slurm.Tasks, Throttle: m.Workers, Log: m.Progress.Log,
			Submitted: func(job string, tasks int, dir string) {
				m.Progress.Log(fmt.Sprintf("Slurm job %s has %s; its logs are in %s", job, spelling.Count(tasks, "task"), dir))
			},
		},
		Progress: func(done, total int) { m.Progress.Ran(done, total, campaign.Run{}, campaign.Result{}) },
	}.Run(ctx, store, e.missing)
}

// RunSlurmTask makes this task's share of the runs of the campaign whose folder is dir. The scale is JSON.
func RunSlurmTask(ctx context.Context, virtual engine.Engine, scale, dir, job string, log io.Writer) error {
	var s Scale
	name := filepath.Base(dir)
	if json.Unmarshal([]byte(scale), &s) != nil || s.Check() != nil || designs[name] == nil {
		return input.Errorf("these are not the arguments of a benchmark's task; use gselab benchmark --slurm")
	}
	l, err := lab.Load(filepath.Join(filepath.Dir(dir), labFile), lab.Overrides{})
	if err != nil {
		return input.Bad(err)
	}
	b, err := newBench(l, s)
	if err != nil {
		return err
	}
	c, err := campaign.Load(dir + ".yaml")
	if err != nil {
		return input.Bad(err)
	}
	runner := campaign.Runner{
		Engine: prober{virtual, design(name, b), &campaign.Store{Dir: dir}}, Workers: 1,
		Progress: func(done, total int, r campaign.Run, result campaign.Result) {
			fmt.Fprintf(log, "%d of %d: %v %s\n", done, total, r, result.Error)
		},
	}
	return slurm.RunTask(ctx, runner, c, engine.Virtual, dir, job)
}
