//go:build !linux

package main

import "gselab/orchestrator/internal/cli"

func containerLabs() cli.Containers { return cli.WithoutLinux() }
