package main

import (
	"fmt"
	"slices"
	"strings"

	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/study/sensitivity"
)

// Guide has a line for each question.
func (a *answer) Guide() string {
	var lines []string
	for i, l := range a.lines {
		sentences := append([]string{fmt.Sprintf("%d. **%s:** %s.", i+1, l.When, l.choice()), l.cause(), l.ablation()}, l.marks()...)
		lines = append(lines, strings.Join(sentences, " "))
	}
	return strings.Join(lines, "\n")
}

// headline has the choices of some lines. It must not sound surer than the page.
func (a *answer) headline() string {
	var lines []string
	for _, l := range a.lines {
		if !l.Headline {
			continue
		}
		text := fmt.Sprintf("- **%s:** %s.", l.When, l.choice())
		if len(l.marks()) > 0 {
			text += " That depends on " + and(l.dependencies()) + "."
		}
		lines = append(lines, text)
	}
	return strings.Join(lines, "\n")
}

func (l line) outcome() string { return l.verdicts[0].outcome() }

// slower is the index in the pair of the scheme that takes longer.
func (l line) slower() int {
	if l.verdicts[0].ratio.Value < 1 {
		return 1
	}
	return 0
}

func (l line) choice() string {
	p := l.pair()
	if l.outcome() == sensitivity.Tie {
		return fmt.Sprintf("%s and %s tie", code(p[0]), code(p[1]))
	}
	var factors []float64
	for _, v := range l.verdicts {
		if v.outcome() == l.outcome() {
			factors = append(factors, factor(v.ratio.Value))
		}
	}
	size := and(slices.Compact([]string{times(slices.Min(factors)), times(slices.Max(factors))}))
	return fmt.Sprintf("choose %s over %s, by %s", code(p[1-l.slower()]), code(p[l.slower()]), strings.Replace(size, "× and", " to", 1))
}

// cause is in the words of explain, for the first case.
func (l line) cause() string {
	if l.outcome() == sensitivity.Tie {
		return fmt.Sprintf("The network holds them up for %s and %s µs.", micros(heldUp(l.reason.why[0])), micros(heldUp(l.reason.why[1])))
	}
	state, ns := l.reason.excess(l.slower())
	if ns == 0 {
		return "No state of `explain` accounts for that."
	}
	text := fmt.Sprintf("%s spends %s µs more %s", code(l.pair()[l.slower()]), micros(ns), state.Doing())
	if cause := l.reason.why[l.slower()].Cause; cause.State == results.StateNames[state].Key && cause.Kind != "" {
		text += " (" + cause.Kind + ")"
	}
	return text + "."
}

func heldUp(g results.GroupWhy) float64 {
	return g.PausedNs + g.RateLimitedNs + g.GrantWaitNs + g.QueueingNs + g.ReorderingNs + g.RecoveryNs
}

func (l line) ablation() string {
	r, v := l.reason, l.verdicts[0]
	switch {
	case l.outcome() == sensitivity.Tie && outcomeOf(r.after) == sensitivity.Tie:
		return fmt.Sprintf("They still tie with %s.", l.With)
	case l.outcome() == sensitivity.Tie:
		return fmt.Sprintf("With %s, they are %s apart.", l.With, times(factor(r.after)))
	case outcomeOf(r.before) == l.outcome() && r.closes():
		return fmt.Sprintf("With %s, the gap falls to %s.", l.With, v.oriented(r.after))
	}
	return fmt.Sprintf("*The ablation does not confirm it: with %s, %s becomes %s.*", l.With, v.oriented(r.before), v.oriented(r.after))
}

// marks has a sentence for each case that differs from the first, or whose verdict does not stand.
func (l line) marks() (all []string) {
	for _, v := range l.verdicts {
		doubts, place := v.doubts(), ""
		if len(l.verdicts) > 1 {
			place = ", for " + v.name + ","
		}
		switch {
		case v.outcome() != l.outcome():
			all = append(all, fmt.Sprintf("*Depends on the case: not so for %s.*", v.name))
		case len(doubts) > 0:
			all = append(all, fmt.Sprintf("*Depends%s on %s.*", place, strings.Join(each(doubts, doubt.String), " and on ")))
		}
	}
	return all
}

// dependencies names, once each, what the marks speak of.
func (l line) dependencies() (names []string) {
	for _, v := range l.verdicts {
		if v.outcome() != l.outcome() {
			names = append(names, "the case")
			continue
		}
		for _, d := range v.doubts() {
			names = append(names, d.on)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
