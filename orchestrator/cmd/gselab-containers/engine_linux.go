package main

import (
	"context"

	"gselab/orchestrator/internal/cli"
	"gselab/orchestrator/internal/containers"
	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/gnmi"
	"gselab/orchestrator/internal/grafana"
	"gselab/orchestrator/internal/live"
)

func containerLabs() cli.Containers {
	return cli.Containers{
		New: func(ctx context.Context, o cli.ContainerOptions) (engine.Engine, error) {
			return containers.New(ctx, containers.Options{Slowdown: o.Slowdown, ResultDir: o.ResultDir, Log: o.Log})
		},
		Destroy:    containers.Destroy,
		DestroyAll: containers.DestroyAll,
		Ground:     containers.Ground,
		Services:   []live.Service{gnmi.Service(), grafana.Service()},
		Examine:    containers.Examine,
		StartIn:    containers.StartIn,
	}
}
