//go:build linux

package containers

import (
	"context"
	"fmt"
	"os/exec"

	"github.com/containernetworking/plugins/pkg/ns"
)

// StartIn starts a program of this machine in a container's network namespace.
func StartIn(ctx context.Context, container string, command *exec.Cmd) error {
	docker, err := connect(ctx)
	if err != nil {
		return err
	}
	defer docker.Close()
	found, err := docker.ContainerInspect(ctx, container)
	if err != nil {
		return err
	}
	if !found.State.Running {
		return fmt.Errorf("the container %s is not running; `gselab inspect` shows whether a fault has its node down", container)
	}
	return ns.WithNetNSPath(fmt.Sprintf("/proc/%d/ns/net", found.State.Pid), func(ns.NetNS) error { return command.Start() })
}
