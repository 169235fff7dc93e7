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
			t.take(p.flow, n, p, e)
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
	if p != nil && t.nic.Latency > 0 {
		t.keepReply(h, e.Now, p)
	}
	if p != nil {
		t.packets.forget(e)
	}
}

func (t *Tracer) take(f *flow, n *node, p *packet, e *event) {
	if e.Frame.Payload > 0 && !t.unordered {
		f.order.note(p, e.Goodput)
	}
	f.counted = f.counted || e.Goodput
	switch {
	// An unordered receiver may keep packets, and count them only once their connection's first has come.
	case e.Goodput || t.unordered && !f.counted && e.Frame.Payload > 0:
		if t.unordered {
			f.deliverUnordered(p)
		} else {
			f.deliver(p)
		}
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

// deliverUnordered is deliver where no packet waits for another. One that was overtaken holds its flow up for the reasons that it was late.
func (f *flow) deliverUnordered(p *packet) {
	if p.again { // its first journey and the NACK's count already, and the ideal has one
		p.wait(results.Recovery, -min(units.Time(p.crossed), p.waited(results.Recovery)))
	}
	a := &f.arrival
	switch {
	case p.weight == 0:
	case p.number > a.number:
		*a = *p
	default:
		a.awaitOvertaken(p)
	}
}

// awaitOvertaken extends a packet's trail to the arrival of one that left before it, by what that has waited more.
func (p *packet) awaitOvertaken(late *packet) {
	left := late.at - p.at
	take := func(most units.Time) units.Time {
		part := min(left, max(0, most))
		left -= part
		return part
	}
	p.wait(results.Recovery, take(late.waited(results.Recovery)-p.waited(results.Recovery)))
	p.pause(late.pauser, take(late.waited(results.Paused)-p.waited(results.Paused)))
	p.wait(results.GrantWait, take(late.waited(results.GrantWait)-p.waited(results.GrantWait)))
	p.longestQueue.add(late.longestQueue.leader, min(left, late.longestQueue.lead))
	p.queued += brief(left)
	p.at = late.at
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
