// Package page serves the page of a live lab.
package page

import (
	"context"

	"gselab/orchestrator/internal/live"
	"gselab/orchestrator/internal/live/loopback"
	"gselab/orchestrator/internal/view/report"
)

// Service serves the page of a deployed lab.
func Service() live.Service {
	return live.Service{Key: live.Page, Title: "Live page", Start: func(_ context.Context, lab *live.Record) (string, func() error, error) {
		address, stop, err := loopback.Serve(report.Live(lab.Dir, lab.Client().Snapshot))
		return "http://" + address, stop, err
	}}
}
