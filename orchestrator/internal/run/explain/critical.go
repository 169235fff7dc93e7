package explain

import (
	"cmp"
	"slices"

	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/run/trace"
	"gselab/switchd/units"
	"gselab/traffic"
)

// firing is a flow's end, or the arrival of its last byte, which others wait for.
type firing struct {
	at        units.Time
	trigger   traffic.Trigger
	flow      int32
	delivered bool
}

// step is a flow on a critical path, up to the firing that the next one waited for.
type step struct {
	flow  int
	until units.Time
	waits *trace.Waits
}

// criticalPath is the chain of flows that decided a job's time, in order.
type criticalPath struct {
	steps               []step
	waits               trace.Waits
	compute, signalling units.Time
}

func (p *criticalPath) split() results.Split {
	return results.Split{States: statesOf(p.waits), ComputeNs: p.compute.Nanoseconds(), SignallingNs: p.signalling.Nanoseconds()}
}

// findFirings lists them by trigger, and then by time.
func (x *Explanation) findFirings() {
	x.firings = []firing{}
	for id := range x.record.Plan.Flows {
		f, e := &x.record.Plan.Flows[id], &x.record.Endings[id]
		if f.OnCompleted != 0 && x.completed(id) {
			x.firings = append(x.firings, firing{e.End, f.OnCompleted, int32(id), false})
		}
		if f.OnDelivered != 0 && x.completed(id) {
			x.firings = append(x.firings, firing{e.Start + x.trace.Outcomes[id].UntilDelivered.Sum(), f.OnDelivered, int32(id), true})
		}
	}
	slices.SortFunc(x.firings, func(a, b firing) int {
		return cmp.Or(cmp.Compare(a.trigger, b.trigger), cmp.Compare(a.at, b.at), cmp.Compare(a.flow, b.flow))
	})
}

// releaserOf returns the firing that let a flow start, and the delay after it. It is nil if the flow waited for its set time.
func (x *Explanation) releaserOf(flow int) (last *firing, delay units.Time) {
	if x.firings == nil {
		x.findFirings()
	}
	f := &x.record.Plan.Flows[flow]
	ready := f.Start
	for _, w := range [...]traffic.Wait{f.After, f.Also} {
		if w.Trigger == 0 {
			continue
		}
		first, _ := slices.BinarySearchFunc(x.firings, w.Trigger, func(f firing, t traffic.Trigger) int { return cmp.Compare(f.trigger, t) })
		i := first + int(w.Count) - 1
		if i < len(x.firings) && x.firings[i].trigger == w.Trigger && x.firings[i].at+w.Delay > ready {
			last, delay = &x.firings[i], w.Delay
			ready = last.at + delay
		}
	}
	return last, delay
}

// criticalPathOf walks back from the end of a job that completed, which took so long.
func (x *Explanation) criticalPathOf(flows []int, took units.Time) *criticalPath {
	p, endings := new(criticalPath), x.record.Endings
	if len(flows) == 0 {
		p.compute = took
		return p
	}
	last := slices.MaxFunc(flows, func(a, b int) int { return cmp.Compare(endings[a].End, endings[b].End) })
	for s := (step{last, endings[last].End, &x.trace.Outcomes[last].Waits}); ; {
		p.steps = append(p.steps, s)
		for state, time := range s.waits {
			p.waits[state] += time
		}
		start := endings[s.flow].Start
		before, delay := x.releaserOf(s.flow)
		if before == nil || len(p.steps) == len(endings) {
			break
		}
		// A multicast's last byte is not seen to arrive, so its firing may seem later than the start that it allowed.
		gap := start - before.at - delay
		p.compute, p.signalling, p.waits[results.Ideal] = p.compute+delay, p.signalling+max(0, gap), p.waits[results.Ideal]+min(0, gap)
		s = step{int(before.flow), before.at, &x.trace.Outcomes[before.flow].Waits}
		if before.delivered {
			s.waits = &x.trace.Outcomes[before.flow].UntilDelivered
		}
	}
	slices.Reverse(p.steps)
	// What is left came before the first of them, which started at a set time.
	p.compute = took - p.waits.Sum() - p.signalling
	return p
}

// causeAlong returns that of the flow which stands for the most time lost on a path: in its worst state, and at one link.
func (x *Explanation) causeAlong(p *criticalPath) results.Cause {
	worst := p.waits.Worst()
	total, stands := map[trace.Port]units.Time{}, map[trace.Port]step{}
	chosen := trace.NoPort
	for _, s := range p.steps {
		b := &x.trace.Outcomes[s.flow].Bottleneck
		if b.State != worst {
			continue
		}
		total[b.Port] += s.waits[worst]
		if known, found := stands[b.Port]; !found || s.waits[worst] > known.waits[worst] {
			stands[b.Port] = s
		}
		if total[b.Port] > total[chosen] {
			chosen = b.Port
		}
	}
	lost := p.waits.Sum() - p.waits[results.Ideal]
	if s, found := stands[chosen]; found && float64(lost) >= negligible*float64(p.waits.Sum()) {
		return x.causeOf(s.flow)
	}
	return results.Cause{State: results.StateNames[worst].Key}
}
