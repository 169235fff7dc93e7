package telemetry

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"gselab/orchestrator/internal/live"
)

// statusTimeout lets a scrape finish in time when the lab is stuck in a step.
const statusTimeout = 250 * time.Millisecond

// deployed has a Run for each scheme of a lab, which it refreshes at each scrape.
type deployed struct {
	runs   []*Run
	latest func(context.Context) (*live.Status, error)
}

// Deployed returns the collector of a lab that stays up. Its schemes share a
// clock, so one's failure makes all invalid.
func Deployed(lab *live.Record) prometheus.Collector {
	d := &deployed{latest: lab.Client().Status}
	for _, scheme := range lab.Schemes {
		d.runs = append(d.runs, NewRun(lab.Name, scheme.Name))
	}
	return d
}

func (d *deployed) Describe(chan<- *prometheus.Desc) {}

func (d *deployed) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), statusTimeout)
	defer cancel()
	status, err := d.latest(ctx)
	for _, run := range d.runs {
		if err == nil { // else the previous values stand
			run.Publish(status.LabTime, status.Faults)
			if status.Failure != "" {
				run.Invalidate()
			}
		}
		run.Collect(out)
	}
}
