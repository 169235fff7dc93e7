// Package monitor gives a virtual lab the telemetry of a container lab: the page /metrics, Prometheus, gNMI and Grafana.
// None of it needs root. Docker is used for the two servers' images if this user can reach it.
package monitor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/docker/docker/client"

	"gselab/dashboards"
	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/live"
	"gselab/orchestrator/internal/live/gnmi"
	"gselab/orchestrator/internal/live/grafana"
	"gselab/orchestrator/internal/live/prometheus"
	"gselab/orchestrator/internal/live/serve"
)

var (
	errNoPrometheus = errors.New("not started, as the program `prometheus` is not installed")
	errNoGrafana    = errors.New("not started, as its image needs Docker on Linux; `gselab export grafana` has the dashboards for your own")
)

// Attach is that of a deploy.Monitor.
func Attach(ctx context.Context, resources *live.Resources, pull bool, log func(string)) {
	s := servers{log: log, docker: reachDocker(ctx)}
	if s.docker != nil {
		context.AfterFunc(ctx, func() { _ = s.docker.Close() }) // it can still be used, to stop the servers
		if pull {
			serve.Pull(ctx, s.docker, log)
		}
	}
	var page metricsPage
	for i, e := range resources.Engines {
		observed := &observedEngine{Engine: e}
		page.schemes, resources.Engines[i] = append(page.schemes, observed), observed
	}
	resources.Labels = map[string]string{labelID: resources.ID}
	resources.Services = append(resources.Services,
		live.Service{Key: live.Metrics, Title: "Metrics", Start: page.start},
		live.Service{Key: live.Prometheus, Title: "Prometheus", Start: s.startPrometheus},
		gnmi.Service(),
		live.Service{Key: live.Grafana, Title: "Grafana", Start: s.startGrafana},
	)
}

// Sweep is that of a deploy.Monitor.
func Sweep(ctx context.Context, id, dir string) error {
	return errors.Join(removeContainers(ctx, id), os.RemoveAll(dataDir(id, dir)))
}

// dataDir is where a lab's Prometheus has its database.
func dataDir(id, dir string) string {
	if filepath.Dir(dir) == live.Root {
		return filepath.Join(live.RootData, id)
	}
	return filepath.Join(dir, engine.DatabaseDir)
}

// servers starts the programs of other projects.
type servers struct {
	// docker is nil if it is out of reach.
	docker *client.Client
	log    func(string)
}

func (s servers) startPrometheus(ctx context.Context, lab *live.Record) (string, func() error, error) {
	target := strings.TrimSuffix(strings.TrimPrefix(lab.Addresses[live.Metrics], "http://"), "/metrics")
	if target == "" {
		return "", nil, errors.New("not started, as there are no metrics")
	}
	size := seriesOf(lab)
	if err := size.checkMemory(perSeriesStored); err != nil {
		return "", nil, err
	}
	server, err := prometheus.Start(ctx, prometheus.Options{
		Target: target, Interval: size.interval(), Retention: live.Retention, Log: s.log,
		WorkDir: lab.Dir, DataDir: dataDir(lab.ID, lab.Dir),
		Docker: s.docker, Image: dashboards.PrometheusImage, Name: containerName(lab, "prometheus"), Labels: lab.Labels,
	})
	switch {
	case errors.Is(err, prometheus.ErrAbsent) && s.docker == nil:
		return "", nil, errNoPrometheus
	case err != nil:
		return "", nil, err
	case size.interval() > time.Second:
		s.log(fmt.Sprintf("Prometheus scrapes every %v, as the lab has %v", size.interval(), size))
	}
	return server.URL, server.Close, nil
}

func (s servers) startGrafana(ctx context.Context, lab *live.Record) (string, func() error, error) {
	if s.docker == nil {
		return "", nil, errNoGrafana
	}
	options := grafana.LabOptions(lab, s.docker)
	options.Name, options.Interval = containerName(lab, "grafana"), seriesOf(lab).interval()
	server, err := grafana.Start(ctx, options)
	if err != nil {
		return "", nil, err
	}
	return server.URL, server.Close, nil
}
