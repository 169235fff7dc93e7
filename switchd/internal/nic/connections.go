package nic

import (
	"gselab/switchd/frame"
	"gselab/switchd/units"
)

// Connections is what an Admission may ask of a transport about its connections.
type Connections interface {
	// EachBusy visits the connections that have packets to send, or under way.
	EachBusy(visit func(dst uint32, priority uint8, port uint16))
	// RestartTimeouts restarts the ACK timers that run only for want of admission: of the packets
	// to a peer that wait here, or with atPeer of the READs whose answers wait there.
	RestartTimeouts(now units.Time, peer uint32, atPeer bool)
	// HoldsAnswer reports whether the answer to a peer's READ waits for admission.
	HoldsAnswer(peer uint32) bool
	// Progressed restarts the ACK timer of the connection whose packets have this Frame.QP, as they are known to arrive.
	Progressed(now units.Time, peerQP uint32)
	// FailScheduled gives up the scheduled data for a peer at one priority.
	FailScheduled(now units.Time, peer uint32, priority uint8, reason string)
	// FailPersistent gives up the messages that need persistent memory at a peer.
	FailPersistent(now units.Time, peer uint32, reason string)
}

// ConnectionsOf returns those of a NIC's transport. One that does not show them has none.
func ConnectionsOf(n *NIC) Connections {
	if t, shows := n.transport.(interface{ Connections() Connections }); shows {
		return t.Connections()
	}
	return noConnections{}
}

type noConnections struct{}

func (noConnections) EachBusy(func(uint32, uint8, uint16))            {}
func (noConnections) RestartTimeouts(units.Time, uint32, bool)        {}
func (noConnections) HoldsAnswer(uint32) bool                         { return false }
func (noConnections) Progressed(units.Time, uint32)                   {}
func (noConnections) FailScheduled(units.Time, uint32, uint8, string) {}
func (noConnections) FailPersistent(units.Time, uint32, string)       {}

// ScheduledAdmission is an Admission that tells scheduled data, which the receiver must clear,
// from what goes to persistent memory. It counts the former in packets.
type ScheduledAdmission interface {
	// Request announces scheduled packets, or takes them back if negative. Sent uses them up.
	Request(now units.Time, dst uint32, priority uint8, packets int64)
	// Cleared reports whether a requested packet may go.
	Cleared(dst uint32, priority uint8) bool
	// Release says that a scheduled packet from src is no longer under way.
	Release(now units.Time, src uint32, priority uint8)
	// Acquire reports whether this host has persistent memory at a peer, and otherwise asks for it.
	Acquire(now units.Time, peer uint32) bool
	// Forget says that the peer may have lost that memory.
	Forget(peer uint32)
}

// ScheduledIn returns the ScheduledAdmission that a is or includes, or nil.
func ScheduledIn(a Admission) ScheduledAdmission {
	all, several := a.(chain)
	if !several {
		all = chain{a}
	}
	for _, one := range all {
		if scheduled, is := one.(ScheduledAdmission); is {
			return scheduled
		}
	}
	return nil
}

// ScheduledBit is set in the numbers of the queue pairs whose data is scheduled.
// That tells both ends, as a real NIC's connection state would.
const ScheduledBit = 2

// IsScheduled reports whether f must be cleared, in a scheme with a ScheduledAdmission.
func IsScheduled(f *frame.Frame) bool {
	return f.Kind == frame.RoCE && f.Payload > 0 && f.QP&ScheduledBit != 0
}
