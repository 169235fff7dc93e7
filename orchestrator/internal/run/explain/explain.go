// Package explain says why the flows and jobs of a run took their time.
//
//	explain.go   a plan is run with a tracer (package trace), which gives each flow its states and its bottleneck
//	flows.go     those become why.csv, and the slowest flows of why.json
//	cause.go     a bottleneck is put into words (words.go), by its link's trouble (trouble.go, spraying.go) and users (links.go, usage.go)
//	critical.go  a job's time is that of a chain of its flows
//	jobs.go      the slowest jobs get timelines
//	steps.go     a program's step is a chain of operations, whose time beyond line rate has causes (exposure.go)
//	servers.go   flows inside servers are explained without the tracer
//	groups.go    each group is explained by the job or flow that ranks it
//	fabric.go    the fabric is, by the sources of its pauses and by any standstill
//	folder.go    a stored run is repeated, checked and explained
package explain

import (
	"context"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/engine/heap"
	"gselab/orchestrator/internal/engine/memory"
	"gselab/orchestrator/internal/engine/virtual"
	"gselab/orchestrator/internal/run"
	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/run/trace"
	"gselab/orchestrator/internal/spec/lab"
	"gselab/switchd/units"
	"gselab/traffic"
)

// A run is small, and is explained unasked, up to so many messages and packets.
const (
	smallFlows   = 20_000
	smallPackets = 300_000
)

// Need returns the estimate of a lab's memory when it is traced.
func Need(l *lab.Lab) memory.Need {
	// A frame that waits has a record twice its size. The rest is for the flows' paths and outcomes.
	const perFrame, perRun = 3, 64 * units.MiB
	need := l.Need()
	need.Queued, need.PerRun = perFrame*need.Queued, need.PerRun*3/2+perRun
	return need
}

// Fits reports whether one traced run of a lab has the memory that it needs, even if its buffers fill.
func Fits(l *lab.Lab) bool {
	available, _ := memory.Available() // loading the lab has reported any error
	return Need(l).Congested().Of(1) <= available
}

// IsSmall reports whether explaining a plan takes a moment and little memory. One with a sketched group is meant to take none for its steps.
func IsSmall(plan *engine.Plan) bool {
	var messages, packets int64
	for i := range plan.Flows {
		f := &plan.Flows[i]
		messages += f.Messages()
		if !f.InServer {
			packets += f.Messages() * int64(f.Size/plan.Nodes[f.Src].Settings.NIC.Payload+1)
		}
		if f.Repeats > 0 || messages > smallFlows || packets > smallPackets {
			return false
		}
	}
	return true
}

// Explanation is of one scheme's run.
type Explanation struct {
	Why     *results.Why
	Summary *results.Summary

	record *results.Record
	trace  *trace.Result
	links  links
	// firings is nil until a job needs it.
	firings []firing
	demands map[*traffic.Messages]*demand
}

// heapPerLink is about what a traced run allocates, with room to spare.
const heapPerLink = 128 << 10

// Run is run.Plan in virtual time, with the same results and their explanation. That is nil if the run was cut short.
// It has the details of the flows in keep, and of the slowest.
func Run(ctx context.Context, e virtual.Engine, plan *engine.Plan, o run.Options, keep []int) (*results.Summary, *Explanation, error) {
	heap.Expect(len(plan.Links) * heapPerLink)
	tracer, x := trace.New(plan, keep), &Explanation{demands: map[*traffic.Messages]*demand{}}
	e.Tracer = tracer
	o.OnStart = func(record *results.Record) {
		x.record, record.Jobs = record, traffic.NewFollower(plan.Programs, true)
		tracer.Start(record)
	}
	summary, err := run.Plan(ctx, e, plan, o)
	if summary == nil || summary.Partial {
		return summary, nil, err
	}
	x.Summary, x.trace = summary, tracer.Finish(x.record.End)
	x.links = newLinks(plan, x.trace.Ports)
	x.addServerFlows()
	x.Why = &results.Why{Format: results.Format, Pauses: x.pauses(), Standstill: x.standstill()}
	x.addGroups()
	x.addServerDetails(keep)
	x.Why.Flows = x.flows()
	return summary, x, err
}

// Write writes why.csv and why.json into a scheme's folder.
func (x *Explanation) Write(dir string) error { return results.WriteWhy(dir, x.Why, x.Rows) }
