package worker

import (
	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/engine/memory"
	"gselab/orchestrator/internal/run/comparison"
	"gselab/orchestrator/internal/run/explain"
	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/spec/lab"
	"gselab/orchestrator/internal/view/terminal"
	"gselab/switchd/units"
)

// What each takes of one scheme's run, in seconds. They are fitted to the built-in labs, as docs/reference/workbench.md says.
const (
	perPacketHop = 0.25e-6
	perLink      = 60e-6
	perFlow      = 10e-6
	// tracingCost is how many times as long a run takes if it is explained.
	tracingCost = 2
)

// smallSeconds is the longest run that is made without asking.
const smallSeconds = 1

// Estimate says what running a lab will take.
type Estimate struct {
	Extent  string  `json:"extent"`
	Memory  string  `json:"memory"`
	Seconds float64 `json:"seconds"`
	// SweepSeconds is for one value and one seed of a sweep, whose runs are not explained.
	SweepSeconds float64 `json:"sweepSeconds"`
	Small        bool    `json:"small"`
}

func estimate(l *lab.Lab, plan *engine.Plan, described *results.Fabric) Estimate {
	top := 1
	for _, node := range described.Nodes {
		top = max(top, node.Tier)
	}
	var plain float64
	for i := range l.Schemes {
		hops := packets(plan, l.Schemes[i].Settings.NIC.Payload) * float64(2*top)
		plain += hops*perPacketHop + float64(len(plan.Links))*perLink + float64(len(plan.Flows))*perFlow
	}
	// A fault's cost is found by a second run without it.
	if len(plan.Faults) > 0 {
		plain *= 2
	}
	need, seconds := l.Need(), plain
	if explain.Fits(l) {
		need, seconds = explain.Need(l), plain*tracingCost
	}
	atOnce := min(need.AtOnce(), len(l.Schemes))
	seconds /= float64(atOnce)
	return Estimate{
		Extent: terminal.Extent(plan), Memory: memory.Text(need.Of(atOnce)),
		Seconds: seconds, SweepSeconds: plain / float64(l.Need().AtOnce()), Small: seconds <= smallSeconds,
	}
}

// packets counts those that the hosts can send before the lab stops.
func packets(plan *engine.Plan, payload units.Bytes) (count float64) {
	offered := map[uint32]float64{}
	for i := range plan.Flows {
		offered[plan.Flows[i].Src] += float64(plan.Flows[i].Size/payload + 1)
	}
	for host, own := range offered {
		var bitsPerSecond float64
		for _, port := range plan.Nodes[host].Ports {
			bitsPerSecond += float64(port.Rate)
		}
		count += min(own, bitsPerSecond/8*plan.Stop.Seconds()/float64(payload))
	}
	return count
}

// explainChoice has every run explained that memory allows, so that any two can be compared by their causes.
func explainChoice(l *lab.Lab, plan *engine.Plan) string {
	switch {
	case !explain.Fits(l):
		return comparison.ExplainNever
	case explain.IsSmall(plan):
		return comparison.ExplainAuto
	}
	return comparison.ExplainAlways
}
