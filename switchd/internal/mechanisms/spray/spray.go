// Package spray is packet spraying, at random or in turn.
package spray

import (
	"math/rand/v2"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/balance"
	"gselab/switchd/mechanism"
	"gselab/switchd/units"
)

var settings = device.NewSection("balance", device.BalanceSettings{Spray: "round-robin"})

func init() {
	mechanism.Register(mechanism.Description{
		Axis:     mechanism.LoadBalancing,
		Name:     "spray",
		Summary:  "packets take the ports in turn or at random",
		Settings: settings,
		Traits:   mechanism.Reorders,
		Balancer: newBalancer,
	})
}

// spray gives each data packet a port without regard to load. Other frames are hashed.
type spray struct {
	hash   mechanism.Balancer
	random *rand.Rand
	// turns is nil for a random order.
	turns balance.Rotation
}

func newBalancer(c *mechanism.Chassis, routes *mechanism.Routes) mechanism.Balancer {
	b := &spray{hash: mechanism.NewHash(c, routes), random: c.Random("spray")}
	if settings.Of(c.Settings).Spray == "round-robin" {
		b.turns = balance.NewRotation(c)
	}
	return b
}

func (b *spray) Pick(now units.Time, f *frame.Frame, prefix uint16, live []uint16) uint16 {
	switch {
	case !f.IsData():
		return b.hash.Pick(now, f, prefix, live)
	case b.turns == nil:
		return live[b.random.IntN(len(live))]
	}
	return b.turns.Next(prefix, live)
}
