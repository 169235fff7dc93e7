package ideal

import (
	"slices"

	"gselab/orchestrator/internal/engine"
	"gselab/switchd/units"
	"gselab/traffic"
)

// OfPlan returns the ideal time of each flow, and when each would end if every flow took that time: see chain.
// All flows of a program end when it could, at the earliest. programEnds has that time for each.
func OfPlan(plan *engine.Plan) (times, ends, programEnds []units.Time) {
	flows := plan.Flows
	times, returns := alone(plan.Nodes, flows)
	for id := range flows {
		if flows[id].InServer {
			times[id], returns[id] = inServer(&flows[id], plan.Servers), 0
		}
	}
	if len(plan.Programs) == 0 {
		return times, chain(flows, times, returns), nil
	}
	// In the chain, a flow stands for each rank. The programs' own flows come last, and are left out.
	listed := len(flows)
	if first := slices.IndexFunc(flows, func(f traffic.Flow) bool { return f.OfProgram }); first >= 0 {
		listed = first
	}
	chained, lengths, lasts := slices.Clip(flows[:listed]), slices.Clip(times[:listed]), []int{}
	for _, p := range plan.Programs {
		for range len(p.Hosts) * len(p.Hosts[0]) {
			chained, lengths = append(chained, traffic.Flow{Start: p.At, After: p.After, Joins: p.Joins}), append(lengths, p.LeastTime)
		}
		lasts = append(lasts, len(chained)-1)
	}
	ends = chain(chained, lengths, slices.Concat(returns[:listed], make([]units.Time, len(chained)-listed)))
	byGroup := map[int]units.Time{}
	for i, p := range plan.Programs {
		programEnds, byGroup[p.Group] = append(programEnds, ends[lasts[i]]), ends[lasts[i]]
	}
	ends = ends[:listed]
	for id := listed; id < len(flows); id++ {
		ends = append(ends, byGroup[flows[id].Group])
	}
	return times, ends, programEnds
}

// inServer returns how long a flow takes alone on a server's links.
func inServer(f *traffic.Flow, s traffic.Servers) units.Time {
	delays, rate := units.Time(max(1, f.Rounds)), s.Rate
	if f.Operation.Fetches() {
		delays++
	}
	if f.Rate > 0 {
		rate = min(rate, f.Rate)
	}
	return delays*s.Delay + rate.TimeFor(f.Size)
}
