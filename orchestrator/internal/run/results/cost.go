package results

import (
	"slices"

	"gselab/switchd/units"
	"gselab/traffic"
)

// A flow is delayed if it ends later than in the twin by more than one part in this many of its time there.
const delayParts = 100

// DelayedFrom reports whether a flow that completed in the twin did so later in the run, or not at all.
func (e Ending) DelayedFrom(twin Ending) bool {
	return twin.status() == Completed && (e.status() != Completed || e.End-twin.End > (twin.End-twin.Start)/delayParts)
}

// Ends is how a run's flows and programs ended, in the form in which it is compared with another.
type Ends struct {
	// Endings is by flow. That of a sketched flow is its last message's, which is taken to have had its ideal time.
	Endings  []Ending
	Programs []Ending
}

// Twin is a run that lacks some faults of another.
type Twin struct {
	Ends
	// Spared counts, by sketched flow, the messages that completed before the first of those faults.
	Spared map[int]int64
}

// Ends returns those of the record.
func (r *Record) Ends() Ends {
	ends := Ends{r.Endings, r.ProgramEndings()}
	if r.Rows() < len(r.Endings) {
		ends.Endings = slices.Clone(r.Endings)
	}
	for id := r.Rows(); id < len(r.Endings); id++ {
		if e := &ends.Endings[id]; e.status() == Completed {
			e.Start = e.End - r.Ideal[id]
		}
	}
	return ends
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

// add takes in a flow, of whose messages so many can have been delayed.
func (d *difference) add(with, without Ending, messages int64) {
	d.with.add(with)
	d.without.add(without)
	if !with.DelayedFrom(without) {
		return
	}
	d.delayed += messages
	if with.status() == Completed {
		d.longest = max(d.longest, with.End-without.End)
	}
}

func differenceOf(flows []traffic.Flow, with Ends, without Twin) (d difference) {
	for id := range with.Endings {
		d.add(with.Endings[id], without.Endings[id], flows[id].Messages()-without.Spared[id])
	}
	// The end of a program's ranks may come after that of its flows.
	for i := range with.Programs {
		d.with.add(with.Programs[i])
		d.without.add(without.Programs[i])
	}
	return d
}

func (d *difference) costNs() *float64 {
	if d.with.incomplete || d.without.incomplete {
		return nil
	}
	return new((d.with.at - d.without.at).Nanoseconds())
}

// SetCost takes two runs that differ only in this fault.
func (f *FaultImpact) SetCost(flows []traffic.Flow, with Ends, without Twin) {
	d := differenceOf(flows, with, without)
	f.CostNs, f.FlowsDelayed = d.costNs(), &d.delayed
}

// twin returns the run without faults, or nil if it was not made. A run that has no faults is its own twin.
func (r *Record) twin() *Twin {
	if len(r.Plan.Faults) == 0 {
		return &Twin{Ends: Ends{r.Endings, r.ProgramEndings()}}
	}
	return r.Twin
}

func (r *Record) addCost(s *Summary) {
	twin := r.twin()
	if twin == nil {
		return
	}
	d := differenceOf(r.Plan.Flows, Ends{r.Endings, r.ProgramEndings()}, *twin)
	s.JobTimeWithoutFaultsNs, s.FaultCostNs = d.without.ns(), d.costNs()
	s.FlowsDelayed, s.FlowDelayMaxNs = &d.delayed, new(d.longest.Nanoseconds())
	if s.FaultCostNs != nil {
		s.FaultSlowdown = finite(float64(d.with.at) / float64(d.without.at))
	}
}

func (r *Record) addGroupCost(g *GroupSummary, group int, flows []int) {
	twin := r.twin()
	if twin == nil {
		return
	}
	var d difference
	for _, id := range flows {
		d.add(r.Endings[id], twin.Endings[id], r.Plan.Flows[id].Messages()-twin.Spared[id])
	}
	if program := r.programOf(group); program >= 0 {
		d.with.add(r.ProgramEndings()[program])
		d.without.add(twin.Programs[program])
	}
	g.JobTimeWithoutFaultsNs, g.FaultCostNs, g.FlowsDelayed = d.without.ns(), d.costNs(), &d.delayed
}

// HasTwin says that the run's faults, if any, were measured against the same run without them.
func (s *Summary) HasTwin() bool { return s.FlowsDelayed != nil }

// TwinFigures are the keys of a summary, or of its groups, that have no value without a twin.
var TwinFigures = []string{
	"job_time_without_faults_ns", "fault_cost_ns", "fault_slowdown", "flows_delayed", "flow_delay_max_ns", "dip", "recovery_ns",
}
