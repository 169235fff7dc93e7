package sensitivity

import (
	"fmt"
	"math"
	"slices"

	"gselab/switchd/config/spelling"
)

// An inquiry is one verdict at one site.
type inquiry struct {
	site    *site
	verdict verdict
	rule    rule
	runs    *runs
	// reference is the verdict with nothing varied, and draws is indexed like the site's.
	reference Judgement
	draws     []Judgement
	// failures counts, by scheme, the draws in which it has no figure.
	failures map[string]int
	// suspects are the variables still to be tried alone, the likeliest first. tried counts the others.
	suspects []*variable
	tried    int
	// turn is nil until a variable is found that turns the verdict alone.
	turn *turn
}

func newInquiry(s *site, v verdict, r rule, runs *runs) *inquiry {
	q := &inquiry{site: s, verdict: v, rule: r, runs: runs, failures: map[string]int{}}
	q.reference, _ = q.judge(s.unvaried, runs.plan.seeds)
	for _, x := range s.draws {
		j, failed := q.judge(x, runs.plan.seeds)
		q.draws = append(q.draws, j)
		for _, scheme := range failed {
			q.failures[scheme]++
		}
	}
	if q.held() < len(q.draws) {
		q.suspects = q.rankSuspects()
	}
	return q
}

func (q *inquiry) judge(x *variation, seeds []uint64) (j Judgement, failed []string) {
	return q.rule.judge(q.verdict, q.runs.ofEach(x, q.verdict.schemes, seeds))
}

func (q *inquiry) held() (draws int) {
	for _, j := range q.draws {
		if j.Outcome == q.reference.Outcome {
			draws++
		}
	}
	return draws
}

func (q *inquiry) finding() Finding {
	f := Finding{
		Point: q.site.point.Index, Label: q.site.point.Label(), Verdict: q.verdict.name, Judgement: q.reference,
		Draws: q.draws, Held: q.held(), Approximate: q.site.campaign.Fast,
	}
	if q.verdict.expectation == nil {
		f.Figure = q.rule.figure
	}
	f.AllSeeds, _ = q.judge(q.site.unvaried, q.site.campaign.Seeds)
	if q.turn != nil {
		f.Turn = q.turn.describe(q)
	}
	f.Remarks = slices.Concat(q.turnRemarks(f.Turn), q.failureRemarks())
	if f.AllSeeds.Outcome != f.Outcome {
		f.Remarks = append(f.Remarks, fmt.Sprintf("on all %d seeds the outcome is %s", len(q.site.campaign.Seeds), f.AllSeeds.text()))
	}
	return f
}

func (q *inquiry) turnRemarks(t Turn) (remarks []string) {
	switch {
	case len(q.site.variables) == 0:
		return []string{"nothing is varied at this point, so the draws test nothing"}
	case q.held() == len(q.draws):
		return nil
	case q.turn != nil:
		if differing := len(q.draws) - q.held(); t.Explains < differing {
			remarks = append(remarks, fmt.Sprintf("it turns in %s, %d of them without that value of %s",
				spelling.Count(differing, "draw"), differing-t.Explains, t.Key))
		}
	case len(q.suspects) > 0:
		remarks = append(remarks, fmt.Sprintf("the runs sufficed to try only %d of %s alone, and more draws would allow more",
			q.tried, spelling.Count(q.tried+len(q.suspects), "value")))
	default:
		remarks = append(remarks, "no single value turns it at the ends of its range, so it takes a combination or a value between")
	}
	if q.rule.isAtEdge(q.reference.Ratio) {
		remarks = append(remarks, "the ratio is at the margin's edge")
	}
	return remarks
}

func (q *inquiry) failureRemarks() (remarks []string) {
	_, failed := q.judge(q.site.unvaried, q.runs.plan.seeds)
	for _, scheme := range q.verdict.schemes {
		var where []string
		if slices.Contains(failed, scheme) {
			where = append(where, "unvaried")
		}
		if draws := q.failures[scheme]; draws > 0 {
			where = append(where, "in "+spelling.Count(draws, "draw"))
		}
		if where != nil {
			remarks = append(remarks, fmt.Sprintf("%s fails or has no figure %s", scheme, spelling.And(where)))
		}
	}
	return remarks
}

func (j Judgement) text() string {
	if math.IsNaN(j.Ratio) {
		return j.Outcome
	}
	return fmt.Sprintf("%s (%s)", j.Outcome, ratioText(j.Ratio))
}
