package orchestrator

import (
	"context"
	"errors"
	"fmt"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/engine/virtual"
	"gselab/orchestrator/internal/run/comparison"
	"gselab/orchestrator/internal/run/version"
	"gselab/switchd/units"
)

// RunOptions say where a run's files and progress go. With the zero value, nothing is written.
// Dir, Force and Threads are the flags -o, --force and --threads, and errors call them so.
type RunOptions struct {
	// Dir, if set, gets the result folder of `gselab run -o DIR`, with its report.
	// It must be new or empty, unless Force is set.
	Dir string
	// Force replaces what an earlier run wrote to Dir, and leaves other files alone.
	Force bool
	// Threads is --threads: the most that one scheme uses. With zero, the schemes share the cores. It changes no result.
	Threads int
	// Fast skips what is steady or repeats, as --fast does. The results are then approximate.
	Fast bool
	// Progress, if set, is called after each step of a scheme with the part done, from 0 to 1.
	// Schemes run side by side, so it must be safe for concurrent use.
	Progress func(scheme string, done float64)
}

// Run runs each scheme of the lab in virtual time, on the same traffic and faults.
//
// An invalid run, a failed flow or a failed expectation is a result, and no error.
// If ctx ends before the run does, the error wraps ctx.Err(). Beside an error,
// the Results are nil or have the schemes that had started, as far as they came.
//
// If a scheme panics, the error has its name, the panic and the stack. The Results are then nil, and Dir is left as it was.
//
// A scheme is stopped, and is invalid, if the heap of the whole process nears the machine's
// memory. Unless GOGC or GOMEMLIMIT is set, a large lab puts off one garbage collection,
// and on Linux asks for huge pages for the heap.
func (l *Lab) Run(ctx context.Context, o RunOptions) (*Results, error) {
	if l == nil || l.lab == nil {
		return nil, errors.New("the lab is empty; get one from Load or Parse")
	}
	if o.Threads < 0 || o.Threads > virtual.MostThreads {
		return nil, fmt.Errorf("--threads is %d; give 1 to %d, or 0 to use the free cores", o.Threads, virtual.MostThreads)
	}
	inMode := l.lab.WithFast(o.Fast)
	first, err := inMode.Plan(inMode.Schemes[0].Name)
	if err != nil {
		return nil, err
	}
	outcome, err := comparison.Run(ctx, inMode, first, comparison.Options{
		Engine: engine.Choice{Name: engine.Virtual, Virtual: virtual.Engine{Threads: o.Threads}},
		Dir:    o.Dir, Force: o.Force, Version: version.OfBuild(), Progress: progress(o.Progress), KeepFlows: true,
	})
	if outcome == nil {
		return nil, errors.Join(err, ctx.Err())
	}
	cutShort := err != nil
	for _, s := range outcome.Summaries {
		cutShort = cutShort || s.Partial
	}
	if cutShort {
		err = errors.Join(err, ctx.Err())
	}
	return resultsOf(outcome), err
}

// progress is the run.Progress of RunOptions.Progress. It prints nothing.
type progress func(scheme string, done float64)

func (p progress) Update(_ int, scheme string, _ units.Time, done float64) {
	if p != nil {
		p(scheme, done)
	}
}

func (progress) Finish(int) {}
func (progress) Log(string) {}
func (progress) Clear()     {}
