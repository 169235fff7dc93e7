package explain

import (
	"cmp"
	"slices"

	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/run/trace"
	"gselab/switchd/units"
)

// mostHopsOfStep bounds the links that are listed side by side in a flow's path.
const mostHopsOfStep = 8

func statesOf(waits trace.Waits) results.States {
	var times [results.StateCount]float64
	for state, time := range waits {
		times[state] = time.Nanoseconds()
	}
	return results.StatesOf(times)
}

func (x *Explanation) completed(flow int) bool {
	if r := x.trace.Repeated[flow]; r != nil {
		return !r.Stuck
	}
	e := &x.record.Endings[flow]
	return e.Ended && !e.Failed
}

// lostBy returns the time that a flow took beyond its ideal, or has taken so far.
func (x *Explanation) lostBy(flow int) units.Time {
	from, until := x.lifeOf(flow)
	return max(0, until-from-x.record.Ideal[flow])
}

// lifeOf returns from when to when a flow that was posted was under way, or else the message that stands for its many.
func (x *Explanation) lifeOf(flow int) (from, until units.Time) {
	if r := x.trace.Repeated[flow]; r != nil {
		return r.From, r.Until
	}
	e := &x.record.Endings[flow]
	if e.Ended {
		return e.Start, e.End
	}
	return e.Start, x.record.End
}

// Rows yields those of why.csv.
func (x *Explanation) Rows(yield func(results.WhyRow) bool) {
	for id := range x.record.Rows() {
		o, row := &x.trace.Outcomes[id], results.WhyRow{Flow: id}
		if x.completed(id) {
			row.States = new(statesOf(o.Waits))
		}
		if o.Traced && o.Bottleneck.Port != trace.NoPort {
			row.Bottleneck = x.links.name(o.Bottleneck.Port)
		} else if f := &x.record.Plan.Flows[id]; o.Traced && f.InServer {
			row.Bottleneck = x.serverOf(f.Src)
		}
		if !yield(row) {
			return
		}
	}
}

func (x *Explanation) flows() (all []results.FlowWhy) {
	for _, d := range x.trace.Details {
		row := x.record.Flow(d.Flow)
		why := results.FlowWhy{
			ID: d.Flow, Group: row.Group, Src: row.Src, Dst: row.Dst, SizeBytes: row.SizeBytes, Status: row.Status,
			StartNs: row.StartNs, FCTNs: row.FCTNs, States: statesOf(x.trace.Outcomes[d.Flow].Waits),
			Cause: x.causeOf(d.Flow), Hops: x.hops(d.Hops), StepNs: d.Progress.Step.Nanoseconds(),
		}
		from, until := x.lifeOf(d.Flow)
		for _, bytes := range d.Progress.Bytes[:min(len(d.Progress.Bytes), int((until-from)/d.Progress.Step)+1)] {
			why.DeliveredBytes = append(why.DeliveredBytes, int64(bytes))
		}
		all = append(all, why)
	}
	return all
}

func (x *Explanation) hops(found []trace.Hop) (listed []results.Hop) {
	// A link that loses packets or holds them long is listed before one that is only busy.
	slices.SortFunc(found, func(a, b trace.Hop) int {
		return cmp.Or(a.Step-b.Step, b.Lost-a.Lost, cmp.Compare(b.Waited, a.Waited), b.Packets-a.Packets, int(a.Port-b.Port))
	})
	sent := 0
	for _, h := range found {
		if h.Step == 0 {
			sent += h.Packets
		}
	}
	for len(found) > 0 {
		count := 1
		for count < len(found) && found[count].Step == found[0].Step {
			count++
		}
		shown := found[:min(count, mostHopsOfStep)]
		slices.SortStableFunc(shown, func(a, b trace.Hop) int { return b.Packets - a.Packets })
		for _, h := range shown {
			from, to := x.links.ends(h.Port)
			listed = append(listed, results.Hop{
				Step: h.Step, Link: x.links.name(h.Port), From: from.Name, To: to.Name, Others: count - len(shown),
				Share: float64(1e4*h.Packets/max(1, sent)) / 1e4, Lost: int64(h.Lost),
				WaitNs: (h.Waited / units.Time(max(1, h.Packets))).Nanoseconds(),
			})
		}
		found = found[count:]
	}
	return listed
}
