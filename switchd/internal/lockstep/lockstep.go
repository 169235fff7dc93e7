// Package lockstep keeps one node's lab time in step with its neighbours', by
// conservative synchronisation (Chandy, Misra and Bryant). It does no I/O.
//
// Every packet promises that no later frame on its link departs before some
// time. A node handles an event only when every neighbour's promise plus the
// link's delay has passed it, and then makes new promises of its own: on the
// frames that it sends, or in a sync on a quiet port.
//
// Time advances in steps. A node marks its last packet of a step on each link,
// and is done once it has read each neighbour's. Between steps the links are
// therefore empty, and every frame is inside some node.
//
// A link that is down for a whole step carries no frame, as both its ends know.
// They neither send nor wait on it, so the link, or a node, may really be gone.
//
//	lockstep.go           a step begins, and the node runs as far as is safe
//	receive.go, send.go   frames and promises come in and go out
//	trailer.go            what a packet carries behind its frame
//	window.go             how many packets can be waiting
//	change.go, kernel.go  what reaches a node between steps
//	coupled.go            a host that also hears from others outside the fabric
package lockstep

import (
	"fmt"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/node"
	"gselab/switchd/units"
)

// Tally counts one port's packets, syncs included. Received stops at a gap in
// the sequence, so a loss shows as a lasting difference from the peer's Sent.
type Tally struct{ Sent, Received uint32 }

type port struct {
	Tally
	lookahead units.Time
	// shortest is a lower bound on the time from a frame's start to its departure.
	shortest units.Time
	// longest is as far ahead as a promise reaches. A frame on a slowed link takes
	// longer, and to say so would let the neighbour send more than Window allows.
	longest units.Time

	// heard is the neighbour's promise, and promised is this node's.
	heard, promised units.Time
	// busyUntil is the departure of the latest frame.
	busyUntil units.Time
	// unsent is where this port's latest packet ends in the outbox, or zero.
	unsent int
	// ended says that the neighbour's last packet of this step has been read.
	ended bool
	// early holds packets that overtook another, as they can when the sender
	// moves to another CPU.
	early map[uint32][]byte

	outages node.Outages
	// cut says that the link is down for all of this step.
	cut bool
}

// Stepper runs a node in lock-step.
type Stepper struct {
	node  *node.Node
	pool  frame.Pool
	ports []port

	to units.Time
	// finished says that every event before to has been handled.
	finished bool
	coupled  bool

	outbox  []byte
	packets []outgoing
	broken  error
}

// New makes the node of spec. app is nil on a switch.
func New(spec *node.Spec, app device.Application) (*Stepper, error) {
	return start(spec, 0, func(s *Stepper) (*node.Node, error) { return node.New(spec, &s.pool, app, s) })
}

// Revive makes a node that returns now; see node.Revive.
func Revive(spec *node.Spec, app device.Application, now units.Time, last *node.Status) (*Stepper, error) {
	return start(spec, now, func(s *Stepper) (*node.Node, error) { return node.Revive(spec, &s.pool, app, s, now, last) })
}

func start(spec *node.Spec, now units.Time, newNode func(*Stepper) (*node.Node, error)) (*Stepper, error) {
	s := &Stepper{ports: make([]port, len(spec.Ports)), to: now}
	for i, p := range spec.Ports {
		if p.Delay <= 0 {
			return nil, fmt.Errorf("port %d has no delay, and lock-step needs one above zero", i)
		}
		s.ports[i] = port{lookahead: lookahead(p), outages: spec.LinkOutages(i)}
		s.ports[i].shortest, s.ports[i].longest = p.Rate.TimeFor(frame.MinSize), p.Rate.TimeFor(MaxPacket)
	}
	var err error
	if s.node, err = newNode(s); err != nil {
		return nil, err
	}
	return s, nil
}

// Node returns the node, to be looked at between steps.
func (s *Stepper) Node() *node.Node { return s.node }

// Tallies appends each port's tally to into.
func (s *Stepper) Tallies(into []Tally) []Tally {
	for i := range s.ports {
		into = append(into, s.ports[i].Tally)
	}
	return into
}

// Begin starts the step that handles every event before to. Every node must be
// done with the previous step, and none may have an event before quiet: that
// much needs no promises, so an idle fabric skips ahead.
func (s *Stepper) Begin(to, quiet units.Time) {
	from := s.to
	s.to, s.finished = to, false
	quiet = min(quiet, to)
	for i := range s.ports {
		p := &s.ports[i]
		p.heard, p.promised, p.ended = max(p.heard, quiet), max(p.promised, quiet), false
		p.cut = p.outages.Span(from, to)
		if p.cut {
			// The count starts again, as it must for a neighbour that restarts.
			p.heard, p.promised, p.ended, p.Tally = max(p.heard, to), max(p.promised, to), true, Tally{}
		}
	}
}

// Cut reports whether this step leaves a port alone.
func (s *Stepper) Cut(port int) bool { return s.ports[port].cut }

// Run handles the events that are safe, and sends the frames and promises that
// result. Until it reports that the step is done, call it again after more
// packets have been received.
func (s *Stepper) Run(out Outlet) (done bool, err error) {
	if !s.finished {
		horizon := units.Never
		for i := range s.ports {
			horizon = min(horizon, s.ports[i].heard+s.ports[i].lookahead)
		}
		s.node.RunBefore(min(horizon, s.to))
		if s.broken != nil {
			return false, s.broken
		}
		s.finished = horizon >= s.to
		earliest := min(horizon, s.node.Next())
		if s.coupled {
			earliest = min(earliest, s.to)
		}
		for i := range s.ports {
			if !s.ports[i].cut {
				s.promise(i, earliest)
			}
		}
		if err := s.flush(out); err != nil {
			return false, err
		}
	}
	done = s.finished
	for i := range s.ports {
		done = done && s.ports[i].ended
	}
	return done, nil
}
