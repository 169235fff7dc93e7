package main

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gselab/orchestrator/internal/study/campaign"
	"gselab/orchestrator/internal/study/sensitivity"
	"gselab/switchd/config/document"
)

// answer is all that was measured. The template calls its exported methods.
type answer struct {
	oneSite, twoSites *comparison
	// These are the campaigns of the same names. exact repeats some runs of models without --fast.
	repeats, largest, models, exact *outcome
	overall                         overall
	lines                           []line
}

// A line is the answer to a question.
type line struct {
	question
	// verdicts is indexed like the question's cases.
	verdicts []verdict
	reason   reason
}

func (a *answer) comparisons() []*comparison { return []*comparison{a.oneSite, a.twoSites} }

func measure(ctx context.Context, r *runner) (a *answer, err error) {
	a = &answer{}
	if a.oneSite, err = loadComparison(r, "comparison", "tuning"); err != nil {
		return nil, err
	}
	if a.twoSites, err = loadComparison(r, "sites", "sites-tuning"); err != nil {
		return nil, err
	}
	guide, err := readGuide(r.path("guide.yaml"), a.comparisons())
	if err != nil {
		return nil, err
	}
	if err := checkSchemes(r, guide); err != nil {
		return nil, err
	}
	a.overall = guide.Overall
	for _, c := range a.comparisons() {
		if err := c.run(ctx, r, guide); err != nil {
			return nil, err
		}
	}
	for _, q := range guide.Questions {
		l, c := line{question: q}, having(q.Cases[0], a.comparisons())
		if l.verdicts, err = judge(ctx, r, c, q, guide.Sensitivity.Node); err != nil {
			return nil, err
		}
		if l.reason, err = findReason(ctx, r, c.outcome, q); err != nil {
			return nil, err
		}
		a.lines = append(a.lines, l)
	}
	return a, a.check(ctx, r, guide.Exact)
}

// checkSchemes refuses campaigns that share a table and not their schemes.
func checkSchemes(r *runner, guide *guideFile) error {
	schemes := map[string][]string{"guide": guide.Exact}
	for _, name := range []string{"comparison", "sites", "repeats", "largest", "models"} {
		c, err := campaign.Load(r.path(name + ".yaml"))
		if err != nil {
			return err
		}
		schemes[name] = c.Schemes
	}
	for _, files := range [][2]string{{"comparison", "sites"}, {"comparison", "repeats"}, {"largest", "models"}, {"guide", "models"}} {
		for _, scheme := range schemes[files[0]] {
			if !slices.Contains(schemes[files[1]], scheme) {
				return fmt.Errorf("%s.yaml has the scheme %s; give it to %s.yaml too", files[0], scheme, files[1])
			}
		}
	}
	return nil
}

// judge varies the assumed values for a question's cases, at the comparison's own size.
func judge(ctx context.Context, r *runner, c *comparison, q question, draws *document.Node) ([]verdict, error) {
	p := q.pair()
	varied, err := r.derived(ctx, "sensitivity", c.part(q.Cases,
		"description="+strconv.Quote(q.When), fmt.Sprintf("schemes=[%s, %s]", p[0], p[1]), "sensitivity="+draws.YAML(),
		"sensitivity.margin="+percent(tieFactor), fmt.Sprintf("sensitivity.verdicts=[%s / %s]", p[0], p[1])))
	if err != nil {
		return nil, err
	}
	findings, err := sensitivity.ReadFindings(varied.dir)
	if err != nil {
		return nil, err
	}
	var verdicts []verdict
	for point, name := range q.Cases {
		found := findings[slices.IndexFunc(findings, func(f sensitivity.Finding) bool { return f.Point == point })]
		verdicts = append(verdicts, verdict{name, p, c.ratio(name, p), c.ratioBySearch(name, p), found})
	}
	return verdicts, nil
}

// check runs the campaigns that show how far the comparison carries.
func (a *answer) check(ctx context.Context, r *runner, exactSchemes []string) (err error) {
	if a.repeats, err = r.campaign(ctx, "repeats"); err != nil {
		return err
	}
	if a.largest, err = r.campaign(ctx, "largest"); err != nil {
		return err
	}
	if a.models, err = r.campaign(ctx, "models", "--fast"); err != nil {
		return err
	}
	models, err := campaign.Load(r.path("models.yaml"))
	if err != nil {
		return err
	}
	file := models.Root.Fork()
	file.Set("schemes=[" + strings.Join(exactSchemes, ", ") + "]")
	a.exact, err = r.derived(ctx, "exact", file.YAML())
	return err
}
