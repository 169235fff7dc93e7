package nic

import (
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/units"
)

// Explained is a Transport that says what its data frames carry, and what they waited for.
type Explained interface {
	// Explain describes the frame that Produce has just returned. It changes nothing.
	Explain(f *frame.Frame) device.Packet
}

// traced stands round the transport of a NIC that has a Config.Trace.
type traced struct {
	Transport
	owner chassis.Owner
	// explained is nil if the transport is not.
	explained Explained
	host      *Host
}

func newTraced(t Transport, h *Host) *traced {
	explained, _ := t.(Explained)
	wrapped := &traced{Transport: t, owner: ownerOf(t), explained: explained, host: h}
	chassis.KeepWarm(h.Chassis, wrapped)
	return wrapped
}

func (t *traced) Produce(now units.Time, out *chassis.Port, priority uint8) *frame.Frame {
	f := t.Transport.Produce(now, out, priority)
	if f != nil && f.IsData() && t.explained != nil {
		event := chassis.EventOf(t.host.Chassis)
		event.Packet, event.Hold = t.explained.Explain(f), t.host.lastHold
		chassis.Tell(t.host.Chassis, device.Produced, now, out, f)
	}
	return f
}

func (t *traced) Departing(now units.Time, out *chassis.Port, f *frame.Frame) {
	t.owner.Departing(now, out, f)
}

func (t *traced) Receive(now units.Time, in *chassis.Port, f *frame.Frame) {
	c := t.host.Chassis
	before := c.Counters.NIC.GoodputBytes
	chassis.Tell(c, device.Taking, now, in, f)
	t.Transport.Receive(now, in, f)
	chassis.EventOf(c).Goodput = c.Counters.NIC.GoodputBytes > before
	chassis.Tell(c, device.Taken, now, in, f)
}
