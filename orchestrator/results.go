package orchestrator

import (
	"cmp"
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
	// Approximate says that the run was fast-forwarded. SkippedShare, from 0 to 1, is then the part of its bytes that was skipped.
	Approximate  bool
	SkippedShare float64
	// JobTime is the lab time at which the last flow completed, or units.Never if one did not.
	JobTime units.Time
	// Flows has the rows of flows.csv, each at the index that is its ID. A group with more messages than its flow_rows has none.
	Flows []Flow
	// Steps has the groups that are training or traces, by name.
	Steps map[string]Steps
	// Counters has the counters of summary.json, under keys like "nic.np_cnp_sent":
	// summed over the fabric, or the greatest for a peak. Keys that end in _ns are nanoseconds.
	Counters map[string]float64
}

// Steps describes those of a training or trace group. Its times are means over the steps of its slowest job.
type Steps struct {
	Count, Completed int
	// Time is units.Never unless every step completed. Compute, Exposed and TokensPerSecond are then zero.
	Time units.Time
	// IdealTime is that on a network that takes no time.
	IdealTime units.Time
	// Compute and Exposed, the communication that compute does not hide, add up to Time.
	Compute, Exposed units.Time
	ExposedByKind    ByKind[units.Time]
	// BytesByKind has the message bytes that all ranks send in a step, on any kind of link.
	BytesByKind ByKind[units.Bytes]
	// Both are zero for a trace, whose tokens are not known.
	TokensPerSecond, IdealTokensPerSecond float64
}

// ByKind has a figure for tensor, pipeline, data, expert and context parallelism, and for what a trace gives no kind.
type ByKind[T units.Time | units.Bytes] struct{ TP, PP, DP, EP, CP, Other T }

func byKind[T units.Time | units.Bytes](of func(kind string) T) ByKind[T] {
	return ByKind[T]{TP: of("tp"), PP: of("pp"), DP: of("dp"), EP: of("ep"), CP: of("cp"), Other: of("other")}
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
		JobTime: units.Never, Flows: make([]Flow, len(flows)), Counters: summary.Counters, Steps: map[string]Steps{},
	}
	if f := summary.FastForward; f != nil {
		s.Approximate, s.SkippedShare = true, f.SkippedBytesShare
	}
	for name, group := range summary.Groups {
		if group.StepSummary != nil {
			s.Steps[name] = stepsOf(group.StepSummary)
		}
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

func stepsOf(from *results.StepSummary) Steps {
	s := Steps{
		Count: int(from.Steps), Completed: int(from.StepsCompleted), Time: units.Never, IdealTime: timeOf(from.IdealStepTimeNs),
		ExposedByKind:   byKind(func(kind string) units.Time { return timeOf(from.ExposedByKindNs[kind]) }),
		BytesByKind:     byKind(func(kind string) units.Bytes { return units.Bytes(from.BytesByKind[kind]) }),
		TokensPerSecond: *cmp.Or(from.TokensPerSecond, new(0.0)), IdealTokensPerSecond: *cmp.Or(from.IdealTokensPerSecond, new(0.0)),
	}
	if from.StepTimeNs != nil {
		s.Time, s.Compute, s.Exposed = timeOf(*from.StepTimeNs), timeOf(*from.ComputeNs), timeOf(*from.ExposedCommunicationNs)
	}
	return s
}

// timeOf is exact, as results' nanoseconds hold every picosecond.
func timeOf(ns float64) units.Time { return units.Time(math.Round(ns * float64(units.Nanosecond))) }
