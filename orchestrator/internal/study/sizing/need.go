package sizing

import (
	"math"
	"slices"
	"strings"

	"gselab/orchestrator/internal/study/campaign/stats"
	"gselab/switchd/config/spelling"
)

// Bound says how a Need's least value is to be read.
type Bound string

// The bounds.
const (
	// Found says that the value passes, and the next smaller one fails.
	Found Bound = "found"
	// AtMost says that the smallest of the values passes.
	AtMost Bound = "at most"
	// None says that no value that was tried passes.
	None Bound = "none"
)

// Need is what a scheme needs at a point, and a row of sizing.csv.
type Need struct {
	Point              int
	Label, Scheme, Key string
	// Least is the smallest value that passes. It is zero if Bound is None.
	Least Value
	Bound Bound
	// Figure names the measure. AtLeast is its mean at Least, and Best its best mean, which it has at BestAt. Either may be nil.
	Figure        string
	AtLeast, Best *float64
	BestAt        string
	// FailsAt is the next smaller value, or with None the largest, and Why is the reason.
	FailsAt, Why string
	// FailsAbove lists the larger values that ran and failed, against the assumption that more is never worse.
	FailsAbove []string
	// Unsettled lists those of Least and FailsAt whose verdict other seeds may well reverse.
	Unsettled []string
	// Flat says that the figure is the same at every value that ran, as when the scheme has no use for the key.
	Flat bool
	// SetsNeed marks the first of the points at which the scheme needs the most.
	SetsNeed    bool
	Approximate bool
}

// Text gives the need in words: "4MB", "at most 1MB" or "none".
func (n *Need) Text() string {
	if n.Bound == Found {
		return n.Least.Text
	}
	return strings.TrimSpace(string(n.Bound) + " " + n.Least.Text)
}

// needs is indexed like searches.
func (p *Plan) needs(searches []*search) []Need {
	needs := make([]Need, len(searches))
	most := map[string]*Need{}
	for i, s := range searches {
		needs[i] = p.need(s)
		if other := most[s.scheme]; other == nil || needs[i].amount() > other.amount() {
			most[s.scheme] = &needs[i]
		}
	}
	for _, n := range most {
		n.SetsNeed = true
	}
	return needs
}

func (n *Need) amount() float64 {
	if n.Bound == None {
		return math.Inf(1)
	}
	return n.Least.Number
}

func (p *Plan) need(s *search) Need {
	n := Need{
		Point: s.point, Label: p.campaign.Points[s.point].Label(), Scheme: s.scheme, Key: p.key.path,
		Bound: None, Figure: p.goal.figure, Flat: s.isFlat(), Approximate: p.campaign.Fast,
	}
	if best := s.best(); best != nil {
		n.Best, n.BestAt = &best.mean, best.Text
	}
	least := s.least()
	if least > 0 {
		n.FailsAt, n.Why = s.trials[least-1].Text, s.failure(s.trials[least-1])
	}
	if least == len(s.trials) {
		return n
	}
	n.Least, n.AtLeast, n.Bound = s.trials[least].Value, &s.trials[least].mean, Found
	if least == 0 {
		n.Bound = AtMost
	}
	for _, t := range s.trials[max(least-1, 0) : least+1] {
		if s.isUnsettled(t) {
			n.Unsettled = append(n.Unsettled, t.Text)
		}
	}
	for _, t := range s.trials[least:] {
		if t != nil && !t.refused && s.failure(t) != "" {
			n.FailsAbove = append(n.FailsAbove, t.Text)
		}
	}
	return n
}

// isUnsettled says that the 95% interval of a trial's distance from the best, seed by seed, includes the limit.
func (s *search) isUnsettled(t *trial) bool {
	best := s.best()
	if s.goal.within == nil || t.fault != "" || t == best {
		return false
	}
	var excesses []*float64
	for seed, figure := range t.figures {
		excesses = append(excesses, new(s.goal.excess(figure, best.figures[seed])))
	}
	mean := stats.Describe(excesses).Mean
	return mean.Low != nil && *mean.Low < 0 && *mean.High > 0
}

func (s *search) isFlat() bool {
	ran := slices.DeleteFunc(s.tried(), func(t *trial) bool { return t.refused })
	differs := func(t *trial) bool { return t.fault != "" || !slices.Equal(t.figures, ran[0].figures) }
	return len(ran) > 1 && !slices.ContainsFunc(ran, differs)
}

// cautions puts FailsAbove, Unsettled and Flat in words.
func (n *Need) cautions() string {
	var all []string
	if len(n.FailsAbove) > 0 {
		all = append(all, "fails again at "+spelling.List(n.FailsAbove))
	}
	if len(n.Unsettled) > 0 {
		all = append(all, "too few seeds")
	}
	if n.Flat {
		all = append(all, "same at every value")
	}
	return strings.Join(all, "; ")
}
