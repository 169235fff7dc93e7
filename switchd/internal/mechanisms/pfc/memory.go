package pfc

import (
	"fmt"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/advice"
	"gselab/switchd/internal/link"
	"gselab/switchd/mechanism"
	"gselab/switchd/units"
)

// stopsWholeLinks reports whether the scheme's pauses are 802.3x's.
func stopsWholeLinks(s mechanism.Scheme) bool {
	return s.On(mechanism.LinkFlowControl).FlowControl.Pause == frame.Pause
}

// accountsPerPort returns how many priorities of a port have headroom of their own.
func accountsPerPort(s mechanism.Scheme) units.Bytes {
	if stopsWholeLinks(s) {
		return 1
	}
	return units.Bytes(len(s.PFC.Priorities))
}

func accountsOf(f mechanism.Fabric, c *device.Config) units.Bytes {
	return units.Bytes(len(c.Ports)) * accountsPerPort(f.Scheme)
}

func setAside(s mechanism.Scheme, ports []device.Port) (sum units.Bytes) {
	for _, port := range ports {
		sum += headroomOf(s.Settings, s.Hardware, port)
	}
	return sum * accountsPerPort(s)
}

func enoughBuffer(f mechanism.Fabric, least units.Bytes) units.Bytes {
	return advice.EnoughForAll(f, least, func(c *device.Config) units.Bytes { return bufferFor(f, c) })
}

// bufferFor returns the switch.buffer that holds a switch's headroom and thresholds. For one that is refused
// it adds a shared pool in which a lone port is not paused for its next frame, and is resumed before it is empty.
func bufferFor(f mechanism.Fabric, c *device.Config) units.Bytes {
	needed := f.SetAside(c.ID) + accountsOf(f, c)*f.PFC.Threshold
	if f.Switch.Buffer >= advice.LeastBuffer(f, c) {
		return needed
	}
	held := f.PFC.ResumeOffset + 2*f.LargestFrame(f.Settings)
	return max(needed, f.SetAside(c.ID)+held+units.Bytes(float64(held)/f.PFC.Alpha))
}

func checkBuffer(f mechanism.Fabric, enough units.Bytes, p *mechanism.Problems) {
	if c := advice.CannotWork(f); c != nil {
		p.Refuse("switch.buffer", "%v is too small for %s, whose %d ports need %v of PFC headroom; raise it to %v or more",
			f.Switch.Buffer, c.Name, len(c.Ports), f.SetAside(c.ID), enough)
		return
	}
	most := func(c *device.Config) units.Bytes {
		return (f.Switch.Buffer - f.SetAside(c.ID)) / max(1, accountsOf(f, c))
	}
	c := advice.Neediest(f, func(c *device.Config) units.Bytes { return f.PFC.Threshold - most(c) })
	if c != nil && accountsOf(f, c) > 0 {
		p.Refuse("pfc.threshold", "%s cannot hold %v for each lossless priority of its %d ports; use at most %v, or raise switch.buffer to %v",
			c.Name, f.PFC.Threshold, len(c.Ports), most(c), enough)
	}
}

// headroomNeed is what the neediest port needs.
type headroomNeed struct {
	size units.Bytes
	node string
	// short says that some port has too little.
	short bool
	// overrun names what a link layer sends in spite of a pause, if anything. The automatic headroom does not cover it.
	overrun string
}

func findHeadroomNeed(f mechanism.Fabric) (worst headroomNeed) {
	for c := range f.Nodes(device.Switch) {
		for _, port := range c.Ports {
			overrun, cause := overrunOf(f.Scheme, port)
			need := neededHeadroom(f.Settings, f.Hardware, port) + overrun
			worst.short = worst.short || headroomOf(f.Settings, f.Hardware, port) < need
			if need > worst.size {
				worst.size, worst.node = need, c.Name
			}
			if overrun > 0 {
				worst.overrun = cause
			}
		}
	}
	return worst
}

// overrunOf returns what a link layer sends in spite of a pause, and what that is.
func overrunOf(s mechanism.Scheme, port device.Port) (overrun units.Bytes, cause string) {
	if s.Interleaves && stopsWholeLinks(s) {
		// Each other channel may be amid a frame when the pause is decided, and again when it arrives.
		overrun, cause = 2*(link.Channels-1)*s.LargestFrame(s.Settings), "the frames that other channels have begun"
	}
	if s.Retries {
		overrun, cause = overrun+max(0, link.Buffer(s.Settings, &port)-port.Rate.BytesIn(2*port.Delay)), "a link's replay"
	}
	return overrun, cause
}

func adviseHeadroom(f mechanism.Fabric, advised *device.Settings) {
	switch need := findHeadroomNeed(f); {
	case !need.short:
	case need.overrun != "":
		advised.PFC.Headroom = advice.WholeKB(need.size)
	default:
		advised.PFC.Headroom = 0
	}
}

func checkHeadroom(f, advised mechanism.Fabric, p *mechanism.Problems) {
	need, also := findHeadroomNeed(f), ""
	if advised.Switch.Buffer > f.Switch.Buffer {
		also = fmt.Sprintf(" with a switch.buffer of %v", advised.Switch.Buffer)
	}
	switch {
	case !need.short:
	case need.overrun != "":
		p.Warn("pfc.headroom", "a pause does not stop %s, so %s may drop frames; set it to %v%s, or use flow_control credits",
			need.overrun, need.node, advised.PFC.Headroom, also)
	default:
		p.Warn("pfc.headroom", "%v is %v short of the %v that %s needs per port, so it may drop frames; set it to auto%s",
			f.PFC.Headroom, need.size-f.PFC.Headroom, need.size, need.node, also)
	}
}
