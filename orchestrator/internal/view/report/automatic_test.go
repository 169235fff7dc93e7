package report

import (
	"strings"
	"testing"

	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/spec/lab"
	"gselab/switchd/units"
)

func TestAutomaticValuesReachTheSummaryAndTheReport(t *testing.T) {
	l, err := lab.LoadEmpty("x", lab.Overrides{Set: []string{
		"topology={leaves: 2, spines: 1, hosts_per_leaf: 1, uplink: {delay: 2us}}", "schemes=[roce, ecmp]",
		"traffic=[{pattern: flow, from: h0, to: h1, size: 1MB}]",
	}})
	if err != nil {
		t.Fatal(err)
	}
	var schemes []*results.Scheme
	for _, s := range l.Schemes {
		plan, err := l.Plan(s.Name)
		if err != nil {
			t.Fatal(err)
		}
		record := results.Record{Plan: plan, Endings: make([]results.Ending, 1), Ideal: []units.Time{1}, IdealEnds: []units.Time{1}}
		schemes = append(schemes, &results.Scheme{Summary: *record.Summarize()})
	}
	// The cable both ways, three frames of 4,198 B and a pause frame of 84 B.
	if got := schemes[0].Summary.Automatic["pfc.headroom_bytes"]; got != (results.Range{Least: 37_678, Most: 62_678}) {
		t.Errorf("got %v", got)
	}
	var rows string
	for _, row := range automatic(schemes) {
		rows += row.Label + ": " + strings.Join(row.Values, ", ") + "\n"
	}
	if !strings.Contains(rows, "pfc.headroom: 37.68\u00a0KB to 62.68\u00a0KB, –\n") || !strings.Contains(rows, "nic.probe_wait: ") {
		t.Error(rows)
	}
}
