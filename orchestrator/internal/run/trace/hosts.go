package trace

import (
	"gselab/switchd/frame"
	"gselab/switchd/units"
)

// A flow's ideal time has its own rate, nic.rate and nic.latency in it, so what those take is no wait.

// skipIdeal moves a sender on by as much of the gap before a new packet as the flow would have had alone.
func (t *Tracer) skipIdeal(s *sender, f *flow, e *event) {
	var due units.Time
	if f.Rate > 0 {
		due = f.Rate.TimeFor(f.fresh + units.Bytes(e.Frame.Payload))
	}
	due = max(due, f.atHostRate)
	f.atHostRate += t.timeAtHostRate(&e.Frame)
	skipped := max(0, min(due-s.ideal, e.Now-s.at))
	s.at += skipped
	s.ideal += skipped + wireTime(&e.Frame, e.Rate)
}

// timeAtHostRate returns how long a frame takes at nic.rate, or zero without that.
func (t *Tracer) timeAtHostRate(f *frame.Frame) units.Time {
	if t.nic.Rate == 0 {
		return 0
	}
	return t.nic.Rate.TimeFor(f.Wire())
}

// takenReply is a reply that a NIC took at a time.
type takenReply struct {
	at    units.Time
	reply packet
}

// keepReply keeps a reply for nic.latency, after which the application hears what it has completed.
func (t *Tracer) keepReply(h *host, now units.Time, reply *packet) {
	h.replyAt(now - t.nic.Latency)
	h.replies = append(h.replies, takenReply{now, *reply})
}

// replyAt returns the reply that was kept at a time, or nil. It forgets the earlier ones.
func (h *host) replyAt(at units.Time) *packet {
	for len(h.replies) > 0 && h.replies[0].at < at {
		h.replies = h.replies[1:]
	}
	if len(h.replies) == 0 || h.replies[0].at > at {
		return nil
	}
	return &h.replies[0].reply
}
