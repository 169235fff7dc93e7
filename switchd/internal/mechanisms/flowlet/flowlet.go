// Package flowlet is load balancing by flowlet.
package flowlet

import (
	"math/rand/v2"
	"slices"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/balance"
	"gselab/switchd/mechanism"
	"gselab/switchd/units"
)

var settings = device.NewSection("balance", device.BalanceSettings{FlowletGap: 64 * units.Microsecond, FlowletTable: 4096})

func init() {
	mechanism.Register(mechanism.Description{
		Axis:     mechanism.LoadBalancing,
		Name:     "flowlet",
		Summary:  "a flow moves to the least loaded port after a gap",
		Settings: settings,
		Traits:   mechanism.MayReorder,
		Balancer: newBalancer,
		Tuning: func(mechanism.Scheme) []mechanism.Range {
			return []mechanism.Range{{Key: "balance.flowlet_gap", Values: "0.4rtt..25rtt"}}
		},
	})
}

// loadMemory is the time over which a port's use is averaged. A queue alone
// would not tell an idle port from one that is nearly full.
const loadMemory = 32 * units.Microsecond

// flowlets keeps a flow on its port until it has been silent for the gap, and
// then gives it the least loaded one. Frames other than data are hashed.
type flowlets struct {
	ports  []mechanism.Port
	routes *mechanism.Routes
	hash   *balance.ECMP
	random *rand.Rand
	gap    units.Time
	size   int
	// tables has one for each group of next hops, under its first port, filled
	// on demand. As in hardware, flows with the same slot move together.
	tables [][]flowlet
	loads  []load
}

type flowlet struct {
	endsAt units.Time
	port   uint16
}

// load is the link time of what a port was given, fading over loadMemory.
type load struct{ busy, asOf units.Time }

func (l *load) at(now units.Time) units.Time {
	return units.Time(float64(l.busy) * max(0, 1-float64(now-l.asOf)/float64(loadMemory)))
}

func newBalancer(c *mechanism.Chassis, routes *mechanism.Routes) mechanism.Balancer {
	s := settings.Of(c.Settings)
	return &flowlets{
		ports: c.Ports, routes: routes, hash: balance.NewECMP(c, routes), random: c.Random("flowlet"), gap: s.FlowletGap, size: s.FlowletTable,
		tables: make([][]flowlet, len(c.Ports)), loads: make([]load, len(c.Ports)),
	}
}

func (b *flowlets) Pick(now units.Time, f *frame.Frame, prefix uint16, live []uint16) uint16 {
	if !f.IsData() {
		return b.hash.Pick(now, f, prefix, live)
	}
	group := b.routes.Configured(prefix)[0]
	if b.tables[group] == nil {
		b.tables[group] = make([]flowlet, b.size)
	}
	entry := &b.tables[group][b.hash.Hash(f)%uint64(b.size)]
	if f.IsProbe() && slices.Contains(live, entry.port) { // it must not overtake what it asks about
		return entry.port
	}
	if now >= entry.endsAt || !slices.Contains(live, entry.port) {
		var best balance.Lowest
		for _, port := range live {
			best.Offer(port, int64(balance.WaitAt(now, &b.ports[port], f)+b.loads[port].at(now)), b.random)
		}
		entry.port = best.Port
	}
	entry.endsAt = now + b.gap
	l := &b.loads[entry.port]
	*l = load{busy: l.at(now) + b.ports[entry.port].TimeFor(f.Wire()), asOf: now}
	return entry.port
}
