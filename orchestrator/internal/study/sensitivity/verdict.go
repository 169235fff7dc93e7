package sensitivity

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/spec/expect"
	"gselab/orchestrator/internal/study/campaign"
	"gselab/orchestrator/internal/study/campaign/stats"
)

// The outcomes of a pair. Those of an expectation are results.Passed and results.Failed.
const (
	Lower  = "lower"
	Tie    = "tie"
	Higher = "higher"
	// Undecided says that neither scheme has the figure.
	Undecided = "undecided"
)

// A verdict is a pair of schemes, or an expectation.
type verdict struct {
	name        string
	schemes     []string
	expectation *expect.Expectation
}

func pair(scheme, other string) verdict {
	return verdict{name: scheme + " / " + other, schemes: []string{scheme, other}}
}

func schemesOf(verdicts []verdict) (schemes []string) {
	for _, v := range verdicts {
		schemes = append(schemes, v.schemes...)
	}
	slices.Sort(schemes)
	return slices.Compact(schemes)
}

// Judgement is how a verdict comes out on some runs.
type Judgement struct {
	Outcome string
	// Ratio is NaN for an expectation, and if a figure is missing or not above zero.
	Ratio float64
}

// A rule judges verdicts.
type rule struct {
	figure         string
	margin         float64
	higherIsBetter bool
}

// judge takes the results of the verdict's schemes by seed. It also returns the schemes whose runs failed or lack the figure.
func (r rule) judge(v verdict, all [][]*campaign.Result) (j Judgement, failed []string) {
	figure := r.figure
	if v.expectation != nil {
		figure = "flows_completed" // which every run has
	}
	var figures [2][]float64
	for i, scheme := range v.schemes {
		figures[i], _ = scores(all[i], figure)
		if len(figures[i]) < len(all[i]) {
			failed = append(failed, scheme)
		}
	}
	switch {
	case v.expectation != nil:
		return Judgement{expected(v, all), math.NaN()}, failed
	case len(failed) == 0:
		return r.compare(figures[0], figures[1]), nil
	case len(failed) == 2:
		return Judgement{Undecided, math.NaN()}, failed
	case (failed[0] == v.schemes[0]) == r.higherIsBetter:
		return Judgement{Lower, math.NaN()}, failed
	}
	return Judgement{Higher, math.NaN()}, failed
}

// scores returns a figure for each seed up to the first that has none, and why that has none.
func scores(all []*campaign.Result, figure string) (figures []float64, fault string) {
	for _, result := range all {
		score, fault := result.Score(figure)
		if fault != "" {
			return figures, fault
		}
		figures = append(figures, score)
	}
	return figures, ""
}

// compare gives b against a the opposite outcome, whatever the margin.
func (r rule) compare(a, b []float64) Judgement {
	j := Judgement{Tie, math.NaN()}
	x, y := stat.Mean(a, nil), stat.Mean(b, nil)
	if ratio := stats.Compare(pointers(a), pointers(b)).Ratio; ratio != nil {
		j.Ratio, x, y = ratio.Value, ratio.Value, 1
	}
	switch tolerance := r.margin * min(math.Abs(x), math.Abs(y)); {
	case x > y+tolerance:
		j.Outcome = Higher
	case x < y-tolerance:
		j.Outcome = Lower
	}
	return j
}

// isAtEdge says that a ratio is less than half the margin from where its outcome changes.
func (r rule) isAtEdge(ratio float64) bool {
	return math.Abs(max(ratio, 1/ratio)-1-r.margin) < r.margin/2
}

func pointers(figures []float64) (all []*float64) {
	for i := range figures {
		all = append(all, &figures[i])
	}
	return all
}

// expected holds an expectation to every seed, as the campaign does.
func expected(v verdict, all [][]*campaign.Result) string {
	for seed := range all[0] {
		verdict := v.expectation.Evaluate(func(scheme string) *results.Summary {
			result := all[slices.Index(v.schemes, scheme)][seed]
			if result == nil || result.Summary == nil || !result.Summary.Valid {
				return nil
			}
			return result.Summary
		})
		if verdict.Outcome != results.Passed {
			return results.Failed
		}
	}
	return results.Passed
}
