package explain

import (
	"cmp"
	"slices"

	"gselab/orchestrator/internal/run/results"
	"gselab/switchd/units"
)

// These bound the timelines of one scheme.
const (
	mostJobs  = 64
	mostRanks = 64
	mostSpans = 8000
)

// timeline fills in a job's critical path, which may be nil, and its ranks, in about so many spans.
func (x *Explanation) timeline(job *results.JobWhy, path *criticalPath, flows []int, spans int) {
	// The path gets this part of them, and a rank no fewer than so many.
	const pathShare, fewest = 4, 4
	if path != nil {
		job.Path = x.spansOf(path.steps, max(fewest, spans/pathShare))
	}
	byHost, lost := map[uint32][]step{}, map[uint32]units.Time{}
	var hosts []uint32
	for _, id := range flows {
		if !x.trace.Outcomes[id].Traced {
			continue
		}
		host := x.record.Plan.Flows[id].Src
		if byHost[host] == nil {
			hosts = append(hosts, host)
		}
		_, until := x.lifeOf(id)
		byHost[host] = append(byHost[host], step{id, until, &x.trace.Outcomes[id].Waits})
		lost[host] += x.lostBy(id)
	}
	job.AllRanks = len(hosts)
	spans -= len(job.Path)
	if most := min(mostRanks, max(1, spans/fewest)); len(hosts) > most {
		worst := slices.SortedStableFunc(slices.Values(hosts), func(a, b uint32) int { return cmp.Compare(lost[b], lost[a]) })[:most]
		hosts = slices.DeleteFunc(hosts, func(host uint32) bool { return !slices.Contains(worst, host) })
	}
	for _, host := range hosts {
		steps := byHost[host]
		slices.SortStableFunc(steps, func(a, b step) int {
			return cmp.Compare(x.record.Endings[a.flow].Start, x.record.Endings[b.flow].Start)
		})
		rank := results.Rank{Host: x.record.Plan.Nodes[host].Name, Spans: x.spansOf(steps, max(fewest, spans/len(hosts)))}
		for i := range rank.Spans {
			rank.Spans[i].Host = ""
		}
		job.Ranks = append(job.Ranks, rank)
	}
}

// spansOf joins steps that follow one another, until there are at most so many.
func (x *Explanation) spansOf(steps []step, most int) (spans []results.Span) {
	for joined := range slices.Chunk(steps, max(1, (len(steps)+most-1)/most)) {
		worst, from, until := joined[0], x.record.Endings[joined[0].flow].Start, units.Time(0)
		var taken, lost units.Time
		for _, s := range joined {
			until = max(until, s.until)
			taken, lost = taken+s.until-x.record.Endings[s.flow].Start, lost+x.lostIn(s)
			if x.lostIn(s) > x.lostIn(worst) {
				worst = s
			}
		}
		// Flows that overlap lose the same time together.
		if taken > until-from {
			lost = units.Time(float64(lost) * float64(until-from) / float64(taken))
		}
		spans = append(spans, results.Span{
			Flow: worst.flow, Flows: len(joined), Host: x.record.Plan.Nodes[x.record.Plan.Flows[worst.flow].Src].Name,
			StartNs: from.Nanoseconds(), EndNs: until.Nanoseconds(), LostNs: lost.Nanoseconds(),
			State: results.StateNames[x.trace.Outcomes[worst.flow].Bottleneck.State].Key,
		})
	}
	return spans
}

func (x *Explanation) lostIn(s step) units.Time {
	if !x.completed(s.flow) {
		return x.lostBy(s.flow)
	}
	return s.waits.Sum() - s.waits[results.Ideal]
}
