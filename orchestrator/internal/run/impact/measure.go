package impact

import (
	"cmp"
	"slices"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/run/results"
	"gselab/switchd/units"
)

// Struck returns the indexes of the faults that began before a time, in the order in which they began.
func Struck(faults []engine.Fault, end units.Time) (struck []int) {
	for i := range faults {
		if faults[i].At < end {
			struck = append(struck, i)
		}
	}
	slices.SortStableFunc(struck, func(a, b int) int { return cmp.Compare(faults[a].At, faults[b].At) })
	return struck
}

// Count fills in what the record's faults did as far as that takes no twin.
func (m *Meter) Count(r *results.Record) {
	described, _ := results.Describe(m.plan)
	r.Faults = make([]results.FaultImpact, len(m.plan.Faults))
	for i := range r.Faults {
		r.Faults[i] = results.FaultImpact{Fault: described.Faults[i], FramesLost: m.losses.total(i)}
		r.Faults[i].FlowsHurt, _ = m.countHurt(r, i, r.Endings, func(int) bool { return true })
	}
	r.Worst = results.WorstOf(r.Faults)
}

// countHurt counts those of the delayed flows that a fault hurt, and says whether one of them did not complete.
func (m *Meter) countHurt(r *results.Record, fault int, endings []results.Ending, delayed func(flow int) bool) (hurt int64, lost bool) {
	f := &m.plan.Faults[fault]
	for flow := range endings {
		switch e := &endings[flow]; {
		case m.plan.Flows[flow].Repeats > 0:
			if delayed(flow) {
				hurt += m.hurtMessages(r, fault, flow)
			}
		case m.met(e, f) && delayed(flow) && m.hurt(flow, e, f):
			hurt, lost = hurt+1, lost || !completed(*e)
		}
	}
	return hurt, lost
}

// Measure fills in what the record's faults cost. The first of the courses is that of the twin, and the last the run's own.
// Each fault is set apart if the courses between them add the faults that Struck, one at a time.
func (m *Meter) Measure(r *results.Record, courses []*Course) {
	twin, run := courses[0], courses[len(courses)-1]
	struck := Struck(m.plan.Faults, r.End)
	described, _ := results.Describe(m.plan)
	r.Faults, r.Twin = make([]results.FaultImpact, len(m.plan.Faults)), &results.Twin{Ends: twin.Ended, Spared: m.messages.spared[0]}
	for i := range r.Faults {
		r.Faults[i] = results.FaultImpact{Fault: described.Faults[i], ShareBefore: 1, RecoveryNs: new(0.0)}
		if described.Faults[i].AtNs >= r.End.Nanoseconds() {
			r.Faults[i].CostNs, r.Faults[i].FlowsDelayed = new(0.0), new(int64(0))
		}
	}
	var starts []units.Time
	for _, i := range struck {
		starts = append(starts, m.plan.Faults[i].At)
	}
	open := make([]span, len(r.Faults))
	m.teams = findTeams(m.plan)
	together := newShortfall(run, twin, starts, m.scale)
	for _, i := range struck {
		fault := &m.plan.Faults[i]
		r.Faults[i].FramesLost = m.losses.beyond(i, run, twin)
		lead := span{fault.At - m.steady, run.step(run.stepAt(fault.At)).from}
		r.Faults[i].ShareBefore = rounded(1 - together.lackedIn(lead))
		// A shortfall may come long after a fault's end, as with a timeout, and is the fault's own until another begins.
		own := span{fault.At, units.Never}
		if next, _ := slices.BinarySearch(starts, fault.Until); next < len(starts) {
			own.to = starts[next]
		}
		open[i] = m.measure(r, i, together, own)
	}
	r.Worst = results.WorstOf(r.Faults)
	if len(courses) == len(struck)+1 {
		for place, i := range struck {
			without, with := courses[place], courses[place+1]
			if len(struck) > 1 {
				alone := newShortfall(with, without, starts[place:place+1], m.scale)
				open[i] = m.measure(r, i, alone, span{starts[place], units.Never})
			}
			r.Faults[i].SetCost(m.plan.Flows, with.Ended, results.Twin{Ends: without.Ended, Spared: m.messages.spared[place]})
		}
	}
	for i := range open {
		for j := range open {
			r.Faults[i].Overlaps = r.Faults[i].Overlaps || i != j && open[i].within(open[j]).length() > 0
		}
	}
}

// measure fills in a fault's figures from the shortfalls that begin in a span, and returns the time for which it was open.
func (m *Meter) measure(r *results.Record, fault int, s *shortfall, own span) (open span) {
	f, impact := &m.plan.Faults[fault], &r.Faults[fault]
	impact.ResolutionNs, impact.AtTheEnd = 0, false
	open = span{f.At, max(min(f.Until, r.End), s.measure(own, impact))}
	with, without := s.run.Ended.Endings, s.twin.Ended.Endings
	impact.FlowsHurt, _ = m.countHurt(r, fault, r.Endings, func(flow int) bool {
		if completed(without[flow]) {
			return with[flow].DelayedFrom(without[flow])
		}
		// With no end to compare, as when the lab stops early, its destination must have got less.
		host := int(m.plan.Flows[flow].Dst)
		return s.run.receivedBy(host, units.Never) < s.twin.receivedBy(host, units.Never)
	})
	_, lost := m.countHurt(r, fault, with, func(flow int) bool { return !completed(with[flow]) && completed(without[flow]) })
	// A job can be lost while none of its flows is under way. No fault that comes after that sees it recover.
	for i, program := range s.run.Ended.Programs {
		lost = lost || own.to == units.Never && !program.Ended && s.twin.Ended.Programs[i].Ended
	}
	if lost {
		impact.RecoveryNs, impact.ResolutionNs, impact.AtTheEnd, open.to = nil, 0, false, r.End
	}
	return open
}
