package main

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"gselab/orchestrator/internal/study/campaign"
	"gselab/orchestrator/internal/study/campaign/stats"
)

// subject is the scheme that the page is about, and selective the same fabric with the NIC of roce-spray.
const (
	subject   = "gse"
	selective = "gse-sr"
)

var (
	subjects = []string{subject, selective}
	rivals   = []string{"roce", "roce-multiqp", "roce-spray"}
	schemes  = slices.Concat(subjects, rivals)
)

// likeFor returns the GSE scheme that has a rival's NIC, so that a duel compares only the fabrics.
func likeFor(rival string) string {
	if rival == "roce-spray" {
		return selective
	}
	return subject
}

// tieFactor is the least ratio that matters. A model is no closer to hardware.
const tieFactor = 1.02

// outcome is a verdict on the subject, for a figure of which less is better.
type outcome int

// From the worst to the best.
const (
	loss outcome = iota
	unclear
	tie
	win
)

func (o outcome) String() string {
	return [...]string{loss: "loses", unclear: "unclear", tie: "ties", win: "wins"}[o]
}

// duel sets one scheme's figures against another's, seed by seed.
type duel struct {
	rival   string
	outcome outcome
	// ratio is nil if a figure is missing or zero, and otherwise has an interval.
	ratio *stats.Estimate
	seeds int
}

func newDuel(rival string, ours, theirs []*float64) duel {
	c := stats.Compare(ours, theirs)
	d := duel{rival: rival, outcome: unclear, seeds: len(ours)}
	if c.Ratio != nil && c.Ratio.Low != nil {
		d.ratio = c.Ratio
	}
	weFailed, theyFailed := slices.Contains(ours, nil), slices.Contains(theirs, nil)
	significant := c.Verdict == stats.Lower || c.Verdict == stats.Higher
	small := func(ratio float64) bool { return factor(ratio) < tieFactor }
	switch {
	case d.ratio != nil && small(d.ratio.Value) && (significant || small(*d.ratio.Low) && small(*d.ratio.High)):
		d.outcome = tie
	case c.Verdict == stats.Lower, theyFailed && !weFailed:
		d.outcome = win
	case c.Verdict == stats.Higher, weFailed && !theyFailed:
		d.outcome = loss
	}
	return d
}

// factor is how many times the greater of two figures is the lesser.
func factor(ratio float64) float64 { return max(ratio, 1/ratio) }

func (d duel) decided() bool { return d.outcome == win || d.outcome == loss }

// fragile says that a win or a loss would not stand if so many comparisons
// shared one 5% chance of error, by Bonferroni's rule.
func (d duel) fragile(comparisons int) bool {
	if !d.decided() || d.ratio == nil {
		return false
	}
	t := distuv.StudentsT{Sigma: 1, Nu: float64(d.seeds - 1)}
	margin := math.Log(*d.ratio.High/d.ratio.Value) * t.Quantile(1-0.025/float64(comparisons)) / t.Quantile(0.975)
	return math.Log(factor(d.ratio.Value)) <= margin
}

// contest is the runs of all schemes in one case.
type contest struct {
	point     campaign.PointTable
	objective string
}

// values has a figure for each seed. A run that left a flow unfinished has
// none, even if its percentile passed over that flow.
func (c contest) values(scheme, figure string) []*float64 {
	table := c.point.Schemes[slices.IndexFunc(c.point.Schemes, func(s campaign.SchemeTable) bool { return s.Scheme == scheme })]
	values := make([]*float64, len(table.Runs))
	for i, value := range table.Figures[figure].Values {
		if table.Runs[i].Status == campaign.StatusOK {
			values[i] = value
		}
	}
	return values
}

func (c contest) sample(scheme, figure string) stats.Sample {
	return stats.Describe(c.values(scheme, figure))
}

func (c contest) duel(rival, figure string) duel {
	return newDuel(rival, c.values(likeFor(rival), figure), c.values(rival, figure))
}

// duels compares GSE with each rival.
func (c contest) duels(figure string) (all []duel) {
	for _, rival := range rivals {
		all = append(all, c.duel(rival, figure))
	}
	return all
}

// hardest is the duel that decides the case: that with the worst outcome, and
// of those the one with the highest ratio.
func (c contest) hardest() duel {
	return slices.MinFunc(c.duels(c.objective), func(a, b duel) int {
		return cmp.Or(cmp.Compare(a.standing(), b.standing()), cmp.Compare(b.value(), a.value()))
	})
}

// standing orders duels from the worst. One that is either a tie or a win
// stands between the two, so that it does not cloud a tie with a better rival.
func (d duel) standing() float64 {
	if d.outcome == unclear && d.ratio != nil && *d.ratio.High < tieFactor {
		return float64(tie+win) / 2
	}
	return float64(d.outcome)
}

func (d duel) value() float64 {
	if d.ratio == nil {
		return 0
	}
	return d.ratio.Value
}
