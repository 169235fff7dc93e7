// Package run drives one plan to its end on either engine, and writes what it measured.
//
// It advances the fabric a step at a time, samples after each step, and stops
// at the first boundary at which every flow has ended or never will. The
// steps depend only on the plan, so both engines give the same results.
// A plan with faults is then run again without them (twin.go), to find what they cost.
package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/engine/heap"
	"gselab/orchestrator/internal/engine/memory"
	"gselab/orchestrator/internal/engine/virtual"
	"gselab/orchestrator/internal/run/results"
	"gselab/switchd/units"
)

// Options say where a run's results and progress go.
type Options struct {
	// EngineName is recorded in the summary.
	EngineName string
	// Dir is the scheme's folder. If it is empty, nothing is written, and the plan must capture nothing.
	Dir string
	// Audit lets the fabric settle after the last flow, and then looks for leaks.
	// It changes nothing in the results but their Violations and validity.
	Audit bool
	// Twins says how closely the cost of faults is measured. It changes only the figures of faults.
	Twins Twins
	// Progress, if set, is called after each step with the part done, from 0 to 1.
	Progress func(now units.Time, done float64)
	// Keep, if set, is given what results.ReadDigests would find in Dir.
	Keep func(*results.Scheme)
	// KeepFlows, if set, is given the rows of flows.csv, with or without a Dir.
	KeepFlows func([]results.Flow)
	// OnStart, if set, is given the record that the run then fills.
	OnStart func(*results.Record)
}

// heapPerLink is about what a run allocates, with room to spare.
const heapPerLink = 32 << 10

// Plan runs a plan and writes its results. An interruption, a lack of memory or a failure of the
// engine is no error: the results then say that they are partial, and why. A panic of a device is a *PanicError.
func Plan(ctx context.Context, e engine.Engine, plan *engine.Plan, o Options) (*results.Summary, error) {
	if err := plan.CheckRunnable(); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(cmp.Or(o.Dir, "."), 0o777); err != nil {
		return nil, err
	}
	if len(plan.Programs) > 0 {
		heap.Steady()
	}
	heap.Expect(len(plan.Links) * heapPerLink)
	d := newDriver(plan, o)
	if o.OnStart != nil {
		o.OnStart(&d.record)
	}
	if err := d.captures.open(plan, o.Dir); err != nil {
		return nil, errors.Join(err, d.captures.close())
	}
	closeRows, err := d.openCollectives(o.Dir)
	if err != nil {
		return nil, errors.Join(err, d.captures.close())
	}
	guarded, release := memory.Guard(ctx)
	defer release()
	failure := d.run(guarded, e)
	if failure == nil {
		failure = d.measureFaults(guarded, virtual.Like(e))
	}
	if err := errors.Join(d.captures.close(), closeRows()); err != nil {
		return nil, err
	}
	if _, panicked := errors.AsType[*PanicError](failure); panicked {
		return nil, failure
	}
	if _, missing := errors.AsType[*engine.MissingError](failure); missing {
		return nil, errors.Join(failure, os.RemoveAll(o.Dir))
	}

	record := &d.record
	if failure != nil {
		reason := failure.Error()
		if ctx.Err() != nil {
			reason = "interrupted"
		} else if guarded.Err() != nil {
			reason = context.Cause(guarded).Error()
		}
		record.Invalid = fmt.Sprintf("%s (results up to %v of lab time)", reason, record.End)
		record.Partial = true
	}
	if d.meter != nil && record.Worst == nil {
		d.meter.Count(record)
	}
	d.watch.Excuse(record)
	record.Series = d.series()
	summary := record.Summarize()
	if o.KeepFlows != nil {
		o.KeepFlows(record.Flows())
	}
	if o.Dir == "" {
		return summary, d.closeErr
	}
	record.Readings = d.sampler.history.readings(record.Counters)
	if o.Keep != nil {
		o.Keep(record.Scheme(summary))
	}
	return summary, errors.Join(record.Write(o.Dir, summary), d.closeErr)
}

// openCollectives has the run write the rows of its programs as it goes, and returns what ends their file.
func (d *driver) openCollectives(dir string) (closeRows func() error, err error) {
	if dir == "" || len(d.record.Plan.Programs) == 0 {
		return func() error { return nil }, nil
	}
	rows, err := results.NewCollectiveWriter(dir, d.record.Plan)
	if err != nil {
		return nil, err
	}
	d.onExchange = rows.Write
	return func() error { return rows.Close(d.record.Jobs.Open()) }, nil
}
