package switchd

import (
	"fmt"

	"gselab/switchd/device"
	"gselab/switchd/internal/flowcontrol"
	"gselab/switchd/units"
)

var (
	priorityPause = linkControl{build: flowcontrol.NewPFC, covers: pfcPriorities, parts: parts{check: checkThreshold}}
	linkPause     = linkControl{build: flowcontrol.NewPause, parts: parts{check: checkThreshold}}
)

func pfcPriorities(s *device.Settings) uint8 { return flowcontrol.Mask(s.PFC.Priorities) }

func checkThreshold(p *problems, s *device.Settings) {
	if t := s.PFC.Threshold; t > 0 && t <= s.PFC.ResumeOffset {
		p.warn("pfc.threshold", "%v is not above pfc.resume_offset, %v, so links will idle after each pause; raise it or lower the offset",
			t, s.PFC.ResumeOffset)
	}
}

// leastForPauses returns the switch.buffer below which a switch cannot work.
func (f fabric) leastForPauses(c *device.Config) units.Bytes {
	return f.setAside(c.ID) + f.hardware.LargestFrame(f.settings)
}

func (f fabric) accountsOf(c *device.Config) units.Bytes {
	return units.Bytes(len(c.Ports) * f.pauseAccounts())
}

// bufferForPauses returns the switch.buffer that holds a switch's headroom and thresholds. For one that is
// refused it adds a shared pool in which a lone port is not paused for its next frame, and is resumed before it is empty.
func (f fabric) bufferForPauses(c *device.Config) units.Bytes {
	s := f.settings
	if !f.pauses() {
		return 0
	}
	needed := f.setAside(c.ID) + f.accountsOf(c)*s.PFC.Threshold
	if s.Switch.Buffer >= f.leastForPauses(c) {
		return needed
	}
	held := s.PFC.ResumeOffset + 2*f.hardware.LargestFrame(s)
	return max(needed, f.setAside(c.ID)+held+units.Bytes(float64(held)/s.PFC.Alpha))
}

func (f fabric) pauses() bool {
	return f.settings.FlowControl == "pfc" || f.settings.FlowControl == "pause"
}

func (f fabric) checkPauseMemory(p *problems, enough units.Bytes) {
	s := f.settings
	if !f.pauses() {
		return
	}
	if c := f.neediest(func(c *device.Config) units.Bytes { return f.leastForPauses(c) - s.Switch.Buffer }); c != nil {
		p.refuse("switch.buffer", "%v is too small for %s, whose %d ports need %v of PFC headroom; raise it to %v or more",
			s.Switch.Buffer, c.Name, len(c.Ports), f.setAside(c.ID), enough)
		return
	}
	most := func(c *device.Config) units.Bytes {
		return (s.Switch.Buffer - f.setAside(c.ID)) / max(1, f.accountsOf(c))
	}
	if c := f.neediest(func(c *device.Config) units.Bytes { return s.PFC.Threshold - most(c) }); c != nil && f.accountsOf(c) > 0 {
		p.refuse("pfc.threshold", "%s cannot hold %v for each lossless priority of its %d ports; use at most %v, or raise switch.buffer to %v",
			c.Name, s.PFC.Threshold, len(c.Ports), most(c), enough)
	}
}

// headroomAdvice is a pfc.headroom that is enough for every port.
type headroomAdvice struct {
	size units.Bytes
	// These are empty if the present one is.
	problem, remedy, otherwise string
}

func (f fabric) headroomAdvice() headroomAdvice {
	s, h := f.settings, f.hardware
	advice := headroomAdvice{size: s.PFC.Headroom}
	var needed units.Bytes
	var neediest, cause string
	short := false
	f.each(device.Switch, func(c *device.Config) {
		for _, port := range c.Ports {
			overrun, why := pauseOverrun(s, h, port)
			need := flowcontrol.NeededHeadroom(s, h, port) + overrun
			short = short || flowcontrol.Headroom(s, h, port) < need
			if need > needed {
				needed, neediest = need, c.Name
			}
			if overrun > 0 {
				cause = why
			}
		}
	})
	switch {
	case !short || !f.pauses():
	case cause != "":
		advice.size, advice.problem = wholeKB(needed), fmt.Sprintf("a pause does not stop %s, so %s may drop frames", cause, neediest)
		advice.remedy, advice.otherwise = fmt.Sprintf("set it to %v", advice.size), ", or use flow_control credits"
	default:
		advice.size, advice.remedy = 0, "set it to auto"
		advice.problem = fmt.Sprintf("%v is %v short of the %v that %s needs per port, so it may drop frames",
			s.PFC.Headroom, needed-s.PFC.Headroom, needed, neediest)
	}
	return advice
}
