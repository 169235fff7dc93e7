// Package datapath is the switch: an output-queued, shared-buffer,
// store-and-forward design that is a GSP, a GSF or a plain Ethernet switch
// according to the mechanisms plugged into it.
//
// A frame passes, in the order of this file:
//
//	pipeline delay -> Stage, if it wants the frame -> Route -> Admit, or Overflow -> port queue -> Departing
package datapath

import (
	"slices"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/balance"
	"gselab/switchd/internal/buffer"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/flowcontrol"
	"gselab/switchd/internal/routing"
	"gselab/switchd/units"
)

// Stage sees frames before they are routed. A mechanism of any axis may bring one.
type Stage interface {
	// Take reports whether the stage has taken f over.
	Take(now units.Time, in *chassis.Port, f *frame.Frame) bool
}

// Marker may mark a packet that is leaving a port with others queued behind it.
type Marker interface {
	Mark(out *chassis.Port, f *frame.Frame)
}

// Mechanisms are a switch's choices on each axis.
type Mechanisms struct {
	Balancer    balance.Constructor
	FlowControl flowcontrol.Constructor
	Marker      func(*chassis.Chassis) Marker
	// Overflow may be nil, and a full queue then drops.
	Overflow func(*chassis.Chassis) Overflow
	// Stages are built last, with the rest of the switch in place, and see frames in this order.
	// One that only plugs into the switch's hooks returns nil.
	Stages []func(*Switch) Stage
}

// Switch forwards frames between the ports of a chassis.
type Switch struct {
	*chassis.Chassis
	Table    *routing.Table
	Buffer   *buffer.Buffer
	Balancer balance.Balancer

	// joining, if set, is told of each frame that Pass is about to queue.
	joining chassis.Watcher

	hosts    []device.HostEntry
	flow     flowcontrol.Mechanism
	marker   Marker
	overflow Overflow
	stages   []Stage
	signals  signalMemory
	alpha    float64
	lossless uint8
	// checksPicks is set for a balancer from another module. The built-in ones have tests, and are spared the time.
	checksPicks bool
	// Prefix is the switch's own, or -1 if it has no hosts.
	Prefix int
}

// New plugs a switch into c.
func New(c *chassis.Chassis, m Mechanisms) *Switch {
	s := &Switch{Chassis: c, hosts: c.Directory.Hosts, alpha: c.Settings.Switch.Alpha, Prefix: -1}
	for i, prefix := range c.Directory.Prefixes {
		if prefix.Node == c.ID && prefix.Port < 0 {
			s.Prefix = i
		}
	}
	s.signals.size = units.Bytes(len(c.Ports)) * signalMemoryPerPort
	dispatch := chassis.DispatchOf(c)
	dispatch.Owner = (*portOwner)(s)
	dispatch.Forward = s.forward
	if c.Mirror != nil {
		dispatch.Forward = (&mirror{Switch: s}).forwardAndCopy
	}
	if latency := c.Settings.Switch.Latency; latency > 0 {
		dispatch.Forward = c.Delay(latency, dispatch.Forward)
	}
	c.OnCarrier(s.flush)
	dispatch.Discard = func(now units.Time, at *chassis.Port, f *frame.Frame) { s.Discard(now, f, at, device.DropWatchdog) }
	s.Buffer = buffer.New(c.BufferSize(), units.Bytes(c.Header.Overhead()), &c.Counters)
	s.flow = chassis.Required(m.FlowControl(c, s.Buffer), "FlowControl.New")
	s.lossless = s.flow.Lossless()
	shared := float64(s.Buffer.Free())
	c.OnImpair(func(units.Time) { buffer.Lose(s.Buffer, units.Bytes(shared*float64(c.Impairment.BufferLost))) })
	s.Table = routing.NewTable(c)
	s.Balancer = chassis.Required(m.Balancer(c, s.Table), "Balancer")
	s.checksPicks = !isBuiltIn(s.Balancer)
	if m.Marker != nil {
		s.marker = m.Marker(c)
	}
	if m.Overflow != nil {
		s.overflow = m.Overflow(c)
	}
	for _, build := range m.Stages {
		if stage := build(s); stage != nil {
			s.stages = append(s.stages, stage)
		}
	}
	chassis.KeepWarm(c, s)
	chassis.KeepWarm(c, s.Buffer)
	chassis.KeepTableWarm(c, s.stages)
	return s
}

func (s *Switch) forward(now units.Time, in *chassis.Port, f *frame.Frame) {
	for _, stage := range s.stages {
		if stage.Take(now, in, f) {
			return
		}
	}
	s.Pass(now, s.RouteToHost(now, f, f.Dst), f)
}

// RouteToHost returns the port that leads to a host, or nil.
func (s *Switch) RouteToHost(now units.Time, f *frame.Frame, host uint32) *chassis.Port {
	if int(host) >= len(s.hosts) {
		return nil
	}
	entry := s.hosts[host]
	if entry.Links > 0 {
		if out := s.routeStripe(now, f, host); out != nil {
			return out
		}
	}
	if int(entry.Prefix) != s.Prefix {
		return s.Route(now, f, entry.Prefix)
	}
	if out := &s.Ports[entry.Port]; out.Up {
		return out
	}
	return nil
}

// Leads reports whether a port is among those that RouteToHost may return now.
func Leads(s *Switch, port uint16, host uint32) bool {
	if int(host) >= len(s.hosts) {
		return false
	}
	entry := s.hosts[host]
	if int(entry.Prefix) != s.Prefix {
		return slices.Contains(s.Table.Live(entry.Prefix), port)
	}
	return port == entry.Port && s.Ports[port].Up
}

