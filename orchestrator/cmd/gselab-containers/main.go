// Gselab-containers is gselab with containerlab and the clients of Docker,
// Grafana and gNMI linked in. Gselab runs it for the commands that need them.
package main

import (
	"context"
	"os"
	"strings"

	"gselab/dashboards"
	"gselab/orchestrator/cmd/gselab-containers/internal/quietstart"
	"gselab/orchestrator/internal/cli"
	"gselab/orchestrator/internal/live"
	"gselab/orchestrator/internal/live/grafana"
	"gselab/orchestrator/internal/live/serve"
)

func main() {
	quietstart.End()
	app := cli.App{Stdout: os.Stdout, Stderr: os.Stderr, Containers: containerLabs()}
	app.Containers.Serve, app.Containers.Push = serve.Command, push
	os.Exit(app.Main())
}

func push(ctx context.Context, address string, all []dashboards.GrafanaDashboard, replace bool, saved func(string)) error {
	remote, err := grafana.NewRemote(address, strings.TrimSpace(os.Getenv(grafana.TokenVariable)))
	if err != nil {
		return &live.InputError{Reason: err.Error()}
	}
	return remote.Push(ctx, all, replace, saved)
}
