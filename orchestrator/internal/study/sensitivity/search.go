package sensitivity

import (
	"context"
	"fmt"
	"math"
	"slices"
)

// halvings is how often the gap between a value that holds and one that turns is halved.
const halvings = 5

// suspectsPerBatch is how many of its suspects each verdict tries in a batch. Most are turned by one of the first.
var suspectsPerBatch = []int{2, 3, math.MaxInt}

// A search looks for the values that turn verdicts. All verdicts share its batches, and its runs.
type search struct {
	inquiries []*inquiry
	runs      *runs
	// left is how many more runs it may make.
	left, batches int
	probes        map[probe]*variation
}

// A probe is a site with one value changed.
type probe struct {
	site     *site
	variable *variable
	value    value
}

func findTurns(ctx context.Context, inquiries []*inquiry, runs *runs, mostRuns int) error {
	s := &search{inquiries: inquiries, runs: runs, left: mostRuns, probes: map[probe]*variation{}}
	for _, suspects := range suspectsPerBatch {
		if err := s.tryEnds(ctx, suspects); err != nil {
			return err
		}
	}
	for range halvings {
		if err := s.halve(ctx); err != nil {
			return err
		}
	}
	return nil
}

// alone returns nil if the lab refuses the value.
func (s *search) alone(q *inquiry, v *variable, at value) *variation {
	p := probe{q.site, v, at}
	if _, known := s.probes[p]; !known {
		s.probes[p], _ = q.site.vary(map[*variable]value{v: at})
	}
	return s.probes[p]
}

// request asks for the runs of all the values, or of none if fewer than reserve would then be left.
func (s *search) request(q *inquiry, v *variable, values []value, reserve int) bool {
	var variations []*variation
	cost := 0
	for _, at := range values {
		if x := s.alone(q, v, at); x != nil {
			variations = append(variations, x)
			cost += s.runs.cost(x, q.verdict.schemes)
		}
	}
	if cost > 0 && cost > s.left-reserve {
		return false
	}
	for _, x := range variations {
		s.left -= s.runs.request(x, q.verdict.schemes)
	}
	return true
}

func (s *search) finish(ctx context.Context) error {
	if len(s.runs.requested) == 0 {
		return ctx.Err()
	}
	s.batches++
	return s.runs.finish(ctx, fmt.Sprint("turns", s.batches), fmt.Sprint("Sensitivity, turning values, batch ", s.batches))
}

// outcome is empty for a value that the lab refuses.
func (s *search) outcome(q *inquiry, v *variable, at value) string {
	x := s.alone(q, v, at)
	if x == nil {
		return ""
	}
	j, _ := q.judge(x, s.runs.plan.seeds)
	return j.Outcome
}

// tryEnds tries the next suspects of each open verdict, alone, at the ends of their spans.
func (s *search) tryEnds(ctx context.Context, suspects int) error {
	var open []*inquiry
	reserve := 0
	for _, q := range s.inquiries {
		if q.turn == nil {
			open = append(open, q)
		} else if q.turn.holds != nil {
			reserve += halvings * len(q.verdict.schemes) * len(s.runs.plan.seeds)
		}
	}
	// Each verdict gets its first suspect before any gets its second.
	taken := map[*inquiry]int{}
	for rank, waiting := 0, slices.Clone(open); rank < suspects && len(waiting) > 0 && ctx.Err() == nil; rank++ {
		var served []*inquiry
		for _, q := range waiting {
			if rank < len(q.suspects) && s.request(q, q.suspects[rank], q.suspects[rank].span.ends(), reserve) {
				served = append(served, q)
				taken[q]++
			}
		}
		waiting = served
	}
	if err := s.finish(ctx); err != nil {
		return err
	}
	for _, q := range open {
		for _, v := range q.suspects[:taken[q]] {
			var outcomes []string
			for _, end := range v.span.ends() {
				outcomes = append(outcomes, s.outcome(q, v, end))
			}
			if q.turn == nil {
				q.turn = newTurn(q, v, outcomes)
			}
		}
		q.suspects, q.tried = q.suspects[taken[q]:], q.tried+taken[q]
	}
	return nil
}

func (s *search) halve(ctx context.Context) error {
	middles := map[*inquiry]value{}
	for _, q := range s.inquiries {
		if middle, ok := q.turn.middle(); ok && s.request(q, q.turn.variable, []value{middle}, 0) {
			middles[q] = middle
		}
	}
	if err := s.finish(ctx); err != nil {
		return err
	}
	for q, middle := range middles {
		switch outcome := s.outcome(q, q.turn.variable, middle); outcome {
		case "":
		case q.reference.Outcome:
			q.turn.holds = &middle
		default:
			q.turn.at, q.turn.to = middle, outcome
		}
	}
	return nil
}
