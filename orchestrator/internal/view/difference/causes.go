package difference

import (
	"fmt"
	"math"
	"slices"

	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/view/approximate"
	"gselab/orchestrator/internal/view/report"
	"gselab/switchd/config/spelling"
)

// mostCauses bounds the groups whose causes are shown.
const mostCauses = 12

// GroupCauses says where the change of a group's time came from.
type GroupCauses struct {
	Name string
	// Subject is whose time that is, such as "the slowest flow".
	Subject string
	Schemes []Cause

	// bars are the outcomes that the page draws.
	bars []outcome
}

// Cause is the change of one scheme's time, by state.
type Cause struct {
	Scheme Scheme
	Time   Figure
	// Parts add up to Total. There are none unless both runs have a time.
	Parts []Part
	Total string
	// Limits say what cost each run the most, or both if that is the same.
	Limits []Limit
}

// Part is the change of the time spent in one state.
type Part struct {
	Key, Label, Change string
	ns                 float64
}

// IsGain says that less time is spent in the state.
func (p Part) IsGain() bool { return p.ns < 0 }

// Share is a part's size against the largest of any scheme, from 0 to 1.
func (g GroupCauses) Share(part Part) float64 {
	var largest float64
	for _, cause := range g.Schemes {
		for _, p := range cause.Parts {
			largest = max(largest, math.Abs(p.ns))
		}
	}
	return math.Abs(part.ns) / largest
}

// Limit is what cost a run the most.
type Limit struct {
	// When is "Before", "After" or "Both". Text is such as "paused, by the incast at h0".
	When, Text, Link string
}

// Remedy says that a run lacks its causes. Command, if any, adds them.
type Remedy struct{ Text, Command string }

func (c *Comparison) addCauses() {
	for side := range c.runs.folders {
		if c.runs.folders[1-side].Run.Approximate && !c.runs.folders[side].Run.Approximate {
			continue // explaining this side alone would not help
		}
		if remedy, lacks := remedyFor(&c.runs.folders[side]); lacks && !slices.Contains(c.Remedies, remedy) {
			c.Remedies = append(c.Remedies, remedy)
		}
	}
	for _, g := range c.runs.byShift() {
		if group := causesOf(c.runs.outcomes[g]); group.Schemes != nil {
			c.Causes = append(c.Causes, group)
		}
	}
	switch {
	case len(c.Causes) > mostCauses:
		c.CausesNote = fmt.Sprintf("These are the %d of %s that changed most.", mostCauses, spelling.Count(len(c.Causes), "group"))
		c.Causes = c.Causes[:mostCauses]
	case c.Causes == nil && c.Remedies == nil:
		c.CausesNote = "No group's p99, or collective's job time, has a change of over 1% to account for."
	}
}

func remedyFor(f *folder) (remedy Remedy, lacks bool) {
	unexplained := slices.DeleteFunc(slices.Clone(f.Schemes), func(run *results.Scheme) bool { return run.Why != nil })
	canBe := slices.ContainsFunc(unexplained, func(run *results.Scheme) bool { return !run.Summary.Partial })
	switch {
	case len(unexplained) == 0:
		return Remedy{}, false
	case f.Run.Approximate:
		return Remedy{Text: f.Name + " cannot be explained: " + approximate.NoExplanation + "."}, true
	case !canBe && isUnderWay(unexplained[0]):
		return Remedy{Text: f.Name + " was still under way, and only a run that has ended can be explained."}, true
	case !canBe:
		return Remedy{Text: f.Name + " was cut short, and only a run that has ended can be explained."}, true
	case f.HowToExplain != "":
		return Remedy{Text: f.Name + " has not been explained. " + f.HowToExplain}, true
	case f.lab == nil:
		return Remedy{Text: f.Name + " has not been explained, and cannot be without its " + results.LabFile + "."}, true
	}
	return Remedy{f.Name + " has not been explained. Run this, and compare again:", spelling.Command("gselab", "explain", f.Dir)}, true
}

// isExplained says that each run that has the outcome says where its time went.
func (o outcome) isExplained() bool {
	return !slices.ContainsFunc([]*result{o.was, o.now}, func(r *result) bool { return r != nil && (r.why == nil || !r.isFinal()) })
}

func (o outcome) ledger() (l ledger, ok bool) {
	if !o.isPaired() || !o.isExplained() || o.was.why.TimeNs == nil || o.now.why.TimeNs == nil {
		return ledger{}, false
	}
	return newLedger(o.was.why.Split, o.now.why.Split), true
}

// causesOf leaves out a tie, unless it is what a scheme that came or went is to be seen against.
func causesOf(outcomes []outcome) (group GroupCauses) {
	hasOneSided := slices.ContainsFunc(outcomes, func(o outcome) bool { return !o.isPaired() })
	for _, o := range outcomes {
		if !o.isExplained() || o.group[first] == "" || o.group[second] == "" {
			continue
		}
		group.Name, group.Subject = o.group.String(), report.RankedPart(&o.latest().GroupSummary, o.latest().why)
		if o.shift() != 0 || !o.isPaired() {
			group.Schemes, group.bars = append(group.Schemes, causeOf(o)), append(group.bars, o)
		} else if hasOneSided {
			o.was = nil
			group.bars = append(group.bars, o)
		}
	}
	return group
}

func causeOf(o outcome) Cause {
	judge := o.hasSameWork() && o.was.lost() == o.now.lost()
	cause := Cause{Scheme: schemeAt(o.place, o.scheme), Time: figureOf(o, (*result).time, "ns", judge)}
	if l, ok := o.ledger(); ok {
		for _, s := range l.ranked() {
			steps, state := l.steps[s], o.states()[s]
			part := Part{state.key, state.label, sign(steps) + l.amount(steps), steps * math.Pow10(l.exponent)}
			cause.Parts = append(cause.Parts, part)
		}
		cause.Total = sign(l.total) + l.amount(l.total)
	}
	for side, r := range o.results() {
		if r != nil {
			cause.Limits = append(cause.Limits, limitOf(r.why.Cause, []string{"Before", "After"}[side]))
		}
	}
	if l := cause.Limits; len(l) == 2 && l[first].Text == l[second].Text && l[first].Link == l[second].Link {
		cause.Limits = []Limit{{"Both", l[first].Text, l[first].Link}}
	}
	return cause
}

func limitOf(cause results.Cause, when string) Limit {
	switch {
	case cause.Kind == "" && cause.Text == "":
		return Limit{When: when, Text: "lost next to nothing"}
	case cause.Kind == "":
		return Limit{When: when, Text: "lost next to nothing, but the ideal itself is that of " + cause.Text}
	case cause.From != "" && cause.To != "":
		return Limit{when, cause.Text, cause.From + " → " + cause.To}
	}
	return Limit{when, cause.Text, cause.Link}
}
