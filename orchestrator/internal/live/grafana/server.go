// Package grafana gets the dashboards into a Grafana: one that it runs from the
// pinned image, or the user's own.
package grafana

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	cerrdefs "github.com/containerd/errdefs"
	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/client"

	"gselab/dashboards"
	"gselab/orchestrator/internal/live"
	"gselab/orchestrator/internal/live/loopback"
	"gselab/orchestrator/internal/live/sidecar"
	"gselab/orchestrator/internal/view/provision"
)

const (
	// startTimeout allows for the database that Grafana builds before it listens.
	startTimeout = 2 * time.Minute
	// imageUser is the unprivileged user that owns the image's data folder.
	imageUser = "472"
)

// ErrAbsent says that Docker does not have the image.
var ErrAbsent = fmt.Errorf("not started, as %w %s", live.ErrNoImage, dashboards.GrafanaImage)

// Options say how to run Grafana.
type Options struct {
	// Prometheus is the URL of the data source, or empty if there is none.
	Prometheus string
	// Interval is that of its scrapes, if above a second.
	Interval time.Duration
	View     dashboards.GrafanaView

	// Image is run as a container with this Name and these Labels.
	Docker      *client.Client
	Image, Name string
	Labels      map[string]string
}

// Server is a running Grafana.
type Server struct {
	// URL is its address, on loopback.
	URL       string
	container sidecar.Server
}

// Start returns once Grafana answers. It never pulls an image.
func Start(ctx context.Context, o Options) (*Server, error) {
	switch _, err := o.Docker.ImageInspect(ctx, o.Image); {
	case cerrdefs.IsNotFound(err):
		return nil, ErrAbsent
	case err != nil:
		return nil, fmt.Errorf("not started, as it needs Docker: %w", err)
	case o.Prometheus == "":
		return nil, errors.New("not started, as there is no Prometheus")
	}
	all, err := dashboards.GrafanaDashboards(o.View)
	if err != nil {
		return nil, err
	}
	address, err := loopback.FreeAddress()
	if err != nil {
		return nil, err
	}
	s := &Server{URL: "http://" + address}
	s.container, err = sidecar.StartContainer(ctx, o.Docker, sidecar.ContainerSpec{
		Name: o.Name, Files: provision.Files(o.Prometheus, o.Interval, all),
		Config: container.Config{Image: o.Image, Labels: o.Labels, User: imageUser, Env: settings(address, all[0].UID)},
	})
	if err == nil {
		err = sidecar.AwaitPage(ctx, s.container, startTimeout, s.URL+"/api/health")
	}
	if err != nil {
		return nil, fmt.Errorf("did not come up: %w", err)
	}
	return s, nil
}

func settings(address, home string) []string {
	host, port, _ := strings.Cut(address, ":")
	return append(provision.Settings(host, home),
		"GF_SERVER_HTTP_ADDR="+host, "GF_SERVER_HTTP_PORT="+port, "GF_SECURITY_ADMIN_PASSWORD="+rand.Text())
}

// Close removes Grafana, which holds nothing that would be missed.
func (s *Server) Close() error { return s.container.Stop() }
