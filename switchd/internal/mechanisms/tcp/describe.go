// Package tcp is a TCP-style congestion window.
package tcp

import (
	"gselab/switchd/device"
	"gselab/switchd/mechanism"
)

var (
	settings = device.NewSection("tcp", device.TCPSettings{InitialWindow: 10})
	counters = device.NewCounterGroup[device.TCPCounters]("tcp")
)

func init() {
	mechanism.Register(mechanism.Description{
		Axis:       mechanism.CongestionControl,
		Name:       "tcp",
		Summary:    "Reno's window, halved for a loss or a mark",
		Settings:   settings,
		Counters:   counters,
		Congestion: newControl,
		Automatic:  automatic,
	})
}

func automatic(f mechanism.Fabric, report func(string, any)) {
	s := settings.Of(f.Settings)
	for _, t := range f.Transfers {
		flow := f.Flow(t)
		if s.InitialWindow == 0 {
			report("tcp.initial_window", initialWindow(&s, &flow))
		}
		if s.MinTimeout == 0 {
			report("tcp.min_timeout", minTimeout(&s, &flow))
		}
	}
}
