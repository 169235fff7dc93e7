package prometheus

import (
	"archive/tar"
	"bytes"
	"crypto/rand"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/docker/docker/api/types/image"
	"github.com/docker/docker/client"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"gselab/orchestrator/internal/live/sidecar/sidecartest"
	"gselab/orchestrator/internal/tools/testkit"
)

// options returns options that name no existing image.
func options(t *testing.T) Options {
	docker, err := client.NewClientWithOpts(client.FromEnv, client.WithAPIVersionNegotiation())
	testkit.Must(t, err)
	t.Cleanup(func() { _ = docker.Close() })
	name := "gselab-test-" + strings.ToLower(rand.Text())
	return Options{
		WorkDir: t.TempDir(), DataDir: filepath.Join(t.TempDir(), "a: b"), Docker: docker, Image: name, Name: name,
		Log: func(line string) { t.Error(line) },
	}
}

// importPrometheus makes an image of the machine's Prometheus and the libraries that it needs.
func importPrometheus(t *testing.T, o Options, program string) {
	testkit.NeedLinux(t, "to pack a program of this machine into an image")
	_, err := o.Docker.Ping(t.Context())
	testkit.Need(t, "Docker: install and start it", err)
	libraries, _ := exec.Command("ldd", program).Output() // fails on a static program
	var layer bytes.Buffer
	archive := tar.NewWriter(&layer)
	for _, path := range append(regexp.MustCompile(`/\S+`).FindAllString(string(libraries), -1), program) {
		content, err := os.ReadFile(path)
		testkit.Must(t, err)
		testkit.Must(t, archive.WriteHeader(&tar.Header{Name: path[1:], Mode: 0o755, Size: int64(len(content))}))
		_, err = archive.Write(content)
		testkit.Must(t, err)
	}
	testkit.Must(t, archive.Close())
	progress, err := o.Docker.ImageImport(t.Context(), image.ImportSource{Source: &layer, SourceName: "-"}, o.Image,
		image.ImportOptions{Changes: []string{`ENTRYPOINT ["` + program + `"]`}})
	testkit.Must(t, err)
	_, err = io.Copy(io.Discard, progress)
	testkit.Must(t, errors.Join(err, progress.Close()))
}

// watchTwoNodes exports a node that serves value, and one that is dead.
func watchTwoNodes(t *testing.T, value *atomic.Int64) *Exporter {
	dir, err := os.MkdirTemp("", "node")
	testkit.Must(t, err)
	listener, err := net.Listen("unix", filepath.Join(dir, "alive"))
	testkit.Must(t, err)
	registry := prometheus.NewRegistry()
	registry.MustRegister(prometheus.NewGaugeFunc(prometheus.GaugeOpts{Name: "value"}, func() float64 { return float64(value.Load()) }))
	go func() { _ = http.Serve(listener, promhttp.HandlerFor(registry, promhttp.HandlerOpts{})) }()
	exporter, err := NewExporter()
	testkit.Must(t, err)
	t.Cleanup(func() { testkit.Must(t, errors.Join(exporter.Close(), listener.Close(), os.RemoveAll(dir))) })
	exporter.Watch("lab", map[string]string{"alive": filepath.Join(dir, "alive"), "dead": filepath.Join(dir, "dead")})
	return exporter
}

func TestPrometheusStoresTheLatestValues(t *testing.T) {
	program, err := exec.LookPath("prometheus")
	testkit.Need(t, "prometheus: apt install prometheus", err)
	for _, from := range []string{"program", "image", "image without a mount"} {
		t.Run(from, func(t *testing.T) {
			t.Parallel()
			ctx, o := t.Context(), options(t)
			o.KeepData = from != "image without a mount"
			if from != "program" {
				importPrometheus(t, o, program)
				// This fails if the container is left.
				defer func() {
					_, err := o.Docker.ImageRemove(ctx, o.Image, image.RemoveOptions{})
					testkit.Must(t, err)
				}()
			}
			var value atomic.Int64
			o.Target = watchTwoNodes(t, &value).Address()
			server, err := Start(ctx, o)
			testkit.Must(t, err)
			defer func() {
				testkit.Must(t, server.Close())
				if _, _, err := server.api.Query(ctx, "up", time.Time{}); err == nil {
					t.Error("Prometheus still answers")
				}
				if log, _ := filepath.Glob(filepath.Join(o.DataDir, "wal", "*")); (len(log) > 0) != o.KeepData {
					t.Errorf("the database's folder has %v", log)
				}
			}()
			if _, err := o.Docker.ContainerInspect(ctx, o.Name); (err == nil) != (from != "program") {
				t.Errorf("looking for its container gives %v", err)
			}
			testkit.WantOnlyLocalClients(t, "http://"+o.Target+"/metrics")
			testkit.WantOnlyLocalClients(t, server.URL+"/api/v1/query?query=up")
			direct, err := http.Get("http://" + server.proxy.backend + "/api/v1/query?query=up")
			testkit.Must(t, err)
			if testkit.Must(t, direct.Body.Close()); direct.StatusCode != http.StatusUnauthorized {
				t.Errorf("Prometheus's own port gives %s", direct.Status)
			}
			for _, want := range []string{"{} => 11 @", "{} => 12 @"} {
				value.Add(1)
				testkit.Must(t, server.AwaitScrape(ctx, 1))
				got, _, err := server.api.Query(ctx, `sum(value) + 10 * sum(gselab_node_up{node="alive"}) + 100 * sum(gselab_node_up{node="dead"})`, time.Time{})
				testkit.Must(t, err)
				if !strings.HasPrefix(got.String(), want) {
					t.Errorf("got %v, want %s", got, want)
				}
			}
		})
	}
}

func TestAnAbsentOrBrokenPrometheusIsExplained(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("PATH", dir)
	if _, err := Start(t.Context(), options(t)); !errors.Is(err, ErrAbsent) {
		t.Errorf("got %v", err)
	}
	testkit.Must(t, os.WriteFile(filepath.Join(dir, "prometheus"), []byte("#!/bin/sh\necho disk full >&2; exit 1\n"), 0o700))
	if _, err := Start(t.Context(), options(t)); err == nil || !strings.HasSuffix(err.Error(), "exit status 1; its log ends:\n    disk full") {
		t.Errorf("got %v", err)
	}
}

func TestTheInstalledProgramTakesThePlaceOfAContainerThatDies(t *testing.T) {
	const reason = "its container ended with status 2; its log ends:\n    permission denied"
	docker, o := &sidecartest.Docker{Log: "permission denied\n"}, options(t)
	var log string
	o.Docker, o.Log = docker.Client(t), func(line string) { log += line }
	t.Run("there is none", func(t *testing.T) {
		t.Setenv("PATH", t.TempDir())
		if _, err := Start(t.Context(), o); err == nil || !strings.Contains(err.Error(), reason) {
			t.Errorf("got %v", err)
		}
	})
	program, err := exec.LookPath("prometheus")
	testkit.Need(t, "prometheus: apt install prometheus", err)
	server, err := Start(t.Context(), o)
	testkit.Must(t, err)
	defer server.Close()
	if _, _, err := server.api.Query(t.Context(), "vector(1)", time.Time{}); err != nil {
		t.Error(err)
	}
	if !strings.Contains(log, reason+"\nTrying "+program) || docker.Containers.Load() != 0 {
		t.Errorf("%d containers are left after %q", docker.Containers.Load(), log)
	}
}
