package report

import (
	"testing"

	"gselab/orchestrator/internal/run/results"
)

func TestAControllerIsNoSwitchOfItsTier(t *testing.T) {
	nodes := []results.Node{{}, {}, {Tier: 1}, {Tier: 2}, {Tier: 3}, {Tier: 4}, {Tier: 5}, {Tier: 3, Controller: true}}
	if got := describeNodes(nodes); got != "2 hosts, 1 leaf, 1 spine, 1 core, 2 higher switches, 1 controller" {
		t.Error(got)
	}
}
