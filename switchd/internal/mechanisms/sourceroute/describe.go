package sourceroute

import (
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/balance"
	"gselab/switchd/internal/survey"
	"gselab/switchd/mechanism"
)

func init() {
	mechanism.Register(mechanism.Description{
		Axis:      mechanism.LoadBalancing,
		Name:      "source-route",
		Summary:   "ASI's routes from a fabric manager; what has no route, or has left it, is hashed",
		Settings:  device.NewSection("manager", device.ManagerSettings{}),
		Counters:  device.NewCounterGroup[device.ManagerCounters]("manager"),
		Frames:    []frame.Kind{frame.Path},
		Traits:    mechanism.WaitsForControl,
		Fit:       func(_ *device.Settings, h *mechanism.Hardware) { h.Header = frame.AfterMAC },
		Stage:     newStage,
		Admission: newAdmission,
		Check:     check,
		CheckNode: checkManager,
		Automatic: automatic,
	})
}

func automatic(f mechanism.Fabric, report func(string, any)) {
	for _, t := range f.Transfers {
		if f.Manager.Idle == 0 {
			report("manager.idle", idleTime(f.Node(t.Src)))
		}
		if f.Manager.Admission && f.Manager.Rate == 0 {
			survey.EachCrossing(f.Configs, t, func(c survey.Crossing) { report("manager.rate", reservationOn(&f.Manager, c.In)) })
		}
	}
}

func check(s mechanism.Scheme, p *mechanism.Problems) {
	switch {
	case s.Has(mechanism.Circuits):
		p.Refuse("fabric_scheduling", "a circuit finds its own path, which a source route would leave; use none, or another load_balancing")
	case s.Has(mechanism.Grants):
		p.Refuse("fabric_scheduling",
			"a source route travels in the place of the GSE header, which the DGSQs of %s need; use none, or another load_balancing",
			s.FabricScheduling)
	}
	if s.Manager.Admission && s.Has(mechanism.ClearToSend) {
		p.Refuse("manager.admission",
			"a flow with a path could wait for the CTS of one that waits for that path; turn it off, or use another congestion_control")
	}
}

func checkManager(_ mechanism.Scheme, c *device.Config, p *mechanism.Problems) {
	if c.Directory == nil {
		return
	}
	hosts := len(c.Directory.Hosts)
	if hosts > device.MaxNodes {
		p.Refuse("load_balancing", "the manager's messages number at most %d hosts, and there are %d; use a smaller fabric, or ecmp",
			device.MaxNodes, hosts)
	}
	if c.Settings.Manager.Host >= hosts {
		p.Refuse("manager.host", "there is no host number %d; use one from 0 to %d", c.Settings.Manager.Host, hosts-1)
	}
	// The widest switch finds this.
	if width, turns := int(balance.TurnBits(len(c.Ports))), c.Directory.Hops+1; c.Role == device.Switch && turns*width > balance.PoolBits {
		p.Refuse("load_balancing",
			"a source route has %d bits, and a path of %d switches like %s, with %d ports, needs %d; use a shallower fabric, or ecmp",
			balance.PoolBits, turns, c.Name, len(c.Ports), turns*width)
	}
}
