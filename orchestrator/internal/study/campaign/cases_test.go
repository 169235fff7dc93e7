package campaign

import (
	"strings"
	"testing"

	"gselab/orchestrator/internal/tools/testkit"
)

func TestACaseSetsSeveralKeysAndIsCrossedWithTheSweep(t *testing.T) {
	c := parsed(t, inlineLab+`set: {topology.leaves: 3}
cases:
  as it is: {}
  wide: {topology.leaves: 4, topology.hosts_per_leaf: 3}
sweep: {topology.spines: [1, 2]}
`)
	for i, want := range []struct {
		label string
		links int
	}{
		{"case=as it is, topology.spines=1", 3*2 + 3}, {"case=as it is, topology.spines=2", 3*2 + 6},
		{"case=wide, topology.spines=1", 4*3 + 4}, {"case=wide, topology.spines=2", 4*3 + 8},
	} {
		l, err := c.Lab(c.Points[i].Settings, 1)
		testkit.Must(t, err)
		plan, err := l.Plan("gse")
		testkit.Must(t, err)
		if got := c.Points[i].Label(); got != want.label || len(plan.Links) != want.links {
			t.Errorf("point %d is %q with %d links; want %+v", i, got, len(plan.Links), want)
		}
	}
}

func TestBadCases(t *testing.T) {
	for text, want := range map[string]string{
		"cases: [a, b]":                  "names, each with keys of the lab",
		"cases: {a: 3}":                  "must hold keys of the lab",
		"cases: {a: {seed: 3}}":          "the campaign sets the seed",
		"cases: {' ': {}}":               "give the case a name",
		"cases: {a: {topology.levs: 3}}": "c.yaml:4",
		"cases: {a: {topology.spines: 3}}\nsweep: {Topology.Spines: [1, 2]}": "the sweep sets this too",
	} {
		if _, err := parse("c.yaml", []byte(inlineLab+text), false); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v; want %q", text, err, want)
		}
	}
}
