package trace

import (
	"gselab/orchestrator/internal/run/results"
	"gselab/switchd/frame"
	"gselab/switchd/units"
)

func (t *Tracer) copied(e *event) {
	if p := t.packets.of(e); p != nil {
		*t.packets.recordFor(e.twin, e) = *p
	}
}

func (t *Tracer) setAside(e *event) {
	if p := t.packets.of(e); p != nil {
		p.hold = byHoldQueue
	}
}

// wireTime is within a picosecond of Rate.TimeFor, and quicker.
func wireTime(f *frame.Frame, rate units.Rate) units.Time {
	return units.Time(float64(f.Wire()) * (8 * float64(units.Second)) / float64(rate))
}

func (t *Tracer) departed(n *node, e *event) {
	out := &n.ports[e.Port]
	wire := wireTime(&e.Frame, e.Rate)
	if n.host != nil {
		t.leaveHost(n, out, e, wire)
	} else if p := t.packets.of(e); p != nil {
		queued, source := p.waitAt(out, e, wire)
		if !p.marked && p.flow != nil && e.Frame.Flags&(frame.CE|frame.FECN) != 0 {
			p.mark(source)
		}
		p.leave(out, e, wire, queued)
	}
	out.carry(&e.Frame, e.Now, wire)
}

// pausedShare is the part of a packet's wait for which its port must be paused, for the queue to be the pauses' doing.
const pausedShare = 4

// waitAt covers a packet's wait at the port of a switch, which ends now.
// It returns the part that was queueing, and the source of the queue: the port itself, or that of its pauses.
func (p *packet) waitAt(out *port, e *event, wire units.Time) (queued units.Time, source Source) {
	wait, source := max(0, e.Now-p.at), Source{out.id, Queue}
	built, builder := out.builtByPauses(e.Frame.Priority, e.Now, wait)
	if wait == 0 {
		return 0, source
	}
	paused, pauser := out.pausedSince(e.Frame.Priority, p.at, e.Now)
	switch {
	case paused*pausedShare >= wait:
		paused, source = wait, pauser
	case built > paused:
		paused, pauser = built, builder
		if 2*built > wait {
			source = builder
		}
	case p.hold == byHoldQueue: // the far node has said that the way beyond it is full
		paused, pauser = wait, out.farQueue()
		source = pauser
	}
	p.in.waited(e.Now, wait, source)
	p.pause(pauser, paused)
	if paused > 0 && p.flow != nil {
		p.flow.pauses.add(pauser, paused)
	}
	queued = wait - paused
	if p.hold == byStage && p.flow == out.released.flow && e.Now-out.released.until < wire*units.Time(p.weight) {
		queued -= p.inherit(&out.released, queued)
	}
	p.queue(out, queued)
	return queued, source
}

// mark notes the first mark on a packet, which a queue with this source has made.
func (p *packet) mark(source Source) {
	p.marked, p.connection.marked = true, mark{source, p.flow.ID, true}
	if p.flow.marks == nil {
		p.flow.marks = map[Source]int{}
	}
	p.flow.marks[source] += int(p.weight)
}

// heldStates are those in which a stage holds packets, and then lets many go at once.
var heldStates = [...]results.State{results.GrantWait, results.Reordering}

// release is the last packet to leave a port that a stage had let go, and what stages had held it.
type release struct {
	flow  *flow
	until units.Time
	held  [len(heldStates)]units.Time
}

// inherit is for a packet right behind one of its own flow, which is late for the reason that that one was.
// It puts up to so much time down to that, and returns how much.
func (p *packet) inherit(before *release, most units.Time) (taken units.Time) {
	for i, state := range heldStates {
		part := min(most-taken, max(0, before.held[i]-p.waited(state)))
		p.wait(state, part)
		taken += part
	}
	return taken
}

// leave covers a packet's way from a port at which it has queued so long, until it can wait in the next node.
func (p *packet) leave(out *port, e *event, wire, queued units.Time) {
	if e.Rate < out.nominalRate {
		out.slowed(e.Now, e.Rate, 0)
		if !p.again {
			p.queue(out, wire-out.nominalRate.TimeFor(e.Frame.Wire()))
		}
	}
	if p.again {
		p.wait(results.Recovery, wire+out.delay+out.farLatency)
	}
	if p.flow != nil {
		p.count(out, e, wire, queued)
	}
	if p.hold == byStage {
		out.released.flow, out.released.until = p.flow, e.Now+wire
		for i, state := range heldStates {
			out.released.held[i] = p.waited(state)
		}
	}
	p.at, p.crossed = e.Now+wire+out.delay+out.farLatency, p.crossed+brief(out.delay)
	p.in, p.hold = out.reverse, 0
	p.step++
}

// count adds a packet that leaves a port to what its flow knows of that.
func (p *packet) count(out *port, e *event, wire, queued units.Time) {
	h := p.flow.hops.at(out, e.Now, p.step)
	weight := units.Time(p.weight)
	if p.step == 0 {
		weight = 1
	}
	h.packets += int32(weight)
	h.busy, h.until = h.busy+weight*wire, e.Now+wire
	h.waited, h.queued, h.longest = h.waited+weight*max(0, e.Now-p.at), h.queued+weight*queued, max(h.longest, queued)
}

// arrived covers the time by which a frame is later than leave has foreseen.
func (t *Tracer) arrived(e *event) {
	p := t.packets.of(e)
	if p == nil {
		return
	}
	by := p.in.reverse
	late := e.Now + by.farLatency - p.at
	p.at += late
	if late <= 0 {
		return
	}
	p.crossed += brief(late)
	if p.flow != nil {
		p.flow.hops.at(by, e.Now, p.step-1).late += late
	}
	switch {
	case e.Retries && late > 2*by.delay: // the link's own replay takes a round trip
		p.wait(results.Recovery, late)
		return
	case !e.Retries && late > by.delay:
		by.slowed(e.Now, 0, late)
	}
	p.queue(by, late)
	p.late += brief(late)
}

// released covers the time for which a stage has held a packet. The last switch holds
// what has crossed the fabric to put it in order, and any other hold is for permission to go on.
func (t *Tracer) released(n *node, e *event) {
	p := t.packets.of(e)
	if p == nil {
		return
	}
	p.hold = byStage
	held, out := e.Now-p.at, &n.ports[e.Port]
	if held <= 0 {
		return
	}
	state, source := results.Reordering, Source{out.id, Queue}
	if down := t.downlink(e.Frame.Dst); down != nil && (p.in.toHost || !out.toHost) {
		state, source = results.GrantWait, Source{down.id, Grants}
	} else if p.flow != nil {
		p.flow.order.longestWait = max(p.flow.order.longestWait, held)
	}
	if p.again {
		state = results.Recovery
	}
	p.wait(state, held)
	p.in.waited(e.Now, held, source)
	p.at = e.Now
}
