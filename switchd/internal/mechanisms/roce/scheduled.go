package roce

import (
	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/nic"
	"gselab/switchd/units"
)

// clearances has a nic.ScheduledAdmission clear each packet. All of it is nil without one.
type clearances struct {
	admission nic.ScheduledAdmission
	responder *responder
	requests  map[*sender]*request
}

// request is what the admission knows of a sender.
type request struct {
	// packets have not been admitted yet. They were counted when the sender's window ended at end.
	packets int64
	end     uint64
}

func (c *clearances) needed() bool { return c.admission != nil }

func (c *clearances) pending(q *sender) bool {
	return c.requests[q] != nil && c.requests[q].packets > 0
}

func (c *clearances) use(q *sender) { c.requests[q].packets-- }

func (c *clearances) withdraw(now units.Time, q *sender) {
	if c.pending(q) {
		r := c.requests[q]
		c.admission.Request(now, q.peer, q.priority, -r.packets)
		r.packets = 0
	}
}

// cleared reports whether a queue pair may send this packet.
func (c *clearances) cleared(now units.Time, q *sender, next uint64) bool {
	if q.peerQP&nic.ScheduledBit == 0 || q.key.reads {
		return !q.key.persistent || c.admission.Acquire(now, q.peer)
	}
	r := c.requests[q]
	if r == nil {
		r = new(request)
		c.requests[q] = r
	}
	if r.packets == 0 { // a new message, or more to resend than was foreseen
		r.end = next
	}
	if more := int64(q.window.End - r.end); more > 0 {
		r.packets, r.end = r.packets+more, q.window.End
		c.admission.Request(now, q.peer, q.priority, more)
	}
	return c.admission.Cleared(q.peer, q.priority)
}

// watchNAKs frees the memory of each packet that this NIC reports missing. Its resend is scheduled anew.
func (c *clearances) watchNAKs(now units.Time, _ *chassis.Port, f *frame.Frame) {
	if f.Kind != frame.RoCE || f.Opcode != frame.OpAck || f.Syndrome() != frame.SyndromeSequenceNAK || f.QP&nic.ScheduledBit == 0 {
		return
	}
	if r := c.responder.byQP[peerKey(f.Dst, f.QP|1)]; r != nil {
		c.admission.Release(now, r.peer, r.priority)
	}
}
