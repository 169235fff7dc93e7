package trace

import (
	"gselab/orchestrator/internal/run/results"
	"gselab/switchd/device"
	"gselab/switchd/units"
)

// arrival is a copy of the latest packet to bring new bytes. Its trail ends at zero if there has been none.
type arrival struct {
	packet
	// in is the port by which its reply leaves.
	in *port
}

func (t *Tracer) taking(n *node, e *device.Event) {
	p := t.packetOf(e.Frame)
	n.host.taking, n.host.reply = true, p
	if p == nil || e.Now <= p.at {
		return
	}
	// The NIC is slower than its link.
	p.queue(p.last, e.Now-p.at)
	p.last.slowReceiver = true
	p.at = e.Now
}

func (t *Tracer) taken(n *node, e *device.Event) {
	h := n.host
	p := h.reply
	h.taking, h.reply = false, nil
	if p != nil && p.flow != nil && e.Frame.Payload > 0 {
		p.flow.order.note(p, e.Goodput)
	}
	switch {
	case p == nil || p.flow == nil:
	case e.Goodput:
		p.flow.deliver(p, n.ports[e.Port])
		p.flow.progress.add(e.Now-p.flow.start, units.Bytes(e.Frame.Payload))
	case p.flow.Operation.Fetches() && n.id == p.flow.Src && p.flow.fresh == 0:
		p.flow.asked = new(p.trail)
	}
	if p != nil && e.Frame.IsData() {
		p = nil
	}
	for _, f := range h.completed {
		t.complete(f, e.Now, p)
	}
	h.completed = h.completed[:0]
}

// deliver takes in a packet whose bytes are new.
func (f *flow) deliver(p *packet, in *port) {
	a := &f.arrival
	// All that was sent later on its connection is here, and has been waiting for it.
	if p.number < a.number && p.connection == a.connection && !p.again {
		a.waits[results.Reordering] += p.at - a.at
		a.at = p.at
		return
	}
	*a = arrival{packet: *p, in: in}
}

// lastByte returns a flow's trail until its bytes had all arrived, as far as that is known.
func (f *flow) lastByte(now units.Time) trail {
	if f.arrival.at > 0 {
		return f.order.withDetour(&f.arrival)
	}
	if f.packets == 0 && f.leader != nil {
		f = f.leader
	}
	sent := trail{at: now}
	if len(f.senders) > 0 {
		sent = f.senders[0].trail
		sent.at = now
	}
	return sent
}

// acknowledgement returns the waits from the arrival of a flow's last byte until now, when reply has ended it. That may be nil.
func (f *flow) acknowledgement(now units.Time, reply *packet) trail {
	a := &f.arrival
	tail, leftAt := trail{at: now}, now
	if a.at == 0 {
		return tail
	}
	if reply != nil {
		tail, leftAt = reply.trail, reply.sentAt
	}
	gap := max(0, leftAt-a.at)
	paused, source := a.in.pausedSince(f.Priority, a.at, leftAt)
	tail.pause(source, paused)
	if f.lastSent <= a.at {
		tail.queue(a.in, gap-paused)
		return tail
	}
	// Its sender went on, so the first reply did not come in time.
	tail.waits[results.Recovery] += gap - paused
	for _, s := range f.senders {
		tail.silence = max(tail.silence, min(s.silence, gap-paused))
	}
	return tail
}