// Route returns the port that leads to a prefix elsewhere, or nil.
func (s *Switch) Route(now units.Time, f *frame.Frame, prefix uint16) *chassis.Port {
	switch live := s.Table.Live(prefix); len(live) {
	case 0:
		return nil
	case 1:
		return &s.Ports[live[0]]
	default:
		port := s.Balancer.Pick(now, f, prefix, live)
		if s.checksPicks && !slices.Contains(live, port) {
			refusePick(s, port, live)
		}
		return &s.Ports[port]
	}
}

// Pass admits a frame and queues it at out. It drops the frame if out is nil
// or there is no memory, unless the Overflow trims it.
func (s *Switch) Pass(now units.Time, out *chassis.Port, f *frame.Frame) {
	if out == nil {
		s.Drop(f, nil, device.DropNoRoute)
		return
	}
	lane := chassis.Lane(f)
	switch {
	case f.In == chassis.NoPort: // the switch's own frames are not in packet memory
	case s.isLosslessLane(lane):
		if !s.admitLossless(now, f) {
			return
		}
	case !s.admitLossy(f, out.Queued(lane)):
		if !s.trimOrDrop(now, out, f) {
			return
		}
		lane = chassis.Lane(f)
	}
	if s.joining != nil {
		s.joining(now, out, f)
	}
	chassis.SendIn(out, now, f, lane)
}

// OnJoin asks to be told of each frame that Pass is about to queue. A switch has one such watcher.
func OnJoin(s *Switch, w chassis.Watcher) { s.joining = w }

// Enqueue is Pass for a frame that a Stage has already admitted.
func (s *Switch) Enqueue(now units.Time, out *chassis.Port, f *frame.Frame) {
	if chassis.Traced(s.Chassis) && out != nil {
		chassis.Tell(s.Chassis, device.Released, now, out, f)
	}
	switch {
	case out == nil || !out.Up:
		s.Discard(now, f, nil, device.DropNoRoute)
	case !s.isLossless(f) && !isSignal(f) && out.Queued(chassis.Lane(f)) > s.Buffer.Threshold(s.alpha):
		s.Release(now, f)
		TurnAway(s, now, out, f)
	default:
		out.Send(now, f)
	}
}

func (s *Switch) isLossless(f *frame.Frame) bool { return s.isLosslessLane(chassis.Lane(f)) }

func (s *Switch) isLosslessLane(lane uint8) bool { return uint32(s.lossless)>>(lane%32)&1 != 0 }

// Admit finds memory for f, or drops it and returns false. A lossless frame is
// judged by its ingress port; a lossy one by the bytes in the queue it would
// join, and its loss is put down to the port given.
func (s *Switch) Admit(now units.Time, f *frame.Frame, at *chassis.Port, queued units.Bytes) bool {
	switch {
	case f.In == chassis.NoPort:
	case s.isLossless(f):
		return s.admitLossless(now, f)
	case !s.admitLossy(f, queued):
		s.Drop(f, at, device.DropBufferFull)
		return false
	}
	return true
}

// admitLossless drops a frame that it finds no memory for.
func (s *Switch) admitLossless(now units.Time, f *frame.Frame) bool {
	admitted := s.flow.Admit(now, f)
	if !admitted {
		s.Drop(f, &s.Ports[f.In], device.DropHeadroomFull)
	}
	return admitted
}

// admitLossy leaves such a frame to its caller.
func (s *Switch) admitLossy(f *frame.Frame, queued units.Bytes) bool {
	cost := s.Buffer.Cost(f)
	shared := queued <= s.Buffer.Threshold(s.alpha) && s.Buffer.TakeShared(cost)
	return shared || isSignal(f) && s.signals.take(cost, s.Impairment.BufferLost)
}

// portOwner is the switch as its ports see it.
type portOwner Switch

// Departing implements chassis.Owner.
func (o *portOwner) Departing(now units.Time, out *chassis.Port, f *frame.Frame) {
	s := (*Switch)(o)
	if s.marker != nil && out.Counters.QueueBytes > 0 {
		s.marker.Mark(out, f)
	}
	s.Release(now, f)
}

// Produce implements chassis.Owner. A switch makes no offers.
func (*portOwner) Produce(units.Time, *chassis.Port, uint8) *frame.Frame { return nil }

// Release gives back the memory of an admitted frame.
func (s *Switch) Release(now units.Time, f *frame.Frame) {
	switch {
	case f.In == chassis.NoPort:
	case s.isLossless(f):
		s.flow.Release(now, f)
	case s.signals.used > 0 && isSignal(f):
		s.Buffer.ReturnShared(s.signals.release(s.Buffer.Cost(f)))
	default:
		s.Buffer.ReturnShared(s.Buffer.Cost(f))
	}
}

// ReviewPauses has flow control resume the links from other switches that it no longer needs to pause, and reports
// whether any is still paused. A stage calls it while it holds frames until others arrive, as no departure may then come to do so.
func ReviewPauses(s *Switch, now units.Time) bool {
	pausing, ok := s.flow.(flowcontrol.Reviewer)
	return ok && pausing.Review(now)
}

// Discard drops a frame that was admitted.
func (s *Switch) Discard(now units.Time, f *frame.Frame, at *chassis.Port, reason device.DropReason) {
	s.Release(now, f)
	s.Drop(f, at, reason)
}

// flush drops what was queued for a link that is found down.
func (s *Switch) flush(now units.Time, port *chassis.Port) {
	if !port.Up {
		port.Flush(func(f *frame.Frame) { s.Discard(now, f, port, device.DropLinkDown) })
	}
}
