// Package adaptive is adaptive routing per packet.
package adaptive

import (
	"gselab/switchd/device"
	"gselab/switchd/internal/balance"
	"gselab/switchd/mechanism"
	"gselab/switchd/units"
)

var settings = device.NewSection("balance", device.BalanceSettings{AdaptiveStep: 2 * units.Microsecond})

func init() {
	mechanism.Register(mechanism.Description{
		Axis:     mechanism.LoadBalancing,
		Name:     "adaptive",
		Summary:  "each packet takes a least loaded port",
		Settings: settings,
		Traits:   mechanism.Reorders,
		Balancer: newBalancer,
		Tuning: func(mechanism.Scheme) []mechanism.Range {
			return []mechanism.Range{{Key: "balance.adaptive_step", Values: "0.05rtt..0.8rtt"}}
		},
	})
}

func newBalancer(c *mechanism.Chassis, routes *mechanism.Routes) mechanism.Balancer {
	return balance.NewAdaptive(c, routes, settings.Of(c.Settings).AdaptiveStep)
}
