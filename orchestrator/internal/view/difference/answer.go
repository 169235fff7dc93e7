package difference

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"gselab/orchestrator/internal/view/report"
	"gselab/switchd/config/spelling"
)

const chance = "Each side is a single run. Another seed may hash flows onto other paths and mark other packets, " +
	"so sweep over seeds, as a campaign does, to get intervals."

// mostNamed bounds the names in a sentence.
const mostNamed = 4

func (c *Comparison) addAnswer() {
	all := slices.Concat(c.runs.outcomes...)
	judged := slices.DeleteFunc(slices.Clone(all), func(o outcome) bool { return !o.isFinal() })
	slices.SortStableFunc(judged, func(a, b outcome) int { return cmp.Compare(math.Abs(b.shift()), math.Abs(a.shift())) })
	arrival, whyArrival := describeArrival(all)
	switch {
	case len(judged) > 0 && judged[0].shift() != 0:
		c.Answer, c.Why = describeShift(judged[0])+".", describeCause(judged[0])
		c.Rest = strings.TrimSpace(describeOthers(judged) + " " + arrival)
	case arrival != "" && len(judged) > 0:
		c.Answer, c.Why, c.Rest = arrival, whyArrival, describeStillness(judged, "other ")
	case len(judged) > 0 && len(judged) < countPaired(all):
		c.Answer, c.Rest = "Where it can be judged, no group's time changed by over 1%.", describeUnjudged(all)
	case len(judged) > 0:
		c.Answer, c.Why = describeStillness(judged, ""), cmp.Or(describeLesserShift(judged), c.describeSideEffects())
	default:
		c.Answer, c.Rest = describeUnjudged(all), arrival
	}
	if c.Groups != nil && len(judged) > 0 {
		c.Chance = chance
	}
}

func countPaired(all []outcome) (n int) {
	for _, o := range all {
		if o.isPaired() {
			n++
		}
	}
	return n
}

// describeShift is a sentence without its full stop.
func describeShift(o outcome) string {
	subject := o.group.latest() + " on " + o.scheme.latest()
	if o.scheme[first] != o.scheme[second] {
		subject += ", in place of " + o.scheme[first] + ","
	}
	if math.Abs(o.shift()) >= lossWeight/2 {
		return subject + " went from " + describeCompletion(o.was) + " to " + describeCompletion(o.now)
	}
	was, now := *o.was.time(), *o.now.time()
	text := fmt.Sprintf("%s went from %s to %s", subject, duration(was), duration(now))
	switch {
	case !o.hasSameWork():
		return text + ", for " + o.now.offer() + " in place of " + o.was.offer()
	case now >= 2*was:
		return text + ", " + report.Quantity(now/was, "×") + " as long"
	case now > was:
		return text + ", " + percentChange(was, now) + " longer"
	}
	return text + ", " + percentChange(was, now) + " less time"
}

func describeCompletion(r *result) string {
	switch {
	case r.lost() == 0 && r.time() != nil:
		return "completing in " + duration(*r.time())
	case r.lost() == r.Flows:
		return "not completing at all"
	}
	return "leaving " + humanize.Comma(r.lost()) + " of " + spelling.Count(r.Flows, "flow") + " incomplete"
}

// describeCause is empty if the runs have not been explained.
func describeCause(o outcome) string {
	if !o.isExplained() {
		return ""
	}
	slower, when := o.now, "now it is"
	if o.shift() < 0 {
		slower, when = o.was, "before, it was"
	}
	cause := slower.why.Cause
	if math.Abs(o.shift()) >= lossWeight/2 {
		if slower.why.TimeNs != nil || cause.Text == "" {
			return ""
		}
		if o.shift() < 0 {
			return "Before, it was " + cause.Text + "."
		}
		return "It was " + cause.Text + "."
	}
	l, ok := o.ledger()
	if !ok || l.total == 0 {
		return ""
	}
	named, states := notableStates(l), o.states()
	var parts []string
	for _, s := range named {
		parts = append(parts, l.amount(l.steps[s])+moreOrLess(l.steps[s])+states[s].doing)
	}
	subject := "Its " + strings.TrimPrefix(report.RankedPart(&o.now.GroupSummary, o.now.why), "the ")
	if o.now.Flows == 1 || len(o.now.Jobs) == 1 && o.now.why.Step == nil {
		subject = "It"
	}
	text := subject + " spent " + spelling.And(parts)
	// The run's own cause is of its worst state, which need not be one that changed.
	isOfCause := func(s int) bool { return states[s].key == cause.State && l.steps[s]*l.total > 0 }
	if cause.Kind == "" || !slices.ContainsFunc(named, isOfCause) {
		return text + "."
	}
	if reason, repeats := strings.CutPrefix(cause.Text, states[named[0]].doing); repeats && len(named) == 1 && l.total > 0 {
		return text + reason + "."
	}
	return text + "; " + when + " " + cause.Text + "."
}

