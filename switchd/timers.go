package switchd

import (
	"gselab/switchd/device"
	"gselab/switchd/internal/gse"
	"gselab/switchd/internal/nic"
	"gselab/switchd/internal/wiring"
	"gselab/switchd/units"
)

// Timers bound the waits of a host's flows with a peer.
type Timers struct {
	// AckTimeout is nic.ack_timeout, or what suits their path.
	AckTimeout units.Time
	// Probing is the most that the shorter waits before the first such timeout take together.
	Probing units.Time
	// Fabric is the longest that the switches on the path wait before they try again or give up.
	Fabric units.Time
}

// TimersBetween returns those of a converged host.
func TimersBetween(host *device.Config, peer uint32) Timers {
	t := Timers{AckTimeout: nic.AckTimeout(host, peer)}
	if host.Settings.NIC.AckTimeout == 0 {
		t.Probing = 2 * t.AckTimeout
	}
	if gseMode(host.Settings) != (gse.Mode{}) {
		t.Fabric = gse.LongestWait(host.Settings, wiring.ToHost(host, peer))
	}
	return t
}
