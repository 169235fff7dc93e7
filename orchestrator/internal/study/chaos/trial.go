// Package chaos draws random schedules of faults, judges the runs, and shrinks
// a failure to a small lab file.
//
// Survey learns where a lab's data moves (watch.go), and Draw aims faults of
// every kind (kinds.go) at it. Try runs one plan under the audit, where package
// impact judges it like any other run. Shrink does the rest.
package chaos

import (
	"context"
	"errors"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/run"
	"gselab/orchestrator/internal/run/results"
)

// The invariants that chaos adds to those of the audit.
const (
	Completion = "completion"
	Panic      = "panic"
	// Validity is broken by a run that is invalid for no other reason.
	Validity = "validity"
)

// Finding is what chaos makes of one run.
type Finding struct {
	Schedule string `json:"schedule"`
	Faults   int    `json:"faults"`
	// Hits counts the faults that hit live traffic.
	Hits int `json:"hits"`
	// Excused counts the flows that the faults rightly kept from completing.
	Excused    int                 `json:"excused"`
	Violations []results.Violation `json:"violations,omitempty"`
}

// Try runs a plan whose faults are the schedule. The summary is nil after a panic.
func Try(ctx context.Context, e engine.Engine, plan *engine.Plan, faults Schedule, o run.Options) (*results.Summary, *Finding, error) {
	w := &watcher{Engine: e}
	o.Audit = true
	summary, err := runSafely(ctx, w, plan, o)
	crash, panicked := errors.AsType[*run.PanicError](err)
	if err != nil && !panicked {
		return nil, nil, err
	}
	finding := &Finding{Schedule: faults.String(), Faults: len(faults)}
	for i := range faults {
		if w.hits(plan, &faults[i]) {
			finding.Hits++
		}
	}
	violate := func(name, reason string) {
		finding.Violations = append(finding.Violations, results.Violation{Name: name, Reason: reason})
	}
	if panicked {
		violate(Panic, crash.Summary)
		return nil, finding, nil
	}
	finding.Violations = append(finding.Violations, summary.Violations...)
	if !summary.Valid && len(finding.Violations) == 0 {
		violate(Validity, summary.InvalidReason)
	}
	if !summary.Partial {
		finding.Excused = int(summary.FlowsFailed + summary.FlowsUnfinished - summary.FlowsUnexcused)
		if summary.FirstUnexcused != "" {
			violate(Completion, summary.FirstUnexcused)
		}
	}
	return summary, finding, nil
}

func runSafely(ctx context.Context, e engine.Engine, plan *engine.Plan, o run.Options) (summary *results.Summary, err error) {
	defer run.Catch(plan.Scheme, &err)
	if summary, err = run.Plan(ctx, e, plan, o); err == nil {
		err = ctx.Err()
	}
	return summary, err
}
