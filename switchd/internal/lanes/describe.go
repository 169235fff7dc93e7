// Package lanes is credit-based link flow control, for the mechanisms that are made of it.
//
//	lanes.go     priorities map to accounts, which share the memory
//	receiver.go  the receiving end counts what arrives and what it holds
//	pipeline.go  also of the frames that a switch has not admitted
//	updates.go   it tells the peer its new limit
//	sender.go    the peer keeps to it
//	memory.go    whether switch.buffer is enough
package lanes

import (
	"fmt"
	"slices"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/buffer"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/mechanism"
	"gselab/switchd/units"
)

// The defaults are InfiniBand's: a lane for each priority.
var (
	settings = device.NewSection("credits", device.CreditSettings{Lanes: []int{0, 1, 2, 3, 4, 5, 6, 7}, Block: 64})
	counters = device.NewCounterGroup[device.CreditCounters]("credits")
)

// counting is a way of counting credits.
type counting struct {
	lanes func(*device.Settings, chassis.Hardware) *Lanes
	// sizeKey is the setting that fixes a lane's credits.
	sizeKey string
}

// PerLane describes credits for blocks of bytes in each virtual lane, as InfiniBand, ASI and GSN have them.
func PerLane(name, summary string) mechanism.Description {
	d := counting{VirtualLanes, "credits.buffer"}.describe(name, summary)
	d.Check, d.CheckNode = Check, checkSize
	return d
}

// PerFrame describes Fibre Channel's buffer-to-buffer credits.
func PerFrame(name, summary string) mechanism.Description {
	return counting{frameBuffers, "credits.frames"}.describe(name, summary)
}

func (way counting) describe(name, summary string) mechanism.Description {
	return mechanism.Description{
		Axis:        mechanism.LinkFlowControl,
		Name:        name,
		Summary:     summary,
		Settings:    settings,
		Counters:    counters,
		Frames:      []frame.Kind{frame.Credit},
		Traits:      mechanism.Lossless | mechanism.Credits,
		FlowControl: &mechanism.LinkControl{New: way.newFlowControl, Stops: way.stops, SetAside: way.setAside, DataLane: way.dataLane},
		Memory:      mechanism.Memory{Enough: way.enoughBuffer, CheckBuffer: way.checkBuffer},
		Automatic:   way.automatic,
		Leak:        leak,
	}
}

func (way counting) newFlowControl(c *chassis.Chassis, b *buffer.Buffer) mechanism.FlowControl {
	return newReceiver(c, b, way.lanes(c.Settings, c.Hardware))
}

func (way counting) stops(s mechanism.Scheme, held uint8) uint8 {
	return way.lanes(s.Settings, s.Hardware).sharingWith(held)
}

func (way counting) setAside(s mechanism.Scheme, ports []device.Port) units.Bytes {
	return way.allot(s, ports).Memory(ports)
}

func (way counting) dataLane(s mechanism.Scheme, ports []device.Port, port int) units.Bytes {
	return way.allot(s, ports).DataLane(ports[port])
}

// Check refuses a credits.lanes that does not give each priority a lane.
func Check(s mechanism.Scheme, p *mechanism.Problems) {
	lanes := s.Credits.Lanes
	if len(lanes) != frame.Priorities || slices.Min(lanes) < 0 || slices.Max(lanes) >= frame.Priorities {
		p.Refuse("credits.lanes", "give %d lanes from 0 to %d, one for each priority; found %v", frame.Priorities, frame.Priorities-1, lanes)
	}
}

func checkSize(s mechanism.Scheme, _ *device.Config, p *mechanism.Problems) {
	if least := s.LargestFrame(s.Settings) - frame.PreambleAndGap; s.Credits.Buffer > 0 && s.Credits.Buffer < least {
		p.Refuse("credits.buffer", "%v does not hold one full frame; use at least %v, or auto", s.Credits.Buffer, least)
	}
}

func leak(c *device.Counters) string {
	if held := counters.Of(c).Held; held != 0 {
		return fmt.Sprintf("holds %d link credits", held)
	}
	return ""
}
