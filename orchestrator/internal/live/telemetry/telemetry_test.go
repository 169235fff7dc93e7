package telemetry

import (
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"gselab/dashboards"
	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/live"
	"gselab/switchd/device"
	"gselab/switchd/metrics"
	"gselab/switchd/node"
	"gselab/switchd/units"
)

func page(t *testing.T, collectors ...prometheus.Collector) string {
	t.Helper()
	registry, response := prometheus.NewRegistry(), httptest.NewRecorder()
	registry.MustRegister(collectors...)
	promhttp.HandlerFor(registry, promhttp.HandlerOpts{}).ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/", nil))
	if response.Code != http.StatusOK {
		t.Fatal(response.Body)
	}
	return response.Body.String()
}

func wantLines(t *testing.T, page string, lines ...string) {
	t.Helper()
	for _, line := range lines {
		if !strings.Contains(page, "\n"+line+"\n") {
			t.Errorf("no line %s", line)
		}
	}
}

func promtool(t *testing.T, input string, arguments ...string) {
	t.Helper()
	if _, err := exec.LookPath("promtool"); err != nil {
		if os.Getenv("CI") != "" {
			t.Fatal(err)
		}
		t.Skip("needs promtool: apt install prometheus")
	}
	command := exec.Command("promtool", arguments...)
	command.Stdin = strings.NewReader(input)
	if output, err := command.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}

// pair is a host and a switch. step publishes the peak of the switch's queue.
func pair() (fabric *metrics.Fabric, step func(wall time.Duration, peak units.Bytes)) {
	fabric = metrics.New("l", "s", []node.Spec{
		{Config: device.Config{Name: "h0", Ports: []device.Port{{Peer: 1}}}},
		{Config: device.Config{Name: "leaf0", Role: device.Switch, Ports: []device.Port{{Peer: 0}}}},
	})
	statuses := make([]node.Status, 2)
	statuses[0].Ports, statuses[1].Ports = make([]device.PortCounters, 1), make([]device.PortCounters, 1)
	return fabric, func(wall time.Duration, peak units.Bytes) {
		statuses[1].Ports[0].RecentPeakQueueBytes = peak
		fabric.Publish(time.Unix(1e9, 0).Add(wall), units.Time(wall), statuses)
		statuses[1].Ports[0].RecentPeakQueueBytes = -1 // an engine reuses its memory
	}
}

func TestAMicroburstShowsBetweenScrapes(t *testing.T) {
	const port, tick = `{lab="l",node="leaf0",peer="h0",port="0",scheme="s"`, 100 * time.Millisecond
	for burst := range 25 {
		fabric, step := pair()
		for i := range burst + 41 {
			peak := units.Bytes(0)
			if i == burst {
				peak = 100_000
			}
			switch step(time.Duration(i)*tick, peak); i - burst {
			case 20:
				wantLines(t, page(t, fabric), "gselab_port_recent_peak_queue_bytes"+port+"} 0", "gselab_port_high_water_queue_bytes"+port+"} 100000")
			case 40:
				wantLines(t, page(t, fabric), "gselab_port_high_water_queue_bytes"+port+"} 0")
			}
		}
		if burst == 0 {
			const histogram = "gselab_port_step_peak_queue_bytes"
			wantLines(t, page(t, fabric), histogram+"_bucket"+port+`,le="65536"} 40`, histogram+"_bucket"+port+`,le="262144"} 41`, histogram+"_sum"+port+"} 100000")
		}
	}
}

func TestFaultsAndValidity(t *testing.T) {
	const link = `{kind="link-down",lab="l",scheme="s",target="a-b"} `
	run := NewRun("l", "s")
	faults := []engine.Fault{{Kind: "link-down", Target: "a-b", At: 10, Until: 12}, {Kind: "link-down", Target: "a-b", At: 30, Until: units.Never}}
	for now, want := range map[units.Time][2]string{10: {"0", "0"}, 11: {"1", "1"}, 20: {"1", "0"}, 40: {"2", "1"}} {
		run.Publish(now, faults)
		wantLines(t, page(t, run), "gselab_faults_started_total"+link+want[0], "gselab_faults_in_force"+link+want[1], `gselab_run_valid{lab="l",scheme="s"} 1`)
	}
	run.Invalidate()
	both := page(t, run, NewRun("l", "t"))
	wantLines(t, both, `gselab_run_valid{lab="l",scheme="s"} 0`, `gselab_run_valid{lab="l",scheme="t"} 1`)
	promtool(t, both, "check", "metrics")
}

func TestADeployedLabKeepsItsValuesWhileItDoesNotAnswer(t *testing.T) {
	status := &live.Status{LabTime: 5, Failure: "node h0 died", Faults: []engine.Fault{{Kind: "loss", Target: "a-b", Until: 9}}}
	lab := Deployed(&live.Record{Name: "l", Schemes: []live.Scheme{{Name: "s"}}}).(*deployed)
	for _, err := range []error{nil, context.DeadlineExceeded} {
		lab.latest = func(context.Context) (*live.Status, error) { return status, err }
		wantLines(t, page(t, lab), `gselab_run_valid{lab="l",scheme="s"} 0`, `gselab_faults_in_force{kind="loss",lab="l",scheme="s",target="a-b"} 1`)
		status = &live.Status{}
	}
}

func TestTheRulesPassPromtoolsTests(t *testing.T) {
	promtool(t, "", "test", "rules", "../../../../dashboards/testdata/rules_test.yml")
}

func TestTheRulesNameOnlyMetricsThatExist(t *testing.T) {
	fabric, step := pair()
	step(0, 0)
	exported := page(t, fabric, NewRun("l", "s"))
	names := regexp.MustCompile(`[ (](gselab_\w+)`).FindAllSubmatch(dashboards.PrometheusRules(), -1)
	if len(names) == 0 {
		t.Fatal("the rules name no metric")
	}
	for _, name := range names {
		if !strings.Contains(exported, "\n"+string(name[1])+"{") {
			t.Errorf("nothing exports %s", name[1])
		}
	}
}
