package run

import (
	"slices"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/run/ideal"
	"gselab/orchestrator/internal/run/impact"
	"gselab/orchestrator/internal/run/results"
	"gselab/switchd/device"
	"gselab/switchd/node"
	"gselab/switchd/units"
	"gselab/traffic"
)

// Recorder measures a stretch of a fabric that another drives, as if that were a
// run from time zero. Its twin, if it has faults, is another Recorder.
type Recorder struct {
	measurement
	// origin, firstFlow and before are the fabric's time, next flow ID and state at the start.
	origin       units.Time
	firstFlow    int
	before, rest []node.Status
}

// NewRecorder starts at the fabric's time origin, at which its state is nodes, or nil at time
// zero. Of the plan it takes the fabric, and not the flows or faults.
func NewRecorder(plan *engine.Plan, engineName string, origin units.Time, firstFlow int, nodes []node.Status) *Recorder {
	own := &engine.Plan{Lab: plan.Lab, Scheme: plan.Scheme, Nodes: plan.Nodes, Links: plan.Links, Seed: plan.Seed, Stop: plan.Stop}
	count := len(plan.Nodes)
	r := &Recorder{
		measurement: newMeasurement(own, engineName),
		origin:      origin, firstFlow: firstFlow, before: make([]node.Status, count), rest: make([]node.Status, count),
	}
	r.record.Partial = true
	if len(plan.Linux) > 0 {
		r.record.Invalid = engine.NotComparable
	}
	r.keepHistory()
	r.meter, r.course = impact.NewMeter(own), impact.NewCourse(own)
	for id := range nodes {
		r.before[id].Counters = nodes[id].Since(&node.Status{})
	}
	return r
}

// Add takes in the flows of a plan whose times count from the fabric's time at, under these names of groups.
func (r *Recorder) Add(more *engine.Plan, groups []string, at units.Time) {
	record, plan, shift := &r.record, r.record.Plan, at-r.origin
	flows, triggers := len(plan.Flows), traffic.Trigger(traffic.Triggers(plan.Flows)-1)
	times, ends := ideal.Times(plan.Nodes, more.Flows)
	for i, f := range more.Flows {
		f.ID, f.Group, f.Start = f.ID+flows, f.Group+len(plan.Groups), f.Start+shift
		for _, t := range []*traffic.Trigger{&f.After.Trigger, &f.Also.Trigger, &f.OnCompleted, &f.OnDelivered} {
			if *t != 0 {
				*t += triggers
			}
		}
		plan.Flows = append(plan.Flows, f)
		record.Endings = append(record.Endings, unposted(&f))
		record.Ideal, record.IdealEnds = append(record.Ideal, times[i]), append(record.IdealEnds, ends[i]+shift)
	}
	plan.Groups, plan.Collectives = append(plan.Groups, groups...), append(plan.Collectives, more.Collectives...)
	record.Stalled = false
}

// SetFaults gives all the faults of the stretch so far, in its own times. A later call may only add to them.
func (r *Recorder) SetFaults(faults []engine.Fault) { r.record.Plan.Faults = faults }

// Next returns the latest time of the fabric at which the next step may end.
func (r *Recorder) Next() units.Time { return r.origin + r.sampler.next() }

// Observe takes in the step that ended at the fabric's time now.
func (r *Recorder) Observe(now units.Time, state *engine.State) {
	record := &r.record
	r.noteOwn(state.Posted, false)
	r.noteOwn(state.Outcomes, true)
	var received units.Bytes
	for id := range state.Nodes {
		r.rest[id].Counters = state.Nodes[id].Since(&r.before[id])
		results.CarryPeaks(&r.rest[id].Counters, &record.Counters[id])
		received += r.rest[id].NIC.GoodputBytes
	}
	record.End = now - r.origin
	// Steps follow the wall clock, but samples are the same in the twin.
	if now == r.Next() {
		r.followFaults(record.End, r.rest)
	}
	r.sampler.sample(record.End, r.rest)
	for id := range r.rest {
		record.Counters[id] = r.rest[id].Counters
	}
	record.Stalled = r.noteGoodput(received) && !slices.Contains(state.Idle, false)
}

// noteOwn takes in the outcomes of the stretch's flows, in its own numbers and times. The measurement refuses the others.
func (r *Recorder) noteOwn(outcomes []traffic.Outcome, ended bool) {
	for _, o := range outcomes {
		o.Flow -= r.firstFlow
		o.Start -= r.origin
		if ended {
			o.End -= r.origin
		}
		r.note(o, ended)
	}
}

// Done says that every flow has ended, or that no more can start.
func (r *Recorder) Done() bool { return !r.flowsLeft() || r.record.Stalled }

// Finish ends the stretch, and checks the fabric's books, which go back to its time zero.
func (r *Recorder) Finish(nodes []node.Status, inFlight int) {
	record := &r.record
	if r.course.EndAfter(record.End-1) != record.End {
		r.followFaults(record.End, r.rest)
	}
	r.course.Endings = record.Endings
	whole := *record
	whole.Counters, whole.InFlight = make([]device.Counters, len(nodes)), inFlight
	for id := range nodes {
		whole.Counters[id] = nodes[id].Counters
	}
	record.Partial, record.InFlight = false, inFlight
	for _, v := range impact.Check(&whole) {
		// The totals have the bytes of earlier flows too.
		if v.Name != results.DeliveredOnce {
			record.Violations, record.Invalid = append(record.Violations, v), v.Reason
		}
	}
	if record.Stalled {
		record.Diagnosis = results.NothingCanStart
	}
}

// Compare fills in what the faults cost, given the same stretch without them. Both have finished.
func (r *Recorder) Compare(twin *Recorder) {
	r.meter.Measure(&r.record, []*impact.Course{twin.course, r.course})
	r.withoutFaults = twin.sampler.goodput()
}

// Abandon ends the stretch as an invalid one.
func (r *Recorder) Abandon(reason string) { r.record.Invalid = reason }

// Record returns what has been measured so far, valid until the next call of another method.
func (r *Recorder) Record() *results.Record {
	if len(r.record.Plan.Faults) > 0 && r.record.Twin == nil {
		r.meter.Count(&r.record)
	}
	r.record.Series, r.record.Readings = r.series(), r.sampler.history.readings(r.record.Counters)
	return &r.record
}
