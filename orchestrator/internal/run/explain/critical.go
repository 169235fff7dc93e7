package explain

import (
	"cmp"
	"slices"

	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/run/trace"
	"gselab/switchd/config/spelling"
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

// signal is the outcome of one that was under way during a span.
type signal struct {
	*trace.Outcome
	span
}

// criticalPath is the chain of flows that decided a job's time, in order.
type criticalPath struct {
	steps []step
	// signals are those between the steps that waited.
	signals             []signal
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
		p.waits.Add(s.waits)
		start := endings[s.flow].Start
		before, delay := x.releaserOf(s.flow)
		if before == nil || len(p.steps) == len(endings) {
			break
		}
		// A multicast's last byte is not seen to arrive, so its firing may seem later than the start that it allowed.
		gap := start - before.at - delay
		p.signalling, p.waits[results.Ideal] = p.signalling+max(0, gap), p.waits[results.Ideal]+min(0, gap)
		x.addSignals(p, x.record.Plan.Flows[s.flow].Poster(), span{before.at, start - delay})
		s = step{int(before.flow), before.at, &x.trace.Outcomes[before.flow].Waits}
		if before.delivered {
			s.waits = &x.trace.Outcomes[before.flow].UntilDelivered
		}
	}
	slices.Reverse(p.steps)
	p.signalling += min(x.lateWord(p.steps[0].flow, flows), max(0, took-p.waits.Sum()-p.signalling))
	// What is left is the delays between them, and the set time before the first.
	p.compute = took - p.waits.Sum() - p.signalling
	return p
}

// lateWord returns how much later than the first of its job a flow heard that the entry which it waits for had ended.
func (x *Explanation) lateWord(flow int, job []int) (late units.Time) {
	flows := x.record.Plan.Flows
	heard := func(id int) units.Time { return x.record.Endings[id].Start - flows[id].After.Delay }
	for _, other := range job {
		if flows[flow].AfterEntry && flows[other].AfterEntry {
			late = max(late, heard(flow)-heard(other))
		}
	}
	return late
}

// addSignals takes what they waited out of the signalling, for those that brought word to a host during a span.
// There are two if a third host counts the trigger.
func (x *Explanation) addSignals(p *criticalPath, host uint32, during span) {
	for during.until > during.from {
		s, found := x.trace.Signals[trace.Arrival{Host: host, At: during.until}]
		if !found || s.Start < during.from {
			return
		}
		if s.Outcome != nil {
			p.signals = append(p.signals, signal{s.Outcome, span{s.Start, during.until}})
			p.waits.Add(&s.Outcome.Waits)
			p.signalling -= s.Outcome.Waits.Sum()
		}
		host, during.until = s.From, s.Start
	}
}

// causeAlong returns that of the flow or signal which stands for the most time lost on a path, at one link.
// Those whose worst state is the path's own come first.
func (x *Explanation) causeAlong(p *criticalPath) results.Cause {
	type place struct {
		state results.State
		port  trace.Port
	}
	type tally struct {
		total, most units.Time
		cause       func() results.Cause
	}
	worst, tallies := p.waits.Worst(), map[place]*tally{}
	var chosen place
	consider := func(b *trace.Bottleneck, waits *trace.Waits, cause func() results.Cause) {
		at, time := place{b.State, b.Port}, waits[b.State]
		if tallies[at] == nil {
			tallies[at] = new(tally)
		}
		t, best := tallies[at], tallies[chosen]
		t.total += time
		if time >= t.most {
			t.most, t.cause = time, cause
		}
		if alike := (at.state == worst) == (chosen.state == worst); best == nil || alike && t.total > best.total || !alike && at.state == worst {
			chosen = at
		}
	}
	for _, s := range p.steps {
		consider(&x.trace.Outcomes[s.flow].Bottleneck, s.waits, func() results.Cause { return x.causeOf(s.flow) })
	}
	for _, s := range p.signals {
		consider(&s.Bottleneck, &s.Waits, func() results.Cause {
			return x.describe(s.Outcome, trace.NoFlow, s.span, float64(s.Waits.Sum())/float64(s.until-s.from))
		})
	}
	if len(tallies) == 0 {
		return results.Cause{}
	}
	if lost := p.waits.Sum() - p.waits[results.Ideal]; float64(lost) < trace.Negligible*float64(p.waits.Sum()) {
		return x.noCause(slices.MaxFunc(p.steps, func(a, b step) int { return cmp.Compare(a.waits.Sum(), b.waits.Sum()) }).flow)
	}
	cause, share := tallies[chosen].cause(), tallies[chosen].total
	// The text stands for all the time in its state, so it says when its link has only a part of that.
	if cause.Kind != "" && 3*share < 2*p.waits[chosen.state] {
		cause.Text += " (" + spelling.Duration(share.Nanoseconds()) + " of that; the rest elsewhere)"
	}
	return cause
}
