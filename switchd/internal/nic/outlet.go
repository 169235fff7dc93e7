package nic

import (
	"slices"

	"gselab/switchd/frame"
	"gselab/switchd/internal/balance"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/units"
)

// Departure tells the gates that care about paths which way a packet would go.
// It stands in for the NIC as the ports' owner, so other schemes pay nothing.
type Departure struct {
	chassis.Owner
	// Port is the one that asks for a packet, at Now. Both hold during Open and Pass.
	Port *chassis.Port
	Now  units.Time
	// Turns is set by a gate that routes, in its Open, for the gates after it.
	Turns balance.Turns
}

// Departure returns the NIC's one Departure.
func DepartureOf(n *NIC) *Departure {
	o, made := n.Owner.(*Departure)
	if !made {
		o = &Departure{Owner: n.Owner}
		n.Owner = o
	}
	return o
}

// Produce implements chassis.Owner.
func (o *Departure) Produce(now units.Time, out *chassis.Port, priority uint8) *frame.Frame {
	o.Port, o.Now = out, now
	return o.Owner.Produce(now, out, priority)
}

// EachBusy visits the queue pairs that have packets to send, or under way.
func (n *NIC) EachBusy(visit func(dst uint32, priority uint8, port uint16)) {
	for _, q := range n.requesters {
		if q.waiting != nothing || !q.key.reads && q.window.Acked < q.window.Highest {
			visit(q.peer, q.priority, q.port.Index)
		}
	}
	for _, q := range n.readResponders {
		if q.waiting != nothing {
			visit(q.peer, q.priority, q.port.Index)
		}
	}
}

// RestartTimeouts restarts the ACK timers that run only because a gate is shut: of what
// waits at this NIC's gate to a peer, and of the READs that wait at the peer's.
func (n *NIC) RestartTimeouts(now units.Time, peer uint32, atPeer bool) {
	for _, q := range n.requesters {
		if q.peer == peer && q.awaited && (atPeer && q.key.reads || !atPeer && q.waiting == itsGate) {
			n.await(now, q)
		}
	}
}

// HoldsAnswer reports whether the answer to a peer's READ waits at the gate.
func (n *NIC) HoldsAnswer(peer uint32) bool {
	return slices.ContainsFunc(n.readResponders, func(q *sender) bool { return q.peer == peer && q.waiting == itsGate })
}

// Connections is what an Admission may ask of the transport about its connections.
type Connections interface {
	EachBusy(visit func(dst uint32, priority uint8, port uint16))
	RestartTimeouts(now units.Time, peer uint32, atPeer bool)
	HoldsAnswer(peer uint32) bool
	Progressed(now units.Time, peerQP uint32)
	FailScheduled(now units.Time, peer uint32, priority uint8, reason string)
	FailPersistent(now units.Time, peer uint32, reason string)
}

// ConnectionsOf returns those of a NIC.
func ConnectionsOf(n *NIC) Connections { return n }
