package added

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/common/expfmt"

	"gselab/orchestrator/internal/live"
	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/tools/testkit"
	"gselab/orchestrator/internal/view/show"
	"gselab/switchd/metrics"
	"gselab/switchd/node"
	"gselab/switchd/units"
)

func countersOf(t *testing.T, dir, scheme string) map[string]float64 {
	folder, err := results.Read(dir)
	testkit.Must(t, err)
	return folder.Schemes[slices.Index(folder.Run.Schemes, scheme)].Summary.Counters
}

func TestCountersOutlastARestartAndAreInTheHistory(t *testing.T) {
	saves(t, "lab.yaml", strings.Replace(smallLab, "100KB", "1MB", 1)+`schemes: [{name: top, base: roce, link_recovery: tally}]
faults: [{at: 30us, kind: node-down, node: spine0, for: 300us}]
`)
	custom.types(t, "run lab.yaml -o out", done)
	folder, err := results.Read("out")
	testkit.Must(t, err)
	history, err := results.ReadHistory(filepath.Join("out", "top"), &folder.Fabric)
	testkit.Must(t, err)
	spine := slices.IndexFunc(folder.Fabric.Nodes, func(n results.Node) bool { return n.Name == "spine0" })
	var whileDown int
	var recentPeak units.Bytes
	for i, end := range history.Ends {
		c := &history.Readings[i][spine]
		toy := toyGroup.Of(c)
		if frames := c.Ports[0].RxFrames + c.Ports[1].RxFrames; toy.Steps != 3*frames {
			t.Errorf("at %v: %d steps for %d frames", end, toy.Steps, frames)
		}
		recentPeak = max(recentPeak, toy.RecentPeakFrame)
		if toy.PeakFrame != recentPeak {
			t.Errorf("at %v: the peak is %v, and the highest recent peak %v", end, toy.PeakFrame, recentPeak)
		}
		if i > 0 && history.Ends[i-1] > 30*units.Microsecond && end <= 330*units.Microsecond {
			whileDown++
			if toy.Frame != 0 || toy.RecentPeakFrame != 0 || toy.Steps == 0 || toy.PeakFrame == 0 {
				t.Errorf("at %v, while it is down: %+v", end, *toy)
			}
		}
	}
	if whileDown == 0 {
		t.Errorf("no reading lies within the outage: %v", history.Ends)
	}
}

// twoNodes returns the statuses of a node that uses the toy's group and of one that does not.
func twoNodes() []node.Status {
	statuses := make([]node.Status, 2)
	*toyGroup.Of(&statuses[0].Counters) = toyCounters{Steps: 12, ByPort: [2]int64{0, 4}, Frame: 64}
	return statuses
}

func TestCountersAreMetrics(t *testing.T) {
	specs, statuses := make([]node.Spec, 2), twoNodes()
	specs[0].Name, specs[1].Name = "with", "without"
	fabric, registry := metrics.New("l", "s", specs), prometheus.NewRegistry()
	registry.MustRegister(fabric)
	fabric.Publish(time.Time{}, 0, statuses)
	toyGroup.Of(&statuses[0].Counters).Steps++ // the next step must not show before it is published
	families, err := registry.Gather()
	testkit.Must(t, err)
	var page strings.Builder
	for _, family := range families {
		if strings.HasPrefix(family.GetName(), "gselab_toy_") {
			_, err := expfmt.MetricFamilyToText(&page, family)
			testkit.Must(t, err)
		}
	}
	sees(t, page.String(),
		"# HELP gselab_toy_steps_total Sum of the steps.\n# TYPE gselab_toy_steps_total counter\n",
		`gselab_toy_steps_total{lab="l",node="with",scheme="s"} 12`,
		`gselab_toy_steps_total{lab="l",node="without",scheme="s"} 0`,
		`gselab_toy_drops_total{index="1",lab="l",node="with",scheme="s"} 4`,
		"# TYPE gselab_toy_frame_bytes gauge\n")
}

func TestCountersAreShown(t *testing.T) {
	view := show.View{
		Lab:    &live.Record{Nodes: []live.Node{{Name: "with"}, {Name: "without"}}},
		Status: &live.Status{Schemes: []live.SchemeStatus{{Name: "s", Nodes: twoNodes()}}},
		Brief:  true,
	}
	table, err := view.Table("counters")
	testkit.Must(t, err)
	want := [][]any{{"s", "with", "toy.drops.1", 4.0}, {"s", "with", "toy.frame_bytes", 64.0}, {"s", "with", "toy.steps", 12.0}}
	if !slices.EqualFunc(table.Rows, want, slices.Equal) {
		t.Errorf("got %v, want %v", table.Rows, want)
	}
}
