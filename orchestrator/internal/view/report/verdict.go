package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/view/why"
	"gselab/switchd/config/spelling"
)

const mostLosersNamed = 3

const method = "Schemes are ranked by p99 completion time, from posting a message to its last acknowledgement; " +
	"below 100 flows that is the slowest flow. Collectives and other jobs of dependent or repeated flows are ranked by job time. " +
	"Within 1% is a tie, and only a valid run that completed the whole group can win. " +
	"Slowdown is over the flow's time alone on an idle fabric. A figure is “" + noFigure + "” if it falls on a flow that never completed. " +
	"This is one seed: another may hash flows differently."

// entrant is one scheme's result for one group.
type entrant struct {
	scheme string
	valid  bool
	results.GroupSummary
}

// time is what an entrant is ranked by.
func (e entrant) time() *float64 {
	if len(e.Jobs) > 0 {
		return e.JCTNs
	}
	return e.FCTP99Ns
}

// verdict compares the schemes on one group. It treats all of them alike.
type verdict struct {
	headline string
	details  []string
	// best names the schemes that won or tied.
	best []string
}

func judge(entrants []entrant) verdict {
	var finishers []entrant
	var remarks, shortfalls []string
	var flows int64
	valid := 0
	for _, e := range entrants {
		if !e.valid {
			remarks = append(remarks, e.scheme+" is left out: its run is invalid.")
			continue
		}
		valid++
		if missing := e.FlowsFailed + e.FlowsUnfinished; missing > 0 {
			shortfalls, flows = append(shortfalls, humanize.Comma(missing)+" on "+e.scheme), e.Flows
		} else if e.time() != nil && (e.FCTP50Ns != nil || e.StepSummary != nil) {
			finishers = append(finishers, e)
		} else if e.StepSummary != nil {
			remarks = append(remarks, fmt.Sprintf("%s ended %d of %s.", e.scheme, e.StepsCompleted, spelling.Count(e.Steps, "step")))
		}
	}
	if len(shortfalls) > 0 {
		remarks = append(remarks, fmt.Sprintf("Not completed, of %s: %s.", spelling.Count(flows, "flow"), spelling.And(shortfalls)))
	}

	var v verdict
	switch {
	case valid == 0:
		v.headline = "No valid run"
	case len(finishers) == 0 && entrants[0].StepSummary != nil:
		v.headline = "No scheme ended every step"
	case len(finishers) == 0 && len(shortfalls) == 0:
		v.headline = "No flows to compare"
	case len(finishers) == 0:
		v.headline = "No scheme completed every flow"
	case valid == 1:
		v.headline = finishers[0].scheme + " took " + duration(*finishers[0].time())
		v.details = []string{"There is no other run to compare with."}
	case len(finishers) == 1:
		v.headline = "Only " + finishers[0].scheme + " completed every flow"
		v.best = []string{finishers[0].scheme}
	default:
		v = race(finishers)
	}
	v.details = append(v.details, remarks...)
	return v
}

// race ranks two or more schemes that completed every flow.
func race(finishers []entrant) verdict {
	ranked, tied := rank(finishers, entrant.time)
	first := ranked[0]
	var v verdict
	for _, e := range ranked[:tied] {
		v.best = append(v.best, e.scheme)
	}
	switch {
	case tied > 1:
		v.headline = "A tie between " + spelling.And(v.best)
		v.details = []string{describeTie(first.ns, ranked[tied-1].ns)}
	case len(ranked) == 2:
		v.headline = fmt.Sprintf("%s was quicker: %s less time", first.scheme, saving(first.ns, ranked[1].ns))
	default:
		v.headline = fmt.Sprintf("%s was quickest: %s less time than %s", first.scheme, saving(first.ns, ranked[1].ns), ranked[1].scheme)
	}
	v.details = append(v.details, describeLosers(ranked[tied:], first.ns)...)

	if len(finishers[0].Jobs) > 0 {
		return v
	}
	// The tail is not the whole story where the typical flow says otherwise.
	medians, tiedMedians := rank(finishers, func(e entrant) *float64 { return e.FCTP50Ns })
	for _, e := range medians[tiedMedians:] {
		if slices.Contains(v.best, e.scheme) {
			v.details = append(v.details, fmt.Sprintf("At the median, %s took %s less time than %s.", medians[0].scheme, saving(medians[0].ns, e.ns), e.scheme))
			break
		}
	}
	return v
}

type timed struct {
	scheme string
	ns     float64
}

// rank orders entrants by a time, and counts those that tie for first place.
func rank(entrants []entrant, time func(entrant) *float64) (ranked []timed, tied int) {
	for _, e := range entrants {
		ranked = append(ranked, timed{e.scheme, *time(e)})
	}
	slices.SortStableFunc(ranked, func(a, b timed) int { return cmp.Compare(a.ns, b.ns) })
	tied = 1
	for tied < len(ranked) && ranked[tied].ns <= ranked[0].ns*(1+why.TieMargin) {
		tied++
	}
	return ranked, tied
}

// describeLosers gives only the range of many, whose times the table beside it has.
func describeLosers(losers []timed, quickest float64) (sentences []string) {
	if len(losers) > mostLosersNamed {
		best, worst := losers[0], losers[len(losers)-1]
		return []string{fmt.Sprintf("The other %d took from %s as long (%s) to %s (%s).",
			len(losers), factor(best.ns/quickest), best.scheme, factor(worst.ns/quickest), worst.scheme)}
	}
	for _, e := range losers {
		sentences = append(sentences, fmt.Sprintf("%s took %s as long, %s more.", e.scheme, factor(e.ns/quickest), duration(e.ns-quickest)))
	}
	return sentences
}

func describeTie(quickest, slowest float64) string {
	if quickest == slowest {
		return "Their times are the same."
	}
	return fmt.Sprintf("Their times differ by %s%%.", spelling.Rounded(100*(slowest/quickest-1), 2))
}

func saving(quick, slow float64) string {
	percent := 100 * (1 - quick/slow)
	digits := 2
	// Nothing takes 100% less time.
	for digits < 8 && spelling.Rounded(percent, digits) == "100" {
		digits++
	}
	return spelling.Rounded(percent, digits) + "%"
}
