package report

import (
	"strings"
	"testing"

	"gselab/orchestrator/internal/run/results"
)

func TestAControllerIsNoSwitchOfItsTier(t *testing.T) {
	nodes := []results.Node{{}, {}, {Tier: 1}, {Tier: 2}, {Tier: 3}, {Tier: 4}, {Tier: 5}, {Tier: 3, Controller: true}}
	if got := describeNodes(&results.Fabric{Nodes: nodes}); got != "2 hosts, 1 leaf, 1 spine, 1 core, 2 higher switches, 1 controller" {
		t.Error(got)
	}
}

func TestTheHeaderHasBufferAndOversubscription(t *testing.T) {
	folder := &results.Folder{Run: results.Run{Schemes: []string{"gse", "roce", "small"}}, Fabric: results.Fabric{
		Nodes: []results.Node{{}, {Tier: 1}, {Tier: 2}, {Tier: 3}, {Tier: 2, Controller: true}},
		Links: []results.Link{{B: 1, RateBps: 400}, {A: 2, B: 1, RateBps: 100}, {A: 2, B: 3, RateBps: 200}, {A: 1, B: 4, RateBps: 100}},
	}}
	const ratios = "oversubscription 4:1 at leaves and 1:2 at spines"
	if got := describeFabric(folder)[2]; got != ratios {
		t.Errorf("an older folder has %q", got)
	}
	folder.Fabric.BufferBytes = map[string]int64{"gse": 32 << 20, "roce": 32 << 20, "small": 1e6}
	if got := plain(describeFabric(folder)[2]); got != "32 MiB of buffer per switch (1 MB under small), "+ratios {
		t.Error(got)
	}
}

func TestTheHeaderHasSitesServersAndOwnBuffers(t *testing.T) {
	folder := &results.Folder{Run: results.Run{Schemes: []string{"gse"}}, Fabric: results.Fabric{
		Nodes: []results.Node{
			{}, {}, {Tier: 1}, {Tier: 1}, {Name: "border0", Tier: 2, BufferBytes: 8e9}, {Name: "border1", Tier: 2, BufferBytes: 8e9},
		},
		Sites: 2, Servers: &results.Servers{Hosts: 8, RateBps: 3.6e12, DelayNs: 500}, BufferBytes: map[string]int64{"gse": 32 << 20},
	}}
	const want = "2 hosts, 2 leaves, 2 borders, in 2 sites; no links; servers of 8 hosts, linked inside at 3.6 Tb/s, delay 500 ns; " +
		"32 MiB of buffer per switch, but 8 GB in border0 and border1"
	if got := plain(strings.Join(describeFabric(folder), "; ")); got != want {
		t.Error(got)
	}
}
