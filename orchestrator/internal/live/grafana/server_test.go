package grafana

import (
	"archive/tar"
	"bytes"
	"crypto/rand"
	"errors"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	cerrdefs "github.com/containerd/errdefs"
	"github.com/docker/docker/api/types/image"
	"github.com/docker/docker/client"

	"gselab/orchestrator/internal/live/sidecar/sidecartest"
	"gselab/orchestrator/internal/tools/testkit"
	"gselab/orchestrator/internal/view/provision"
)

// TestMain lets this program stand in for Grafana's image: it listens where
// Grafana is told to, and serves the files that it can read.
func TestMain(m *testing.M) {
	if slices.Contains(os.Args, "stand-in") {
		http.Handle("/", http.FileServer(http.Dir(provision.Dir)))
		http.HandleFunc("/api/health", func(http.ResponseWriter, *http.Request) {})
		panic(http.ListenAndServe(os.Getenv("GF_SERVER_HTTP_ADDR")+":"+os.Getenv("GF_SERVER_HTTP_PORT"), nil))
	}
	os.Exit(m.Run())
}

func importStandIn(t *testing.T, o Options) {
	program, err := os.ReadFile("/proc/self/exe")
	testkit.Must(t, err)
	var layer bytes.Buffer
	archive := tar.NewWriter(&layer)
	testkit.Must(t, archive.WriteHeader(&tar.Header{Name: "program", Mode: 0o755, Size: int64(len(program))}))
	_, err = archive.Write(program)
	testkit.Must(t, errors.Join(err, archive.Close()))
	progress, err := o.Docker.ImageImport(t.Context(), image.ImportSource{Source: &layer, SourceName: "-"}, o.Image,
		image.ImportOptions{Changes: []string{`ENTRYPOINT ["/program", "stand-in"]`}})
	testkit.Must(t, err)
	_, err = io.Copy(io.Discard, progress)
	testkit.Must(t, errors.Join(err, progress.Close()))
}

func fetch(t *testing.T, address string) string {
	response, err := http.Get(address)
	testkit.Must(t, err)
	body, err := io.ReadAll(response.Body)
	testkit.Must(t, errors.Join(err, response.Body.Close()))
	return string(body)
}

func TestAGrafanaThatDiesIsExplainedAndRemoved(t *testing.T) {
	docker := &sidecartest.Docker{Log: "GF_PATHS_DATA is not writable\n"}
	_, err := Start(t.Context(), Options{Prometheus: "http://127.0.0.1:9", Docker: docker.Client(t), Image: "grafana"})
	const want = "did not come up: its container ended with status 2; its log ends:\n    GF_PATHS_DATA is not writable"
	if err == nil || err.Error() != want || docker.Containers.Load() != 0 {
		t.Errorf("%d containers are left after: %v", docker.Containers.Load(), err)
	}
}

func TestTheContainerIsUnprivilegedOnLoopbackAndReadsItsFiles(t *testing.T) {
	testkit.NeedLinux(t, "to pack this test into an image")
	docker, err := client.NewClientWithOpts(client.FromEnv, client.WithAPIVersionNegotiation())
	testkit.Must(t, err)
	defer docker.Close()
	if _, err := docker.Ping(t.Context()); err != nil && os.Getenv("CI") != "" {
		t.Fatalf("needs Docker: %v", err)
	} else if err != nil {
		t.Skip("needs Docker: install and start it")
	}
	name := "gselab-test-" + strings.ToLower(rand.Text())
	o := Options{Prometheus: "http://127.0.0.1:9", Docker: docker, Image: name, Name: name}
	if _, err := Start(t.Context(), o); !errors.Is(err, ErrAbsent) {
		t.Fatalf("without the image: %v", err)
	}

	importStandIn(t, o)
	defer func() { _, _ = docker.ImageRemove(t.Context(), name, image.RemoveOptions{Force: true}) }()
	server, err := Start(t.Context(), o)
	testkit.Must(t, err)
	defer server.Close()
	want := map[string]string{"datasources/gselab.yaml": `url: "` + o.Prometheus + `"`, "dashboards/gselab.yaml": provision.Dir + "/json"}
	for _, board := range allBoards(t) {
		want["json/"+board.UID+".json"] = string(board.JSON)
	}
	for path, text := range want {
		if got := fetch(t, server.URL+"/"+path); !strings.Contains(got, text) {
			t.Errorf("%s reads %.200q", path, got)
		}
	}
	c, err := docker.ContainerInspect(t.Context(), name)
	testkit.Must(t, err)
	if c.HostConfig.Privileged || !slices.Contains(c.HostConfig.CapDrop, "ALL") || c.Config.User != "472" || len(c.Mounts) > 0 {
		t.Errorf("it runs as %q with %+v", c.Config.User, c.HostConfig)
	}
	for _, setting := range []string{"GF_SERVER_HTTP_ADDR=127.0.0.1", "GF_AUTH_ANONYMOUS_ORG_ROLE=Viewer", "GF_SERVER_ENFORCE_DOMAIN=true"} {
		if !slices.Contains(c.Config.Env, setting) {
			t.Errorf("it lacks %s", setting)
		}
	}
	testkit.Must(t, server.Close())
	if _, err := docker.ContainerInspect(t.Context(), name); !cerrdefs.IsNotFound(err) {
		t.Errorf("after Close: %v", err)
	}
}
