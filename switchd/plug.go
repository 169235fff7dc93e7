package switchd

import (
	"gselab/switchd/device"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/datapath"
	"gselab/switchd/internal/gse"
	"gselab/switchd/internal/nic"
)

func gseMode(s *device.Settings) gse.Mode {
	return gse.Mode{Scheduling: fabricScheduling[s.FabricScheduling].inSwitch, PKTCs: loadBalancing[s.LoadBalancing].needsPKTCs}
}

func hardware(s *device.Settings) chassis.Hardware {
	h := chassis.Hardware{NewArbiter: portScheduling[s.PortScheduling].build, Tagged: s.NIC.Classify == "pcp", V1: s.NIC.Framing == "rocev1"}
	if gseMode(s) != (gse.Mode{}) {
		h.Header = placements[s.GSE.Header]
	}
	for _, p := range chosenParts(s) {
		if p.fit != nil {
			p.fit(s, &h)
		}
	}
	return h
}

// plugLinks fits a new chassis with what its links need before any frame crosses them.
func plugLinks(c *chassis.Chassis) {
	plugFEC(c)
	for _, p := range chosenParts(c.Settings) {
		if p.link != nil {
			p.link(c)
		}
	}
}

// plug fits a chassis that has its directory and routes with the chosen mechanisms.
func plug(c *chassis.Chassis, app device.Application) {
	if c.Role == device.Host {
		plugNIC(c, app)
	} else {
		plugSwitch(c)
	}
}

func plugNIC(c *chassis.Chassis, app device.Application) {
	s := c.Settings
	m := nic.Mechanisms{
		FlowControl: flowControl[s.FlowControl].build,
		Controller:  congestionControl[s.CongestionControl].build,
		Recovery:    lossRecovery[s.LossRecovery],
		Reorders:    loadBalancing[s.LoadBalancing].reorders,
	}
	for _, p := range chosenParts(s) {
		if p.admission != nil {
			m.Admissions = append(m.Admissions, p.admission)
		}
		if p.between != nil && app != nil {
			app = p.between(c, app)
		}
	}
	nic.New(c, m, app)
}

func plugSwitch(c *chassis.Chassis) {
	s := c.Settings
	m := datapath.Mechanisms{
		Balancer:    loadBalancing[s.LoadBalancing].build,
		FlowControl: flowControl[s.FlowControl].build,
		Marker:      markers[s.Marking],
	}
	for _, p := range chosenParts(s) {
		if p.stage != nil {
			m.Stages = append(m.Stages, p.stage)
		}
	}
	if mode := gseMode(s); mode != (gse.Mode{}) {
		m.Stages = append(m.Stages, mode.NewStage)
	}
	datapath.New(c, m)
}
