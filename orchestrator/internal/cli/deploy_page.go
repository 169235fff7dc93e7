package cli

import (
	"context"

	"gselab/orchestrator/internal/live"
	"gselab/orchestrator/internal/live/loopback"
	"gselab/orchestrator/internal/view/report"
)

// pageService serves the report of a deployed lab.
func pageService() live.Service {
	return live.Service{Key: live.Page, Title: "Live page", Start: func(_ context.Context, lab *live.Record) (string, func() error, error) {
		address, stop, err := loopback.Serve(report.Live(lab.Dir, lab.Client().Snapshot))
		return "http://" + address, stop, err
	}}
}
