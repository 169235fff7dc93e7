package switchd

import (
	"gselab/switchd/device"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/congestion"
	"gselab/switchd/internal/datapath"
	"gselab/switchd/internal/nic"
	"gselab/switchd/mechanism"
)

// plugLinks fits a new chassis with what its links need before any frame crosses them.
func plugLinks(c *chassis.Chassis, s mechanism.Scheme) {
	plugFEC(c)
	for _, d := range s.Mechanisms {
		if d.Link != nil {
			d.Link(c)
		}
	}
}

// plug fits a chassis that has its directory and routes with the chosen mechanisms.
func plug(c *chassis.Chassis, s mechanism.Scheme, app device.Application) {
	if c.Role == device.Host {
		plugNIC(c, s, app)
	} else {
		plugSwitch(c, s)
	}
}

func plugNIC(c *chassis.Chassis, s mechanism.Scheme, app device.Application) {
	transport := s.On(mechanism.HostTransport)
	m := nic.Mechanisms{
		Transport:   transport.Transport,
		FlowControl: linkControlOf(s).New,
		Congestion:  s.On(mechanism.CongestionControl).Congestion,
		PathChoice:  s.On(mechanism.PathChoice).PathChooser,
		Recovery:    *s.On(mechanism.LossRecovery).Recovery,
		Paces:       s.Has(mechanism.Paces),
	}
	if m.Transport == nil {
		m.Transport = func(h *nic.Host) nic.Transport { return transport.AdmittedTransport(h) }
	}
	if m.Congestion == nil {
		m.Congestion = congestion.None
	}
	app = nic.WithLatency(c, app)
	for _, d := range s.Mechanisms {
		if d.Admission != nil {
			m.Admissions = append(m.Admissions, d.Admission)
		}
		if d.Application != nil && app != nil {
			app = chassis.Required(d.Application(c, app), "Application")
		}
	}
	nic.New(c, m, app)
}

func plugSwitch(c *chassis.Chassis, s mechanism.Scheme) *datapath.Switch {
	m := datapath.Mechanisms{
		Balancer:    s.On(mechanism.LoadBalancing).Balancer,
		FlowControl: linkControlOf(s).New,
		Marker:      s.On(mechanism.Marking).Marker,
	}
	if m.Balancer == nil {
		m.Balancer = mechanism.NewHash
	}
	for _, d := range s.Mechanisms {
		if d.Overflow != nil {
			m.Overflow = d.Overflow
		}
		if d.Stage != nil {
			m.Stages = append(m.Stages, d.Stage)
		}
	}
	return datapath.New(c, m)
}
