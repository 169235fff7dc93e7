package report

import (
	"context"
	"net/http"
	"os"
	"slices"

	"gselab/dashboards"
	"gselab/orchestrator/internal/run/results"
)

// Live serves the report of a lab that runs. For each refresh, snapshot writes
// a result folder into an empty one, which is made under scratch and removed again.
func Live(scratch string, snapshot func(ctx context.Context, dir string) error) http.Handler {
	return dashboards.Live(func(ctx context.Context) (*dashboards.Report, error) {
		dir, err := os.MkdirTemp(scratch, "page-")
		if err != nil {
			return nil, err
		}
		defer func() { _ = os.RemoveAll(dir) }()
		// The lab would write on into a folder that a closed tab had had removed.
		if err := snapshot(context.WithoutCancel(ctx), dir); err != nil {
			return nil, err
		}
		folder, err := read(dir)
		if err != nil {
			return nil, err
		}
		report := view(folder)
		// The page keeps the charts that it opened with, and a fault may come later.
		report.Timelines = timelinesWithTwins(folder.Schemes)
		if slices.ContainsFunc(folder.Schemes, func(s *results.Scheme) bool { return s.Summary.Partial }) {
			withholdEarlyVerdicts(report)
		}
		return report, nil
	})
}

// withholdEarlyVerdicts takes back what cannot be said while flows may still end.
func withholdEarlyVerdicts(report *dashboards.Report) {
	report.Impacts = nil
	for i := range report.Groups {
		group := &report.Groups[i]
		if slices.ContainsFunc(group.Results, func(r dashboards.GroupResult) bool { return r.Flows.Unfinished > 0 }) {
			group.Verdict, group.Detail = "No verdict yet", "Some flows have not ended."
			for j := range group.Results {
				group.Results[j].Best = false
			}
		}
	}
}
