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

// standby stands in for the datapath of a switch that has no tables. It pauses a
// host at its first packet, and keeps what is already on its way.
type standby struct {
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
	// neighbourRuns may end the standby.
	neighbourRuns func(now units.Time)
}

func newStandby(c *chassis.Chassis, pauseKind frame.Kind, neighbourRuns func(units.Time)) *standby {
	s := &standby{
		Chassis: c, pauseKind: pauseKind, neighbourRuns: neighbourRuns,
		updates: make([]*frame.Frame, len(c.Ports)), pausedAt: make([]units.Time, len(c.Ports)),
	}
	s.renewal = c.NewTimer(s.renew)
	dispatch := chassis.DispatchOf(c)
	dispatch.Owner, dispatch.Forward = noDatapath{}, s.take
	c.Counters.GSOS.Waiting = 1
	c.Holds(s.held)
	c.OnCarrier(func(_ units.Time, port *chassis.Port) {
		if !s.isOpen {
			s.keepUpdate(port, nil)
			s.pausedAt[port.Index] = 0
		}
	})
	return s
}

func (s *standby) held() int {
	count := s.kept.Count()
	for _, f := range s.updates {
		if f != nil {
			count++
		}
	}
	return count
}

// routedKinds are kept beside the transports' packets.
var routedKinds = []frame.Kind{frame.Opaque, frame.Mirror, frame.Request, frame.Grant, frame.Path, frame.Circuit, frame.Schedule}

func (s *standby) take(now units.Time, in *chassis.Port, f *frame.Frame) {
	if in.PeerRole == device.Switch && f.Kind != frame.Routes {
		s.neighbourRuns(now)
		if s.isOpen {
			s.replay(now, f)
			return
		}
	}
	switch {
	case f.Kind == frame.Routes:
		s.keepUpdate(in, f)
	case f.Kind.IsTransport() || slices.Contains(routedKinds, f.Kind):
		s.keep(now, in, f)
	default:
		s.Consume(f)
	}
}

func (s *standby) keepUpdate(port *chassis.Port, f *frame.Frame) {
	if earlier := s.updates[port.Index]; earlier != nil {
		s.Consume(earlier)
	}
	s.updates[port.Index] = f
}

func (s *standby) keep(now units.Time, in *chassis.Port, f *frame.Frame) {
	// A packet that comes well after a pause shows that the pause was lost.
	takesEffect := 2*in.LongestDelay() + in.TimeFor(3*s.LargestFrame(s.Settings))
	at := s.pausedAt[in.Index]
	if s.pauseKind != 0 && in.PeerRole == device.Host && (f.Kind.IsTransport() || f.IsRoCE()) && (at == 0 || now > at+takesEffect) {
		s.pause(now, in)
	}
	if s.bytes+units.Bytes(f.Size) > s.BufferSize() {
		s.Drop(f, in, device.DropBufferFull)
		return
	}
	s.bytes += units.Bytes(f.Size)
	s.Counters.GSOS.KeptFrames++
	s.Counters.BufferBytes = s.bytes
	s.Counters.RecentPeakBufferBytes = s.bytes
	s.kept.Push(f)
}

func renewAfter(port *chassis.Port) units.Time {
	return port.Rate.TimeFor(longestPause*quantumBytes) / 2
}

func (s *standby) pause(now units.Time, port *chassis.Port) {
	s.pausedAt[port.Index] = now
	s.renewal.NoLaterThan(now + renewAfter(port))
	s.sendPause(now, port, longestPause)
}

func (s *standby) renew(now units.Time) {
	for i, at := range s.pausedAt {
		switch port := &s.Ports[i]; {
		case at == 0:
		case at+renewAfter(port) <= now:
			s.pause(now, port)
		default:
			s.renewal.NoLaterThan(at + renewAfter(port))
		}
	}
}

func (s *standby) sendPause(now units.Time, port *chassis.Port, quanta uint32) {
	f := s.Originate(s.pauseKind)
	f.Size, f.Opcode, f.Arg = frame.MinSize, heldPriorities, quanta
	port.Counters.TxPauseFrames++
	port.Send(now, f)
}

// open tells the datapath, just plugged in, what it has missed, and lets the hosts go.
func (s *standby) open(now units.Time) {
	s.isOpen = true
	s.renewal.Set(units.Never)
	s.Counters.GSOS.Waiting, s.Counters.BufferBytes = 0, 0
	chassis.RetellDownPorts(s.Chassis, now)
	for i, at := range s.pausedAt {
		if at != 0 {
			s.sendPause(now, &s.Ports[i], 0)
		}
	}
	for i, f := range s.updates {
		s.updates[i] = nil
		if f != nil {
			s.replay(now, f)
		}
	}
	for s.kept.Head() != nil {
		s.replay(now, s.kept.Pop())
	}
}

// replay has a frame arrive again, without counting it again.
func (s *standby) replay(now units.Time, f *frame.Frame) {
	in := &s.Ports[f.In]
	in.Counters.RxFrames--
	in.Counters.RxBytes -= f.Wire()
	chassis.Accept(s.Chassis, now, in, f)
}
