package trace

import (
	"gselab/orchestrator/internal/run/results"
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/units"
)

// packet is a transport's frame on its way. A reply has no flow, and its trail begins as it leaves.
type packet struct {
	identity identity
	flow     *flow
	// last is the port that it last left, and hop its flow's record of that.
	last *port
	hop  *hop
	// step counts the links that it has taken.
	step                    int32
	again, setAside, marked bool
	connection              *connection
	// number is its place among its flow's packets.
	number int64
	// travelled is the time since sentAt that was no wait.
	sentAt, travelled units.Time
	// crossed is the time that it has been on links, and late the part of that which counts as queueing.
	crossed, late units.Time
	trail
}

// identity tells a packet from a later frame in the same memory, which a switch has made.
type identity struct{ src, dst, psn uint32 }

func identityOf(f *frame.Frame) identity { return identity{f.Src, f.Dst, f.PSN} }

// packetOf returns the record of a frame, or nil.
func (t *Tracer) packetOf(f *frame.Frame) *packet {
	if !f.Kind.IsTransport() {
		return nil
	}
	p := t.packets[f]
	if p == nil || p.identity != identityOf(f) {
		return nil
	}
	if p.flow != nil && p.flow.ended {
		p.flow, p.hop = nil, nil
	}
	return p
}

// recordFor returns a record to overwrite.
func (t *Tracer) recordFor(f *frame.Frame) *packet {
	p := t.packets[f]
	if p == nil {
		p = new(packet)
		t.packets[f] = p
	}
	return p
}

func (t *Tracer) copied(f, twin *frame.Frame) {
	if p := t.packetOf(f); p != nil {
		*t.recordFor(twin) = *p
	}
}

func (t *Tracer) setAside(f *frame.Frame) {
	if p := t.packetOf(f); p != nil {
		p.setAside = true
	}
}

func (t *Tracer) departed(n *node, e *device.Event) {
	out, wire := n.ports[e.Port], e.Rate.TimeFor(e.Frame.Wire())
	if n.host == nil {
		if p := t.packetOf(e.Frame); p != nil {
			p.waitAt(out, e, wire)
			p.noteMark(out, e.Frame)
			p.leave(out, e, wire)
		}
	} else if e.Frame.Kind.IsTransport() {
		p := t.recordFor(e.Frame)
		*p = packet{identity: identityOf(e.Frame), sentAt: e.Now}
		if e.Frame.IsData() {
			t.send(n, out, p, e, wire)
		}
		if p.flow == nil {
			p.leave(out, e, wire)
		}
	}
	out.busy += wire
}

// pausedShare is the part of a packet's wait for which its port must be paused, for the queue to be the pauses' doing.
const pausedShare = 4

// waitAt covers a packet's wait at the port of a switch, which ends now.
func (p *packet) waitAt(out *port, e *device.Event, wire units.Time) {
	wait := max(0, e.Now-p.at)
	p.hop = nil
	if p.flow != nil {
		p.hop = p.flow.hopAt(out, e.Now, p.step)
		p.hop.waited += wait
	}
	if wait == 0 {
		return
	}
	paused, source := out.pausedSince(e.Frame.Priority, p.at, e.Now)
	switch {
	case paused*pausedShare >= wait:
		paused = wait
		p.last.waited(e.Now, wait, source)
	case p.setAside: // the far node has said that the way beyond it is full
		paused, source = wait, out.farQueue()
		p.last.waited(e.Now, wait, source)
	default:
		p.last.waited(e.Now, wait, Source{out.id, Queue})
	}
	p.setAside = false
	p.pause(source, paused)
	queued := wait - paused
	if p.hop != nil {
		// A packet right behind one of its own flow is late for the reason that that one was.
		if e.Now-p.hop.until < wire {
			queued -= p.inherit(queued)
		}
		p.hop.queued, p.hop.longest = p.hop.queued+queued, max(p.hop.longest, queued)
	}
	if p.again {
		p.waits[results.Recovery] += queued
	} else {
		p.queue(out, queued)
	}
}

func (p *packet) noteMark(out *port, f *frame.Frame) {
	if p.marked || p.flow == nil || f.Flags&(frame.CE|frame.FECN) == 0 {
		return
	}
	p.marked = true
	p.hop.marks++
	p.connection.marked = mark{out, p.flow.ID}
}

// inherit puts up to so much time down to what held the packet before this one, and returns how much.
func (p *packet) inherit(most units.Time) (taken units.Time) {
	for i, state := range heldStates {
		part := min(most-taken, max(0, p.hop.held[i]-p.waits[state]))
		p.waits[state] += part
		taken += part
	}
	return taken
}

// leave covers the time for which a port sends the packet.
func (p *packet) leave(out *port, e *device.Event, wire units.Time) {
	switch {
	case p.again:
		p.waits[results.Recovery] += wire
	case e.Rate < out.nominalRate:
		p.queue(out, wire-out.nominalRate.TimeFor(e.Frame.Wire()))
	default:
		p.travelled += wire
	}
	if e.Rate < out.nominalRate {
		out.slowed(e.Now, e.Rate, 0)
	}
	p.at = e.Now + wire
	if p.flow != nil {
		if p.step == 0 {
			p.hop = p.flow.hopAt(out, e.Now, 0)
		}
		h := p.hop
		h.packets++
		h.busy, h.travelled, h.until = h.busy+wire, h.travelled+wire, p.at
		for i, state := range heldStates {
			h.held[i] = p.waits[state]
		}
	}
	p.last = out
	p.step++
}

func (t *Tracer) arrived(n *node, e *device.Event) {
	p := t.packetOf(e.Frame)
	if p == nil {
		return
	}
	flight := e.Now - p.at
	late := max(0, flight-p.last.delay)
	switch {
	case p.again:
		p.waits[results.Recovery] += max(0, flight) + n.latency
	case e.Retries && late > 2*p.last.delay: // the link's own replay takes a round trip
		p.waits[results.Recovery] += late
		p.travelled += p.last.delay + n.latency
	default:
		p.queue(p.last, late)
		p.late += late
		p.travelled += p.last.delay + n.latency
	}
	if late > p.last.delay && !e.Retries {
		p.last.slowed(e.Now, 0, late)
	}
	p.crossed += flight
	if p.hop != nil {
		p.hop.travelled += flight
	}
	p.at = e.Now + n.latency
}

// released covers the time for which a stage has held a packet. The last switch holds
// what has crossed the fabric to put it in order, and any other hold is for permission to go on.
func (t *Tracer) released(n *node, e *device.Event) {
	p := t.packetOf(e.Frame)
	if p == nil || e.Now <= p.at {
		return
	}
	held, out := e.Now-p.at, n.ports[e.Port]
	state, source := results.Reordering, Source{out.id, Queue}
	if down := t.downlink(e.Frame.Dst); down != nil && (p.last.fromHost || !out.toHost) {
		state, source = results.GrantWait, Source{down.id, Grants}
	}
	if state == results.Reordering && p.flow != nil {
		p.flow.order.longestWait = max(p.flow.order.longestWait, held)
	}
	if p.again {
		state = results.Recovery
	}
	p.waits[state] += held
	p.last.waited(e.Now, held, source)
	p.at = e.Now
}
