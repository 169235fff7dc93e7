package main

import (
	"fmt"
	"slices"
	"strings"

	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/study/sensitivity"
)

// Summary says how much GSE gains, at most, over its strongest rival.
func (a *answer) Summary() string {
	lead := 0.0
	for _, c := range a.comparisons() {
		for _, name := range c.cases() {
			for _, scheme := range a.overall.Schemes {
				lead = max(lead, c.ratio(name, pair{a.overall.Rival, scheme}).Value)
			}
		}
	}
	return fmt.Sprintf("Against %s, GSE's widest lead in any case is %s.", code(a.overall.Rival), times(lead))
}

// Guide has a line for each question.
func (a *answer) Guide() string {
	var lines []string
	for i, l := range a.lines {
		sentences := []string{fmt.Sprintf("%d. **%s:** %s.", i+1, l.When, l.choice())}
		if l.outcome() != sensitivity.Tie {
			sentences = append(sentences, l.cause())
		}
		sentences = slices.Concat(sentences, []string{l.ablation()}, l.marks())
		lines = append(lines, strings.Join(sentences, " "))
	}
	return strings.Join(lines, "\n")
}

func (a *answer) headline() string { return a.choices() + "\n\n" + a.Summary() }

// choices has some lines without their reasons. It must not sound surer than the page.
func (a *answer) choices() string {
	var lines []string
	for _, l := range a.lines {
		if !l.Headline {
			continue
		}
		text := fmt.Sprintf("- **%s:** %s.", l.When, l.choice())
		if names := l.dependencies(); len(names) > 0 {
			text += " That depends on " + and(names) + "."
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
	size := times(slices.Max(factors))
	if least := times(slices.Min(factors)); least != size {
		size = strings.TrimSuffix(least, "×") + " to " + size
	}
	return fmt.Sprintf("choose %s over %s, by %s", code(p[1-l.slower()]), code(p[l.slower()]), size)
}

// cause is in the words of explain, for the first case.
func (l line) cause() string {
	state, ns := l.reason.excess(l.slower())
	if ns == 0 {
		return "*No state of `explain` accounts for that.*"
	}
	text := fmt.Sprintf("%s spends %s µs more %s", code(l.pair()[l.slower()]), micros(ns), state.Doing())
	if cause := l.reason.why[l.slower()].Cause; cause.State == results.StateNames[state].Key && cause.Kind != "" {
		text += " (" + cause.Kind + ")"
	}
	return text + "."
}

func (l line) ablation() string {
	r, v := l.reason, l.verdicts[0]
	switch {
	case l.outcome() == sensitivity.Tie && outcomeOf(r.after) == sensitivity.Tie:
		return fmt.Sprintf("They still tie with %s.", l.With)
	case l.outcome() == sensitivity.Tie:
		return fmt.Sprintf("With %s, they are %s apart.", l.With, times(factor(r.after)))
	case outcomeOf(r.before) == l.outcome() && r.closes():
		return fmt.Sprintf("With %s, the ratio is %s.", l.With, v.oriented(r.after))
	}
	return fmt.Sprintf("*The ablation does not confirm it: with %s, %s becomes %s.*", l.With, v.oriented(r.before), v.oriented(r.after))
}

// marks has a sentence for each case that differs from the first, whose verdict does not stand, or that some draws reverse.
func (l line) marks() (all []string) {
	for _, v := range l.verdicts {
		doubts, place := v.doubts(), ""
		if len(l.verdicts) > 1 {
			place = ", for " + v.name + ","
		}
		switch {
		case v.outcome() != l.outcome():
			all = append(all, fmt.Sprintf("*Depends on the case: for %s, %s (%s).*", v.name, v.turned(v.outcome()), times(factor(v.ratio.Value))))
		case len(doubts) > 0:
			all = append(all, fmt.Sprintf("*Depends%s on %s.*", place, strings.Join(each(doubts, doubt.String), " and on ")))
		case v.reverses():
			least, most := v.varied.RatioRange()
			span := v.oriented(least) + " and " + v.oriented(most)
			all = append(all, fmt.Sprintf("Some draws%s reverse it: they span %s.", place, span))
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
