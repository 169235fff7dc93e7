package serve

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/docker/docker/client"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/live"
	"gselab/orchestrator/internal/live/prometheus"
	"gselab/orchestrator/internal/spec/input"
)

// Command is `gselab serve`. It returns when ctx ends.
func Command(ctx context.Context, dirs []string, pull bool, stdout, stderr io.Writer) error {
	runs, err := Read(dirs)
	if err != nil {
		return input.Bad(err)
	}
	docker, err := client.NewClientWithOpts(client.FromEnv, client.WithAPIVersionNegotiation())
	if err != nil {
		return err
	}
	defer docker.Close()
	log := func(line string) { fmt.Fprintln(stderr, line) }
	if pull {
		Pull(ctx, docker, log)
	}
	servers, err := Start(ctx, docker, runs, log)
	switch {
	case err != nil && ctx.Err() != nil:
		return errors.New("interrupted")
	case errors.Is(err, prometheus.ErrAbsent) && pull:
		return &engine.MissingError{Reason: "serving needs Prometheus, and its pull failed: install the program `prometheus`"}
	case errors.Is(err, prometheus.ErrAbsent):
		return &engine.MissingError{Reason: "serving needs Prometheus: add --pull, or " + prometheus.ErrAbsent.Error()}
	case err != nil:
		return err
	}
	printServers(stdout, servers, runs, pull)
	fmt.Fprintln(stderr, "Ctrl-C stops.")
	<-ctx.Done()
	return servers.Close()
}

func printServers(stdout io.Writer, s *Servers, runs []*Run, pulled bool) {
	fmt.Fprintln(stdout, "Prometheus ", s.Prometheus)
	if s.NoGrafana != nil {
		fmt.Fprintln(stdout, "Grafana    ", live.Absence(s.NoGrafana, pulled))
	} else {
		fmt.Fprintln(stdout, "Grafana    ", s.Grafana)
	}
	fmt.Fprintf(stdout, "Time axis   %s (lab time zero) to %s\n", s.From.Format(time.RFC3339), s.To.Format(time.RFC3339))
	for i, run := range runs {
		fmt.Fprintf(stdout, "Lab %q: 1 s on the axis is %v of lab time; report at %s\n", run.Lab, run.PerSecond(), s.Reports[i])
	}
}
