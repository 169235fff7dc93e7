package released

import (
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	client "github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/common/expfmt"

	"gselab/orchestrator/internal/live/prometheus"
	"gselab/orchestrator/internal/live/telemetry"
	"gselab/orchestrator/internal/spec/lab"
	"gselab/orchestrator/internal/tools/testkit"
	"gselab/switchd/device"
	"gselab/switchd/metrics"
	"gselab/switchd/node"
	"gselab/switchd/units"
)

// The rows of the manual's two tables: the nodes' metrics with their further labels, and gselab's own with all of theirs.
var (
	nodeMetricRow = regexp.MustCompile("(?m)^\\| `(gselab_\\w+)` \\| ([a-z, ]*) \\|.+\\|$")
	ownMetricRow  = regexp.MustCompile("(?m)^\\| `(gselab_\\w+){([a-z, ]*)}` \\|")
)

// documentedMetrics reads a tree's metrics from its manual, which a test of that tree holds to what its nodes export.
// Its program serves them only from containers.
func (tr *tree) documentedMetrics(t *testing.T) (names []string) {
	path := filepath.Join(tr.root, "docs", "reference", "metrics.md")
	if _, err := os.Stat(path); err != nil {
		path = filepath.Join(tr.root, "docs", "metrics.md") // where the first release has it
	}
	page := read(t, path)
	for row, common := range map[*regexp.Regexp]string{nodeMetricRow: "lab, scheme, node, ", ownMetricRow: ""} {
		rows := row.FindAllStringSubmatch(page, -1)
		if len(rows) == 0 {
			t.Fatalf("no row of %s matches %s", path, row)
		}
		for _, match := range rows {
			names = append(names, withLabels(match[1], strings.Fields(strings.ReplaceAll(common+match[2], ",", ""))))
		}
	}
	return names
}

// servedMetrics scrapes the route that Prometheus scrapes, for a lab with faults.
func servedMetrics(t *testing.T) (names []string) {
	exporter, err := prometheus.NewExporter()
	testkit.Must(t, err)
	defer exporter.Close()
	exporter.Watch("lab", map[string]string{"h0": filepath.Join(t.TempDir(), "absent.sock")})
	exporter.Include(collectorOfALab(t))

	response, err := http.Get("http://" + exporter.Address() + "/metrics")
	testkit.Must(t, err)
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		t.Fatalf("GET /metrics gives %s", response.Status)
	}
	families, err := new(expfmt.TextParser).TextToMetricFamilies(response.Body)
	testkit.Must(t, err)
	for name, family := range families {
		var labels []string
		for _, label := range family.Metric[0].Label {
			// To Prometheus, an empty label is none.
			if label.GetValue() != "" {
				labels = append(labels, label.GetName())
			}
		}
		names = append(names, withLabels(name, labels))
	}
	return names
}

func collectorOfALab(t *testing.T) client.Collector {
	l, err := lab.Load(inputs+"/lab.yaml", lab.Overrides{})
	testkit.Must(t, err)
	plan, err := l.Plan(l.Schemes[0].Name)
	testkit.Must(t, err)
	statuses := make([]node.Status, len(plan.Nodes))
	for id := range statuses {
		statuses[id].Ports = make([]device.PortCounters, len(plan.Nodes[id].Ports))
	}
	fabric := metrics.New(plan.Lab, plan.Scheme, plan.Nodes)
	fabric.Publish(time.Now(), units.Microsecond, statuses)
	run := telemetry.NewRun(plan.Lab, plan.Scheme)
	run.Publish(units.Microsecond, plan.Faults)
	both := client.NewRegistry()
	both.MustRegister(fabric, run)
	return both
}

func withLabels(metric string, labels []string) string {
	slices.Sort(labels)
	return metric + "{" + strings.Join(labels, ",") + "}"
}
