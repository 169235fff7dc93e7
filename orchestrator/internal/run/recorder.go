package run

import (
	"context"
	"errors"
	"slices"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/engine/virtual"
	"gselab/orchestrator/internal/run/ideal"
	"gselab/orchestrator/internal/run/impact"
	"gselab/orchestrator/internal/run/results"
	"gselab/switchd/device"
	"gselab/switchd/node"
	"gselab/switchd/units"
	"gselab/traffic"
)

// Recorder measures a run that another drives, and whose flows and faults become known as it goes.
type Recorder struct {
	measurement
	hosts    int
	sequence traffic.Sequence
	// ids has each flow's ID in the plan by its number in the sequence, which is the hosts'. Those past its end are the same.
	ids []int
	// exchanges are the collectives and sends that have ended.
	exchanges []*traffic.Exchange
	// now is the end of the last step. The record ends before it if it is closed.
	now    units.Time
	closed bool
	// watch is nil unless no host has anything left to send, and the plan has stayed the same since.
	watch *impact.Watch
}

// NewRecorder starts at time zero. Of the plan it takes the fabric, and not the flows or faults.
func NewRecorder(plan *engine.Plan, engineName string) *Recorder {
	own := plan.Twin(nil)
	own.Scripts, own.Flows, own.Groups, own.Collectives, own.Programs = nil, nil, nil, nil, nil
	for id := range own.Nodes {
		// Ideal times and reports go by the delays that frames really have.
		if spec := &own.Nodes[id]; spec.Lateness > 0 {
			spec.Ports = slices.Clone(spec.Ports)
			for port := range spec.Ports {
				spec.Ports[port].Delay -= spec.Lateness
			}
		}
	}
	r := &Recorder{measurement: newMeasurement(own, engineName), hosts: len(plan.Scripts)}
	r.record.Partial = true
	r.record.Invalid = plan.Incomparable()
	r.keepHistory()
	r.meter = impact.NewMeter(own)
	return r
}

// Add takes in the traffic of a plan whose times count from at. Hosts report it under the numbers of a traffic.Sequence.
func (r *Recorder) Add(more *engine.Plan, at units.Time) {
	record, plan := &r.record, r.record.Plan
	all := traffic.Traffic{Flows: plan.Flows, Programs: plan.Programs}
	r.sequence.Append(&all, more.Part(at), 0)
	for id := len(plan.Flows); id < len(all.Flows); id++ {
		record.Endings = append(record.Endings, unposted(&all.Flows[id]))
	}
	record.Jobs.Add(all.Programs[len(plan.Programs):])
	r.addIdeals(*more, at)
	moved := all.Sort()
	plan.Flows, plan.Programs = all.Flows, all.Programs
	plan.Groups, plan.Collectives = append(plan.Groups, more.Groups...), append(plan.Collectives, more.Collectives...)
	record.Reorder(moved)
	if moved != nil {
		r.meter.Reorder(moved)
		for number, id := range r.ids {
			r.ids[number] = moved[id]
		}
		r.ids = append(r.ids, moved[len(r.ids):]...)
	}
	record.Stalled, r.watch = false, nil
	if r.closed {
		r.reopen()
	}
}

func (r *Recorder) addIdeals(more engine.Plan, at units.Time) {
	record := &r.record
	more.Nodes = record.Plan.Nodes
	times, ends, programEnds := ideal.OfPlan(&more)
	record.Ideal = append(record.Ideal, times...)
	for _, end := range ends {
		record.IdealEnds = append(record.IdealEnds, end+at)
	}
	for _, end := range programEnds {
		record.IdealProgramEnds = append(record.IdealProgramEnds, end+at)
	}
}

// inPlan gives an outcome its flow's ID.
func (r *Recorder) inPlan(o traffic.Outcome) traffic.Outcome {
	if o.Flow < len(r.ids) {
		o.Flow = r.ids[o.Flow]
	}
	return o
}

// reopen brings a closed record up to now, with samples in which nothing happened.
func (r *Recorder) reopen() {
	record := &r.record
	idle := make([]node.Status, len(record.Counters))
	for id := range idle {
		idle[id] = (&node.Status{Counters: record.Counters[id]}).Later()
	}
	for record.End < r.now {
		record.End = min(r.sampler.next(), r.now)
		r.sampler.sample(record.End, idle)
	}
	r.closed = false
}

// Plan returns the run's plan as far as it is known, to be read only. Until Finish it has no scripts, and its nodes no faults.
func (r *Recorder) Plan() *engine.Plan { return r.record.Plan }

// SetFaults gives all the faults of the run so far, and its stop.
func (r *Recorder) SetFaults(faults []engine.Fault, stop units.Time) {
	r.record.Plan.Faults, r.record.Plan.Stop = faults, stop
	r.meter.ReadFaults()
	r.watch = nil
}

// Next returns the latest time at which the next step may end.
func (r *Recorder) Next() units.Time {
	if r.closed {
		return units.Never
	}
	return min(r.sampler.next(), r.record.Plan.Stop)
}

