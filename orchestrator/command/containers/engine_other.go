//go:build !linux

package containers

import "gselab/orchestrator/internal/cli"

func containerLabs() cli.Containers { return cli.WithoutLinux() }
