package lab

import (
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
