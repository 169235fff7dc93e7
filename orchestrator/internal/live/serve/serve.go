// Package serve shows finished runs as a live lab would be shown: in Prometheus,
// on a stretched time axis, in Grafana, and as their reports.
package serve

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/docker/docker/client"

	"gselab/dashboards"
	"gselab/orchestrator/internal/live/grafana"
	"gselab/orchestrator/internal/live/loopback"
	"gselab/orchestrator/internal/live/prometheus"
	"gselab/orchestrator/internal/run/results"
)

// Servers are what shows some runs.
type Servers struct {
	// Prometheus and Grafana are URLs. If Grafana is empty, NoGrafana says why.
	Prometheus, Grafana string
	NoGrafana           error
	// Reports has a URL for each run.
	Reports []string
	// From is lab time zero on the time axis, and at To every run has ended.
	From, To time.Time

	stops []func() error
}

// Start returns once Prometheus holds the runs. It never pulls an image. log is given lines for the user.
func Start(ctx context.Context, docker *client.Client, runs []*Run, log func(string)) (*Servers, error) {
	s := new(Servers)
	if err := s.start(ctx, docker, runs, log); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *Servers) start(ctx context.Context, docker *client.Client, runs []*Run, log func(string)) error {
	work, err := os.MkdirTemp("", "gselab-serve-")
	if err != nil {
		return err
	}
	s.stops = append(s.stops, func() error { return os.RemoveAll(work) })
	if work, err = filepath.Abs(work); err != nil {
		return err
	}
	name := "gselab-serve-" + strings.ToLower(rand.Text()[:8])
	database, err := prometheus.Start(ctx, prometheus.Options{
		WorkDir: work, DataDir: filepath.Join(work, "tsdb"), Log: log,
		Docker: docker, Image: dashboards.PrometheusImage, Name: name + "-prometheus",
	})
	if err != nil {
		return fmt.Errorf("cannot start Prometheus: %w", err)
	}
	s.Prometheus, s.stops = database.URL, append(s.stops, database.Close)

	var longest time.Duration
	var schemes [][]string
	for _, r := range runs {
		longest, schemes = max(longest, r.stretch(r.end)+spacing), append(schemes, r.folder.Run.Schemes)
	}
	s.From = time.Now().Add(-longest - time.Second).Truncate(time.Minute)
	s.To = s.From.Add(longest + time.Second).Truncate(time.Second)
	for _, r := range runs {
		if err := r.load(ctx, database, s.From); err != nil {
			return fmt.Errorf("cannot load %s into Prometheus: %w", r.Dir, err)
		}
	}

	boards, err := grafana.Start(ctx, grafana.Options{
		Prometheus: s.Prometheus, View: dashboards.GrafanaView{Schemes: schemes, From: s.From, To: s.To},
		Docker: docker, Image: dashboards.GrafanaImage, Name: name + "-grafana",
	})
	if s.NoGrafana = err; err == nil {
		s.Grafana, s.stops = boards.URL, append(s.stops, boards.Close)
	}
	return cmp.Or(ctx.Err(), s.serveReports(runs))
}

// serveReports serves each run's report, and nothing else of its folder.
func (s *Servers) serveReports(runs []*Run) error {
	routes := http.NewServeMux()
	address, stop, err := loopback.Serve(routes)
	if err != nil {
		return err
	}
	s.stops = append(s.stops, stop)
	for i, r := range runs {
		path := fmt.Sprintf("/%d/%s", i+1, results.ReportFile)
		routes.HandleFunc("GET "+path, r.serveReport)
		s.Reports = append(s.Reports, "http://"+address+path)
	}
	return nil
}

func (r *Run) serveReport(w http.ResponseWriter, request *http.Request) {
	path := filepath.Join(r.Dir, results.ReportFile)
	if info, err := os.Stat(path); err != nil || info.IsDir() {
		http.Error(w, "The folder has no report; `gselab report DIR` writes it.", http.StatusNotFound)
		return
	}
	http.ServeFile(w, request, path)
}

// Close stops the servers and removes their files.
func (s *Servers) Close() error {
	var err error
	for _, stop := range slices.Backward(s.stops) {
		err = errors.Join(err, stop())
	}
	s.stops = nil
	return err
}
