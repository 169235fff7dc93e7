// Package pfc is flow control by pauses: 802.1Qbb's for each priority, and 802.3x's for a whole link.
//
//	accounts.go  a switch decides to pause its peer
//	memory.go    whether switch.buffer and the headroom are enough
package pfc

import (
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/flowcontrol"
	"gselab/switchd/mechanism"
)

// The section serves every scheme, so its defaults are with the presets.
var settings = device.NewSection("pfc", device.PFCSettings{})

func init() {
	perPriority := describe("pfc", "802.1Qbb: a switch pauses each lossless priority by itself", frame.PFC, newPFC)
	perPriority.FlowControl.Priorities = priorities
	perPriority.FlowControl.Stops = func(s mechanism.Scheme, held uint8) uint8 { return held & priorities(s.Settings) &^ s.Reserved }
	perPriority.Tuning = tuning
	mechanism.Register(perPriority)

	perLink := describe("pause", "802.3x: a switch pauses the whole link", frame.Pause, newPause)
	perLink.FlowControl.Stops = stopsAll
	mechanism.Register(perLink)
}

func describe(name, summary string, kind frame.Kind, build flowcontrol.Constructor) mechanism.Description {
	return mechanism.Description{
		Axis:        mechanism.LinkFlowControl,
		Name:        name,
		Summary:     summary,
		Settings:    settings,
		Counters:    device.NewCounterGroup[device.PFCCounters]("pfc"),
		Frames:      []frame.Kind{kind},
		Traits:      mechanism.Lossless | mechanism.Pauses,
		FlowControl: &mechanism.LinkControl{New: build, Pause: kind, SetAside: setAside},
		Check:       check,
		Memory:      mechanism.Memory{Advise: adviseHeadroom, Enough: enoughBuffer, CheckBuffer: checkBuffer, CheckLimits: checkHeadroom},
		Automatic:   automatic,
	}
}

func priorities(s *device.Settings) uint8 { return flowcontrol.Mask(s.PFC.Priorities) }

func stopsAll(s mechanism.Scheme, held uint8) uint8 {
	if held == 0 {
		return 0
	}
	return ^s.Reserved
}

func check(s mechanism.Scheme, p *mechanism.Problems) {
	if t := s.PFC.Threshold; t > 0 && t <= s.PFC.ResumeOffset {
		p.Warn("pfc.threshold", "%v is not above pfc.resume_offset, %v, so links will idle after each pause; raise it or lower the offset",
			t, s.PFC.ResumeOffset)
	}
}

func automatic(f mechanism.Fabric, report func(string, any)) {
	if accountsPerPort(f.Scheme) == 0 || f.PFC.Headroom != 0 {
		return
	}
	for c := range f.Nodes(device.Switch) {
		for _, port := range c.Ports {
			report("pfc.headroom", headroomOf(f.Settings, f.Hardware, port))
		}
	}
}

// tuning leaves alpha alone where grants or marks keep the queues short of it.
func tuning(s mechanism.Scheme) []mechanism.Range {
	if s.Has(mechanism.Grants) || s.Has(mechanism.MarksECN) && s.Has(mechanism.FollowsCNPs) {
		return nil
	}
	return []mechanism.Range{{Key: "pfc.alpha", Values: "0.004..1"}}
}
