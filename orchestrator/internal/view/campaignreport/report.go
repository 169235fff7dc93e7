// Package campaignreport turns a campaign's folder into its report.html. It
// decides what the page says; package dashboards decides how that looks.
package campaignreport

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"gselab/dashboards"
	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/study/campaign"
	"gselab/orchestrator/internal/view/approximate"
)

// Write builds dir/report.html from dir/campaign.json, unless a table of the folder is damaged.
func Write(dir string) error {
	var page bytes.Buffer
	if err := WriteHTML(&page, dir); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, results.ReportFile), page.Bytes(), 0o644)
}

// WriteHTML gives w the page that Write would save.
func WriteHTML(w io.Writer, dir string) error {
	t, err := campaign.ReadTables(dir)
	if err != nil {
		return err
	}
	if err := t.CheckRest(dir); err != nil {
		return err
	}
	content := view(t)
	if _, err := os.Stat(filepath.Join(dir, campaign.LabsFolder)); err == nil {
		content.Repeatable = true
	}
	if err := content.WriteHTML(w); err != nil {
		return fmt.Errorf("making the report of %s: %w", dir, err)
	}
	return nil
}

func view(t *campaign.Tables) *dashboards.Campaign {
	without := newFaultFree(t)
	page := &dashboards.Campaign{
		Name:         t.Name,
		Description:  t.Description,
		Setup:        setup(t),
		Schemes:      t.Schemes,
		Measure:      measureWords(t.Measures[0]),
		Costs:        without.costs(),
		Findings:     findings(t),
		Rows:         rows(t),
		Method:       fmt.Sprintf(method, t.Baseline),
		Expectations: expectations(t),
		Sweep:        sweep(t, without),
	}
	if t.Approximate {
		page.Approximation = &dashboards.Approximation{Caveat: approximate.Caveat + " " + approximate.Doubt, Lines: approximate.OfCampaign(t)}
	}
	for _, s := range t.Sections {
		section := dashboards.Section{Title: s.Title, Note: s.Note, Columns: s.Columns, Rows: s.Rows, File: s.File}
		if s.Leads {
			page.Leading = append(page.Leading, section)
		} else {
			page.Sections = append(page.Sections, section)
		}
	}
	page.Troubles, page.Alerts = troubles(t)
	for _, e := range page.Expectations {
		if e.Verdict == results.Failed {
			page.Alerts = append(page.Alerts, fmt.Sprintf("Expectation failed: %s. %s", e.Text, e.Detail))
		}
	}
	return page
}

func setup(t *campaign.Tables) []dashboards.Fact {
	runs := fmt.Sprintf("%d: %s × %s × %s", runCount(t),
		english.Plural(len(t.Points), "point", ""), english.Plural(len(t.Schemes), "scheme", ""), english.Plural(len(t.Seeds), "seed", ""))
	facts := []dashboards.Fact{{Label: "Runs", Lines: []string{runs}}, {Label: "Engine", Lines: []string{t.Engine}}}
	var swept []string
	for _, axis := range t.Axes {
		swept = append(swept, axis.Key+": "+someOf(axis.Values, 8, ", "))
	}
	if swept != nil {
		facts = append(facts, dashboards.Fact{Label: "Sweep", Lines: swept})
	}
	return facts
}

func runCount(t *campaign.Tables) int { return len(t.Points) * len(t.Schemes) * len(t.Seeds) }

// someOf joins the first few items, and counts the rest.
func someOf(items []string, most int, separator string) string {
	if len(items) <= most {
		return strings.Join(items, separator)
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:most], separator), len(items)-most)
}

// at places a remark, if the campaign has a sweep.
func at(label string) string {
	if label == "" {
		return ""
	}
	return " at " + label
}

var troubleKinds = []struct{ status, badge, alert string }{
	{campaign.StatusError, "failed", "failed, and gave no figures"},
	{campaign.StatusInvalid, "invalid", "broke a check, and their figures are left out"},
	{campaign.StatusIncomplete, "incomplete", "left flows failed or unfinished"},
	{campaign.StatusNotRun, "not run", "have not been made; the same command makes them"},
}

// troubles has an entry for each kind, point and scheme, and an alert for each kind.
func troubles(t *campaign.Tables) (all []dashboards.Trouble, alerts []string) {
	for _, kind := range troubleKinds {
		count := 0
		for _, point := range t.Points {
			for _, scheme := range point.Schemes {
				var seeds, reasons []string
				for _, run := range scheme.Runs {
					if run.Status != kind.status {
						continue
					}
					seeds = append(seeds, fmt.Sprint(run.Seed))
					if run.Detail != "" {
						reasons = append(reasons, fmt.Sprintf("Seed %d: %s", run.Seed, run.Detail))
					}
				}
				count += len(seeds)
				if seeds != nil {
					where := fmt.Sprintf("%s%s, %s %s", scheme.Scheme, at(point.Label), english.PluralWord(len(seeds), "seed", ""), someOf(seeds, 20, ", "))
					all = append(all, dashboards.Trouble{Kind: kind.badge, Where: where, Reason: someOf(reasons, 3, ". ")})
				}
			}
		}
		if count > 0 {
			alerts = append(alerts, fmt.Sprintf("%d of %d runs %s.", count, runCount(t), kind.alert))
		}
	}
	return all, alerts
}

// expectations judges each line over all points: it fails if it fails at any.
func expectations(t *campaign.Tables) (all []dashboards.Expectation) {
	var texts []string
	places := map[[2]string][]string{}
	for _, point := range t.Points {
		for _, v := range point.Verdicts {
			if !slices.Contains(texts, v.Expectation) {
				texts = append(texts, v.Expectation)
			}
			key := [2]string{v.Expectation, v.Outcome}
			places[key] = append(places[key], strings.TrimPrefix(point.Label+": "+v.Detail, ": "))
		}
	}
	for _, text := range texts {
		for _, outcome := range []string{results.Failed, results.Passed, results.Skipped} {
			found := places[[2]string{text, outcome}]
			if found == nil {
				continue
			}
			detail := fmt.Sprintf("At %d of %s", len(found), english.Plural(len(t.Points), "point", ""))
			if outcome == results.Passed {
				detail += ", on every seed."
			} else {
				detail += ". " + someOf(found, 3, ". ")
			}
			all = append(all, dashboards.Expectation{Text: text, Verdict: outcome, Detail: detail})
			break
		}
	}
	return all
}
