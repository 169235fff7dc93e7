package containers

import (
	"gselab/orchestrator/internal/cli"
	"gselab/orchestrator/internal/engine/containers"
	"gselab/orchestrator/internal/live"
	"gselab/orchestrator/internal/live/gnmi"
	"gselab/orchestrator/internal/live/grafana"
	"gselab/orchestrator/internal/softroce"
)

func containerLabs() cli.Containers {
	return cli.Containers{
		New:        containers.New,
		Destroy:    containers.Destroy,
		DestroyAll: containers.DestroyAll,
		Reserve:    containers.Reserve,
		Services:   []live.Service{gnmi.Service(), grafana.Service()},
		Examine:    containers.Examine,
		StartIn:    containers.StartIn,
		RDMA:       softroce.Run,
	}
}
