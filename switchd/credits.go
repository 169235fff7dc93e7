package switchd

import (
	"slices"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/flowcontrol"
	"gselab/switchd/units"
)

var (
	laneCredits = linkControl{
		build: flowcontrol.NewLaneCredits, lanes: flowcontrol.VirtualLanes, parts: parts{check: checkLanes, checkNode: checkLaneSize},
	}
	bufferCredits = linkControl{build: flowcontrol.NewBufferCredits, lanes: flowcontrol.FrameBuffers}
)

// creditDefaults are InfiniBand's: a lane for each priority.
func creditDefaults(s *device.Settings) {
	s.Credits.Lanes, s.Credits.Block = []int{0, 1, 2, 3, 4, 5, 6, 7}, 64
}

// asiChannels are ASI's eight bypass-capable virtual channels.
func asiChannels(s *device.Settings) { s.Credits.Bypass = 16 }

// gsnChannels has ACKs and control on VC0, short messages on VC1, and bulk data on VC2 and VC3.
func gsnChannels(s *device.Settings) {
	s.Credits.Lanes, s.Credits.Block = []int{1, 2, 2, 2, 3, 1, 0, 0}, 32
	s.NIC.ShortMessage = 2 * units.KiB
}

func validLanes(s *device.Settings) bool {
	lanes := s.Credits.Lanes
	return len(lanes) == frame.Priorities && slices.Min(lanes) >= 0 && slices.Max(lanes) < frame.Priorities
}

func checkLanes(p *problems, s *device.Settings) {
	if !validLanes(s) {
		p.refuse("credits.lanes", "give %d lanes from 0 to %d, one for each priority; found %v", frame.Priorities, frame.Priorities-1, s.Credits.Lanes)
	}
}

func checkLaneSize(p *problems, c *device.Config, h chassis.Hardware) {
	s := c.Settings
	if least := h.LargestFrame(s) - frame.PreambleAndGap; s.Credits.Buffer > 0 && s.Credits.Buffer < least {
		p.refuse("credits.buffer", "%v does not hold one full frame; use at least %v, or auto", s.Credits.Buffer, least)
	}
}

// bufferForCredits returns the switch.buffer that holds a switch's lanes, with enough for line rate unless the user has sized them.
func (f fabric) bufferForCredits(c *device.Config) units.Bytes {
	allotted, ok := f.allotment(c.ID)
	if !ok {
		return 0
	}
	least := allotted.Memory(c.Ports) + f.hardware.LargestFrame(f.settings)
	if short, enough := allotted.Short(c.Ports); short {
		return max(least, enough)
	}
	return least
}

func (f fabric) checkCreditMemory(p *problems, enough units.Bytes) {
	memory := f.settings.Switch.Buffer
	if flowControl[f.settings.FlowControl].lanes == nil {
		return
	}
	refused := f.neediest(func(c *device.Config) units.Bytes {
		return f.setAside(c.ID) + f.hardware.LargestFrame(f.settings) - memory
	})
	if refused == nil {
		if c := f.neediest(func(c *device.Config) units.Bytes { return f.bufferForCredits(c) - memory }); c != nil {
			p.warn("switch.buffer", "%v leaves %s too few credits for line rate; raise it to %v", memory, c.Name, enough)
		}
		return
	}
	allotted, _ := f.allotment(refused.ID)
	if short, _ := allotted.Short(refused.Ports); short {
		p.refuse("switch.buffer", "%v is too small for %s, whose %d ports need %v to give each lane credit for one frame; raise it to %v for line rate",
			memory, refused.Name, len(refused.Ports), f.setAside(refused.ID), enough)
		return
	}
	key := "credits.buffer"
	if f.settings.FlowControl == "buffer-credits" {
		key = "credits.frames"
	}
	p.refuse("switch.buffer", "%v is too small for %s, whose %d ports give credit for %v; raise it to %v, or lower %s",
		memory, refused.Name, len(refused.Ports), f.setAside(refused.ID), enough, key)
}
