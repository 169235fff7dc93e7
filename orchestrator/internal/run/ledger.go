package run

import (
	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/run/results"
	"gselab/switchd/device"
	"gselab/switchd/units"
	"gselab/traffic"
)

// ledger is the part of measuring that a driver and a Recorder share: the record, and how far its flows are.
type ledger struct {
	record  results.Record
	sampler *sampler
	ended   int
	// received is the goodput of all hosts as of the last step.
	received units.Bytes
}

// newLedger returns one with zero counters, which expects the plan's flows.
func newLedger(plan *engine.Plan, engineName string) ledger {
	l := ledger{sampler: newSampler(plan), record: results.Record{
		Plan: plan, Engine: engineName,
		Counters: make([]device.Counters, len(plan.Nodes)),
		Endings:  make([]results.Ending, len(plan.Flows)),
	}}
	for id := range plan.Nodes {
		l.record.Counters[id].Ports = make([]device.PortCounters, len(plan.Nodes[id].Ports))
	}
	for id := range plan.Flows {
		l.record.Endings[id] = unposted(&plan.Flows[id])
	}
	return l
}

func unposted(flow *traffic.Flow) results.Ending {
	return results.Ending{Start: flow.Start, Waiting: flow.After.Trigger != 0}
}

// keepHistory samples each node too, which only results that are written need.
func (l *ledger) keepHistory() { l.sampler.historian = newHistorian(l.record.Plan, &l.sampler.fabric) }

// note takes in that a flow was posted or has ended. It refuses one that is unknown or has ended before.
func (l *ledger) note(o traffic.Outcome, ended bool) bool {
	if o.Flow < 0 || o.Flow >= len(l.record.Endings) || l.record.Endings[o.Flow].Ended {
		return false
	}
	if l.record.Note(o, ended); ended {
		l.ended++
	}
	return true
}

func (l *ledger) flowsLeft() bool { return l.ended < len(l.record.Endings) }

// noteGoodput takes in the goodput after a step, and reports whether flows are left and yet nothing arrived.
// A message may still arrive after its sender has failed, so only such a step can show a stall.
func (l *ledger) noteGoodput(received units.Bytes) (quiet bool) {
	quiet = l.flowsLeft() && received == l.received
	l.received = received
	return quiet
}
