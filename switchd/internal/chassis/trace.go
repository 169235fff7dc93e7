package chassis

import (
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/units"
)

// startTrace tells Config.Trace of the frames that come and go. It is among the hooks, so an untraced node pays nothing more.
func (c *Chassis) startTrace() {
	trace := c.Trace
	c.ensureHooks().trace = trace
	c.OnArrive(func(now units.Time, in *Port, f *frame.Frame) {
		trace(device.Event{Kind: device.Arrived, Now: now, Port: int(in.Index), Frame: f, Retries: c.Retries})
	})
	c.OnDepart(func(now units.Time, out *Port, f *frame.Frame) {
		trace(device.Event{Kind: device.Departed, Now: now, Port: int(out.Index), Frame: f, Rate: out.Rate})
	})
}

// Traced reports whether a node has a Config.Trace, from what is already in the cache.
func Traced(c *Chassis) bool { return c.hooks != nil && c.hooks.trace != nil }

func (c *Chassis) traceDrop(f *frame.Frame, at *Port, reason device.DropReason) {
	port := -1
	if at != nil {
		port = int(at.Index)
	}
	c.Trace(device.Event{Kind: device.Dropped, Port: port, Frame: f, Reason: reason})
}

func (p *Port) traceBlocked(now units.Time) {
	if Traced(p.chassis) {
		p.chassis.Trace(device.Event{Kind: device.Blocked, Now: now, Port: int(p.Index), Priorities: p.paused | p.barred})
	}
}
