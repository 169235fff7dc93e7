package chassis

import (
	"gselab/switchd/frame"
	"gselab/switchd/units"
)

// Dispatch says who takes a node's frames. The switch or the NIC sets it.
type Dispatch struct {
	// Decoder, if set, sees every frame first, and passes it on to Accept or drops it.
	Decoder Handler
	// Forward takes every frame that no Handle call has claimed.
	Forward Handler
	// FromKernel takes the frames of a Linux host's network stack.
	FromKernel func(now units.Time, f *frame.Frame)
	// Owner feeds the ports and hears of what leaves them.
	Owner Owner
	// Discard takes the frames of a priority that a port sheds.
	Discard Handler
}

// DispatchOf returns a node's, to be changed in place.
func DispatchOf(c *Chassis) *Dispatch { return &c.dispatch }

// Accept takes a frame that has come off the link whole.
func Accept(c *Chassis, now units.Time, in *Port, f *frame.Frame) {
	in.Counters.RxFrames++
	in.Counters.RxBytes += f.Wire()
	if c.link != nil && !c.link.Receive(now, in, f) {
		return
	}
	f.In = in.Index
	if c.hooks != nil {
		c.hooks.arrived(c, now, in, f)
	}
	switch {
	case f.IsData():
	case f.IsRoCE():
		countSignal(f, &in.Counters.RxCNPs, &in.Counters.RxNAKs)
	default:
		if f.Kind.Reply() == frame.Nak {
			in.Counters.RxNAKs++
		}
		if int(f.Kind) < len(c.handlers) && c.handlers[f.Kind] != nil {
			c.handlers[f.Kind](now, in, f)
			return
		}
	}
	c.dispatch.Forward(now, in, f)
}

// ToKernel is Consume for a frame that is for a Linux host's network stack.
func ToKernel(c *Chassis, now units.Time, f *frame.Frame) {
	c.Counters.Delivered++
	c.pool.RemoveExtension(f)
	c.world.Send(len(c.Ports), f, now)
}
