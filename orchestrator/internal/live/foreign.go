package live

import (
	"net"
	"net/netip"

	"gselab/orchestrator/internal/engine"
	"gselab/switchd/frame"
)

// Foreign says where a host outside the lab plugs in, and what to give its network stack.
type Foreign struct {
	// One of Interface and Tap is set.
	Interface string `json:"interface,omitempty"`
	Tap       string `json:"tap,omitempty"`
	Address   string `json:"address"`
	MAC       string `json:"mac"`
	MTU       int    `json:"mtu"`
}

// foreignOf returns nil for a node within the lab.
func foreignOf(plan *engine.Plan, id int) *Foreign {
	guest, mac := plan.Linux[id], frame.MAC(uint32(id))
	if guest.Outside() == "" {
		return nil
	}
	return &Foreign{
		Interface: guest.Interface, Tap: guest.Tap, MAC: net.HardwareAddr(mac[:]).String(), MTU: plan.Nodes[id].MTU(),
		Address: netip.PrefixFrom(netip.AddrFrom4(frame.IPv4(uint32(id))), engine.SubnetBits).String(),
	}
}
