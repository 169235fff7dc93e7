package monitor

import (
	"context"
	"errors"
	"runtime"
	"strings"
	"time"

	cerrdefs "github.com/containerd/errdefs"
	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/filters"
	"github.com/docker/docker/client"

	"gselab/orchestrator/internal/live"
)

const (
	// labelID, on a server's container, is the ID of its virtual lab.
	labelID = "gselab.virtual"

	pingTimeout   = 2 * time.Second
	removeTimeout = time.Minute
)

func containerName(lab *live.Record, server string) string { return "gselab-" + lab.ID + "-" + server }

// reachDocker returns nil unless there is a Docker whose containers can share this machine's loopback, and this user may use it.
func reachDocker(ctx context.Context) *client.Client {
	if runtime.GOOS != "linux" {
		return nil
	}
	docker, err := client.NewClientWithOpts(client.FromEnv, client.WithAPIVersionNegotiation())
	if err != nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, pingTimeout)
	defer cancel()
	if strings.HasPrefix(docker.DaemonHost(), "unix://") {
		if ping, err := docker.Ping(ctx); err == nil {
			docker.NegotiateAPIVersionPing(ping)
			return docker
		}
	}
	_ = docker.Close()
	return nil
}

// removeContainers removes the servers of a lab whose process was killed.
func removeContainers(ctx context.Context, id string) error {
	docker := reachDocker(ctx)
	if docker == nil {
		return nil
	}
	defer docker.Close()
	ctx, cancel := context.WithTimeout(ctx, removeTimeout)
	defer cancel()
	// A Docker that answers and refuses to list must not stand in the way of a lab that can do without it.
	found, _ := docker.ContainerList(ctx, container.ListOptions{All: true, Filters: filters.NewArgs(filters.Arg("label", labelID+"="+id))})
	var failures []error
	for _, c := range found {
		if err := docker.ContainerRemove(ctx, c.ID, container.RemoveOptions{Force: true, RemoveVolumes: true}); !cerrdefs.IsNotFound(err) {
			failures = append(failures, err)
		}
	}
	return errors.Join(failures...)
}
