package tune

import (
	"strings"

	"gselab/switchd/device"
)

// DefaultSpace returns the main levers of a scheme's mechanisms. It changes
// neither a mechanism nor the hardware, so the scheme stays what its name says.
func DefaultSpace(s *device.Settings) Space {
	scheduled := s.FabricScheduling != "none"
	usesDCQCN := s.Marking == "ecn" && strings.HasPrefix(s.CongestionControl, "dcqcn")
	var space Space
	for _, lever := range []struct {
		applies     bool
		key, values string
	}{
		{true, "nic.window", "16KB..1MB"},
		{s.NIC.QueuePairs > 1, "nic.queue_pairs", "2 4 8 16 32 64"},
		{s.LoadBalancing == "flowlet", "balance.flowlet_gap", "4us..256us"},
		{s.LoadBalancing == "adaptive", "balance.adaptive_step", "500ns..8us"},
		{s.FlowControl == "pfc" && !scheduled && !usesDCQCN, "pfc.alpha", "0.004..1"},
		{usesDCQCN, "ecn.kmin", "12KB..800KB"},
		{usesDCQCN, "ecn.kmax", "200KB..6400KB"},
		{usesDCQCN, "dcqcn.increase_interval", "10us..900us"},
		{usesDCQCN, "dcqcn.additive_increase", "10Mbps..2Gbps"},
		{scheduled, "gse.window", "1..8"},
		{scheduled, "gse.push", "0 4300..128KB"},
		{s.LoadBalancing == "pktc", "gse.pktc_size", "4300..64KB"},
	} {
		if !lever.applies {
			continue
		}
		p, err := NewParameter(lever.key, strings.Fields(lever.values)...)
		if err != nil {
			panic("tune: the default values of " + lever.key + ": " + err.Error())
		}
		space = append(space, p)
	}
	return space
}
