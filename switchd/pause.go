package switchd

import (
	"gselab/switchd/device"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/flowcontrol"
	"gselab/switchd/units"
)

var (
	priorityPause = linkControl{build: flowcontrol.NewPFC, covers: pfcPriorities, parts: parts{
		check: checkThreshold,
		checkNode: func(p *problems, c *device.Config, h chassis.Hardware) {
			checkHeadroom(p, c, h, len(c.Settings.PFC.Priorities))
		},
	}}
	linkPause = linkControl{build: flowcontrol.NewPause, parts: parts{
		check:     checkThreshold,
		checkNode: func(p *problems, c *device.Config, h chassis.Hardware) { checkHeadroom(p, c, h, 1) },
	}}
)

func pfcPriorities(s *device.Settings) uint8 { return flowcontrol.Mask(s.PFC.Priorities) }

func checkThreshold(p *problems, s *device.Settings) {
	if t := s.PFC.Threshold; t > 0 && t <= s.PFC.ResumeOffset {
		p.warn("pfc.threshold", "%v is not above pfc.resume_offset, %v, so links will idle after each pause; raise it or lower the offset",
			t, s.PFC.ResumeOffset)
	}
}

func checkHeadroom(p *problems, c *device.Config, h chassis.Hardware, accountsPerPort int) {
	if c.Role != device.Switch {
		return
	}
	s := c.Settings
	var setAside, needed units.Bytes
	for _, port := range c.Ports {
		setAside += flowcontrol.Headroom(s, h, port) * units.Bytes(accountsPerPort)
		needed = max(needed, flowcontrol.NeededHeadroom(s, h, port))
	}
	if least := setAside + h.LargestFrame(s); s.Switch.Buffer < least {
		p.refuse("switch.buffer", "%v is too small for %s, whose %d ports need %v of PFC headroom; raise it well above %v",
			s.Switch.Buffer, c.Name, len(c.Ports), setAside, least)
	} else if accounts := units.Bytes(len(c.Ports) * accountsPerPort); accounts*s.PFC.Threshold > s.Switch.Buffer-setAside {
		p.refuse("pfc.threshold", "%s cannot hold %v for each lossless priority of its %d ports; use at most %v, or raise switch.buffer",
			c.Name, s.PFC.Threshold, len(c.Ports), (s.Switch.Buffer-setAside)/accounts)
	}
	if given := s.PFC.Headroom; given > 0 && given < needed {
		p.warn("pfc.headroom", "%v is %v short of the %v that %s needs per port, so it may drop frames; set 0 to have it computed",
			given, needed-given, needed, c.Name)
	}
}
