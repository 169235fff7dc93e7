package serve_test

import (
	"encoding/json"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/docker/docker/client"
	"github.com/prometheus/client_golang/api"
	v1 "github.com/prometheus/client_golang/api/prometheus/v1"
	"github.com/prometheus/common/model"

	"gselab/dashboards"
	"gselab/orchestrator/internal/cli"
	"gselab/orchestrator/internal/live/serve"
	"gselab/orchestrator/internal/tools/testkit"
)

func needPrometheus(t *testing.T) {
	_, err := exec.LookPath("prometheus")
	testkit.Need(t, "Prometheus: apt-get install prometheus", err)
}

// run runs a built-in lab, or one given as text, and returns its folder.
func run(t *testing.T, lab string, flags ...string) string {
	t.Helper()
	if strings.Contains(lab, "\n") {
		path := filepath.Join(t.TempDir(), "lab.yaml")
		testkit.Must(t, os.WriteFile(path, []byte(lab), 0o666))
		lab = path
	}
	dir := filepath.Join(t.TempDir(), "out")
	var output strings.Builder
	args := append([]string{"run", lab, "-o", dir}, flags...)
	if status := (&cli.App{Stdout: &output, Stderr: &output}).Execute(t.Context(), args); status != 0 {
		t.Fatalf("exit status %d\n%s", status, &output)
	}
	return dir
}

// absentDocker is a client of a socket that does not exist.
func absentDocker(t *testing.T) *client.Client {
	docker, err := client.NewClientWithOpts(client.WithHost("unix://" + filepath.Join(t.TempDir(), "none")))
	testkit.Must(t, err)
	return docker
}

// viewer asks Prometheus what Grafana would.
type viewer struct {
	api      v1.API
	from, to time.Time
}

func newViewer(t *testing.T, address string, from, to time.Time) *viewer {
	queries, err := api.NewClient(api.Config{Address: address})
	testkit.Must(t, err)
	return &viewer{v1.NewAPI(queries), from, to}
}

func start(t *testing.T, dirs ...string) (*viewer, []*serve.Run) {
	runs, err := serve.Read(dirs)
	testkit.Must(t, err)
	servers, err := serve.Start(t.Context(), absentDocker(t), runs, func(line string) { t.Error(line) })
	testkit.Must(t, err)
	t.Cleanup(func() { testkit.Must(t, servers.Close()) })
	return newViewer(t, servers.Prometheus, servers.From, servers.To), runs
}

type target struct {
	Expr    string
	Instant bool
}

type board struct {
	Title  string
	Panels []struct {
		Title   string
		Targets []target
	}
	Annotations struct{ List []target }
	Templating  struct {
		List []struct{ Name, Query, Regex string }
	}
}

func boards(t *testing.T) []board {
	exported, err := dashboards.GrafanaDashboards(dashboards.GrafanaView{})
	testkit.Must(t, err)
	all := make([]board, len(exported))
	for i := range exported {
		testkit.Must(t, json.Unmarshal(exported[i].JSON, &all[i]))
	}
	return all
}

func panel(t *testing.T, title string) target {
	for _, b := range boards(t) {
		for _, p := range b.Panels {
			if p.Title == title {
				return p.Targets[0]
			}
		}
	}
	t.Fatalf("no panel is called %q", title)
	return target{}
}

// choice is what the user has chosen. Empty texts stand for all.
type choice struct {
	lab, scheme, node string
	// leftOpen makes Prometheus 2 leave out the sample at a window's start, as Prometheus 3 does.
	leftOpen bool
}

// fill does what Grafana documents for a variable's regular expression, and for the format `regex`.
func (v *viewer) fill(t *testing.T, expr string, c choice) string {
	pattern := regexp.MustCompile(strings.Trim(boards(t)[0].Templating.List[1].Regex, "/"))
	escape := func(value string) string {
		if value == "" {
			return ".*"
		}
		return strings.ReplaceAll(regexp.QuoteMeta(value), "/", `\/`)
	}
	window := func(length time.Duration) string {
		if c.leftOpen && strings.HasPrefix(v.version(t), "2.") {
			length -= time.Millisecond
		}
		return model.Duration(length).String()
	}
	return strings.NewReplacer(
		"${lab:regex}", escape(pattern.FindStringSubmatch(c.lab)[pattern.SubexpIndex("value")]),
		"${scheme:regex}", escape(c.scheme), "${node:regex}", escape(c.node),
		"$__rate_interval", window(4*time.Second), "$__interval", window(time.Second), "$__range", window(v.to.Sub(v.from)),
	).Replace(expr)
}

func (v *viewer) version(t *testing.T) string {
	build, err := v.api.Buildinfo(t.Context())
	testkit.Must(t, err)
	return build.Version
}

func (v *viewer) ask(t *testing.T, q target, c choice) model.Matrix {
	t.Helper()
	span := v1.Range{Start: v.from, End: v.to, Step: time.Second}
	if q.Instant {
		span.Start = v.to
	}
	result, _, err := v.api.QueryRange(t.Context(), v.fill(t, q.Expr, c), span)
	if err != nil {
		t.Fatalf("%s: %v", v.fill(t, q.Expr, c), err)
	}
	return result.(model.Matrix)
}

// peak is the highest finite value, or zero.
func peak(lines model.Matrix) (highest float64) {
	for _, line := range lines {
		for _, point := range line.Values {
			if value := float64(point.Value); value > highest && !math.IsInf(value, 0) {
				highest = value
			}
		}
	}
	return highest
}
