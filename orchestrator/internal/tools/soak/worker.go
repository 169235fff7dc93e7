package main

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/engine/virtual"
	"gselab/orchestrator/internal/run"
	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/spec/lab"
	"gselab/orchestrator/internal/study/chaos"
	"gselab/switchd/device"
	"gselab/switchd/units"
)

var schedules = chaos.Spec{Faults: 4, Shortest: 5 * units.Microsecond, Longest: 5 * units.Millisecond, Lasting: new(units.Fraction(0.1))}

// A worker runs labs one after another. It reads each from a file in its own folder, as gselab run would.
type worker struct {
	engine engine.Engine
	dir    string
}

// An outcome is what became of one scheme on one lab.
type outcome struct {
	lab    sketch
	scheme string
	// refusal, if set, is why validation let nothing run.
	refusal  error
	warnings []string
	settings *device.Settings
	// summary is nil after a refusal or a panic.
	summary *results.Summary
	found   []results.Violation
	// frames measures the work that the run took.
	frames       int64
	faults, hits int
}

func (o outcome) index(kind string) int {
	return slices.IndexFunc(o.found, func(v results.Violation) bool { return v.Name == kind })
}

func (o outcome) has(kind string) bool { return o.index(kind) >= 0 }

func (o outcome) reason(kind string) string { return o.found[o.index(kind)].Reason }

// try runs one scheme. Its error is the machine's, never the lab's.
func (w worker) try(ctx context.Context, s sketch, scheme string) (outcome, error) {
	s = s.suitedTo(scheme)
	o := outcome{lab: s, scheme: scheme}
	path, err := s.write(w.dir, "lab", "", scheme)
	if err != nil {
		return o, err
	}
	var plan *engine.Plan
	if plan, o.warnings, o.refusal = load(path, scheme); o.refusal != nil {
		return o, nil //nolint:nilerr // A refusal is an outcome.
	}
	limit := &limited{Engine: w.engine}
	summary, finding, err := chaos.Try(ctx, limit, plan, s.faults, run.Options{Twins: run.NoTwin})
	if err != nil {
		return o, err
	}
	o.settings, o.summary, o.found, o.frames = plan.Nodes[0].Settings, summary, finding.Violations, limit.frames
	o.faults, o.hits = finding.Faults, finding.Hits
	switch {
	case summary == nil:
	case limit.exceeded():
		o.found = []results.Violation{{Name: limit.verdict(), Reason: summary.InvalidReason}}
	case len(s.faults) == 0:
		o.found = checkHealthy(plan, o.warnings, summary, o.found)
	}
	if threads := virtual.Like(w.engine).Threads; threads > 1 {
		alone, _, err := chaos.Try(ctx, &limited{Engine: virtual.Engine{Threads: 1}}, plan, s.faults, run.Options{Twins: run.NoTwin})
		if err != nil {
			return o, err
		}
		if !reflect.DeepEqual(alone, summary) {
			reason := fmt.Sprintf("%d threads give another summary than one", threads)
			o.found = append(o.found, results.Violation{Name: threadsDiffer, Reason: reason})
		}
	}
	return o, nil
}

func load(path, scheme string) (plan *engine.Plan, warnings []string, err error) {
	l, err := lab.Load(path, lab.Overrides{})
	if err != nil {
		return nil, nil, err
	}
	for _, warning := range l.Warnings {
		_, message, _ := strings.Cut(strings.TrimPrefix(warning, path), ": ")
		warnings = append(warnings, message)
	}
	if plan, err = l.Plan(scheme); err == nil && len(plan.Flows) == 0 {
		err = fmt.Errorf("%s makes no flow", path)
	}
	return plan, warnings, err
}

func (w worker) tryAll(ctx context.Context, s sketch, schemes []string) ([]outcome, error) {
	outcomes := make([]outcome, len(schemes))
	for i, scheme := range schemes {
		var err error
		if outcomes[i], err = w.try(ctx, s, scheme); err != nil {
			return nil, err
		}
	}
	return outcomes, nil
}

// tryWithFaults gives all schemes one schedule. The schemes take turns to show
// where the data moves, since a survey of them all would double the work.
func (w worker) tryWithFaults(ctx context.Context, s sketch, schemes []string) ([]outcome, error) {
	for i := range schemes {
		surveyed := (int(s.seed%uint64(len(schemes))) + i) % len(schemes)
		faults, err := w.aim(ctx, s, schemes[surveyed])
		if err != nil {
			return nil, err
		}
		if faults == nil {
			continue
		}
		s.faults = faults
		outcomes, err := w.tryAll(ctx, s, schemes)
		if err != nil {
			return nil, err
		}
		if o := &outcomes[surveyed]; o.refusal != nil {
			o.found = []results.Violation{{Name: refusedFaults, Reason: o.refusal.Error()}}
		}
		return outcomes, nil
	}
	// With nothing to aim at, each scheme is refused or shows why it sends no data.
	return w.tryAll(ctx, s, schemes)
}

// aim returns no faults if the scheme is refused or moves no data.
func (w worker) aim(ctx context.Context, s sketch, scheme string) (chaos.Schedule, error) {
	path, err := s.suitedTo(scheme).write(w.dir, "lab", "", scheme)
	if err != nil {
		return nil, err
	}
	if l, refusal := lab.Load(path, lab.Overrides{}); refusal == nil {
		if moving, idle := chaos.Survey(ctx, &limited{Engine: w.engine}, l); idle == nil {
			return schedules.Draw(moving), nil
		}
	}
	return nil, ctx.Err()
}
