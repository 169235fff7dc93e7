// Package prometheus gathers a lab's metrics, and runs a real
// Prometheus that scrapes them.
package prometheus

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/docker/docker/client"
	"github.com/prometheus/client_golang/api"
	v1 "github.com/prometheus/client_golang/api/prometheus/v1"
	"github.com/prometheus/common/model"

	"gselab/dashboards"
	"gselab/orchestrator/internal/live/sidecar"
)

const (
	// scrapeTimeout covers Prometheus's start: it takes 5 s to find its target.
	scrapeTimeout = 20 * time.Second
	startTimeout  = 30 * time.Second
	// clockSlack is more than Prometheus moves a scrape's timestamp to align it.
	clockSlack = 10 * time.Millisecond
)

// ErrAbsent says that the machine has no Prometheus.
var ErrAbsent = errors.New("install the program `prometheus`, or `docker pull " + dashboards.PrometheusImage + "`")

// Options say how to run Prometheus.
type Options struct {
	// Target is the host and port to scrape. Without one, Prometheus takes samples from Load instead.
	Target string
	// Interval, if above a second, is the time between scrapes, in whole seconds. The windows of the rules grow with it.
	Interval time.Duration
	// WorkDir exists, and gets the configuration. DataDir is made, and gets the database.
	WorkDir, DataDir string
	// KeepData says that the database is wanted after Close. Otherwise a container keeps it inside, and needs no mount.
	KeepData bool
	// Retention, unless zero, is how long samples are kept.
	Retention time.Duration

	// Image is run if Docker has it, as a container with this Name and these Labels. Docker may be nil.
	Docker      *client.Client
	Image, Name string
	Labels      map[string]string
	// Log is told why, if the installed program has to take the image's place.
	Log func(string)
}

// Server is a running Prometheus.
type Server struct {
	// URL is its address, on loopback.
	URL      string
	proxy    *proxy
	instance sidecar.Server
	api      v1.API
}

// Start returns once Prometheus answers. It tries the image, which it never pulls, and then the installed program.
func Start(ctx context.Context, o Options) (_ *Server, err error) {
	hasImage := false
	if o.Docker != nil {
		_, noImage := o.Docker.ImageInspect(ctx, o.Image)
		hasImage = noImage == nil
	}
	program, noProgram := exec.LookPath("prometheus")
	if !hasImage && noProgram != nil {
		return nil, ErrAbsent
	}
	if o.DataDir, err = filepath.Abs(o.DataDir); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(o.DataDir, 0o755); err != nil {
		return nil, err
	}
	p, err := startProxy()
	if err != nil {
		return nil, err
	}
	queries, err := api.NewClient(api.Config{Address: p.url})
	if err != nil {
		return nil, errors.Join(err, p.stop())
	}
	instance, err := launch{o, p}.either(ctx, hasImage, program)
	if err != nil {
		return nil, errors.Join(err, p.stop())
	}
	return &Server{URL: p.url, proxy: p, instance: instance, api: v1.NewAPI(queries)}, nil
}

// AwaitScrape returns once Prometheus has stored a scrape that began after the
// call, and that at least this many nodes answered.
func (s *Server) AwaitScrape(ctx context.Context, nodes int) error {
	since := float64(time.Now().Add(clockSlack).UnixMilli()) / 1000
	query := fmt.Sprintf("timestamp(up) > %.3f and up == 1 and on () sum(gselab_node_up) >= %d", since, nodes)
	return sidecar.Await(ctx, s.instance, scrapeTimeout, "scrape", func(ctx context.Context) bool {
		result, _, _ := s.api.Query(ctx, query, time.Time{}) // if Prometheus has ended, Await says why
		found, _ := result.(model.Vector)
		return len(found) > 0
	})
}

// Close stops Prometheus.
func (s *Server) Close() error { return errors.Join(s.proxy.stop(), s.instance.Stop()) }