// Observe takes in the step that ended now. Like a run, the record closes at the end of the first sample by which
// every flow has ended or never will, or else at the stop. More flows open it again.
func (r *Recorder) Observe(ctx context.Context, now units.Time, fabric engine.Fabric, state *engine.State) (err error) {
	record, endsSample := &r.record, now == r.Next()
	r.now = now
	if r.closed {
		return nil
	}
	for _, posted := range state.Posted {
		r.note(r.inPlan(posted), false)
	}
	for _, outcome := range state.Outcomes {
		r.note(r.inPlan(outcome), true)
	}
	record.Lost = append(record.Lost, state.Lost...)
	record.Jobs.Take(state.Marks, func(x *traffic.Exchange) { r.exchanges = append(r.exchanges, new(*x)) })
	var received units.Bytes
	for id := range state.Nodes {
		device.CopyCounters(&record.Counters[id], &state.Nodes[id].Counters)
		record.Paths = append(record.Paths, state.Nodes[id].Paths...)
		received += state.Nodes[id].NIC.GoodputBytes
	}
	record.End = now
	r.followFaults(now, state.Nodes)
	r.sampler.sample(now, state.Nodes)
	if !endsSample {
		return nil
	}
	quiet, drained := r.noteGoodput(received), r.isDrained(state)
	record.Stalled = quiet && drained && !state.Working
	r.closed = !r.flowsLeft() || record.Stalled || now >= record.Plan.Stop
	if r.closed {
		record.InFlight, err = fabric.InFlight(ctx)
	}
	return err
}

// isDrained says that flows are left, but that no host will send and nothing more will arrive.
func (r *Recorder) isDrained(state *engine.State) bool {
	if !r.flowsLeft() || slices.Contains(state.Idle, false) {
		r.watch = nil
		return false
	}
	if r.watch == nil {
		r.watch = impact.NewWatch(r.record.Plan)
	}
	r.watch.Observe(r.now, state.Nodes)
	return r.watch.Drained(state.Nodes)
}

// Closed says that the record is complete, unless more flows are added.
func (r *Recorder) Closed() bool { return r.closed }

// Finish ends a run whose record is closed, and checks its books.
func (r *Recorder) Finish() {
	record := &r.record
	record.Partial = false
	all := traffic.Traffic{Flows: record.Plan.Flows, Programs: record.Plan.Programs, Servers: record.Plan.Servers}
	record.Plan.Scripts = all.Scripts(r.hosts)
	// The check allows for hosts that restarted, which it finds among the nodes' faults.
	record.Plan.Nodes = record.Plan.Twin(record.Plan.Faults).Nodes
	if record.Plan.Incomparable() == "" {
		record.Violations = impact.Check(record)
	}
	if len(record.Plan.Faults) == 0 { // with faults, TakeCosts has the excuses
		impact.NewWatch(record.Plan).Excuse(record)
	}
	if len(record.Violations) > 0 {
		record.Invalid = record.Violations[0].Reason
	}
	if record.Stalled {
		record.Diagnosis = results.NothingCanStart
	}
}

// Costs is what the faults of a run cost.
type Costs struct{ of *results.Record }

// FindCosts runs the Plan of a Recorder that has finished, with its twins, in virtual time.
func FindCosts(ctx context.Context, recorded *engine.Plan) (costs Costs, err error) {
	plan := recorded.Twin(recorded.Faults)
	summary, err := Plan(ctx, virtual.Engine{}, plan, Options{EngineName: engine.Virtual, OnStart: func(r *results.Record) { costs.of = r }})
	if err == nil && summary.Partial {
		err = errors.New(summary.InvalidReason)
	}
	return costs, err
}

// TakeCosts fills in what the faults cost, unless they were found in a run whose flows ended otherwise.
func (r *Recorder) TakeCosts(c Costs) {
	if record := &r.record; slices.Equal(record.Endings, c.of.Endings) {
		record.Faults, record.Worst, record.Twin, r.withoutFaults = c.of.Faults, c.of.Worst, c.of.Twin, c.of.Series.WithoutFaults
		record.Unexcused, record.Excuse, record.FirstUnexcused = c.of.Unexcused, c.of.Excuse, c.of.FirstUnexcused
	}
}

// WriteCollectives writes the rows of the programs so far into a scheme's folder, if there are programs.
func (r *Recorder) WriteCollectives(dir string) error {
	if len(r.record.Plan.Programs) == 0 {
		return nil
	}
	rows, err := results.NewCollectiveWriter(dir, r.record.Plan)
	if err != nil {
		return err
	}
	for _, x := range r.exchanges {
		rows.Write(x)
	}
	return rows.Close(r.record.Jobs.Open())
}

// Abandon ends the run as an invalid one.
func (r *Recorder) Abandon(reason string) { r.record.Invalid = reason }

// Record returns what has been measured so far, valid until the next call of another method.
func (r *Recorder) Record() *results.Record {
	if r.record.Twin == nil {
		r.record.Faults, r.record.Worst = nil, nil
		if len(r.record.Plan.Faults) > 0 {
			r.meter.Count(&r.record)
		}
	}
	r.record.Series, r.record.Readings = r.series(), r.sampler.history.readings(r.record.Counters)
	return &r.record
}
