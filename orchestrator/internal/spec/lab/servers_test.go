package lab

import (
	"path/filepath"
	"strings"
	"testing"

	"gselab/switchd/units"
	"gselab/traffic"
)

func TestServersTakeTheirDefaultsAndRepeat(t *testing.T) {
	const nvlink, delay = 3600 * units.Gbps, 500 * units.Nanosecond
	for text, want := range map[string]traffic.Servers{
		"{leaves: 4, spines: 1, hosts_per_leaf: 2, rails: 4}":                  {},
		"{leaves: 4, spines: 1, hosts_per_leaf: 2, rails: 4, servers: {}}":     {Hosts: 4, Rate: nvlink, Delay: delay, Rails: 4},
		"{fat_tree: 4, servers: 8}":                                            {Hosts: 8, Rate: nvlink, Delay: delay},
		"{links: [h0-a, h1-a], servers: {hosts: 2, rate: 50Tbps, delay: 1us}}": {Hosts: 2, Rate: 50_000 * units.Gbps, Delay: units.Microsecond},
	} {
		lab := []byte("traffic: [{pattern: permutation, size: 1MB}]\ntopology: " + text)
		for range 2 {
			l, err := LoadText("servers.yaml", lab, Overrides{})
			if err != nil {
				t.Fatal(err)
			}
			if l.graph.Servers != want {
				t.Errorf("%s has the servers %+v, want %+v", text, l.graph.Servers, want)
			}
			lab = l.CommentedYAML()
		}
	}
}

func TestSimAIsServersRepeatAndSoDoesALabStoredWithoutThem(t *testing.T) {
	dir := t.TempDir()
	writeFile(t, filepath.Join(dir, "input.pair"), "5 2 1 2 5 H100\n2 3 4\n"+
		"0 2 2400Gbps 25ns 0\n1 2 2400Gbps 25ns 0\n0 3 400Gbps 1us 0\n1 4 400Gbps 1us 0\n3 4 400Gbps 1us 0\n")
	load := func(text string, set ...string) *Lab {
		l, err := Load(writeFile(t, filepath.Join(dir, "lab.yaml"), text+anyTraffic), Overrides{Set: set})
		if err != nil {
			t.Fatal(err)
		}
		return checkRepeats(t, l)
	}
	const written = "format: 1\ntopology: {file: input.pair}"
	const stored = "format: 1\nstop: 1s\ntopology: {file: input.pair, link: {}, uplink: {}}"
	want := traffic.Servers{Hosts: 2, Rate: 2400 * units.Gbps, Delay: 50 * units.Nanosecond, Rails: 2}
	for _, l := range []*Lab{load(written), load(stored, "topology.servers={}")} {
		if plan := mustPlan(t, l, "ecmp"); plan.Servers != want || plan.Rails != 2 || len(plan.Nodes) != 4 {
			t.Errorf("%d nodes, %d rails and the servers %+v", len(plan.Nodes), plan.Rails, plan.Servers)
		}
	}
	if got := load(written, "topology.servers.rate=1Tbps").graph.Servers; got.Rate != 1000*units.Gbps || got.Delay != want.Delay {
		t.Errorf("with a rate of the lab's, the servers are %+v", got)
	}
	old := load(stored)
	if old.graph.Servers.Hosts != 0 || old.NodeCount() != 5 || !strings.Contains(strings.Join(old.Warnings, ""), "add servers: {}") {
		t.Errorf("%d nodes, the servers %+v, and the warnings %q", old.NodeCount(), old.graph.Servers, old.Warnings)
	}
}
