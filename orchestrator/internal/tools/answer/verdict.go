package main

import (
	"fmt"
	"slices"

	"gselab/orchestrator/internal/study/campaign/stats"
	"gselab/orchestrator/internal/study/sensitivity"
)

const (
	// tieFactor is the least ratio that matters. GSE's assumed header and grants alone cost a few percent.
	tieFactor = 1.05
	// leastShare of the draws must have a verdict for it to stand unmarked.
	leastShare = 0.9
)

// A verdict sets the first scheme of a pair against the second, in one case.
type verdict struct {
	name string
	pair pair
	// ratio is over all searches and seeds.
	ratio    stats.Estimate
	bySearch []float64
	varied   sensitivity.Finding
}

// outcomeOf is Lower if the first scheme is the quicker.
func outcomeOf(ratio float64) string {
	switch {
	case factor(ratio) < tieFactor:
		return sensitivity.Tie
	case ratio < 1:
		return sensitivity.Lower
	}
	return sensitivity.Higher
}

// factor is how many times the greater of two figures is the lesser.
func factor(ratio float64) float64 { return max(ratio, 1/ratio) }

func (v verdict) outcome() string { return outcomeOf(v.ratio.Value) }

// held counts the draws that have the published outcome, which the draws' own seed may not have.
func (v verdict) held() (draws int) {
	for _, draw := range v.varied.Draws {
		if draw.Outcome == v.outcome() {
			draws++
		}
	}
	return draws
}

// reverses says that in some draw the other scheme leads.
func (v verdict) reverses() bool {
	return v.outcome() != sensitivity.Tie && slices.ContainsFunc(v.varied.Draws, func(j sensitivity.Judgement) bool {
		return j.Outcome != v.outcome() && j.Outcome != sensitivity.Tie
	})
}

// A doubt is something on which a verdict depends, and the evidence.
type doubt struct{ on, evidence string }

func (d doubt) String() string { return d.on + " (" + d.evidence + ")" }

// doubts is empty if the verdict stands.
func (v verdict) doubts() (all []doubt) {
	if slices.ContainsFunc(v.bySearch, func(ratio float64) bool { return outcomeOf(ratio) != v.outcome() }) {
		all = append(all, doubt{"the search", and(each(v.bySearch, v.oriented))})
	} else if r := v.ratio; v.outcome() != sensitivity.Tie && (r.Low == nil || *r.Low <= 1 && 1 <= *r.High) {
		all = append(all, doubt{"the seed", "its interval includes 1"})
	}
	held, draws := v.held(), len(v.varied.Draws)
	// The draws have the first search's settings, so they add nothing if that search is the one in doubt.
	if float64(held) >= leastShare*float64(draws) || outcomeOf(v.bySearch[0]) != v.outcome() {
		return all
	}
	share := fmt.Sprintf("holds in %d of %d draws", held, draws)
	turn := v.varied.Turn
	switch {
	case v.varied.Outcome != v.outcome():
		return append(all, doubt{"the draws' seed", v.oriented(v.varied.Ratio) + " unvaried; " + share})
	case turn.Key == "":
		return append(all, doubt{"several assumed values together", share})
	}
	side := map[string]string{sensitivity.Above: " or more", sensitivity.Below: " or less"}[turn.Side]
	return append(all, doubt{code(turn.Key), fmt.Sprintf("%s at %s%s; %s", v.turned(turn.To), turn.At, side, share)})
}

// turned says what the verdict becomes.
func (v verdict) turned(to string) string {
	switch to {
	case sensitivity.Lower:
		return code(v.pair[0]) + " leads"
	case sensitivity.Higher:
		return code(v.pair[1]) + " leads"
	}
	return to
}

// oriented gives a ratio as the slower scheme's time over the quicker's, so it is below 1 only if they have changed places.
func (v verdict) oriented(ratio float64) string {
	if v.ratio.Value < 1 {
		ratio = 1 / ratio
	}
	return times(ratio)
}
