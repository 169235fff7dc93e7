// Package chassis is what a switch and a NIC have in common: ports, timers,
// counters, and the hooks that mechanisms plug into. A mechanism is built
// with the chassis and asks it for the frames and events that it wants.
package chassis

import (
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/prefetch"
	"gselab/switchd/units"
)

// Handler takes over a received frame.
type Handler func(now units.Time, in *Port, f *frame.Frame)

// Chassis is a node as its mechanisms see it. Package mechanism publishes its exported fields and methods,
// so what only the core needs is a function of this package, or a method of Device.
type Chassis struct {
	Ports    []Port
	dispatch Dispatch
	arbiter  Arbiter
	// strict has the priorities of a strictArbiter.
	strict uint8
	// link, if set, puts the ports' frames on the wire in their place. It is done with each port's at drainAt.
	link    Link
	drainAt []units.Time
	// hooks is nil unless a mechanism watches frames or has a hold queue.
	hooks *hooks

	// onNextSend, if set, is called once, when any port next sends.
	onNextSend func(now units.Time)
	world      device.World
	pool       *frame.Pool
	handlers   []Handler
	warm       []prefetch.Span
	warmQueues []*frame.Queue
	timers     []*Timer

	*device.Config
	Hardware
	Counters device.Counters

	Impairment device.Impairment
	onImpair   []func(now units.Time)
	onCarrier  []func(now units.Time, port *Port)
	holders    []func() int
	gauges     []func(now units.Time)
	// warmBytes is the size of the spans that mechanisms have added to warm.
	warmBytes int
}

// New returns a chassis with its ports up and nothing plugged in.
func New(config *device.Config, hardware Hardware, world device.World, pool *frame.Pool) *Chassis {
	c := &Chassis{Config: config, Hardware: hardware, world: world, pool: pool, Ports: make([]Port, len(config.Ports))}
	for i := range c.Ports {
		c.Ports[i].init(c, i)
	}
	c.startWarm()
	if config.Trace != nil {
		c.startTrace()
	}
	c.arbiter = hardware.NewArbiter(c)
	if a, is := c.arbiter.(strictArbiter); is {
		c.strict = a.StrictPriorities()
	}
	c.startKeepalive()
	return c
}

// Handle claims the frames of a kind that come to this node, whatever their Dst. The handler must send each on, consume
// it or drop it. A kind has one handler in a node, and data has none.
func (c *Chassis) Handle(kind frame.Kind, h Handler) {
	for len(c.handlers) <= int(kind) {
		c.handlers = append(c.handlers, nil)
	}
	switch sample := (frame.Frame{Kind: kind}); {
	case kind.Name() == "":
		Refuse("Handle was given the unknown frame kind %d; use the one that frame.NewKind returns", kind)
	case sample.IsData():
		Refuse("frames of the kind %s are data, which Handle cannot claim; watch them with OnArrive, or take them in a Stage", kind.Name())
	case c.handlers[kind] != nil:
		Refuse("frames of the kind %s have a handler already; watch them with OnArrive, or declare a kind with frame.NewKind", kind.Name())
	}
	c.handlers[kind] = h
}

// OnCarrier asks for a call after a port has gone up or down.
func (c *Chassis) OnCarrier(changed func(now units.Time, port *Port)) {
	c.onCarrier = append(c.onCarrier, changed)
}

// Holds registers a function that counts the frames in a mechanism's queues.
func (c *Chassis) Holds(count func() int) { c.holders = append(c.holders, count) }

// OnSnapshot asks for a call before the counters are read, to set a gauge at no cost per frame.
func (c *Chassis) OnSnapshot(set func(now units.Time)) { c.gauges = append(c.gauges, set) }

// Originate returns a new frame from this node. It panics if the kind is unknown.
func (c *Chassis) Originate(kind frame.Kind) *frame.Frame {
	_ = kind.Lane() // fails here, where the stack shows who made the frame
	c.Counters.Originated++
	f := c.pool.New()
	f.Kind, f.Src, f.In = kind, c.ID, NoPort
	return f
}

// Control returns a new control message for a node, with an optional body.
func (c *Chassis) Control(kind frame.Kind, dst uint32, body []byte) *frame.Frame {
	f := c.Originate(kind)
	f.Dst, f.Priority, f.Size = dst, frame.ControlPriority, frame.ControlSize(len(body))
	if kind.HasBody() {
		c.pool.SetBody(f, body)
	}
	return f
}

// Copy originates a frame like f.
func (c *Chassis) Copy(f *frame.Frame) *frame.Frame {
	c.Counters.Originated++
	twin := c.pool.Copy(f)
	if Traced(c) {
		EventOf(c).Twin = twin
		Tell(c, device.Copied, 0, nil, f)
	}
	return twin
}

// Body returns the opaque bytes of f.
func (c *Chassis) Body(f *frame.Frame) []byte { return c.pool.Body(f) }

// SetBody gives a copy of body to a new frame whose kind has one. Resize then counts it.
func (c *Chassis) SetBody(f *frame.Frame, body []byte) { c.pool.SetBody(f, body) }

// CutBody keeps at most so many bytes of the body of f, which is not admitted or queued. Resize then counts them.
func (c *Chassis) CutBody(f *frame.Frame, length int) { c.pool.CutBody(f, length) }

// Resize sets f.Size from the other fields of f, its body and its extension.
func (c *Chassis) Resize(f *frame.Frame) { f.Size = c.pool.SizeOf(f) }

// Extend gives f an extension of Hardware.ExtensionBytes zeros, adds it to f.Size, and returns it.
// Queues and buffers count a frame's size, so f must not yet be admitted or queued.
func (c *Chassis) Extend(f *frame.Frame) []byte {
	if c.ExtensionBytes == 0 {
		panic("a frame was extended in a scheme without extensions; set Hardware.ExtensionBytes in the mechanism's Fit")
	}
	return c.pool.Extend(f, c.ExtensionBytes)
}

// Extension returns the extension of f, or nil. It may be written in place until f is sent.
func (c *Chassis) Extension(f *frame.Frame) []byte { return c.pool.Extension(f) }

// RemoveExtension undoes Extend, if f has an extension. Again f must not be admitted or queued.
func (c *Chassis) RemoveExtension(f *frame.Frame) { c.pool.RemoveExtension(f) }

// Encode appends f to buf as it is on the wire, without its FCS.
func (c *Chassis) Encode(buf []byte, f *frame.Frame) []byte { return c.pool.Encode(buf, f) }

// Consume ends the life of a frame that has reached its addressee.
func (c *Chassis) Consume(f *frame.Frame) {
	c.Counters.Delivered++
	c.pool.Free(f)
}

// Drop ends the life of a frame that has not reached it. The port to blame may be nil.
func (c *Chassis) Drop(f *frame.Frame, at *Port, reason device.DropReason) {
	c.Counters.Drops[reason]++
	if at != nil {
		at.Counters.Drops++
	}
	if Traced(c) {
		EventOf(c).Reason = reason
		Tell(c, device.Dropped, 0, at, f)
	}
	c.pool.Free(f)
}

func (c *Chassis) updateLink(now units.Time, p *Port) {
	up := !p.noCarrier && !p.silent
	if p.Up == up {
		return
	}
	p.Up = up
	for _, changed := range c.onCarrier {
		changed(now, p)
	}
}
