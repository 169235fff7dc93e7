package metrics

import (
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"gselab/switchd/device"
	"gselab/switchd/units"
)

var update = flag.Bool("update", false, "rewrite the table of docs/reference/metrics.md")

func registryOf(role device.Role) (*prometheus.Registry, *Collector) {
	counters := device.Counters{Ports: []device.PortCounters{{}, {TxBytes: 84, PausedTime: 3 * units.Microsecond, QueueBytes: 7}}}
	counters.Drops[device.DropLinkDown], counters.NIC.CNPsSent = 5, 6
	c := &Collector{}
	c.Reset(Identity{Lab: "a\"b\n\xff", Scheme: "gse", Node: "n", Role: role, Peers: []string{"p0", "p1"}})
	c.Publish(2*units.Millisecond, &counters)
	registry := prometheus.NewRegistry()
	registry.MustRegister(c)
	return registry, c
}

func page(t *testing.T, registry *prometheus.Registry) string {
	response := httptest.NewRecorder()
	promhttp.HandlerFor(registry, promhttp.HandlerOpts{}).ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/", nil))
	if response.Code != http.StatusOK {
		t.Fatal(response.Body)
	}
	return response.Body.String()
}

func TestValuesUnitsAndLabels(t *testing.T) {
	registry, collector := registryOf(device.Host)
	got := page(t, registry)
	const node = `{lab="a\"b\n` + "\uFFFD" + `",node="n",`
	for _, want := range []string{
		`gselab_lab_time_seconds` + node + `scheme="gse"} 0.002`,
		`gselab_drops_total` + node + `reason="link_down",scheme="gse"} 5`,
		`gselab_nic_np_cnp_sent_total` + node + `scheme="gse"} 6`,
		`gselab_port_tx_bytes_total` + node + `peer="p1",port="1",scheme="gse"} 84`,
		`gselab_port_paused_seconds_total` + node + `peer="p1",port="1",scheme="gse"} 3e-06`,
		`gselab_port_queue_bytes` + node + `peer="p1",port="1",scheme="gse"} 7`,
	} {
		if !strings.Contains(got, want+"\n") {
			t.Errorf("no line %s", want)
		}
	}
	collector.Reset(Identity{Scheme: "next"})
	if got := page(t, registry); got != "" {
		t.Errorf("the previous run's values carry over:\n%s", got)
	}
	if registry, _ = registryOf(device.Switch); strings.Contains(page(t, registry), "gselab_nic_") {
		t.Error("a switch has a NIC's metrics")
	}
}

func TestPromtoolFindsNoFault(t *testing.T) {
	if _, err := exec.LookPath("promtool"); err != nil {
		if os.Getenv("CI") != "" {
			t.Fatal(err)
		}
		t.Skip("needs promtool: apt install prometheus")
	}
	registry, _ := registryOf(device.Host)
	check := exec.Command("promtool", "check", "metrics")
	check.Stdin = strings.NewReader(page(t, registry))
	if output, err := check.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}

func TestTheManualListsEveryMetric(t *testing.T) {
	const path, heading = "../../../docs/reference/metrics.md", "| Metric | Further labels | Meaning |\n|---|---|---|\n"
	registry, _ := registryOf(device.Host)
	families, err := registry.Gather()
	if err != nil {
		t.Fatal(err)
	}
	var table strings.Builder
	for _, family := range families {
		var labels []string
		for _, label := range family.GetMetric()[0].GetLabel() {
			if !slices.Contains([]string{"lab", "scheme", "node"}, label.GetName()) {
				labels = append(labels, label.GetName())
			}
		}
		fmt.Fprintf(&table, "| `%s` | %s | %s |\n", family.GetName(), strings.Join(labels, ", "), family.GetHelp())
	}
	manual, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	prose, listed, _ := strings.Cut(string(manual), heading)
	if *update {
		if err := os.WriteFile(path, []byte(prose+heading+table.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if listed != table.String() {
		t.Error("docs/reference/metrics.md is out of date: run `go test ./switchd/internal/metrics -update`")
	}
}
