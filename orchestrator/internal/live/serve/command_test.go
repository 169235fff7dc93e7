package serve_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"gselab/dashboards"
	"gselab/orchestrator/internal/cli"
	"gselab/orchestrator/internal/live/serve"
	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/tools/testkit"
)

func get(address string) (int, string) {
	response, err := http.Get(address)
	if err != nil {
		return 0, err.Error()
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(body)
}

// useEmptyDocker stands in for a Docker that has no images, and fails to pull any.
func useEmptyDocker(t *testing.T) {
	docker := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "/images/create") {
			fmt.Fprintln(w, `{"status": "Pulling"} {"error": "no network"}`)
		} else if r.URL.Path != "/_ping" {
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(docker.Close)
	t.Setenv("DOCKER_HOST", "tcp://"+docker.Listener.Addr().String())
	// These keep the tester's own login out of it.
	config := t.TempDir()
	t.Setenv("DOCKER_CONFIG", config)
	const noLogin = `{"credHelpers": {"https://index.docker.io/v1/": "gselab-absent"}}`
	testkit.Must(t, os.WriteFile(filepath.Join(config, "config.json"), []byte(noLogin), 0o600))
}

func TestServesWithoutGrafanaAndCleansUpOnCtrlC(t *testing.T) {
	needPrometheus(t)
	dir, scratch := run(t, loneFlow("lone", "100KB")), t.TempDir()
	useEmptyDocker(t)
	t.Setenv("TMPDIR", scratch)
	ctx, ctrlC := context.WithCancel(t.Context())
	defer ctrlC()
	screen, terminal := io.Pipe()
	status := make(chan int, 1)
	go func() {
		status <- (&cli.App{Stdout: terminal, Stderr: terminal, Containers: cli.Containers{Serve: serve.Command}}).Execute(ctx, []string{"serve", dir, "--pull"})
		_ = terminal.Close()
	}()
	var output string
	for lines := bufio.NewScanner(screen); lines.Scan() && lines.Text() != "Ctrl-C stops."; {
		output += lines.Text() + "\n"
	}
	go func() { _, _ = io.Copy(io.Discard, screen) }()
	addresses := regexp.MustCompile(`http://127\.0\.0\.1:\S+`).FindAllString(output, -1)
	if len(addresses) != 2 || strings.Contains(output, "--pull") || !strings.Contains(output, dashboards.GrafanaImage+": no network") {
		t.Fatal(output)
	}
	if _, body := get(addresses[0] + "/api/v1/label/lab/values"); !strings.Contains(body, `["lone"]`) {
		t.Errorf("Prometheus has the labs %s", body)
	}
	report, err := os.ReadFile(filepath.Join(dir, results.ReportFile))
	testkit.Must(t, err)
	if _, body := get(addresses[1]); body != string(report) || !strings.HasSuffix(addresses[1], "/1/report.html") {
		t.Errorf("the report is at %s, and is %.80q", addresses[1], body)
	}
	if code, _ := get(strings.Replace(addresses[1], results.ReportFile, results.RunFile, 1)); code != http.StatusNotFound {
		t.Errorf("another file of the folder gives %d", code)
	}
	testkit.WantOnlyLocalClients(t, addresses[1])

	ctrlC()
	if got := <-status; got != 0 {
		t.Errorf("exit status %d", got)
	}
	for _, address := range addresses {
		if code, _ := get(address); code != 0 {
			t.Errorf("%s still answers", address)
		}
	}
	if left, err := os.ReadDir(scratch); err != nil || len(left) > 0 {
		t.Errorf("it left %v (%v)", left, err)
	}
}

func TestWhatCannotBeServed(t *testing.T) {
	dir := run(t, loneFlow("lone", "100KB"))
	useEmptyDocker(t)
	t.Setenv("PATH", "")
	refuses := func(dir string, status int, reason string, flags ...string) {
		t.Helper()
		var output strings.Builder
		app := cli.App{Stdout: &output, Stderr: &output, Containers: cli.Containers{Serve: serve.Command}}
		got := app.Execute(t.Context(), append([]string{"serve", dir}, flags...))
		if got != status || !strings.Contains(output.String(), reason) {
			t.Errorf("exit status %d and %q, want %d and %q", got, &output, status, reason)
		}
	}
	refuses(dir, 3, "needs Prometheus: add --pull")
	refuses(dir, 3, "its pull failed: install", "--pull")
	refuses(t.TempDir(), 2, "give a folder that `gselab run` wrote")
	history := filepath.Join(dir, "roce", results.HistoryFile)
	for text, reason := range map[string]string{
		`{"format": 2}`: "format 2",
		`{"format": 1, "end_ps": [5, 5], "nodes": []}`:                                              "must rise",
		`{"format": 1, "end_ps": [5], "nodes": []}`:                                                 "not those of fabric.json",
		`{"format": 1, "end_ps": [5], "nod`:                                                         "unexpected end",
		`{"format": 1, "nodes": [], "end_ps": [` + strings.Repeat("1,", 64) + `1]}`:                 "the limit is 64",
		`{"format": 1, "end_ps": [5], "nodes": [{"peers": [], "counters": {"keepalives": [1,2]}}]}`: "2 values for 1 readings",
	} {
		testkit.Must(t, os.WriteFile(history, []byte(text), 0o666))
		refuses(dir, 2, reason)
	}
	testkit.Must(t, os.Remove(history))
	refuses(dir, 2, "has no counters.json; run its lab.yaml again")
}
