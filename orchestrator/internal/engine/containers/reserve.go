//go:build linux

package containers

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/docker/docker/client"

	"gselab/dashboards"
	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/live"
	"gselab/orchestrator/internal/live/prometheus"
	"gselab/orchestrator/internal/live/serve"
	runmetrics "gselab/orchestrator/internal/live/telemetry"
	"gselab/switchd/daemon"
)

// Reserve claims the name of a lab that stays up, and returns an engine for each
// of its schemes, of which plan is one. With pull, it first gets the images
// that Docker lacks. release removes all that has been made since.
func Reserve(
	ctx context.Context, plan *engine.Plan, schemes int, pull bool, log func(string),
) (_ *live.Resources, release func() error, err error) {
	if err := checkOneCopy(plan, schemes); err != nil {
		return nil, nil, err
	}
	first, err := New(ctx, engine.ContainerOptions{Log: log})
	if err != nil {
		return nil, nil, err
	}
	shared := first.(*Engine)
	claim, err := claimName(ctx, plan.Lab)
	if err != nil {
		return nil, nil, errors.Join(err, shared.Close())
	}
	// The lab's folder is that of a deployment without nodes, so Destroy finds it.
	home := &deployment{id: newID(plan.Lab), lab: plan.Lab, parent: live.Folder()}
	var engines []*Engine
	release = func() error {
		failures := make([]error, len(engines))
		var group sync.WaitGroup
		for i, e := range engines {
			group.Go(func() { failures[i] = e.tearDown() })
		}
		group.Wait()
		return errors.Join(append(failures, remove(ctx, shared.docker, home.id), shared.Close(), claim.Close())...)
	}
	if err := checkSize(slices.Repeat(plan.Nodes, schemes), availableMemory()); err != nil {
		if schemes > 1 {
			err = engine.Missingf("with its %d schemes side by side, %v", schemes, err)
		}
		return nil, nil, errors.Join(err, release())
	}
	if err := home.makeFolder(); err != nil {
		return nil, nil, errors.Join(err, release())
	}
	if pull {
		serve.Pull(ctx, shared.docker, log)
	}
	resources := &live.Resources{ID: home.id, Dir: home.dir(), Labels: home.labels(), EngineName: engine.Containers}
	resources.Services = telemetryServices(shared.docker, log)
	for range schemes {
		e := *shared
		e.live = true
		engines, resources.Engines = append(engines, &e), append(resources.Engines, &e)
	}
	resources.Locate = func(scheme int) (containers, dirs []string) {
		d := engines[scheme].deployed
		for id := range d.wiring.names {
			containers, dirs = append(containers, d.container(id)), append(dirs, d.nodeDir(id))
		}
		return containers, dirs
	}
	return resources, release, nil
}

// telemetryServices are one page of metrics for all schemes, and one Prometheus that scrapes it.
func telemetryServices(docker *client.Client, log func(string)) []live.Service {
	metrics := func(_ context.Context, lab *live.Record) (string, func() error, error) {
		exporter, err := prometheus.NewExporter()
		if err != nil {
			return "", nil, err
		}
		for _, scheme := range lab.Schemes {
			sockets := map[string]string{}
			for id, dir := range scheme.Dirs {
				sockets[lab.Nodes[id].Name] = filepath.Join(dir, daemon.MetricsSocket)
			}
			exporter.WatchScheme(lab.Name, scheme.Name, sockets)
		}
		exporter.Include(runmetrics.Deployed(lab))
		return "http://" + exporter.Address() + "/metrics", exporter.Close, nil
	}
	server := func(ctx context.Context, lab *live.Record) (string, func() error, error) {
		target := strings.TrimSuffix(strings.TrimPrefix(lab.Addresses[live.Metrics], "http://"), "/metrics")
		data := filepath.Join(dataDir, lab.ID)
		if err := errors.Join(os.MkdirAll(data, 0o700), os.WriteFile(filepath.Join(data, nameFile), []byte(lab.Name), 0o600)); err != nil {
			return "", nil, err
		}
		server, err := prometheus.Start(ctx, prometheus.Options{
			Target: target, WorkDir: lab.Dir, DataDir: data, Retention: live.Retention, Log: log,
			Docker: docker, Image: dashboards.PrometheusImage, Name: lab.ID + "-prometheus", Labels: lab.Labels,
		})
		if err != nil {
			return "", nil, err
		}
		return server.URL, server.Close, nil
	}
	return []live.Service{{Key: live.Metrics, Title: "Metrics", Start: metrics}, {Key: live.Prometheus, Title: "Prometheus", Start: server}}
}
