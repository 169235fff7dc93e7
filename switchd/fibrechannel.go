package switchd

import (
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/congestion"
	fc "gselab/switchd/internal/mechanisms/fibrechannel"
)

var (
	circuits = scheduler{parts: parts{
		admission: fc.NewCaller, stage: fc.NewExchange, between: fc.NewMulticast,
		fit: fitCircuits, check: checkCircuits, checkNode: checkCircuitHost,
	}}
	endToEndCredit = controller{build: congestion.NewNone, parts: parts{admission: fc.NewCredit, check: checkEndToEndCredit}}
)

func fibreChannelDefaults(s *device.Settings) {
	s.FibreChannel = device.FibreChannelSettings{Classes: []int{2, 2, 2, 2, 2, 2, 2, 2}, Fraction: 0.25}
}

// onCircuits returns the priorities whose class has a way set up before its data goes.
func onCircuits(s *device.Settings) uint8 {
	return fc.Priorities(s, fc.Dedicated, fc.Fractional, fc.Multicast)
}

func fitCircuits(s *device.Settings, h *chassis.Hardware) {
	h.Reserved |= onCircuits(s)
	if fc.Priorities(s, fc.Dedicated, fc.Fractional) != 0 {
		// A connection's status must not wait for buffers that the frames it holds back have filled.
		h.Reserved |= 1 << frame.CNPPriority
		h.NewArbiter = fc.WithPrecedence(h.NewArbiter)
	}
}

const classesKey = "fibre_channel.classes"

func checkClasses(p *problems, s *device.Settings) {
	classes := s.FibreChannel.Classes
	if len(classes) != frame.Priorities {
		p.refuse(classesKey, "give %d classes, one for each priority; found %v", frame.Priorities, classes)
		return
	}
	for priority, class := range classes {
		switch {
		case class == 5:
			p.refuse(classesKey, "Fibre Channel leaves class 5 undefined; give priority %d class 1, 2, 3, 4 or 6", priority)
		case class < fc.Dedicated || class > fc.Multicast:
			p.refuse(classesKey, "there is no class %d; give priority %d class 1, 2, 3, 4 or 6", class, priority)
		case priority == frame.CNPPriority && onCircuits(s)>>priority&1 != 0:
			p.refuse(classesKey, "priority %d carries every class's status, which has no connection; give it class 2 or 3, not %d", priority, class)
		}
	}
}

func checkCircuits(p *problems, s *device.Settings) {
	checkClasses(p, s)
	if onCircuits(s) != 0 && loadBalancing[s.LoadBalancing].needsPKTCs {
		p.refuse("load_balancing", "%s sprays what classes 1, 4 and 6 keep to the path that was set up; use ecmp, or only classes 2 and 3", s.LoadBalancing)
	}
}

func checkCircuitHost(p *problems, c *device.Config, _ chassis.Hardware) {
	if c.Role == device.Host && len(c.Ports) > 1 && onCircuits(c.Settings) != 0 {
		p.refuse(classesKey, "classes 1, 4 and 6 start and end at a host with one link, and %s has %d; use classes 2 and 3, or one link", c.Name, len(c.Ports))
	}
}

func checkEndToEndCredit(p *problems, s *device.Settings) {
	if s.FabricScheduling == "circuits" {
		return
	}
	checkClasses(p, s)
	if onCircuits(s) != 0 {
		p.refuse(classesKey, "classes 1, 4 and 6 need a way set up for them; set fabric_scheduling to circuits, or use classes 2 and 3")
	}
}
