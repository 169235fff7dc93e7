package gsos

import (
	"slices"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/units"
)

const (
	// heldPriorities are all: the management channel has a queue of its own.
	heldPriorities = 1<<frame.Priorities - 1
	longestPause   = 0xFFFF
	quantumBytes   = 64
)

// gate stands in for the datapath of a switch that has no tables. It pauses a
// host at its first packet, and keeps what is already on its way.
type gate struct {
	*chassis.Chassis
	kept  frame.Queue
	bytes units.Bytes
	// updates has each neighbour's latest route update, which the table will need at once.
	updates []*frame.Frame
	// pauseKind is zero where hosts stop by themselves, for want of credit.
	pauseKind frame.Kind
	// pausedAt is zero for a port that is not paused.
	pausedAt []units.Time
	renewal  *chassis.Timer
	isOpen   bool
	// neighbourRuns may open the gate.
	neighbourRuns func(now units.Time)
}

func newGate(c *chassis.Chassis, pauseKind frame.Kind, neighbourRuns func(units.Time)) *gate {
	g := &gate{Chassis: c, pauseKind: pauseKind, neighbourRuns: neighbourRuns, updates: make([]*frame.Frame, len(c.Ports)), pausedAt: make([]units.Time, len(c.Ports))}
	g.renewal = c.NewTimer(g.renew)
	c.Owner, c.Forward = noDatapath{}, g.take
	c.Counters.GSOS.Waiting = 1
	c.Holds(g.held)
	c.OnCarrier(func(_ units.Time, port *chassis.Port) {
		if !g.isOpen {
			g.keepUpdate(port, nil)
			g.pausedAt[port.Index] = 0
		}
	})
	return g
}

func (g *gate) held() int {
	count := g.kept.Count()
	for _, f := range g.updates {
		if f != nil {
			count++
		}
	}
	return count
}

// routedKinds are kept beside the transports' packets.
var routedKinds = []frame.Kind{frame.Opaque, frame.Mirror, frame.Request, frame.Grant, frame.Path, frame.Circuit, frame.Schedule}

func (g *gate) take(now units.Time, in *chassis.Port, f *frame.Frame) {
	if in.PeerRole == device.Switch && f.Kind != frame.Routes {
		if g.neighbourRuns(now); g.isOpen {
			g.replay(now, f)
			return
		}
	}
	switch {
	case f.Kind == frame.Routes:
		g.keepUpdate(in, f)
	case f.Kind.IsTransport() || slices.Contains(routedKinds, f.Kind):
		g.keep(now, in, f)
	default:
		g.Consume(f)
	}
}

func (g *gate) keepUpdate(port *chassis.Port, f *frame.Frame) {
	if earlier := g.updates[port.Index]; earlier != nil {
		g.Consume(earlier)
	}
	g.updates[port.Index] = f
}

func (g *gate) keep(now units.Time, in *chassis.Port, f *frame.Frame) {
	// A packet that comes well after a pause shows that the pause was lost.
	takesEffect := 2*in.LongestDelay() + in.TimeFor(3*g.LargestFrame(g.Settings))
	if at := g.pausedAt[in.Index]; g.pauseKind != 0 && in.PeerRole == device.Host && f.Kind.IsTransport() && (at == 0 || now > at+takesEffect) {
		g.pause(now, in)
	}
	if g.bytes+units.Bytes(f.Size) > g.Settings.Switch.Buffer {
		g.Drop(f, in, device.DropBufferFull)
		return
	}
	g.bytes += units.Bytes(f.Size)
	g.Counters.GSOS.KeptFrames++
	g.Counters.BufferBytes = g.bytes
	g.Counters.RecentPeakBufferBytes = g.bytes
	g.kept.Push(f)
}

func renewAfter(port *chassis.Port) units.Time {
	return port.Rate.TimeFor(longestPause*quantumBytes) / 2
}

func (g *gate) pause(now units.Time, port *chassis.Port) {
	g.pausedAt[port.Index] = now
	g.renewal.NoLaterThan(now + renewAfter(port))
	g.sendPause(now, port, longestPause)
}

func (g *gate) renew(now units.Time) {
	for i, at := range g.pausedAt {
		switch port := &g.Ports[i]; {
		case at == 0:
		case at+renewAfter(port) <= now:
			g.pause(now, port)
		default:
			g.renewal.NoLaterThan(at + renewAfter(port))
		}
	}
}

func (g *gate) sendPause(now units.Time, port *chassis.Port, quanta uint32) {
	f := g.Originate(g.pauseKind)
	f.Size, f.Opcode, f.Arg = frame.MinSize, heldPriorities, quanta
	port.Counters.TxPauseFrames++
	port.Send(now, f)
}

// open tells the datapath, just plugged in, what it has missed, and lets the hosts go.
func (g *gate) open(now units.Time) {
	g.isOpen = true
	g.renewal.Set(units.Never)
	g.Counters.GSOS.Waiting, g.Counters.BufferBytes = 0, 0
	g.RetellDownPorts(now)
	for i, at := range g.pausedAt {
		if at != 0 {
			g.sendPause(now, &g.Ports[i], 0)
		}
	}
	for i, f := range g.updates {
		if g.updates[i] = nil; f != nil {
			g.replay(now, f)
		}
	}
	for g.kept.Head() != nil {
		g.replay(now, g.kept.Pop())
	}
}

// replay has a frame arrive again, without counting it again.
func (g *gate) replay(now units.Time, f *frame.Frame) {
	in := &g.Ports[f.In]
	in.Counters.RxFrames--
	in.Counters.RxBytes -= f.Wire()
	g.Accept(now, in, f)
}
