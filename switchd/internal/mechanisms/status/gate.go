package status

import (
	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/nic"
	"gselab/switchd/units"
)

type gate struct {
	holds  *holds
	outlet *nic.Outlet
}

// NewGate returns the gate by which a NIC obeys its switch.
func NewGate(n *nic.NIC) nic.Gate {
	return &gate{outlet: n.Outlet(), holds: newHolds(n.Chassis, func(now units.Time, _ *chassis.Port, h *hold) {
		for _, host := range h.hosts {
			n.Reopen(now, host)
		}
	})}
}

func (g *gate) Open(dst uint32, priority uint8, _ units.Bytes) bool {
	h := g.holds.against(g.outlet.Port, dst, priority, g.outlet.Turns)
	if h != nil {
		h.hosts = append(h.hosts, dst)
		g.holds.Counters.Manager.StatusHolds++
	}
	return h == nil
}

func (*gate) Demand(units.Time, uint32, uint8, units.Bytes) {}
func (*gate) Pass(units.Time, *frame.Frame)                 {}
func (*gate) Receive(units.Time, *frame.Frame)              {}
