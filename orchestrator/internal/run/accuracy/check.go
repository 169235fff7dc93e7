package accuracy

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/run"
	"gselab/orchestrator/internal/run/comparison"
	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/spec/input"
	"gselab/orchestrator/internal/spec/lab"
)

// The result folders inside that of a check.
const (
	ExactFolder = "exact"
	FastFolder  = "fast"
)

// Outcome is what came of running a lab both ways.
type Outcome struct {
	Exact, Fast *comparison.Outcome
	// Schemes are in the lab's order.
	Schemes []Scheme
}

// Check runs a lab with fast-forward and then exactly, in virtual time. Neither run is explained, so that their times compare.
// The folder that o asks for, if any, gets ExactFolder and FastFolder. If set, progressOf replaces o.Progress for each run.
func Check(
	ctx context.Context, l *lab.Lab, o comparison.Options, progressOf func(*lab.Lab, *engine.Plan) run.Progress,
) (_ *Outcome, err error) {
	var parent *results.Output
	if o.Dir != "" {
		parent, err = results.Open(o.Dir, o.Force)
	} else if o.Parent != "" {
		parent, err = results.OpenFresh(o.Parent, l.Name+"-check")
	}
	if err != nil {
		return nil, input.Bad(err)
	}
	if parent != nil {
		// It was claimed only to keep other runs out, and stays if it has results.
		defer func() { err = errors.Join(err, parent.Discard()) }()
	}
	o.Engine.Name, o.Explain = engine.Virtual, comparison.ExplainNever
	runAs := func(l *lab.Lab, folder string) (*comparison.Outcome, error) {
		first, err := l.Plan(l.Schemes[0].Name)
		if err != nil {
			return nil, input.Bad(err)
		}
		if parent != nil {
			o.Dir = filepath.Join(parent.Dir, folder)
		}
		if progressOf != nil {
			o.Progress = progressOf(l, first)
		}
		outcome, err := comparison.Run(ctx, l, first, o)
		if err == nil && ctx.Err() != nil {
			err = fmt.Errorf("interrupted in the %s run, so nothing is compared", folder)
		}
		return outcome, err
	}
	var both Outcome
	if both.Fast, err = runAs(l.WithFast(true), FastFolder); err != nil {
		return nil, err
	}
	if both.Exact, err = runAs(l.WithFast(false), ExactFolder); err != nil {
		return nil, err
	}
	for i := range l.Schemes {
		both.Schemes = append(both.Schemes, Compare(both.Exact.Run.Groups,
			Run{both.Exact.Summaries[i], both.Exact.Seconds[i]}, Run{both.Fast.Summaries[i], both.Fast.Seconds[i]}))
	}
	return &both, nil
}

// Shortfall says why either run does not count as a success, if one does not. No error is too large for that.
func (o *Outcome) Shortfall() error {
	var all []error
	if err := o.Exact.Shortfall(); err != nil {
		all = append(all, fmt.Errorf("in the exact run, %w", err))
	}
	if err := o.Fast.Shortfall(); err != nil {
		all = append(all, fmt.Errorf("in the fast run, %w", err))
	}
	return errors.Join(all...)
}
