package lanes

import (
	"gselab/switchd/device"
	"gselab/switchd/internal/advice"
	"gselab/switchd/mechanism"
	"gselab/switchd/units"
)

// allot returns the lanes of a switch.
func (way counting) allot(s mechanism.Scheme, ports []device.Port) Allotment {
	return way.lanes(s.Settings, s.Hardware).Allot(device.Switch, ports, s.Switch.Buffer)
}

// bufferFor returns the switch.buffer that holds a switch's lanes, with enough for line rate unless the user has sized them.
func (way counting) bufferFor(f mechanism.Fabric, c *device.Config) units.Bytes {
	least := advice.LeastBuffer(f, c)
	if short, enough := way.allot(f.Scheme, c.Ports).Short(c.Ports); short {
		return max(least, enough)
	}
	return least
}

func (way counting) enoughBuffer(f mechanism.Fabric, least units.Bytes) units.Bytes {
	return advice.EnoughForAll(f, least, func(c *device.Config) units.Bytes { return way.bufferFor(f, c) })
}

func (way counting) checkBuffer(f mechanism.Fabric, enough units.Bytes, p *mechanism.Problems) {
	const key = "switch.buffer"
	memory, refused := f.Switch.Buffer, advice.CannotWork(f)
	if refused == nil {
		if c := advice.Neediest(f, func(c *device.Config) units.Bytes { return way.bufferFor(f, c) - memory }); c != nil {
			p.Warn(key, "%v leaves %s too few credits for line rate; raise it to %v", memory, c.Name, enough)
		}
		return
	}
	if short, _ := way.allot(f.Scheme, refused.Ports).Short(refused.Ports); short {
		p.Refuse(key, "%v is too small for %s, whose %d ports need %v to give each lane credit for one frame; raise it to %v for line rate",
			memory, refused.Name, len(refused.Ports), f.SetAside(refused.ID), enough)
		return
	}
	p.Refuse(key, "%v is too small for %s, whose %d ports give credit for %v; raise it to %v, or lower %s",
		memory, refused.Name, len(refused.Ports), f.SetAside(refused.ID), enough, way.sizeKey)
}

func (way counting) automatic(f mechanism.Fabric, report func(string, any)) {
	l := way.lanes(f.Settings, f.Hardware)
	if l.given > 0 {
		return
	}
	for _, c := range f.Configs {
		if c.Role == device.Controller {
			continue
		}
		allotted := l.Allot(c.Role, c.Ports, f.SchemeAt(c.ID).Switch.Buffer)
		for _, port := range c.Ports {
			if l.perFrame {
				report(way.sizeKey, allotted.dataCredits(port))
			} else {
				report(way.sizeKey, allotted.DataLane(port))
			}
		}
	}
}
