package grafana

import (
	"context"
	"errors"

	"github.com/docker/docker/client"

	"gselab/dashboards"
	"gselab/orchestrator/internal/live"
)

// Service is the Grafana of a deployed lab. It starts after the lab's Prometheus.
func Service() live.Service {
	return live.Service{Key: live.Grafana, Title: "Grafana", Start: startForLab}
}

func startForLab(ctx context.Context, lab *live.Record) (address string, stop func() error, err error) {
	docker, err := client.NewClientWithOpts(client.FromEnv, client.WithAPIVersionNegotiation())
	if err != nil {
		return "", nil, err
	}
	server, err := Start(ctx, LabOptions(lab, docker))
	if err != nil {
		return "", nil, errors.Join(err, docker.Close())
	}
	return server.URL, func() error { return errors.Join(server.Close(), docker.Close()) }, nil
}

// LabOptions are those of a deployed lab's Grafana.
func LabOptions(lab *live.Record, docker *client.Client) Options {
	return Options{
		Prometheus: lab.Addresses[live.Prometheus], View: dashboards.GrafanaView{Schemes: [][]string{lab.SchemeNames()}},
		Docker: docker, Image: dashboards.GrafanaImage, Name: lab.ID + "-grafana", Labels: lab.Labels,
	}
}
