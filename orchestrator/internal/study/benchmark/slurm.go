package benchmark

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/spec/input"
	"gselab/orchestrator/internal/spec/lab"
	"gselab/orchestrator/internal/study/campaign"
	"gselab/orchestrator/internal/study/slurm"
)

// SlurmTask is the command of this program that each task runs. It passes its arguments to RunSlurmTask.
// A campaign's own would make the runs without their probes.
const SlurmTask = "benchmark-task"

// submit makes the missing runs of an experiment as a job array, and waits for them.
func (b *Benchmark) submit(ctx context.Context, m Machine, e *experiment, store *campaign.Store) error {
	scale, err := json.Marshal(b.options.Scale)
	if err != nil {
		return err
	}
	runner, err := m.Slurm.Runner(SlurmTask, string(scale), store.Dir, m.Workers, m.Progress)
	if err != nil {
		return err
	}
	return runner.Run(ctx, store, e.missing)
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
