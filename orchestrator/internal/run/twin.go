package run

import (
	"context"
	"errors"
	"fmt"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/engine/virtual"
	"gselab/orchestrator/internal/run/impact"
	"gselab/orchestrator/internal/run/results"
	"gselab/switchd/units"
)

// Twins says how often a plan with faults is run again, with fewer of them, to find what they cost.
type Twins int

const (
	// TwinPerFault finds what all cost together and, for up to results.MostFaultsApart, what each added to those before it.
	TwinPerFault Twins = iota
	// OneTwin finds only what they cost together.
	OneTwin
	// NoTwin counts only the frames lost and the flows hurt.
	NoTwin
)

// count returns the number of twins for so many faults.
func (t Twins) count(faults int) int {
	switch {
	case t == NoTwin:
		return 0
	case t == OneTwin || faults > results.MostFaultsApart:
		return min(faults, 1)
	}
	return faults
}

// measureFaults runs the twins, and fills in what the faults cost. They run in virtual time, which gives what containers would.
func (d *driver) measureFaults(ctx context.Context, e virtual.Engine) error {
	record, plan := &d.record, d.record.Plan
	if d.course == nil {
		return nil
	}
	d.course.Ended = record.Ends()
	struck := impact.Struck(plan.Faults, record.End)
	var (
		courses []*impact.Course
		faults  []engine.Fault
	)
	series := d.goodput()
	for place, next := range struck[:d.twins.count(len(struck))] {
		twin := d.newTwin(plan.Twin(faults), place+1)
		err := twin.run(ctx, e)
		if err == nil && twin.record.Invalid != "" {
			err = errors.New(twin.record.Invalid)
		}
		if err != nil {
			return fmt.Errorf("in the run without its faults: %w", err)
		}
		if place == 0 {
			series = twin.goodput()
		}
		twin.course.Ended = twin.record.Ends()
		courses, faults = append(courses, twin.course), append(faults, plan.Faults[next])
	}
	d.meter.Measure(record, append(courses, d.course))
	d.withoutFaults = series
	return nil
}

func (d *driver) goodput() *results.Goodput {
	series := d.sampler.goodput()
	series.Stretches = results.StretchesOf(d.record.Skips)
	return series
}

// newTwin returns the driver of the run that is made after so many others.
func (d *driver) newTwin(plan *engine.Plan, after int) *driver {
	twin := &driver{measurement: newMeasurement(plan, engine.Virtual), watch: impact.NewWatch(plan), follows: d.course}
	twin.record.Ideal, twin.record.IdealEnds, twin.course = d.record.Ideal, d.record.IdealEnds, impact.NewCourse(plan)
	if d.progress != nil {
		twin.workload = workloadOf(plan)
		twin.progress = func(now units.Time, done float64) { d.progress(now, float64(after)+done) }
	}
	return twin
}
