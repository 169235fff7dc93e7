package collective

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/run"
	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/spec/input"
	"gselab/orchestrator/internal/spec/lab"
	"gselab/orchestrator/internal/view/approximate"
	"gselab/orchestrator/internal/view/terminal"
	"gselab/switchd/config/spelling"
	"gselab/switchd/units"
)

// Options say where a sweep runs, and where its rows go.
type Options struct {
	Engine engine.Choice
	// Output gets each row as soon as it is measured.
	Output io.Writer
	// Abandoned, if set, ends the sweep early by saying that nobody reads Output any more.
	Abandoned func() bool
	// Progress is indexed by row.
	Progress run.Progress
}

// Run prints a table for each scheme. A collective that does not complete gives an error, after the other rows.
func (s *Sweep) Run(ctx context.Context, o Options) (err error) {
	defer o.Progress.Clear()
	if s.first.Fast {
		o.Engine.Name = engine.Virtual
	}
	m := meter{load: s.spec.Load, progress: o.Progress}
	m.engine, m.engineName, err = o.Engine.Open(ctx, s.Largest.NodeCount(), s.Largest.Plans(), engine.ContainerOptions{Log: o.Progress.Log})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, m.engine.Close()) }()

	job := s.first.Collectives[0]
	iterations := spelling.Count(job.Iterations-s.spec.WarmUp, "iteration")
	if s.spec.WarmUp > 0 {
		iterations += fmt.Sprintf(" after %d to warm up", s.spec.WarmUp)
	}
	fmt.Fprintf(o.Output, "# %s of %s, %s; engine %s, seed %d\n",
		s.spec.Name, spelling.Count(job.Ranks, "rank"), iterations, m.engineName, s.first.Seed)
	if s.first.Fast {
		fmt.Fprintln(o.Output, "# APPROXIMATE: fast-forwarded")
	}
	var shortfalls []error
	for i, scheme := range s.Largest.Schemes {
		table := terminal.NCCLTable{Out: o.Output, Datatype: s.spec.Datatype}
		table.PrintHead(scheme.Name)
		var skipped approximate.Tally
		for j, size := range s.sizes {
			if o.Abandoned != nil && o.Abandoned() {
				return errors.Join(shortfalls...)
			}
			summary, err := m.measure(ctx, scheme.Name, size, i*len(s.sizes)+j)
			if err != nil {
				return err
			}
			t := timeIterations(summary.Groups[Group], job.Iterations, s.spec.WarmUp)
			table.PrintRow(size, size/s.sizePerCount(), t.ns, t.algBW, t.busBW)
			if f := summary.FastForward; f != nil {
				skipped.Add(f.SkippedBytesShare, f.Hindrance)
			}
			if t.ns == nil {
				why := append([]string{terminal.DescribeEnding(summary)}, terminal.DescribeWaits(summary)...)
				shortfalls = append(shortfalls, fmt.Errorf("%s did not complete at %d bytes: %s",
					scheme.Name, size, strings.Join(why, "; ")))
			}
		}
		table.PrintFoot()
		if s.first.Fast {
			fmt.Fprintln(o.Output, "# Approximate          :", &skipped)
		}
	}
	return errors.Join(shortfalls...)
}

// meter runs the rows on one engine.
type meter struct {
	load       func(size units.Bytes) (*lab.Lab, error)
	engine     engine.Engine
	engineName string
	progress   run.Progress
}

// measure runs one row, on a fabric as new.
func (m *meter) measure(ctx context.Context, scheme string, size units.Bytes, row int) (*results.Summary, error) {
	defer m.progress.Clear()
	defer m.progress.Finish(row)
	l, err := m.load(size)
	if err != nil {
		return nil, input.Bad(err)
	}
	plan, err := l.Plan(scheme)
	if err != nil {
		return nil, input.Bad(err)
	}
	summary, err := run.Plan(ctx, m.engine, plan, run.Options{
		EngineName: m.engineName,
		Twins:      run.NoTwin,
		Progress:   func(now units.Time, done float64) { m.progress.Update(row, scheme, now, done) },
	})
	if err == nil && !summary.Valid {
		err = fmt.Errorf("the run of %s at %d bytes is invalid: %s", scheme, size, summary.InvalidReason)
	}
	return summary, err
}

// A timing is the mean time of an iteration and its bandwidths. They are nil if the collective did not complete.
type timing struct{ ns, algBW, busBW *float64 }

// timeIterations leaves the first warmUp of a collective's iterations out of its figures.
func timeIterations(g results.GroupSummary, iterations, warmUp int) timing {
	if g.JCTNs == nil {
		return timing{}
	}
	overall := *g.JCTNs / float64(iterations)
	if warmUp == 0 || g.AlgBW == nil {
		return timing{&overall, g.AlgBW, g.BusBW}
	}
	var timed float64
	for _, ns := range g.Jobs[0].IterationNs[warmUp:] {
		timed += *ns / float64(iterations-warmUp)
	}
	return timing{&timed, new(*g.AlgBW * overall / timed), new(*g.BusBW * overall / timed)}
}
