package fibrechannel

import (
	"fmt"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/mechanism"
)

var (
	settings = device.NewSection("fibre_channel", device.FibreChannelSettings{Classes: []int{2, 2, 2, 2, 2, 2, 2, 2}, Fraction: 0.25})
	counters = device.NewCounterGroup[device.FibreChannelCounters]("fibre_channel")
)

func init() {
	mechanism.Register(mechanism.Description{
		Axis:        mechanism.FabricScheduling,
		Name:        "circuits",
		Summary:     "Fibre Channel's classes 1, 4 and 6 have a way set up before their data goes",
		Settings:    settings,
		Counters:    counters,
		Frames:      []frame.Kind{frame.Circuit},
		Traits:      mechanism.NeedsRoCE | mechanism.WaitsForControl | mechanism.Circuits,
		Fit:         fitCircuits,
		Stage:       newCircuits,
		Admission:   newInitiator,
		Application: newMulticast,
		Check:       checkCircuits,
		CheckNode:   checkCircuitNode,
		Automatic: func(f mechanism.Fabric, report func(string, any)) {
			if prioritiesOf(f.Settings, classMulticast) != 0 {
				reportCredit(f, report)
			}
		},
		Leak: leak,
	})
	mechanism.Register(mechanism.Description{
		Axis:      mechanism.CongestionControl,
		Name:      "end-to-end-credit",
		Summary:   "Fibre Channel's limit on unacknowledged frames between two hosts",
		Settings:  settings,
		Counters:  counters,
		Traits:    mechanism.NeedsRoCE | mechanism.WaitsForControl,
		Admission: newCredit,
		Check:     checkEndToEndCredit,
		Automatic: reportCredit,
		Leak:      leak,
	})
}

func reportCredit(f mechanism.Fabric, report func(string, any)) {
	if f.FibreChannel.EECredit != 0 {
		return
	}
	for _, t := range f.Transfers {
		report("fibre_channel.ee_credit", creditTo(f.Node(t.Src), f.Hardware, t.Dst))
	}
}

func leak(c *device.Counters) string {
	if out := counters.Of(c).CreditsOut; out != 0 {
		return fmt.Sprintf("awaits %d end-to-end credits", out)
	}
	return ""
}

// onCircuits returns the priorities whose class has a way set up before its data goes.
func onCircuits(s *device.Settings) uint8 {
	return prioritiesOf(s, classDedicated, classFractional, classMulticast)
}

func fitCircuits(s *device.Settings, h *mechanism.Hardware) {
	h.Reserved |= onCircuits(s)
	if prioritiesOf(s, classDedicated, classFractional) != 0 {
		// A connection's status must not wait for buffers that the frames it holds back have filled.
		h.Reserved |= 1 << frame.CNPPriority
		h.NewArbiter = withPrecedence(h.NewArbiter)
	}
}

const classesKey = "fibre_channel.classes"

func checkClasses(s mechanism.Scheme, p *mechanism.Problems) {
	classes := s.FibreChannel.Classes
	if len(classes) != frame.Priorities {
		p.Refuse(classesKey, "give %d classes, one for each priority; found %v", frame.Priorities, classes)
		return
	}
	for priority, class := range classes {
		switch {
		case class == 5:
			p.Refuse(classesKey, "Fibre Channel leaves class 5 undefined; give priority %d class 1, 2, 3, 4 or 6", priority)
		case class < classDedicated || class > classMulticast:
			p.Refuse(classesKey, "there is no class %d; give priority %d class 1, 2, 3, 4 or 6", class, priority)
		case priority == frame.CNPPriority && onCircuits(s.Settings)>>priority&1 != 0:
			p.Refuse(classesKey, "priority %d carries every class's status, which has no connection; give it class 2 or 3, not %d",
				priority, class)
		}
	}
}

func checkCircuits(s mechanism.Scheme, p *mechanism.Problems) {
	checkClasses(s, p)
	if onCircuits(s.Settings) != 0 && s.Has(mechanism.PKTCs) {
		p.Refuse("load_balancing", "%s sprays what classes 1, 4 and 6 keep to the path that was set up; use ecmp, or only classes 2 and 3",
			s.LoadBalancing)
	}
}

func checkCircuitNode(_ mechanism.Scheme, c *device.Config, p *mechanism.Problems) {
	if len(c.Wiring) > device.MaxNodes && onCircuits(c.Settings) != 0 {
		p.Refuse(classesKey, "classes 1, 4 and 6 number at most %d nodes, and there are %d; use classes 2 and 3, or a smaller fabric",
			device.MaxNodes, len(c.Wiring))
	}
	if c.Role == device.Host && len(c.Ports) > 1 && onCircuits(c.Settings) != 0 {
		p.Refuse(classesKey, "classes 1, 4 and 6 start and end at a host with one link, and %s has %d; use classes 2 and 3, or one link",
			c.Name, len(c.Ports))
	}
}

func checkEndToEndCredit(s mechanism.Scheme, p *mechanism.Problems) {
	if s.Has(mechanism.Circuits) {
		return
	}
	checkClasses(s, p)
	if onCircuits(s.Settings) != 0 {
		p.Refuse(classesKey, "classes 1, 4 and 6 need a way set up for them; set fabric_scheduling to circuits, or use classes 2 and 3")
	}
}
