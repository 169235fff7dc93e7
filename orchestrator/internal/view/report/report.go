// Package report turns a result folder into its report.html. It decides what
// the page says; package dashboards decides how that looks.
package report

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"gselab/dashboards"
	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/run/results"
)

const maxWaits = 5

// Write builds dir/report.html from the result files under dir alone.
func Write(dir string) error {
	return Compare([]string{dir}, filepath.Join(dir, results.ReportFile))
}

// WriteFolder writes the same page as Write, for one who still holds what dir has.
func WriteFolder(dir string, folder *results.Folder) error {
	return save(view(folder), filepath.Join(dir, results.ReportFile))
}

// WriteHTML gives w the page that Write would save.
func WriteHTML(w io.Writer, dir string) error {
	folder, err := read(dir)
	if err != nil {
		return err
	}
	return view(folder).WriteHTML(w)
}

func read(dir string) (*results.Folder, error) {
	folder, err := results.ReadDigests(dir)
	if err != nil {
		return nil, err
	}
	if len(folder.Schemes) == 0 {
		return nil, fmt.Errorf("%s lists no scheme's results to report: run the lab again", filepath.Join(dir, results.RunFile))
	}
	return folder, folder.CheckRest(dir)
}

func save(report *dashboards.Report, file string) error {
	out, err := os.OpenFile(file, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o644)
	if err != nil {
		return err
	}
	page := bufio.NewWriterSize(out, 64<<10)
	if err = report.WriteHTML(page); err != nil {
		err = fmt.Errorf("making %s: %w", file, err)
	} else {
		err = page.Flush()
	}
	return errors.Join(err, out.Close())
}

func view(folder *results.Folder) *dashboards.Report {
	report := describe(folder)
	report.PortLists = portLists(folder)
	report.Why, report.Unexplained = explanation(folder)
	return report
}

// describe fills in what a comparison of folders takes from each.
func describe(folder *results.Folder) *dashboards.Report {
	report := &dashboards.Report{
		Lab:        folder.Run.Lab,
		Setup:      setup(folder),
		Method:     method,
		Groups:     groups(folder),
		Steps:      steps(folder),
		Counters:   counters(folder.Schemes),
		Automatic:  automatic(folder.Schemes),
		FaultCosts: faultCosts(folder),
		Impacts:    impacts(folder),
		Faults:     faultMarkers(folder.Run.Faults),
		Timelines:  timelines(folder.Schemes),
		Fabrics:    []dashboards.Fabric{Fabric(&folder.Fabric)},
		Replays:    replays(folder),

		Approximation: approximation(folder.Schemes),
	}
	for _, scheme := range folder.Schemes {
		s := &scheme.Summary
		run := dashboards.Run{Scheme: s.Scheme, Flows: flowCounts(s.FlowsCompleted, s.FlowsFailed, s.FlowsUnfinished)}
		if !s.Valid {
			run.Invalid = cmp.Or(s.InvalidReason, "No reason was recorded.")
			run.RealTime = s.InvalidReason == engine.RealTimeNotComparable
		}
		if s.Diagnosis != "" {
			run.Waits = append(run.Waits, "Ended early by a "+s.Diagnosis)
		}
		for _, wait := range s.Waits {
			run.Waits = append(run.Waits, wait.String())
		}
		run.Waits = abridged(run.Waits, maxWaits)
		report.Runs = append(report.Runs, run)
	}
	for _, v := range folder.Run.Verdicts {
		report.Expectations = append(report.Expectations, dashboards.Expectation{Text: v.Expectation, Detail: v.Detail, Verdict: v.Outcome})
	}
	return report
}

func flowCounts(completed, failed, unfinished int64) dashboards.Flows {
	return dashboards.Flows{Completed: int(completed), Failed: int(failed), Unfinished: int(unfinished)}
}
