//go:build linux

package containers

import (
	"cmp"
	"context"
	"errors"
	"os"
	"strings"
	"time"

	"github.com/docker/docker/client"

	"gselab/orchestrator/internal/engine"
)

const pingTimeout = 5 * time.Second

func checkRoot() error {
	if os.Geteuid() != 0 {
		return engine.Missingf("container labs need root to make their links: run with sudo")
	}
	return nil
}

func connect(ctx context.Context) (*client.Client, error) {
	err := checkRoot()
	if err == nil {
		return dialDocker(ctx)
	}
	// Sudo would not help, so it is not the remedy to give.
	if socket, local := strings.CutPrefix(cmp.Or(os.Getenv(client.EnvOverrideHost), client.DefaultDockerHost), "unix://"); local {
		if _, absent := os.Stat(socket); errors.Is(absent, os.ErrNotExist) {
			return nil, engine.Missingf(
				"container labs need root and Docker, which is not at %s: install and start it, and run with sudo", socket)
		}
	}
	return nil, err
}

// checkListing refuses a Docker under which nothing that is made could be found again to be removed.
func checkListing(ctx context.Context, docker *client.Client) error {
	if _, err := labelled(ctx, docker, labelID); err != nil {
		return cmp.Or(ctx.Err(), engine.Missingf("container labs need Docker, which refuses (%v): check its settings and plugins", err))
	}
	return nil
}

func dialDocker(ctx context.Context) (*client.Client, error) {
	docker, err := client.NewClientWithOpts(client.FromEnv, client.WithAPIVersionNegotiation())
	if err != nil {
		return nil, engine.Missingf("container labs need Docker, and its settings are wrong (%v): check DOCKER_HOST", err)
	}
	if !strings.HasPrefix(docker.DaemonHost(), "unix://") {
		_ = docker.Close()
		return nil, engine.Missingf("container labs need Docker on this machine, not at %s: unset DOCKER_HOST", docker.DaemonHost())
	}
	limited, cancel := context.WithTimeout(ctx, pingTimeout)
	defer cancel()
	ping, err := docker.Ping(limited)
	if err != nil {
		_ = docker.Close()
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		return nil, engine.Missingf("container labs need Docker, which does not answer at %s: install and start it", docker.DaemonHost())
	}
	docker.NegotiateAPIVersionPing(ping)
	return docker, nil
}
