package difference

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"gselab/orchestrator/internal/view/report"
	"gselab/switchd/config/spelling"
	"gselab/traffic"
)

// Group is the results of one traffic entry.
type Group struct {
	Name string
	// Traffic says what was offered, and whether that changed.
	Traffic string
	// Measures names the Figures of a Row.
	Measures []string
	Rows     []Row
}

// Scheme names a scheme, and the one that it Replaced, if any. Place counts from zero among all that are compared.
type Scheme struct {
	Name, Replaced string
	Place          int
}

func schemeAt(place int, n names) Scheme {
	s := Scheme{Name: n.latest(), Place: place}
	if n[first] != s.Name {
		s.Replaced = n[first]
	}
	return s
}

// Row is one scheme's results for a group.
type Row struct {
	Scheme Scheme
	// Only is "before only" or "after only" for a scheme that one run lacks.
	Only string
	// Figures is in the order of Measures.
	Figures []Figure
	// Flows says what became of them. It is nil if all completed, in both runs.
	Flows *Figure
}

type measure struct {
	title, unit string
	of          func(*result) *float64
}

var flowMeasures = []measure{
	{"Job time", "ns", func(r *result) *float64 { return r.JCTNs }},
	{"Median", "ns", func(r *result) *float64 { return r.FCTP50Ns }},
	{"p99", "ns", func(r *result) *float64 { return r.FCTP99Ns }},
	{"p99 slowdown", "×", func(r *result) *float64 { return r.SlowdownP99 }},
}

const tokensTitle = "Tokens/s"

// measuresOf has those of steps for a group that is training or a trace on both sides.
func measuresOf(outcomes []outcome) []measure {
	var kinds []string
	hasTokens := true
	for _, o := range outcomes {
		for _, r := range o.results() {
			if r == nil {
				continue
			}
			if r.StepSummary == nil {
				return flowMeasures
			}
			kinds, hasTokens = append(kinds, r.KindsSent()...), hasTokens && r.IdealTokensPerSecond != nil
		}
	}
	measures := []measure{{"Step time", "ns", func(r *result) *float64 { return r.StepTimeNs }}}
	if hasTokens {
		measures = append(measures, measure{tokensTitle, "", func(r *result) *float64 { return r.TokensPerSecond }})
	}
	measures = append(measures, measure{"Ideal step", "ns", func(r *result) *float64 { return &r.IdealStepTimeNs }})
	for _, kind := range traffic.Kinds() {
		if slices.Contains(kinds, kind) {
			measures = append(measures, measure{"Exposed " + kind, "ns", func(r *result) *float64 { return r.exposed(kind) }})
		}
	}
	return measures
}

func (r *result) exposed(kind string) *float64 {
	if r.StepTimeNs == nil {
		return nil
	}
	return new(r.ExposedByKindNs[kind])
}

// ResultParts returns Groups and Quiet, which the page draws alike.
func (c *Comparison) ResultParts() [2][]Group { return [2][]Group{c.Groups, c.Quiet} }

// QuietNames names the groups in which nothing changed.
func (c *Comparison) QuietNames() string {
	var all []string
	for _, group := range c.Quiet {
		all = append(all, group.Name)
	}
	return abridged(all)
}

func (c *Comparison) addGroups() {
	shown := c.runs.byShift()
	if len(shown) > mostGroups {
		c.GroupsNote = fmt.Sprintf("These are the %d of %s that changed most.", mostGroups, spelling.Count(len(shown), "group"))
		shown = shown[:mostGroups]
	}
	for _, g := range shown {
		outcomes := c.runs.outcomes[g]
		if len(outcomes) == 0 {
			continue
		}
		group := Group{Name: c.runs.groups[g].String(), Traffic: describeTraffic(outcomes)}
		measures := measuresOf(outcomes)
		for _, m := range measures {
			group.Measures = append(group.Measures, m.title)
		}
		for _, o := range outcomes {
			group.Rows = append(group.Rows, rowOf(o, measures))
		}
		if slices.ContainsFunc(outcomes, func(o outcome) bool { return !o.isSame() }) {
			c.Groups = append(c.Groups, group)
		} else {
			c.Quiet = append(c.Quiet, group)
		}
	}
}

func (r *result) offer() string {
	return report.Quantity(float64(r.OfferedBytes), "B") + " in " + spelling.Count(r.Flows, "flow")
}

func describeTraffic(outcomes []outcome) string {
	var offers names
	for _, o := range outcomes {
		for side, r := range o.results() {
			if r != nil {
				offers[side] = r.offer()
			}
		}
	}
	switch {
	case offers[first] == "":
		return offers[second] + ", after only"
	case offers[second] == "":
		return offers[first] + ", before only"
	case offers[first] != offers[second]:
		return offers.String() + ", so neither is called better"
	}
	return offers[first]
}

func rowOf(o outcome, measures []measure) Row {
	row := Row{Scheme: schemeAt(o.place, o.scheme)}
	for side, name := range o.scheme {
		if name == "" {
			row.Only = sideWords[1-side] + " only"
		}
	}
	judge := o.isFinal() && o.hasSameWork()
	for _, m := range measures {
		// Those that complete may be quicker only because others no longer do.
		figure := figureOf(o, m.of, m.unit, judge && o.was.lost() == o.now.lost())
		if m.title == tokensTitle && figure.Verdict != "" { // more is better, so it goes as the step time does
			figure.Verdict = row.Figures[0].Verdict
		}
		row.Figures = append(row.Figures, figure)
	}
	if slices.ContainsFunc([]*result{o.was, o.now}, func(r *result) bool { return r != nil && r.FlowsCompleted < r.Flows }) {
		row.Flows = &Figure{Before: describeFlows(o.was), After: describeFlows(o.now)}
		row.Flows.Same = row.Flows.Before == row.Flows.After
		if judge && o.was.lost() != o.now.lost() {
			row.Flows.Verdict = verdictOn(float64(o.now.lost() - o.was.lost()))
		}
	}
	return row
}

func figureOf(o outcome, of func(*result) *float64, unit string, judge bool) Figure {
	if o.isPaired() && of(o.was) != nil && of(o.now) != nil {
		return compareFigures(*of(o.was), *of(o.now), unit, judge)
	}
	text := func(r *result) string {
		switch {
		case r == nil:
			return ""
		case of(r) != nil:
			return report.Quantity(*of(r), unit)
		case r.run.Summary.Partial && r.FlowsUnfinished > 0:
			return "under way"
		}
		return "incomplete"
	}
	return Figure{Before: text(o.was), After: text(o.now), Same: text(o.was) == text(o.now)}
}

func describeFlows(r *result) string {
	if r == nil {
		return ""
	}
	var parts []string
	if r.FlowsFailed > 0 {
		parts = append(parts, humanize.Comma(r.FlowsFailed)+" failed")
	}
	if r.FlowsUnfinished > 0 && r.run.Summary.Partial {
		parts = append(parts, humanize.Comma(r.FlowsUnfinished)+" under way")
	} else if r.FlowsUnfinished > 0 {
		parts = append(parts, humanize.Comma(r.FlowsUnfinished)+" unfinished")
	}
	if parts == nil {
		return "all completed"
	}
	return strings.Join(parts, ", ")
}
