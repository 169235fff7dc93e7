// Package interleave is GSN's sharing of a wire by micropackets. Package link has the workings, which retry shares.
package interleave

import (
	"gselab/switchd/device"
	"gselab/switchd/internal/lanes"
	"gselab/switchd/internal/link"
	"gselab/switchd/mechanism"
)

func init() {
	mechanism.Register(mechanism.Description{
		Axis:     mechanism.PortScheduling,
		Name:     "interleave",
		Summary:  "GSN's virtual channels share the wire by micropackets",
		Settings: device.NewSection("micropackets", device.MicropacketSettings{Size: 32}),
		Counters: device.NewCounterGroup[device.LinkCounters]("link"),
		Fit:      func(_ *device.Settings, h *mechanism.Hardware) { h.Interleaves = true },
		Link:     link.Plug,
		Check:    lanes.Check,
	})
}
