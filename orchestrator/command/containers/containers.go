// Package containers is the program gselab-containers: gselab with containerlab
// and the clients of Docker, Grafana and gNMI linked in. Gselab runs it for the
// commands that need them. Package [gselab/orchestrator/command] says how to build both.
package containers

import (
	"context"
	"os"
	"strings"

	"gselab/dashboards"
	"gselab/orchestrator/command/containers/internal/quietstart"
	"gselab/orchestrator/internal/cli"
	"gselab/orchestrator/internal/live/deploy"
	"gselab/orchestrator/internal/live/grafana"
	"gselab/orchestrator/internal/live/monitor"
	"gselab/orchestrator/internal/live/serve"
	"gselab/orchestrator/internal/spec/input"
)

// By now every package that this one imports is initialised, containerlab's among them.
func init() { quietstart.End() }

// Main runs this process's command line, and exits with its status.
func Main() {
	app := cli.App{Stdout: os.Stdout, Stderr: os.Stderr, Containers: containerLabs()}
	app.Containers.Serve, app.Containers.Push = serve.Command, push
	app.Containers.Monitor = deploy.Monitor{Attach: monitor.Attach, Sweep: monitor.Sweep}
	os.Exit(app.Main())
}

func push(ctx context.Context, address string, all []dashboards.GrafanaDashboard, replace bool, saved func(string)) error {
	remote, err := grafana.NewRemote(address, strings.TrimSpace(os.Getenv(grafana.TokenVariable)))
	if err != nil {
		return input.Bad(err)
	}
	return remote.Push(ctx, all, replace, saved)
}
