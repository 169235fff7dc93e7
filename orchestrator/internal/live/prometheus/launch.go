package prometheus

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"time"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/mount"
	"github.com/prometheus/common/model"

	"gselab/dashboards"
	"gselab/orchestrator/internal/live/sidecar"
)

const (
	configFile, webFile, logFile = "prometheus.yml", "web.yml", "prometheus.log"
	// Where the configuration and the database are in a container.
	containedConfig, containedData = "/gselab/config", "/gselab/data"
)

// launch is one Prometheus to start, in either way. Its DataDir is absolute.
type launch struct {
	Options
	proxy *proxy
}

func (l launch) files(dir string) map[string][]byte {
	var config []byte
	if l.Target != "" {
		config = stretch(dashboards.PrometheusConfig(l.Target), l.Interval)
	}
	return map[string][]byte{
		filepath.Join(dir, configFile):                     config,
		filepath.Join(dir, webFile):                        l.proxy.webConfig,
		filepath.Join(dir, dashboards.PrometheusRulesFile): stretch(dashboards.PrometheusRules(), l.Interval),
	}
}

var inSeconds = regexp.MustCompile(`\b\d+s\b`)

// stretch multiplies the times in a file that is written for a scrape every second.
func stretch(file []byte, interval time.Duration) []byte {
	return inSeconds.ReplaceAllFunc(file, func(found []byte) []byte {
		seconds, _ := strconv.Atoi(string(found[:len(found)-1])) // it is digits
		return fmt.Appendf(nil, "%ds", seconds*max(1, int(interval/time.Second)))
	})
}

func (l launch) arguments(configDir, dataDir string) []string {
	all := []string{
		"--config.file=" + filepath.Join(configDir, configFile), "--web.config.file=" + filepath.Join(configDir, webFile),
		"--storage.tsdb.path=" + dataDir, "--web.listen-address=" + l.proxy.backend, "--log.level=warn",
	}
	if l.Retention > 0 {
		all = append(all, "--storage.tsdb.retention.time="+model.Duration(l.Retention).String())
	}
	if l.Target == "" {
		all = append(all, "--web.enable-remote-write-receiver")
	}
	return all
}

// either prefers the image. program is empty if none is installed.
func (l launch) either(ctx context.Context, hasImage bool, program string) (sidecar.Server, error) {
	if hasImage {
		server, err := l.asContainer(ctx)
		switch {
		case err == nil || ctx.Err() != nil:
			return server, err
		case program == "":
			return nil, fmt.Errorf("%s did not come up, and the program `prometheus` is not installed to take its place: %w", l.Image, err)
		}
		l.Log(fmt.Sprintf("%s did not come up: %v\nTrying %s instead", l.Image, err, program))
	}
	return l.asProcess(ctx, program)
}

func (l launch) asContainer(ctx context.Context) (sidecar.Server, error) {
	spec := sidecar.ContainerSpec{Name: l.Name, Files: l.files(containedConfig), Config: container.Config{
		Image: l.Image, Labels: l.Labels, Cmd: l.arguments(containedConfig, containedData),
		User: fmt.Sprintf("%d:%d", os.Geteuid(), os.Getegid()),
	}}
	if l.KeepData {
		spec.Mounts = []mount.Mount{{Type: mount.TypeBind, Source: l.DataDir, Target: containedData}}
	} else {
		spec.Scratch = containedData
	}
	server, err := sidecar.StartContainer(ctx, l.Docker, spec)
	if err != nil {
		return nil, err
	}
	return server, l.awaitReady(ctx, server)
}

func (l launch) asProcess(ctx context.Context, program string) (sidecar.Server, error) {
	for path, content := range l.files(l.WorkDir) {
		if err := os.WriteFile(path, content, 0o600); err != nil {
			return nil, err
		}
	}
	server, err := sidecar.StartProcess(program, l.arguments(l.WorkDir, l.DataDir), filepath.Join(l.WorkDir, logFile))
	if err != nil {
		return nil, err
	}
	return server, l.awaitReady(ctx, server)
}

func (l launch) awaitReady(ctx context.Context, server sidecar.Server) error {
	return sidecar.AwaitPage(ctx, server, startTimeout, l.proxy.url+"/-/ready")
}
