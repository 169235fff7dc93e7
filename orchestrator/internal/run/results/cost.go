package results

import "gselab/switchd/units"

// A flow is delayed if it ends later than in the twin by more than one part in this many of its time there.
const delayParts = 100

// DelayedFrom reports whether a flow that completed in the twin did so later in the run, or not at all.
func (e Ending) DelayedFrom(twin Ending) bool {
	return twin.status() == Completed && (e.status() != Completed || e.End-twin.End > (twin.End-twin.Start)/delayParts)
}

// difference adds up how some flows fared in a run and in its twin.
type difference struct {
	with, without lastEnd
	delayed       int64
	// longest is of the delayed flows that completed.
	longest units.Time
}

// lastEnd is the job time of some flows.
type lastEnd struct {
	at         units.Time
	incomplete bool
}

func (l *lastEnd) add(e Ending) {
	l.at, l.incomplete = max(l.at, e.End), l.incomplete || e.status() != Completed
}

func (l lastEnd) ns() *float64 {
	if l.incomplete {
		return nil
	}
	return new(l.at.Nanoseconds())
}

func (d *difference) add(with, without Ending) {
	d.with.add(with)
	d.without.add(without)
	if !with.DelayedFrom(without) {
		return
	}
	d.delayed++
	if with.status() == Completed {
		d.longest = max(d.longest, with.End-without.End)
	}
}

func differenceOf(with, without []Ending) (d difference) {
	for id := range with {
		d.add(with[id], without[id])
	}
	return d
}

func (d *difference) costNs() *float64 {
	if d.with.incomplete || d.without.incomplete {
		return nil
	}
	return new((d.with.at - d.without.at).Nanoseconds())
}

// SetCost takes the flows of two runs that differ only in this fault.
func (f *FaultImpact) SetCost(with, without []Ending) {
	d := differenceOf(with, without)
	f.CostNs, f.FlowsDelayed = d.costNs(), &d.delayed
}

// twin returns the flows of the run without faults, or nil if it was not made. A run that has no faults is its own twin.
func (r *Record) twin() []Ending {
	if len(r.Plan.Faults) == 0 {
		return r.Endings
	}
	return r.Twin
}

func (r *Record) addCost(s *Summary) {
	twin := r.twin()
	if twin == nil {
		return
	}
	d := differenceOf(r.Endings, twin)
	for program := range r.Plan.Programs {
		r.addProgram(&d, program)
	}
	s.JobTimeWithoutFaultsNs, s.FaultCostNs = d.without.ns(), d.costNs()
	s.FlowsDelayed, s.FlowDelayMaxNs = &d.delayed, new(d.longest.Nanoseconds())
	if s.FaultCostNs != nil {
		s.FaultSlowdown = finite(float64(d.with.at) / float64(d.without.at))
	}
}

// addProgram takes in the end of a program's ranks, which may come after that of its flows.
func (r *Record) addProgram(d *difference, program int) {
	with, without := r.ProgramEndings(), r.TwinPrograms
	if len(r.Plan.Faults) == 0 {
		without = with
	}
	d.with.add(with[program])
	d.without.add(without[program])
}

func (r *Record) addGroupCost(g *GroupSummary, group int, flows []int) {
	twin := r.twin()
	if twin == nil {
		return
	}
	var d difference
	for _, id := range flows {
		d.add(r.Endings[id], twin[id])
	}
	if program := r.programOf(group); program >= 0 {
		r.addProgram(&d, program)
	}
	g.JobTimeWithoutFaultsNs, g.FaultCostNs, g.FlowsDelayed = d.without.ns(), d.costNs(), &d.delayed
}

// HasTwin says that the run's faults, if any, were measured against the same run without them.
func (s *Summary) HasTwin() bool { return s.FlowsDelayed != nil }

// TwinFigures are the keys of a summary, or of its groups, that have no value without a twin.
var TwinFigures = []string{
	"job_time_without_faults_ns", "fault_cost_ns", "fault_slowdown", "flows_delayed", "flow_delay_max_ns", "dip", "recovery_ns",
}
