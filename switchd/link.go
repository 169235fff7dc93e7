package switchd

import (
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/arbiter"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/link"
	"gselab/switchd/units"
)

var (
	linkRetry = parts{
		link: plugLinkLayer,
		fit:  func(_ *device.Settings, h *chassis.Hardware) { h.Retries = true },
	}
	micropackets = portScheduler{build: arbiter.NewStrictDRR, parts: parts{
		link: plugLinkLayer,
		fit:  func(_ *device.Settings, h *chassis.Hardware) { h.Interleaves = true },
		check: func(p *problems, s *device.Settings) {
			if s.FlowControl != "credits" && s.FlowControl != "status" { // which check them too
				checkLanes(p, s)
			}
		},
	}}
)

func linkDefaults(s *device.Settings) { s.Retry.Limit, s.Micropackets.Size = 16, 32 }

// plugLinkLayer makes virtual channels of the lanes that credits are given for.
func plugLinkLayer(c *chassis.Chassis) {
	var channelOf [frame.Priorities]uint8
	if c.Interleaves {
		for priority, lane := range c.Settings.Credits.Lanes {
			channelOf[priority] = uint8(lane % link.Channels)
		}
	}
	link.Plug(c, channelOf)
}

// pauseOverrun returns what a link layer sends in spite of a pause, and what that is.
func pauseOverrun(s *device.Settings, h chassis.Hardware, port device.Port) (overrun units.Bytes, cause string) {
	if h.Interleaves && s.FlowControl == "pause" {
		// Each other channel may be amid a frame when the pause is decided, and again when it arrives.
		overrun, cause = 2*(link.Channels-1)*h.LargestFrame(s), "the frames that other channels have begun"
	}
	if h.Retries {
		overrun, cause = overrun+max(0, link.Buffer(s, &port)-port.Rate.BytesIn(2*port.Delay)), "a link's replay"
	}
	return overrun, cause
}
