package switchd_test

import (
	"slices"
	"strings"
	"testing"

	"gselab/switchd"
	"gselab/switchd/device"
	"gselab/switchd/internal/fabrictest"
)

func TestMechanismsWithShortNodeNumbersRefuseALargerFabric(t *testing.T) {
	routed, circuits := fabrictest.Scheme("roce"), fabrictest.Scheme("roce")
	routed.LoadBalancing = "source-route"
	circuits.FabricScheduling, circuits.FibreChannel.Classes = "circuits", []int{2, 2, 2, 1, 2, 2, 2, 2}
	for _, settings := range []*device.Settings{routed, circuits} {
		for nodes, want := range map[int]bool{device.MaxNodes: false, device.MaxNodes + 1: true} {
			host := fabrictest.New(t, fabrictest.Star(2), settings, 1).Specs[0].Config
			host.Wiring = append(host.Wiring, make([][]device.Port, nodes-len(host.Wiring))...)
			host.Directory.Hosts = append(host.Directory.Hosts, make([]device.HostEntry, nodes-2)...)
			problems := switchd.CheckNode(&host)
			if slices.ContainsFunc(problems, func(p switchd.Problem) bool { return strings.Contains(p.Message, "at most 65000") }) != want {
				t.Errorf("with %d nodes: %v", nodes, problems)
			}
		}
	}
}
