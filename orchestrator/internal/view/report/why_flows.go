package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/dustin/go-humanize"

	"gselab/dashboards"
	"gselab/orchestrator/internal/run/results"
	"gselab/switchd/config/spelling"
)

// maxListedFlows bounds the flows of all runs together, which keeps the page small.
const maxListedFlows = 1600

func addFlows(why *dashboards.Why, schemes []*results.Scheme, perRun int) {
	var all int64
	for run, scheme := range schemes {
		if scheme.Why == nil {
			continue
		}
		all += scheme.Summary.FlowsCompleted + scheme.Summary.FlowsFailed + scheme.Summary.FlowsUnfinished
		for _, group := range scheme.Summary.Groups {
			if group.Sketched {
				all -= group.Flows
			}
		}
		flows := slowestFirst(scheme.Why)
		inTurns(flows, func(f results.FlowWhy) string { return f.Group })
		for i := range flows[:min(len(flows), perRun)] {
			why.Flows = append(why.Flows, explainedFlow(run, &flows[i]))
		}
	}
	if int64(len(why.Flows)) < all {
		why.FlowsNote = fmt.Sprintf("The page has the slowest of each group: %s of the %s in all schemes. why.csv has the rest.",
			humanize.Comma(int64(len(why.Flows))), humanize.Comma(all))
	}
}

// slowestFirst begins with the flows by which groups are ranked, and those that did not complete.
func slowestFirst(why *results.Why) []results.FlowWhy {
	ranked := map[int]bool{}
	for _, group := range why.Groups {
		ranked[group.Flow] = true
	}
	weight := func(f results.FlowWhy) float64 {
		switch {
		case ranked[f.ID]:
			return math.Inf(1)
		case f.Status != results.Completed:
			return math.MaxFloat64
		}
		return f.FCTNs
	}
	return slices.SortedStableFunc(slices.Values(why.Flows), func(a, b results.FlowWhy) int { return cmp.Compare(weight(b), weight(a)) })
}

// inTurns puts the first of each group first, then the second of each, and so on, so that cutting the list spares every group.
func inTurns[T any](items []T, groupOf func(T) string) {
	var turns [][]T
	taken := map[string]int{}
	for _, item := range items {
		turn := taken[groupOf(item)]
		if turn == len(turns) {
			turns = append(turns, nil)
		}
		turns[turn] = append(turns[turn], item)
		taken[groupOf(item)]++
	}
	copy(items, slices.Concat(turns...))
}

func explainedFlow(run int, f *results.FlowWhy) dashboards.Flow {
	flow := dashboards.Flow{
		Split: dashboards.Split{Run: run, ID: f.ID, Cause: causeText(f.Cause)},
		Group: f.Group, Src: f.Src, Dst: f.Dst, Bytes: f.SizeBytes, Status: f.Status, Start: tenths(f.StartNs),
		Kind: f.Cause.Kind, Step: bounded(f.StepNs), Delivered: f.DeliveredBytes,
	}
	if f.Status == results.Completed {
		flow.Times = times(results.Split{States: f.States})
	}
	if f.Cause.Kind != "" {
		flow.Bottleneck, flow.Rivals = bottleneck(f.Cause), f.Cause.Flows
	}
	for _, hop := range f.Hops {
		flow.Hops = append(flow.Hops, dashboards.Hop{
			Step: hop.Step, Others: hop.Others, From: hop.From, To: hop.To,
			Share: spelling.Significant(min(max(hop.Share, 0), 1), 3), Wait: whole(hop.WaitNs), Lost: hop.Lost,
			Bottleneck: f.Cause.Kind != "" && hop.Link == f.Cause.Link && hop.From == f.Cause.From,
		})
	}
	return flow
}
