package sizing

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/spec/expect"
	"gselab/orchestrator/internal/study/campaign"
	"gselab/orchestrator/internal/study/tune"
	"gselab/switchd/config/document"
	"gselab/switchd/config/spelling"
	"gselab/switchd/units"
)

// goal is what a scheme must do at a value for that to pass.
type goal struct {
	figure   string
	maximise bool
	// within is how far the figure's mean may be from the scheme's best. It is nil if only the expectations judge.
	within *units.Fraction
	// lines are the expectations as they were written, and expectations has them by scheme.
	lines        []string
	expectations map[string][]expect.Expectation
}

// readGoal leaves the file's problems with its root.
func readGoal(c *campaign.Campaign, s *section, tuning *tune.Plan) (goal, error) {
	node := c.File.Sizing.Node
	g := goal{figure: c.Measures[0], lines: s.Expect, expectations: map[string][]expect.Expectation{}}
	g.maximise = new(campaign.Tables).HigherIsBetter(g.figure)
	// Settings that come from another campaign bring no objective.
	if tuning != nil && tuning.Objective != "" {
		g.figure, g.maximise = tuning.Objective, tuning.Maximise
	}
	if node.Child("within") != nil || len(s.Expect) == 0 {
		g.within = &s.Within
	}
	if len(s.Expect) == 0 {
		return g, nil
	}
	names := expect.Names{Schemes: c.Schemes}
	for _, point := range c.Points {
		l, err := c.Lab(point.Settings, c.Seeds[0])
		if err != nil {
			return g, err
		}
		names.Groups = append(names.Groups, l.Groups()...)
	}
	slices.Sort(names.Groups)
	names.Groups = slices.Compact(names.Groups)
	for i, line := range s.Expect {
		g.readLine(line, names, node.At(fmt.Sprintf("expect.%d", i)))
	}
	return g, nil
}

// readLine gives an expectation to the scheme that it names, or to each if it names none.
func (g *goal) readLine(line string, names expect.Names, at *document.Node) {
	for _, scheme := range names.Schemes {
		e, errs := expect.Parse(withScheme(line, scheme, names.Schemes), names)
		switch {
		case len(errs) > 0:
			at.Problemf("%v", errs[0])
			return
		case len(e.Schemes()) > 1:
			at.Problemf("each scheme is sized by itself; compare its figure with a number, as in \"job_time_ns <= 2ms\"")
			return
		case e.Schemes()[0] == scheme:
			e.Text = line
			g.expectations[scheme] = append(g.expectations[scheme], e)
		}
	}
}

// namedTerm matches what stands before a name in an expectation, and the name's first step.
var namedTerm = regexp.MustCompile(`((?:^|[<>=*≤≥≠×])\s*)([A-Za-z][\w-]*)`)

// withScheme puts a scheme before each field that has none.
func withScheme(line, scheme string, schemes []string) string {
	return namedTerm.ReplaceAllStringFunc(line, func(term string) string {
		parts := namedTerm.FindStringSubmatch(term)
		if _, isNoField := spelling.Match(parts[2], append([]string{"true", "false"}, schemes...)); isNoField {
			return term
		}
		return parts[1] + scheme + "." + parts[2]
	})
}

// decidingFigure is the figure by which a campaign knows whether to repeat its runs without their faults.
func (g *goal) decidingFigure(schemes []string) string {
	for _, scheme := range schemes {
		for _, e := range g.expectations[scheme] {
			for _, field := range e.Fields() {
				if slices.Contains(results.TwinFigures, field) {
					return field
				}
			}
		}
	}
	return g.figure
}

// unmet says which expectation a run breaks, if any.
func (g *goal) unmet(scheme string, summary *results.Summary) string {
	for _, e := range g.expectations[scheme] {
		if verdict := e.Evaluate(func(string) *results.Summary { return summary }); verdict.Outcome != results.Passed {
			return e.Text + ": " + verdict.Detail
		}
	}
	return ""
}

// worseBy is negative if figure is the better.
func (g *goal) worseBy(figure, other float64) float64 {
	if g.maximise {
		return other - figure
	}
	return figure - other
}

// excess is above zero if a figure is further from the best than within allows.
func (g *goal) excess(figure, best float64) float64 {
	return g.worseBy(figure, best) - float64(*g.within)*math.Abs(best)
}

func (g *goal) String() string {
	var parts []string
	if g.within != nil {
		parts = append(parts, fmt.Sprintf("the mean of %s is within %v of the scheme's own best", g.figure, *g.within))
	}
	if len(g.lines) > 0 {
		parts = append(parts, "every seed has "+spelling.And(g.lines))
	}
	return strings.Join(parts, ", and ")
}
