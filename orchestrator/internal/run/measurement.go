package run

import (
	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/run/impact"
	"gselab/orchestrator/internal/run/results"
	"gselab/switchd/device"
	"gselab/switchd/node"
	"gselab/switchd/units"
	"gselab/traffic"
)

// measurement is what a driver and a Recorder share: the record, and how far its flows are.
type measurement struct {
	record  results.Record
	sampler *sampler
	ended   int
	// received is the goodput of all hosts as of the last step.
	received units.Bytes
	// meter is nil if there can be no faults, and course if it is compared with no other.
	meter  *impact.Meter
	course *impact.Course
	// withoutFaults is the twin's, once that has run.
	withoutFaults *results.Goodput
}

// newMeasurement returns one with zero counters, which expects the plan's flows.
func newMeasurement(plan *engine.Plan, engineName string) measurement {
	m := measurement{sampler: newSampler(plan), record: results.Record{
		Plan: plan, Engine: engineName,
		Counters: make([]device.Counters, len(plan.Nodes)),
		Endings:  make([]results.Ending, len(plan.Flows)),
		Jobs:     traffic.NewFollower(plan.Programs, false),
	}}
	for id := range plan.Nodes {
		m.record.Counters[id].Ports = make([]device.PortCounters, len(plan.Nodes[id].Ports))
	}
	for id := range plan.Flows {
		m.record.Endings[id] = unposted(&plan.Flows[id])
	}
	return m
}

func unposted(flow *traffic.Flow) results.Ending {
	return results.Ending{Start: flow.Start, Waiting: flow.After.Trigger != 0 || flow.OfProgram}
}

// keepHistory samples each node too, which only results that are written need.
func (m *measurement) keepHistory() {
	m.sampler.history = newCounterHistory(m.record.Plan, &m.sampler.fabric)
}

// followFaults takes in the step that ended now, for measuring faults.
func (m *measurement) followFaults(now units.Time, nodes []node.Status) {
	if m.meter != nil {
		m.meter.Observe(now, nodes)
	}
	if m.course != nil {
		m.course.Observe(now, nodes)
	}
}

func (m *measurement) series() results.Series {
	series := m.sampler.series()
	series.WithoutFaults = m.withoutFaults
	return series
}

// note takes in that a flow was posted or has ended. It refuses one that is unknown or has ended before.
func (m *measurement) note(o traffic.Outcome, ended bool) bool {
	if o.Flow < 0 || o.Flow >= len(m.record.Endings) {
		return false
	}
	ending := &m.record.Endings[o.Flow]
	hadEnded := ending.Ended
	// A flow that stands for many messages ends with the first that fails, and may have others under way.
	if hadEnded && (!ending.Failed || m.record.Plan.Flows[o.Flow].Repeats == 0) {
		return false
	}
	m.record.Note(o, ended)
	if ended && m.meter != nil {
		m.meter.NoteEnd(o)
	}
	if ending.Ended && !hadEnded {
		m.ended++
	}
	return true
}

func (m *measurement) flowsLeft() bool {
	return m.ended < len(m.record.Endings) || !m.record.Jobs.Done()
}

// noteGoodput takes in the goodput after a step, and reports whether flows are left and yet nothing arrived.
// A message may still arrive after its sender has failed, so only such a step can show a stall.
func (m *measurement) noteGoodput(received units.Bytes) (quiet bool) {
	quiet = m.flowsLeft() && received == m.received
	m.received = received
	return quiet
}
