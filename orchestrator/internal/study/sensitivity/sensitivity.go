// Package sensitivity varies the values that a campaign only assumes, and finds which of its verdicts depend on them.
//
// Read checks the campaign's key (file.go). A variable (variable.go) is a key with a span of values (span.go), and a
// site (site.go) is a point with the variables that apply there. Run draws values for each site (draw.go), makes
// the runs (runs.go), and judges each verdict in each draw (verdict.go, inquiry.go). For one that does not always
// hold, it ranks the variables (suspects.go) and searches (search.go) for a value that turns it alone (turn.go).
// It writes two tables (findings.go, draws.go) and says what they hold (section.go).
package sensitivity

import (
	"context"
	"errors"

	"gselab/orchestrator/internal/study/campaign"
)

// MostRuns bounds the runs of the draws, and those that look for turning values, which are at most as many.
func (p *Plan) MostRuns() int { return 2 * p.drawRuns() }

func (p *Plan) drawRuns() (runs int) {
	for _, verdicts := range p.verdicts {
		runs += len(schemesOf(verdicts)) * p.draws * len(p.seeds)
	}
	return runs
}

// Run makes the runs that are missing, and writes the files into the campaign's folder.
func (p *Plan) Run(ctx context.Context, after campaign.Compared) ([]campaign.Section, error) {
	runs := newRuns(p, after)
	tables := campaign.Tables{Maximised: after.Comparison.Campaign.Maximised}
	rule := rule{figure: runs.figure, margin: p.margin, higherIsBetter: tables.HigherIsBetter(runs.figure)}
	var sites []*site
	for point := range p.campaign.Points {
		s, err := newSite(p, point, after)
		if err != nil {
			return nil, err
		}
		if err := s.draw(ctx, p.draws); err != nil {
			return nil, err
		}
		runs.adopt(s.unvaried, s.schemes)
		for _, v := range s.draws {
			runs.request(v, s.schemes)
		}
		sites = append(sites, s)
	}
	if err := runs.finish(ctx, "draws", "Sensitivity, draws"); err != nil {
		return nil, err
	}
	var inquiries []*inquiry
	for _, s := range sites {
		for _, v := range p.verdicts[s.point.Index] {
			inquiries = append(inquiries, newInquiry(s, v, rule, runs))
		}
	}
	if err := findTurns(ctx, inquiries, runs, p.drawRuns()); err != nil {
		return nil, err
	}
	var findings []Finding
	for _, q := range inquiries {
		findings = append(findings, q.finding())
	}
	err := errors.Join(after.Store.WriteCSV(FindingsFile, findingRows(findings)), after.Store.WriteCSV(DrawsFile, drawRows(sites, runs)))
	return p.sections(findings, sites, rule), err
}
