// Package adaptive is adaptive routing per packet.
package adaptive

import (
	"gselab/switchd/device"
	"gselab/switchd/frame"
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
			return []mechanism.Range{{Key: "balance.adaptive_step", Values: "500ns..8us"}}
		},
	})
}

// adaptive gives each data packet a least loaded port. Ports within a step of
// the best count as equal, and a destination takes them in turn: chosen at
// random, they would make the next switch's queues drift apart. Other frames are hashed.
type adaptive struct {
	ports []mechanism.Port
	hash  mechanism.Balancer
	step  units.Time
	turns balance.Rotation
}

func newBalancer(c *mechanism.Chassis, routes *mechanism.Routes) mechanism.Balancer {
	step := settings.Of(c.Settings).AdaptiveStep
	return &adaptive{ports: c.Ports, hash: mechanism.NewHash(c, routes), step: step, turns: balance.NewRotation(c)}
}

func (b *adaptive) Pick(now units.Time, f *frame.Frame, prefix uint16, live []uint16) uint16 {
	if !f.IsData() {
		return b.hash.Pick(now, f, prefix, live)
	}
	least := units.Never
	for _, port := range live {
		least = min(least, balance.WaitAt(now, &b.ports[port], f))
	}
	for {
		port := b.turns.Next(prefix, live)
		if balance.WaitAt(now, &b.ports[port], f) <= least+b.step {
			return port
		}
	}
}
