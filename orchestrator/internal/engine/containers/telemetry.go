//go:build linux

package containers

import (
	"context"
	"errors"
	"path/filepath"

	"gselab/dashboards"
	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/live/prometheus"
	runmetrics "gselab/orchestrator/internal/live/telemetry"
	"gselab/switchd/daemon"
	"gselab/switchd/units"
)

// telemetry is a deployment's metrics page, and its Prometheus if there is one.
// A run goes on without either, so a nil telemetry is valid.
type telemetry struct {
	exporter *prometheus.Exporter
	server   *prometheus.Server
	// run and faults are those of the latest plan.
	run    *runmetrics.Run
	faults []engine.Fault
}

func (e *Engine) startTelemetry(ctx context.Context, d *deployment) *telemetry {
	exporter, err := prometheus.NewExporter()
	if err != nil {
		e.logf("Running without metrics: %v", err)
		return nil
	}
	sockets := map[string]string{}
	for id, name := range d.wiring.names {
		sockets[name] = filepath.Join(d.nodeDir(id), daemon.MetricsSocket)
	}
	exporter.Watch(d.lab, sockets)
	t := &telemetry{exporter: exporter}
	if e.options.ResultDir == "" {
		return t
	}
	t.server, err = prometheus.Start(ctx, prometheus.Options{
		Target: exporter.Address(), WorkDir: d.dir(), DataDir: filepath.Join(e.options.ResultDir, engine.DatabaseDir), KeepData: true,
		Docker: e.docker, Image: dashboards.PrometheusImage, Name: d.id + "-prometheus", Labels: d.labels(),
		Log: func(line string) { e.logf("%s", line) },
	})
	if err != nil {
		e.logf("No Prometheus scrapes http://%s/metrics: %v", exporter.Address(), err)
	} else {
		e.logf("Prometheus is at %s, scraping http://%s/metrics", t.server.URL, exporter.Address())
	}
	return t
}

// begin exports a plan's faults and validity, in the place of the previous plan's.
func (t *telemetry) begin(plan *engine.Plan) {
	if t != nil {
		t.run, t.faults = runmetrics.NewRun(plan.Lab, plan.Scheme), plan.Faults
		t.exporter.Include(t.run)
	}
}

func (t *telemetry) reach(now units.Time) {
	if t != nil {
		t.run.Publish(now, t.faults)
	}
}

func (t *telemetry) invalidate() {
	if t != nil {
		t.run.Invalidate()
	}
}

// flush waits until the present values of this many nodes are in the database.
func (t *telemetry) flush(ctx context.Context, nodes int) error {
	if t == nil || t.server == nil {
		return nil
	}
	return t.server.AwaitScrape(ctx, nodes)
}

func (t *telemetry) close() (err error) {
	if t == nil {
		return nil
	}
	if t.server != nil {
		err = t.server.Close()
	}
	return errors.Join(err, t.exporter.Close())
}
