package nic

import (
	"slices"

	"gselab/switchd/frame"
	"gselab/switchd/internal/balance"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/routing"
	"gselab/switchd/units"
)

// links chooses among the links of a multi-homed host.
type links struct {
	chassis *chassis.Chassis
	// table and hash are nil unless the host has several links.
	table    *routing.Table
	hash     balance.Balancer
	watchers []func(now units.Time)
}

func (l *links) start(c *chassis.Chassis) {
	if len(c.Ports) <= 1 {
		return
	}
	l.chassis, l.table = c, routing.NewTable(c)
	l.hash = balance.NewECMP(c, l.table)
	l.table.OnChange(func(now units.Time) {
		for _, changed := range l.watchers {
			changed(now)
		}
	})
}

// pick returns the link of the stripe, or else picks as a switch would.
// With no route it picks the first, and the transport's retry limit does the rest.
func (l *links) pick(now units.Time, peer uint32, sourcePort uint16) uint16 {
	if l.table == nil {
		return 0
	}
	c := l.chassis
	prefix := c.Directory.Hosts[peer].Prefix
	live := l.table.Live(prefix)
	if len(live) == 0 {
		return 0
	}
	if Stripes(c) {
		if link := routing.NamedLink(c.Directory, c.ID, peer, sourcePort); slices.Contains(live, link) {
			return link
		}
	}
	tuple := frame.Frame{Src: c.ID, Dst: peer, SrcPort: sourcePort}
	return l.hash.Pick(now, &tuple, prefix, live)
}

// Stripes returns nic.striping, unless packets have no source port to name their links.
func Stripes(c *chassis.Chassis) bool { return c.Settings.NIC.Striping && !c.V1 }

// Joins reports whether a live shortest path leads from one of the host's links to one of a peer's.
func Joins(h *Host, own uint16, peer uint32, far uint16) bool {
	table := h.links.table
	if table == nil {
		return true
	}
	host := h.Directory.Hosts[peer]
	return slices.Contains(table.Live(host.Prefix), own) && (host.Links == 0 || slices.Contains(table.Live(host.Prefix+1+far), own))
}
