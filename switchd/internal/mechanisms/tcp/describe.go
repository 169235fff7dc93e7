// Package tcp is a TCP-style congestion window.
package tcp

import (
	"gselab/switchd/device"
	"gselab/switchd/internal/congestion"
	"gselab/switchd/internal/nic"
	"gselab/switchd/mechanism"
)

func init() {
	mechanism.Register(mechanism.Description{
		Axis:       mechanism.CongestionControl,
		Name:       "tcp",
		Summary:    "Reno's window, halved for a loss or a mark",
		Settings:   device.NewSection("tcp", device.TCPSettings{InitialWindow: 10}),
		Counters:   device.NewCounterGroup[device.TCPCounters]("tcp"),
		Controller: congestion.NewTCP,
		Automatic:  automatic,
	})
}

func automatic(f mechanism.Fabric, report func(string, any)) {
	for _, t := range f.Transfers {
		if f.TCP.InitialWindow == 0 {
			report("tcp.initial_window", nic.InitialWindow(f.Node(t.Src), t.Dst))
		}
		if f.TCP.MinTimeout == 0 {
			report("tcp.min_timeout", nic.MinTimeout(f.Node(t.Src), t.Dst))
		}
	}
}
