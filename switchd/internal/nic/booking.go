package nic

import (
	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/recovery"
	"gselab/switchd/units"
)

// ScheduledAdmission is a Admission that tells scheduled data, which the receiver must clear,
// from what goes to persistent memory. It counts the former in packets.
type ScheduledAdmission interface {
	// Request announces scheduled packets, or takes them back if negative. Pass uses them up.
	Request(now units.Time, dst uint32, priority uint8, packets int64)
	// Cleared reports whether a booked packet may go.
	Cleared(dst uint32, priority uint8) bool
	// Release says that a scheduled packet from src is no longer under way.
	Release(now units.Time, src uint32, priority uint8)
	// Acquire reports whether this host has persistent memory at a peer, and otherwise asks for it.
	Acquire(now units.Time, peer uint32) bool
	// Forget says that the peer may have lost that memory.
	Forget(peer uint32)
}

// scheduledBit is set in the numbers of the queue pairs whose data is scheduled.
// That tells both ends, as a real NIC's connection state would.
const scheduledBit = 2

// IsScheduled reports whether f needs a ScheduledAdmission's leave, in a fabric that has one.
func IsScheduled(f *frame.Frame) bool {
	return f.Kind == frame.RoCE && f.Payload > 0 && f.QP&scheduledBit != 0
}

// bookings are a NIC's dealings with its ScheduledAdmission. All is nil without one.
type bookings struct {
	booker ScheduledAdmission
	booked map[*sender]*booking
}

// booking is what the ScheduledAdmission knows of a sender.
type booking struct {
	// packets have not been let through yet. They were counted when its window ended at end.
	packets int64
	end     uint64
}

func (n *NIC) startBookings(b ScheduledAdmission) {
	n.bookings = bookings{booker: b, booked: map[*sender]*booking{}}
	n.OnDepart(n.watchNAKs)
}

// bookedGate is a ScheduledAdmission in the row of gates, where it keeps booked in step.
type bookedGate struct {
	Admission
	nic *NIC
}

func (g bookedGate) Sent(now units.Time, f *frame.Frame) {
	if IsScheduled(f) {
		g.nic.booked[g.nic.sending].packets--
	}
	g.Admission.Sent(now, f)
}

func (q *sender) scheduled() bool { return q.peerQP&scheduledBit != 0 && !q.key.reads }

// skipNumber leaves a queue pair number unused if it would say the wrong thing about its data.
func (n *NIC) skipNumber(persistent bool) {
	if n.booker != nil && persistent == (n.nextNumber()&scheduledBit != 0) {
		n.requesters = append(n.requesters, &sender{peer: n.ID, recovery: recovery.GoBackN.NewSender()})
	}
}

func (n *NIC) isBooked(q *sender) bool { return n.booked[q] != nil && n.booked[q].packets > 0 }

func (n *NIC) unbook(now units.Time, q *sender) {
	if n.isBooked(q) {
		b := n.booked[q]
		n.booker.Request(now, q.peer, q.priority, -b.packets)
		b.packets = 0
	}
}

// cleared reports whether the ScheduledAdmission lets a queue pair send this packet.
func (n *NIC) cleared(now units.Time, q *sender, next uint64) bool {
	if !q.scheduled() {
		return !q.key.persistent || n.booker.Acquire(now, q.peer)
	}
	b := n.booked[q]
	if b == nil {
		b = new(booking)
		n.booked[q] = b
	}
	if b.packets == 0 { // a new message, or more to resend than was foreseen
		b.end = next
	}
	if more := int64(q.window.End - b.end); more > 0 {
		b.packets, b.end = b.packets+more, q.window.End
		n.booker.Request(now, q.peer, q.priority, more)
	}
	return n.booker.Cleared(q.peer, q.priority)
}

// watchNAKs frees the memory of each packet that this NIC reports missing. Its resend is scheduled anew.
func (n *NIC) watchNAKs(now units.Time, _ *chassis.Port, f *frame.Frame) {
	if f.Kind != frame.RoCE || f.Opcode != frame.OpAck || f.Syndrome() != frame.SyndromeSequenceNAK || f.QP&scheduledBit == 0 {
		return
	}
	if r := n.byQP[peerKey(f.Dst, f.QP|1)]; r != nil {
		n.booker.Release(now, r.peer, r.priority)
	}
}

// FailScheduled gives up the scheduled data for a peer at one priority.
func (n *NIC) FailScheduled(now units.Time, peer uint32, priority uint8, reason string) {
	booked := func(q *sender) bool { return q.peer == peer && q.priority == priority && n.isBooked(q) }
	for _, q := range n.readResponders {
		if booked(q) {
			q.window.End = q.window.Acked
			n.rest(now, q)
		}
	}
	n.failAll(now, booked, reason)
}

// FailPersistent gives up the messages that need persistent memory at a peer.
func (n *NIC) FailPersistent(now units.Time, peer uint32, reason string) {
	n.failAll(now, func(q *sender) bool { return q.peer == peer && q.key.persistent && len(q.transfers) > 0 }, reason)
}

// failAll chooses first, since the application may post anew when it hears of a failure.
func (n *NIC) failAll(now units.Time, doomed func(*sender) bool, reason string) {
	var chosen []*sender
	for _, q := range n.requesters {
		if doomed(q) {
			chosen = append(chosen, q)
		}
	}
	for _, q := range chosen {
		n.stats.RetriesExceeded++
		n.fail(now, q, reason)
	}
}