// notableStates returns the state that did most, a second if that matters, and one that went the other way by much.
func notableStates(l ledger) []int {
	const notable = 0.15
	ranked := l.ranked()
	named := ranked[:1:1]
	if len(ranked) > 1 && l.steps[ranked[1]]/l.total >= notable {
		named = append(named, ranked[1])
	}
	if last := ranked[len(ranked)-1]; l.steps[last]/l.total <= -notable {
		named = append(named, last)
	}
	return named
}

func moreOrLess(change float64) string {
	if change < 0 {
		return " less "
	}
	return " more "
}

// describeOthers counts the outcomes, and gives the largest that went against the first.
func describeOthers(judged []outcome) string {
	if len(judged) == 1 {
		return ""
	}
	counts := map[string]int64{}
	for _, o := range judged {
		switch {
		case !o.hasSameWork():
			counts["had other traffic"]++
		case o.shift() == 0:
			counts["stayed within 1%"]++
		default:
			counts["got "+verdictOn(o.shift())]++
		}
	}
	var parts []string
	for _, kind := range []string{"got " + Better, "got " + Worse, "stayed within 1%", "had other traffic"} {
		if counts[kind] > 0 {
			parts = append(parts, humanize.Comma(counts[kind])+" "+kind)
		}
	}
	text := fmt.Sprintf("That is the largest change. Of %s by group and scheme, %s.",
		spelling.Count(len(judged), "result"), spelling.And(parts))
	if i := slices.IndexFunc(judged, func(o outcome) bool { return o.shift()*judged[0].shift() < 0 }); i >= 0 {
		text += " The other way, " + describeShift(judged[i]) + "."
	}
	return text
}

func describeStillness(judged []outcome, other string) string {
	if slices.ContainsFunc(judged, func(o outcome) bool { return !o.isSame() }) {
		return "No " + other + "group's time (its p99, or a collective's job time) changed by over 1%."
	}
	return "Every " + other + "flow ended just as it did before."
}

// describeLesserShift gives the largest change of a figure by which groups are not ranked, if any is no tie.
func describeLesserShift(judged []outcome) (text string) {
	var widest float64
	for _, o := range judged {
		for _, m := range measuresOf([]outcome{o}) {
			was, now := m.of(o.was), m.of(o.now)
			if was == nil || now == nil || isTie(*was, *now) {
				continue
			}
			if gap := math.Abs(math.Log(*now / *was)); gap > widest {
				widest = gap
				text = fmt.Sprintf("But the %s of %s on %s went from %s to %s.",
					strings.ToLower(m.title), o.group.latest(), o.scheme.latest(),
					report.Quantity(*was, m.unit), report.Quantity(*now, m.unit))
			}
		}
	}
	return text
}

// describeSideEffects is for runs whose times are the same.
func (c *Comparison) describeSideEffects() string {
	var moved []string
	for _, fabric := range c.Fabrics {
		moved = append(moved, fabric.Scheme.Name)
	}
	if moved == nil {
		return ""
	}
	return "Some counters of the fabric moved, on " + abridged(moved) + "."
}

func describeUnjudged(all []outcome) string {
	isWaiting := func(o outcome) bool {
		return o.isPaired() && !o.isFinal() && o.was.run.Summary.Valid && o.now.run.Summary.Valid
	}
	switch {
	case slices.ContainsFunc(all, isWaiting):
		return "It is too early to say more: flows were still under way."
	case countPaired(all) > 0:
		return "The results of an invalid run cannot be judged."
	}
	return "The runs have no scheme and group in common, so their results only stand side by side."
}

func abridged(all []string) string {
	if len(all) > mostNamed {
		all = append(all[:mostNamed-1:mostNamed-1], fmt.Sprint(len(all)-mostNamed+1, " more"))
	}
	return spelling.And(all)
}
