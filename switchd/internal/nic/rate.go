package nic

import (
	"gselab/switchd/device"
	"gselab/switchd/internal/congestion"
	"gselab/switchd/internal/wiring"
	"gselab/switchd/units"
)

// newController returns the scheme's congestion control, under the static rate if there is one.
func (n *NIC) newController(q *sender) congestion.Controller {
	c := n.mechanisms.Controller(n.Settings, q.port.Rate)
	if !n.Settings.Injection.StaticRate {
		return c
	}
	rate := StaticRate(n.Config, q.port.Port, q.peer)
	if rate >= q.port.Rate {
		return c
	}
	return congestion.HoldTo(rate, c)
}

// StaticRate returns injection.rate, or that of the path from one of a host's links.
func StaticRate(c *device.Config, from device.Port, peer uint32) units.Rate {
	if given := c.Settings.Injection.Rate; given > 0 {
		return given
	}
	return wiring.PathRate(c, from, peer)
}
