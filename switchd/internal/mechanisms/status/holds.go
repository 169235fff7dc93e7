package status

import (
	"slices"

	"gselab/switchd/frame"
	"gselab/switchd/internal/balance"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/units"
)

// hold is a neighbour's word that a priority of one of its ports is congested.
type hold struct {
	port     uint16
	priority uint8
	// width is that of the neighbour's turns.
	width uint8
	until units.Time
	// A switch keeps frames back, and a NIC the queue pairs to some hosts.
	frames frame.Queue
	hosts  []uint32
}

// holds are the XOFFs that a node obeys.
type holds struct {
	*chassis.Chassis
	// at is indexed by the node's own port.
	at      [][]*hold
	spares  chassis.Spares[hold]
	timer   *chassis.Timer
	release func(now units.Time, out *chassis.Port, h *hold)
}

func newHolds(c *chassis.Chassis, release func(units.Time, *chassis.Port, *hold)) *holds {
	t := &holds{Chassis: c, at: make([][]*hold, len(c.Ports)), release: release}
	t.timer = c.NewTimer(func(now units.Time) {
		for i := range c.Ports {
			t.expire(now, &c.Ports[i])
		}
	})
	c.Handle(frame.PortStatus, t.receive)
	c.OnCarrier(func(now units.Time, port *chassis.Port) {
		for _, h := range t.at[port.Index] {
			h.until = now
		}
		t.expire(now, port)
	})
	return t
}

func (t *holds) receive(now units.Time, in *chassis.Port, f *frame.Frame) {
	h := t.on(in, f.SrcPort, f.Opcode)
	if h == nil {
		h = t.spares.Take()
		*h = hold{port: f.SrcPort, priority: f.Opcode, width: statusView.Of(f).turnBits, hosts: h.hosts[:0]}
		t.at[in.Index] = append(t.at[in.Index], h)
	}
	h.until = now + units.Time(f.Arg)*units.Nanosecond
	t.Consume(f)
	t.expire(now, in)
}

func (t *holds) expire(now units.Time, out *chassis.Port) {
	t.at[out.Index] = slices.DeleteFunc(t.at[out.Index], func(h *hold) bool {
		if h.until > now {
			t.timer.NoLaterThan(h.until)
			return false
		}
		t.release(now, out, h)
		t.spares.Keep(h)
		return true
	})
}

func (t *holds) on(out *chassis.Port, port uint16, priority uint8) *hold {
	for _, h := range t.at[out.Index] {
		if h.port == port && h.priority == priority {
			return h
		}
	}
	return nil
}

// against returns the hold that stops a packet from leaving by out, or nil.
func (t *holds) against(out *chassis.Port, dst uint32, priority uint8, turns balance.Turns) *hold {
	held := t.at[out.Index]
	if len(held) == 0 {
		return nil
	}
	port, _, known := turns.Next(held[0].width)
	if !known {
		port, known = t.portToHost(out.Peer, dst)
		if !known {
			return nil
		}
	}
	return t.on(out, port, priority)
}

// portToHost returns the port of a switch that a host hangs off.
func (t *holds) portToHost(node, host uint32) (port uint16, known bool) {
	d := t.Directory
	if int(host) >= len(d.Hosts) {
		return 0, false
	}
	entry := d.Hosts[host]
	if entry.Links == 0 {
		return entry.Port, d.Prefixes[entry.Prefix].Node == node
	}
	for _, link := range d.Prefixes[entry.Prefix+1:][:entry.Links] {
		if link.Node != node {
			continue
		}
		if known { // the switch has a choice
			return 0, false
		}
		port, known = uint16(link.Port), true
	}
	return port, known
}
