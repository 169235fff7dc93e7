package sizing

import (
	"fmt"
	"math"
	"math/bits"
	"slices"
)

// firstValues is how many values a search begins with. They span the range, since the best may lie anywhere in it.
const firstValues = 5

// A trial is a scheme's runs at one value.
type trial struct {
	Value
	// refused says that the lab cannot have the value, so that nothing ran.
	refused bool
	// fault is why the value fails whatever the best is.
	fault string
	// figures is by seed. It is nil, and mean says nothing, unless every run counts.
	figures []float64
	mean    float64
}

// A search looks for the need of one scheme at one point.
type search struct {
	point  int
	scheme string
	goal   *goal
	// trials is indexed like the values, and is nil where one was not tried.
	trials []*trial
}

// next returns the values to try now, or none if the search has ended.
func (s *search) next(exhaustive bool) []int {
	count := len(s.trials)
	if exhaustive {
		return s.untried(0, count)
	}
	if s.trials[0] == nil {
		var first []int
		for i := range firstValues {
			first = append(first, i*(count-1)/(firstValues-1))
		}
		return slices.Compact(first)
	}
	// A refusal says nothing of smaller values: a fat tree cannot have 7 ports, and can have 6.
	high := s.least()
	low := high
	for low > 0 && (s.trials[low-1] == nil || s.trials[low-1].refused) {
		low--
	}
	open := s.untried(low, high)
	if len(open) == 0 {
		return nil
	}
	return []int{open[len(open)/2]}
}

func (s *search) untried(from, to int) (indexes []int) {
	for i := from; i < to; i++ {
		if s.trials[i] == nil {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// mostTrials bounds the values that a search runs.
func (p *Plan) mostTrials() int {
	// With both, a new best that breaks an expectation can fail the values that had passed, and the bisection begins again.
	if p.exhaustive || p.goal.within != nil && len(p.goal.lines) > 0 {
		return len(p.values)
	}
	return min(len(p.values), firstValues+bits.Len(uint(len(p.values))))
}

// tried returns the trials, of the smallest value first.
func (s *search) tried() []*trial {
	return slices.DeleteFunc(slices.Clone(s.trials), func(t *trial) bool { return t == nil })
}

// best returns the trial with the best mean, or nil if none has one. A tie goes to the smaller value.
func (s *search) best() (best *trial) {
	for _, t := range s.tried() {
		if t.figures != nil && (best == nil || s.goal.worseBy(t.mean, best.mean) < 0) {
			best = t
		}
	}
	return best
}

// least returns the index of the smallest value that passes, or the number of values if none does.
func (s *search) least() int {
	if i := slices.IndexFunc(s.trials, func(t *trial) bool { return t != nil && s.failure(t) == "" }); i >= 0 {
		return i
	}
	return len(s.trials)
}

// failure says why a trial fails, and is empty if it passes.
func (s *search) failure(t *trial) string {
	if t.fault != "" || s.goal.within == nil {
		return t.fault
	}
	best := s.best().mean
	switch {
	case s.goal.excess(t.mean, best) <= 0:
		return ""
	case best == 0:
		return "worse than its best, which is 0"
	}
	return fmt.Sprintf("%.1f%% worse than its best", 100*s.goal.worseBy(t.mean, best)/math.Abs(best))
}
