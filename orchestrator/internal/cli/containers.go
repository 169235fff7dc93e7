package cli

import (
	"context"
	"io"
	"os/exec"

	"gselab/dashboards"
	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/engine/doctor"
	"gselab/orchestrator/internal/live"
	"gselab/orchestrator/internal/live/deploy"
	"gselab/orchestrator/internal/softroce/rdma"
)

// Containers is all that needs containerlab or the clients of Docker, Grafana
// and gNMI. Those take longer to start than a small lab takes to run, so only
// gselab-containers links them. Package command/containers fills this in.
type Containers struct {
	// New returns an *engine.MissingError if the machine cannot run containers.
	New        func(context.Context, engine.ContainerOptions) (engine.Engine, error)
	Destroy    func(ctx context.Context, name string) (removed int, err error)
	DestroyAll func(context.Context) (names []string, err error)
	Reserve    deploy.Reserve
	// Services start in a deployed container lab after those that Reserve gives, and after its page.
	Services []live.Service
	// Monitor has the telemetry of a virtual lab, on any system.
	Monitor deploy.Monitor
	Examine func(context.Context) []doctor.Finding
	// StartIn starts a program of this machine in a container's network.
	StartIn func(ctx context.Context, container string, program *exec.Cmd) error
	RDMA    func(context.Context, rdma.Options) error
	// Serve and Push return an *input.Error for what the user got wrong.
	Serve func(ctx context.Context, dirs []string, pull bool, stdout, stderr io.Writer) error
	Push  func(ctx context.Context, address string, all []dashboards.GrafanaDashboard, replace bool, saved func(address string)) error
}

// noContainers answers everything with why. So bad input is still reported as
// such, --engine auto falls back, and doctor lists what else it can.
func noContainers(why error) Containers {
	return Containers{
		New:        func(context.Context, engine.ContainerOptions) (engine.Engine, error) { return nil, why },
		Destroy:    func(context.Context, string) (int, error) { return 0, why },
		DestroyAll: func(context.Context) ([]string, error) { return nil, why },
		Reserve: func(context.Context, *engine.Plan, int, bool, func(string)) (*live.Resources, func() error, error) {
			return nil, nil, why
		},
		Monitor: deploy.NoMonitor(why),
		Examine: func(context.Context) []doctor.Finding {
			return []doctor.Finding{{Subject: containersProgram, Detail: why.Error(), Lacking: true, Vital: true}}
		},
		StartIn: func(context.Context, string, *exec.Cmd) error { return why },
		RDMA:    func(context.Context, rdma.Options) error { return why },
		Serve:   func(context.Context, []string, bool, io.Writer, io.Writer) error { return why },
		Push:    func(context.Context, string, []dashboards.GrafanaDashboard, bool, func(string)) error { return why },
	}
}

// WithoutLinux is the Containers of other systems.
func WithoutLinux() Containers {
	why := &engine.MissingError{Reason: "container labs need Linux, whose network namespaces they wire: use a Linux machine or VM for them"}
	c := noContainers(why)
	c.Destroy = func(context.Context, string) (int, error) { return 0, nil }
	c.DestroyAll = func(context.Context) ([]string, error) { return nil, nil }
	c.Examine = func(context.Context) []doctor.Finding {
		return []doctor.Finding{{Subject: "Linux", Detail: why.Reason, Lacking: true, Vital: true}}
	}
	return c
}
