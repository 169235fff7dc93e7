package explain

import (
	"cmp"
	"maps"
	"slices"

	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/run/trace"
	"gselab/switchd/units"
)

// mostPauseSources bounds those that are listed.
const mostPauseSources = 10

func (x *Explanation) pauses() (listed []results.PauseSource) {
	totals := x.trace.Pauses
	sources := slices.SortedFunc(maps.Keys(totals), func(a, b trace.Source) int {
		return cmp.Or(cmp.Compare(totals[b].Paused, totals[a].Paused), cmp.Compare(a.Port, b.Port), cmp.Compare(a.Kind, b.Kind))
	})
	for _, source := range sources[:min(len(sources), mostPauseSources)] {
		total := totals[source]
		if total.Paused == 0 {
			break
		}
		at := x.links.troubleAt(source, span{total.From, total.Until}, trace.NoFlow)
		cause := x.links.causeAt(source.Port, at.flows)
		cause.Kind, cause.State, cause.Text = at.kind, results.StateNames[results.Paused].Key, at.brief
		listed = append(listed, results.PauseSource{Cause: cause, Ports: len(total.Ports), PausedNs: total.Paused.Nanoseconds()})
	}
	return listed
}

// standstill returns the longest time without goodput, if it is long, and a flow lost all of it.
func (x *Explanation) standstill() *results.Standstill {
	// It must last this part of the run.
	const part = 10
	series := &x.record.Series
	var longest span
	from := units.Never
	for i, bytes := range series.GoodputBytes {
		end := units.Time(series.EndNs[i] * float64(units.Nanosecond))
		if bytes > 0 {
			from = end
		} else if from != units.Never && end-from > longest.until-longest.from {
			longest = span{from, end}
		}
	}
	length := longest.until - longest.from
	if length*part < x.record.End {
		return nil
	}
	s, worst := results.Standstill{AtNs: longest.from.Nanoseconds(), ForNs: length.Nanoseconds()}, -1
	for id := range x.trace.Outcomes {
		if x.record.Plan.Flows[id].InServer {
			continue
		}
		// The last sample may end after the flow does.
		if from, until := x.lifeOf(id); x.trace.Outcomes[id].Traced && 2*min(x.lostBy(id), longest.overlap(from, until)) > length {
			if s.Flows++; worst < 0 || x.lostBy(id) > x.lostBy(worst) {
				worst = id
			}
		}
	}
	if worst < 0 {
		return nil
	}
	s.Cause = x.causeOf(worst)
	return &s
}
