package trace

import (
	"gselab/orchestrator/internal/run/results"
	"gselab/switchd/units"
)

func (t *Tracer) taking(n *node, e *event) {
	p := t.packets.of(e)
	n.host.taking, n.host.reply = true, p
	if p == nil {
		return
	}
	if f := p.flow; f != nil && !f.awaitsReply && n.id == f.Dst && f.delivered+units.Bytes(e.Frame.Payload) >= f.Size {
		f.awaitsReply = true
		n.host.unanswered++
		f.pair.unanswered++
	}
	if e.Now > p.at && p.weight > 0 { // the NIC is slower than its link
		p.queue(p.in.reverse, e.Now-p.at)
		p.in.reverse.slowReceiver = true
	}
	p.at = e.Now
}

func (t *Tracer) taken(n *node, e *event) {
	h := n.host
	p := h.reply
	h.taking, h.reply = false, nil
	if p != nil && e.Frame.IsData() {
		if p.flow != nil {
			p.flow.take(n, p, e)
			if p.flow.ID == NoFlow && e.Goodput {
				t.signalled(p.flow, e.Now)
			}
		}
		p = nil
	}
	for _, f := range h.completed {
		t.complete(f, e.Now, p)
	}
	h.completed = h.completed[:0]
	if p != nil {
		t.packets.forget(e)
	}
}

func (f *flow) take(n *node, p *packet, e *event) {
	if e.Frame.Payload > 0 {
		f.order.note(p, e.Goodput)
	}
	switch {
	case e.Goodput:
		f.deliver(p)
		f.delivered += units.Bytes(e.Frame.Payload)
		f.progress.add(e.Now-f.start, wireTime(&e.Frame, n.ports[e.Port].nominalRate), units.Bytes(e.Frame.Payload))
	case f.Operation.Fetches() && n.id == f.Src && f.fresh == 0:
		f.asked = new(p.trail())
	}
}

// deliver takes in a packet whose bytes are new.
func (f *flow) deliver(p *packet) {
	a := &f.arrival
	// All that was sent later on its connection is here, and has been waiting for it.
	if p.number < a.number && p.connection == a.connection && !p.again {
		a.wait(results.Reordering, p.at-a.at)
		a.at = p.at
		return
	}
	if p.weight > 0 {
		*a = *p
	}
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
		tail, leftAt = reply.trail(), reply.sentAt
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
