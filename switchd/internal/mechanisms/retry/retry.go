// Package retry has each link resend what it loses. Package link has the workings, which interleave shares.
package retry

import (
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/link"
	"gselab/switchd/mechanism"
)

func init() {
	mechanism.Register(mechanism.Description{
		Axis:      mechanism.LinkRecovery,
		Name:      "retry",
		Summary:   "each link numbers its frames, and replays those that are lost",
		Settings:  device.NewSection("retry", device.RetrySettings{Limit: 16}),
		Counters:  device.NewCounterGroup[device.LinkCounters]("link"),
		Frames:    []frame.Kind{frame.LinkAck},
		Fit:       func(_ *device.Settings, h *mechanism.Hardware) { h.Retries = true },
		Link:      link.Plug,
		Automatic: automatic,
	})
}

func automatic(f mechanism.Fabric, report func(string, any)) {
	for _, c := range f.Configs {
		if c.Role == device.Controller {
			continue
		}
		for i := range c.Ports {
			if f.Retry.Buffer == 0 {
				report("retry.buffer", link.Buffer(f.Settings, &c.Ports[i]))
			}
			if f.Retry.Timeout == 0 {
				report("retry.timeout", link.Timeout(f.Settings, &c.Ports[i]))
			}
		}
	}
}
