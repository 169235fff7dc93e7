package run

import (
	"context"
	"fmt"
	"slices"
	"time"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/engine/fast"
	"gselab/orchestrator/internal/run/ideal"
	"gselab/orchestrator/internal/run/impact"
	"gselab/orchestrator/internal/run/results"
	"gselab/switchd/device"
	"gselab/switchd/node"
	"gselab/switchd/units"
	"gselab/traffic"
)

// driver steps a fabric. Its record is kept as of the last whole step, whatever becomes of the engine.
type driver struct {
	measurement
	// unread, unless nil, has the counters of that step, which the record still lacks.
	unread   []node.Status
	watch    *impact.Watch
	audit    bool
	captures captures
	// onExchange, unless nil, is given each collective and send that has ended.
	onExchange func(*traffic.Exchange)
	progress   func(units.Time, float64)
	workload   workload
	closeErr   error
	twins      Twins
	// follows is set in a twin. It is the run's course, whose steps the twin takes so that the two can be compared.
	follows *impact.Course
}

func newDriver(plan *engine.Plan, o Options) *driver {
	d := &driver{
		measurement: newMeasurement(plan, o.EngineName), watch: impact.NewWatch(plan),
		audit: o.Audit || plan.Audit, twins: o.Twins,
	}
	if len(plan.Faults) > 0 {
		d.meter = impact.NewMeter(plan)
	}
	runs := 1 + o.Twins.count(len(plan.Faults))
	if runs > 1 {
		d.course = impact.NewCourse(plan)
	}
	if o.Progress != nil {
		d.progress = func(now units.Time, runsDone float64) { o.Progress(now, runsDone/float64(runs)) }
	}
	if o.Dir != "" {
		d.keepHistory()
	}
	d.record.Ideal, d.record.IdealEnds, d.record.IdealProgramEnds = ideal.OfPlan(plan)
	if d.progress != nil {
		d.workload = workloadOf(plan)
	}
	return d
}

func (d *driver) run(ctx context.Context, e engine.Engine) (err error) {
	record := &d.record
	defer Catch(record.Plan.Scheme, &err)
	began := time.Now()
	fabric, err := e.Start(ctx, record.Plan)
	if err != nil {
		return err
	}
	started := time.Now()
	defer func() {
		record.Timing.StartSeconds = started.Sub(began).Seconds()
		record.Timing.RunSeconds = time.Since(started).Seconds()
		if record.End > 0 {
			record.Timing.Slowdown = record.Timing.RunSeconds / record.End.Seconds()
		}
		d.closeErr = fabric.Close()
	}()

	for err == nil && d.flowsLeft() && record.End < record.Plan.Stop && record.Diagnosis == "" {
		err = d.step(ctx, fabric)
	}
	record.Skips = copyOf(record.Skips) // an audit goes on with the fabric
	if d.readCounters(); err != nil {
		return err
	}
	if record.InFlight, err = fabric.InFlight(ctx); err != nil {
		return err
	}
	record.Violations = impact.Check(record)
	if d.audit {
		leaks, err := d.settle(ctx, fabric)
		if err != nil {
			return err
		}
		record.Violations = append(record.Violations, leaks...)
	}
	if len(record.Violations) > 0 {
		record.Invalid = record.Violations[0].Reason
	}
	return nil
}

func copyOf(skips *engine.Skips) *engine.Skips {
	if skips == nil {
		return nil
	}
	own := *skips
	own.Stretches = slices.Clone(skips.Stretches)
	return &own
}

// next returns the end of the next step.
func (d *driver) next() units.Time {
	to := d.watch.Next()
	if d.follows != nil && d.follows.EndAfter(d.record.End) < units.Never {
		to = d.follows.EndAfter(d.record.End)
	}
	if plan := d.record.Plan; plan.Fast {
		to = min(to, d.record.End+fast.LongestStep(plan))
	}
	return min(to, d.sampler.next(), d.record.Plan.Stop)
}

func (d *driver) step(ctx context.Context, fabric engine.Fabric) error {
	record := &d.record
	to := d.next()
	state, err := fabric.Advance(ctx, to)
	if err != nil {
		return err
	}
	for _, posted := range state.Posted {
		if !d.note(posted, false) {
			return fmt.Errorf("flow %d began without being due", posted.Flow)
		}
	}
	for _, outcome := range state.Outcomes {
		if !d.note(outcome, true) {
			return fmt.Errorf("flow %d ended without being under way", outcome.Flow)
		}
	}
	record.Jobs.Take(state.Marks, d.onExchange)
	record.Lost = append(record.Lost, state.Lost...)
	working := d.watch.NoteWork(to, state)
	d.sampler.sample(to, state.Nodes)
	d.watch.Observe(to, state.Nodes)
	d.followFaults(to, state.Nodes)
	var received units.Bytes
	for id := range state.Nodes {
		record.Paths = append(record.Paths, state.Nodes[id].Paths...)
		received += state.Nodes[id].NIC.GoodputBytes
	}
	d.unread = state.Nodes
	if !state.Lasts || to == record.Plan.Stop {
		d.readCounters()
	}
	record.End, record.Skips = to, state.Skips
	record.Timing.Threads = state.Threads
	record.Stalled = d.noteGoodput(received) && !working && d.allIdle(state.Idle) && d.watch.Drained(state.Nodes)
	if record.Stalled {
		record.Diagnosis = results.NothingCanStart
	} else if d.flowsLeft() && d.watch.Stuck(record) {
		d.readCounters()
		d.watch.Diagnose(record)
	}
	if d.progress != nil {
		d.progress(to, d.workload.done(to, received, state))
	}
	return d.captures.write(state.Nodes)
}

// readCounters brings the record's counters up to date. Doing so at every step would cost as much as sampling.
func (d *driver) readCounters() {
	for id := range d.unread {
		device.CopyCounters(&d.record.Counters[id], &d.unread[id].Counters)
	}
	d.unread = nil
}

// allIdle says that no host will post of its own accord. One that is down until the lab stops will not.
func (d *driver) allIdle(idle []bool) bool {
	plan := d.record.Plan
	for host := range idle {
		if !idle[host] && !plan.Nodes[host].NodeOutages().Span(d.record.End, plan.Stop) {
			return false
		}
	}
	return len(idle) > 0
}
