package switchd

import (
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/balance"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/mechanisms/sourceroute"
)

// sourceRoutes hashes what has no route, or has left it.
var sourceRoutes = balancer{build: balance.NewECMP, parts: parts{
	stage: sourceroute.NewStage, admission: sourceroute.NewAdmission, check: checkSourceRoutes, checkNode: checkManager,
	fit: func(_ *device.Settings, h *chassis.Hardware) { h.Header = frame.AfterMAC },
}}

func checkSourceRoutes(p *problems, s *device.Settings) {
	switch s.FabricScheduling {
	case "none":
	case "circuits":
		p.refuse("fabric_scheduling", "a circuit finds its own path, which a source route would leave; use none, or another load_balancing")
	default:
		p.refuse("fabric_scheduling", "a source route travels in the place of the GSE header, which the DGSQs of %s need; use none, or another load_balancing",
			s.FabricScheduling)
	}
	if s.Manager.Admission && s.CongestionControl == "rts-cts" {
		p.refuse("manager.admission", "a flow with a path could wait for the CTS of one that waits for that path; turn it off, or use another congestion_control")
	}
}

func checkManager(p *problems, c *device.Config, _ chassis.Hardware) {
	if c.Directory == nil {
		return
	}
	hosts := len(c.Directory.Hosts)
	if c.Settings.Manager.Host >= hosts {
		p.refuse("manager.host", "there is no host number %d; use one from 0 to %d", c.Settings.Manager.Host, hosts-1)
	}
	// The widest switch finds this.
	if width, turns := int(balance.TurnBits(len(c.Ports))), c.Directory.Hops+1; c.Role == device.Switch && turns*width > balance.PoolBits {
		p.refuse("load_balancing", "a source route has %d bits, and a path of %d switches like %s, with %d ports, needs %d; use a shallower fabric, or ecmp",
			balance.PoolBits, turns, c.Name, len(c.Ports), turns*width)
	}
}
