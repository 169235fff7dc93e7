package containers

import (
	"context"

	"gselab/orchestrator/internal/cli"
	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/engine/containers"
	"gselab/orchestrator/internal/live"
	"gselab/orchestrator/internal/live/gnmi"
	"gselab/orchestrator/internal/live/grafana"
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
