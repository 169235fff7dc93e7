package orchestrator

import (
	"math"

	"gselab/orchestrator/internal/run/comparison"
	"gselab/orchestrator/internal/run/results"
	"gselab/switchd/units"
)

// Results are those of one run of a lab.
type Results struct {
	// Schemes and Expectations are in the lab's order.
	Schemes      []Scheme
	Expectations []Expectation
}

// Scheme returns the results of the scheme of this name, or nil if it has none.
func (r *Results) Scheme(name string) *Scheme {
	for i := range r.Schemes {
		if r.Schemes[i].Name == name {
			return &r.Schemes[i]
		}
	}
	return nil
}

// Scheme is what one scheme made of the lab's traffic and faults.
type Scheme struct {
	Name string
	// Valid says that the run was not cut short, and broke no invariant.
	// Otherwise InvalidReason says why the figures cannot be trusted.
	Valid         bool
	InvalidReason string
	// JobTime is the lab time at which the last flow completed, or units.Never if one did not.
	JobTime units.Time
	// Flows has every offered flow, at the index that is its ID in flows.csv.
	Flows []Flow
	// Counters has the counters of summary.json, under keys like "nic.np_cnp_sent":
	// summed over the fabric, or the greatest for a peak. Keys that end in _ns are nanoseconds.
	Counters map[string]float64
}

// Flow is one message from a host to another.
type Flow struct {
	// Group is the name of its traffic entry, and From and To are hosts' names.
	Group, From, To string
	Size            units.Bytes
	// Start is zero for a flow that still waited for others when the run ended.
	Start units.Time
	// Duration is its completion time from Start, or units.Never unless it completed.
	Duration units.Time
	// Ideal is the Duration that it would have had alone on the fabric.
	Ideal  units.Time
	Status FlowStatus
	// Failure is the reason of a failed flow.
	Failure string
	// Job and Iteration count from zero, within the group.
	Job, Iteration int
}

// FlowStatus is what became of a flow, as flows.csv spells it.
type FlowStatus string

// The statuses of a flow.
const (
	FlowCompleted  FlowStatus = "completed"
	FlowFailed     FlowStatus = "failed"
	FlowUnfinished FlowStatus = "unfinished"
)

// Expectation is one line of the lab's expect, judged.
type Expectation struct {
	Text    string
	Verdict Verdict
	// Detail gives the values compared, or the reason for skipping.
	Detail string
}

// Verdict is the outcome of an expectation, as run.json spells it.
type Verdict string

// The verdicts. An expectation is skipped if a scheme that it names was not run, or its run is invalid.
const (
	Passed  Verdict = "passed"
	Failed  Verdict = "failed"
	Skipped Verdict = "skipped"
)

func resultsOf(outcome *comparison.Outcome) *Results {
	r := new(Results)
	for i, summary := range outcome.Summaries {
		r.Schemes = append(r.Schemes, schemeOf(summary, outcome.Flows[i]))
	}
	for _, v := range outcome.Run.Verdicts {
		r.Expectations = append(r.Expectations, Expectation{Text: v.Expectation, Verdict: Verdict(v.Outcome), Detail: v.Detail})
	}
	return r
}

func schemeOf(summary *results.Summary, flows []results.Flow) Scheme {
	s := Scheme{
		Name: summary.Scheme, Valid: summary.Valid, InvalidReason: summary.InvalidReason,
		JobTime: units.Never, Flows: make([]Flow, len(flows)), Counters: summary.Counters,
	}
	if summary.JobTimeNs != nil {
		s.JobTime = timeOf(*summary.JobTimeNs)
	}
	for id, f := range flows {
		s.Flows[id] = Flow{
			Group: f.Group, From: f.Src, To: f.Dst, Size: units.Bytes(f.SizeBytes), Start: timeOf(f.StartNs),
			Duration: units.Never, Ideal: timeOf(f.IdealNs), Status: FlowStatus(f.Status), Failure: f.Failure,
			Job: f.Job, Iteration: f.Iteration,
		}
		if f.Status == results.Completed {
			s.Flows[id].Duration = timeOf(f.FCTNs)
		}
	}
	return s
}

// timeOf is exact, as results' nanoseconds hold every picosecond.
func timeOf(ns float64) units.Time { return units.Time(math.Round(ns * float64(units.Nanosecond))) }
