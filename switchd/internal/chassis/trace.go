package chassis

import (
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/units"
)

// startTrace tells Config.Trace of the frames that come and go. It is among the hooks, so an untraced node pays nothing more.
func (c *Chassis) startTrace() {
	h := c.ensureHooks()
	h.trace, h.event.Retries = c.Trace, c.Retries
	KeepWarm(c, h)
}

// arrived and departed tell the watchers of a frame, and before them the trace.
func (h *hooks) arrived(c *Chassis, now units.Time, in *Port, f *frame.Frame) {
	if h.trace != nil && !h.event.NoArrivals {
		Tell(c, device.Arrived, now, in, f)
	}
	notify(h.onArrive, now, in, f)
}

func (h *hooks) departed(c *Chassis, now units.Time, out *Port, f *frame.Frame) {
	if h.trace != nil {
		h.event.Rate = out.Rate
		Tell(c, device.Departed, now, out, f)
	}
	notify(h.onDepart, now, out, f)
}

// Traced reports whether a node has a Config.Trace, from what is already in the cache.
func Traced(c *Chassis) bool { return c.hooks != nil && c.hooks.trace != nil }

// EventOf returns the one event of a traced node, in which to set what only some kinds have.
func EventOf(c *Chassis) *device.Event { return &c.hooks.event }

// Tell completes the event of a traced node, and hands it over. The port may be nil.
func Tell(c *Chassis, kind device.EventKind, now units.Time, at *Port, f *frame.Frame) {
	e := &c.hooks.event
	e.Kind, e.Now, e.Frame, e.Port = kind, now, f, -1
	if at != nil {
		e.Port = int(at.Index)
	}
	c.hooks.trace(e)
}

func (p *Port) traceBlocked(now units.Time) {
	if Traced(p.chassis) {
		EventOf(p.chassis).Priorities = p.paused | p.barred
		Tell(p.chassis, device.Blocked, now, p, nil)
	}
}
