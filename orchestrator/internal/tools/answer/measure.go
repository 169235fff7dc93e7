package main

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"gselab/orchestrator/internal/study/campaign"
	"gselab/orchestrator/internal/study/sensitivity"
	"gselab/orchestrator/internal/study/sizing"
	"gselab/orchestrator/internal/study/tune"
	"gselab/switchd/config/document"
)

// answer is all that was measured. The template calls its exported methods.
type answer struct {
	// These are the campaigns of the same names. exact repeats some runs of models without --fast.
	comparison, repeats, largest, models, exact *outcome

	tuning *tune.Plan
	// settings has what the first search chose, by scheme.
	settings map[string][]string
	needs    []sizing.Need
	lines    []line
}

// A line is the answer to a question.
type line struct {
	question
	// verdicts is indexed like the question's cases.
	verdicts []verdict
	reason   reason
}

func measure(ctx context.Context, r *runner) (*answer, error) {
	comparison, err := campaign.Load(r.path("comparison.yaml"))
	if err != nil {
		return nil, err
	}
	guide, err := readGuide(r.path("guide.yaml"), comparison)
	if err != nil {
		return nil, err
	}
	a := &answer{}
	if err := a.tuneAndCompare(ctx, r, comparison); err != nil {
		return nil, err
	}
	for _, q := range guide.Questions {
		l := line{question: q}
		if l.verdicts, err = a.test(ctx, r, q, comparison, guide.Sensitivity.Node); err != nil {
			return nil, err
		}
		if l.reason, err = findReason(ctx, r, a.comparison, q); err != nil {
			return nil, err
		}
		a.lines = append(a.lines, l)
	}
	return a, a.check(ctx, r, guide.Exact)
}

func (a *answer) tuneAndCompare(ctx context.Context, r *runner, comparison *campaign.Campaign) error {
	tuning, err := campaign.Load(r.path("tuning.yaml"))
	if err != nil {
		return err
	}
	if a.tuning, err = tune.Read(tuning); err != nil {
		return err
	}
	if _, err := r.campaign(ctx, "tuning"); err != nil {
		return err
	}
	taken, err := tune.Read(comparison)
	if err != nil {
		return err
	}
	a.settings = map[string][]string{}
	for _, choice := range taken.Start("", "").Choices() {
		if choice.Search == 1 {
			a.settings[choice.Scheme] = choice.Settings
		}
	}
	if a.comparison, err = r.campaign(ctx, "comparison"); err != nil {
		return err
	}
	a.needs, err = sizing.ReadNeeds(a.comparison.dir)
	return err
}

// test varies the assumed values for a question's cases, at the comparison's own size.
func (a *answer) test(ctx context.Context, r *runner, q question, c *campaign.Campaign, draws *document.Node) ([]verdict, error) {
	var cases []string
	for _, name := range q.Cases {
		cases = append(cases, strconv.Quote(name)+": "+c.File.Cases.Node.Child(name).YAML())
	}
	p, file := q.pair(), c.Root.Fork()
	for _, change := range []string{
		"description=" + strconv.Quote(q.When), "sizing=", "measures=", "seeds=1", "tune.searches=1",
		fmt.Sprintf("schemes=[%s, %s]", p[0], p[1]), "cases={" + strings.Join(cases, ", ") + "}", "sensitivity=" + draws.YAML(),
		"sensitivity.margin=" + percent(tieFactor), fmt.Sprintf("sensitivity.verdicts=[%s / %s]", p[0], p[1]),
	} {
		file.Set(change)
	}
	varied, err := r.derived(ctx, "sensitivity", file.YAML())
	if err != nil {
		return nil, err
	}
	findings, err := sensitivity.ReadFindings(varied.dir)
	if err != nil {
		return nil, err
	}
	verdicts := make([]verdict, len(q.Cases))
	for _, f := range findings {
		name := q.Cases[f.Point]
		verdicts[f.Point] = verdict{name, a.comparison.ratio(name, p), a.comparison.ratioBySearch(name, p), f}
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
