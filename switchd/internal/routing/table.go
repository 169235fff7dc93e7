// Package routing computes shortest-path routes, and keeps a node's routes in
// step with failures by exchanging frames with its neighbours. Every scheme
// uses it alike.
package routing

import (
	"bytes"
	"slices"

	"gselab/switchd/device"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/units"
)

// Table is a node's routes. Next hops are the configured ones, less those that
// are down or whose neighbour has withdrawn the prefix. They are never
// replaced by longer paths, so there are no loops, not even for a moment.
type Table struct {
	routes device.Routes
	// live is indexed by prefix, and nil until something has failed.
	live    [][]uint16
	chassis *chassis.Chassis

	// unreachable is the bitmap of prefixes that this node has withdrawn.
	unreachable bitmap
	version     uint32
	neighbours  []neighbour
	retry       *chassis.Timer
	onChange    []func(now units.Time)
}

// NewTable returns the converged table of the chassis's configuration.
func NewTable(c *chassis.Chassis) *Table {
	t := &Table{routes: c.Routes, chassis: c, neighbours: make([]neighbour, len(c.Ports))}
	t.keepWarm()
	t.listen()
	return t
}

// keepWarm first moves the groups' ports together.
func (t *Table) keepWarm() {
	ports := slices.Concat(t.routes.Groups...)
	chassis.KeepTableWarm(t.chassis, ports)
	t.routes.Groups = slices.Clone(t.routes.Groups)
	for i, group := range t.routes.Groups {
		t.routes.Groups[i], ports = slices.Clip(ports[:len(group)]), ports[len(group):]
	}
	chassis.KeepTableWarm(t.chassis, t.routes.Groups)
	chassis.KeepTableWarm(t.chassis, t.routes.GroupOf)
	chassis.KeepWarm(t.chassis, t)
}

// Configured returns the next hops to a prefix when nothing has failed.
func (t *Table) Configured(prefix uint16) []uint16 { return t.routes.Groups[t.routes.GroupOf[prefix]] }

// Live returns the next hops that lead to a prefix now.
func (t *Table) Live(prefix uint16) []uint16 {
	if t.live != nil {
		return t.live[prefix]
	}
	return t.Configured(prefix)
}

// OnChange asks for a call whenever live next hops may have changed.
func (t *Table) OnChange(changed func(now units.Time)) { t.onChange = append(t.onChange, changed) }

// recompute derives the live next hops, and tells the neighbours if that
// changes what this node can reach.
func (t *Table) recompute(now units.Time) {
	c := t.chassis
	prefixes := c.Directory.Prefixes
	t.live = make([][]uint16, len(prefixes))
	var unreachable bitmap
	for i, prefix := range prefixes {
		configured := t.Configured(uint16(i))
		t.live[i] = t.usable(configured, i)
		lostLink := prefix.Node == c.ID && prefix.Port >= 0 && !c.Ports[prefix.Port].Up
		if lostLink || len(configured) > 0 && len(t.live[i]) == 0 {
			unreachable.set(i)
		}
	}
	if !bytes.Equal(unreachable, t.unreachable) {
		t.unreachable = unreachable
		t.version++
		for i := range c.Ports {
			t.advertise(now, &c.Ports[i])
		}
	}
	for _, changed := range t.onChange {
		changed(now)
	}
}

// usable filters ports, sharing the slice if all of them pass.
func (t *Table) usable(ports []uint16, prefix int) []uint16 {
	kept, shared := ports, true
	for i, port := range ports {
		n := &t.neighbours[port]
		good := t.chassis.Ports[port].Up && !n.unheard && !n.withdrawn.has(prefix)
		switch {
		case !good && shared:
			kept, shared = ports[:i:i], false
		case good && !shared:
			kept = append(kept, port)
		}
	}
	return kept
}

type bitmap []byte

func (b bitmap) has(i int) bool { return i/8 < len(b) && b[i/8]>>(i%8)&1 != 0 }

func (b *bitmap) set(i int) {
	for len(*b) <= i/8 {
		*b = append(*b, 0)
	}
	(*b)[i/8] |= 1 << (i % 8)
}
