package trace

import (
	"slices"

	"gselab/orchestrator/internal/run/results"
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/units"
)

// sender is a flow's packets at one port of a host. Its trail ends when the last of them had left.
type sender struct {
	trail
	port *port
	// busy is port.busy at the trail's end, and hostBusy host.busy.
	busy, hostBusy units.Time
	// ideal is the part of the trail that skipIdeal has accounted for.
	ideal units.Time
	// key is that of the connection of the last packet.
	key        connectionKey
	connection *connection
}

type connectionKey struct {
	from, to uint32
	number   uint32
	answers  bool
}

// connection is what passes from one message to the next, or from a request to its answer.
type connection struct {
	// sender used it last.
	sender *sender
	fetch  *flow
	// marked is where its packets last met congestion, which may slow its later messages too.
	marked mark
}

// mark is a queue that marked a packet of a flow, if one is set.
type mark struct {
	source Source
	flow   int
	set    bool
}

func (t *Tracer) connectionOf(key connectionKey) *connection {
	c := t.connections[key]
	if c == nil {
		c = new(connection)
		t.connections[key] = c
	}
	return c
}

// identify returns the flow of a data frame that leaves a host, or nil, and what is known of the packet.
func (t *Tracer) identify(n *node, e *event) (*flow, device.Packet) {
	h, f := n.host, &e.Frame
	if h.produced != e.original {
		return t.guess(n, f)
	}
	h.produced = nil
	if !h.explanation.Answers {
		return h.flowOf(h.explanation.Message), h.explanation
	}
	if c := t.connections[connectionKey{from: f.Dst, to: n.id, number: h.explanation.Connection}]; c != nil {
		return c.fetch, h.explanation
	}
	return nil, h.explanation
}

// guess is identify for a transport that does not explain its frames.
func (t *Tracer) guess(n *node, f *frame.Frame) (*flow, device.Packet) {
	var found *flow
	if p := t.underWay[Hosts{n.id, f.Dst}]; p != nil {
		found = p.next()
	} else if copies := n.host.copies; int(f.Dst) >= len(t.nodes) && len(copies) > 0 { // a multicast group
		found = copies[max(0, slices.IndexFunc(copies, func(f *flow) bool { return f.fresh < f.Size }))]
	}
	return found, device.Packet{Again: found != nil && found.fresh >= found.Size}
}

// owesReply reports whether a flow from a peer has all but arrived at a host.
func (t *Tracer) owesReply(n *node, peer uint32) bool {
	if n.host.unanswered == 0 {
		return false
	}
	p := t.underWay[Hosts{peer, n.id}]
	return p != nil && p.unanswered > 0
}

// leaveHost begins to follow a frame, unless it is a reply that ends no flow.
func (t *Tracer) leaveHost(n *node, out *port, e *event, wire units.Time) {
	f := &e.Frame
	if !f.Kind.IsTransport() {
		return
	}
	if !f.IsData() && !t.owesReply(n, f.Dst) {
		t.packets.forget(e)
		return
	}
	p := t.packets.recordFor(e.original, e)
	*p = packet{identity: identityOf(f), at: e.Now, sentAt: e.Now, weight: 1}
	var s *sender
	if f.IsData() {
		s = t.send(n, out, p, e)
		n.host.busy += t.timeAtHostRate(f)
		if t.sampler.used {
			t.packets.setPassedOver(e.original, p.weight == 0)
		}
	}
	p.leave(out, e, wire, 0)
	if s == nil {
		return
	}
	s.at, s.busy, s.hostBusy = e.Now+wire, out.busy+wire, n.host.busy
	s.queue(out, units.Time(p.queued))
	if p.again {
		s.waits[results.Recovery] += wire
	}
}

// send gives a packet that starts to leave a host the trail of its flow so far. It returns its sender, or nil if it has no flow.
func (t *Tracer) send(n *node, out *port, p *packet, e *event) *sender {
	f, about := t.identify(n, e)
	if f == nil || f.ended {
		return nil
	}
	s, first := f.senderAt(out, t.nic.Latency)
	if key := (connectionKey{n.id, e.Frame.Dst, about.Connection, about.Answers}); first || key != s.key {
		c := t.connectionOf(key)
		if first && c.sender != nil {
			s.waitFor(c.sender, e.Now)
		}
		s.key, s.connection, c.sender = key, c, s
		if f.Operation.Fetches() && n.id == f.Dst {
			c.fetch = f
		}
	}
	switch {
	case about.Again && t.unordered:
		s.awaitLoss(&about)
		t.awaitTurn(s, f, &about, n.host.hold, e, first)
	case about.Again && e.Frame.IsProbe() && f.isUnharmed(): // its reply is only late, so the wait is for the window
		t.awaitTurn(s, f, &about, n.host.hold, e, first)
	case about.Again:
		t.awaitResend(s, f, &about, e)
	default:
		if f.Rate > 0 || t.nic.Rate > 0 {
			t.skipIdeal(s, f, e)
		}
		t.awaitTurn(s, f, &about, n.host.hold, e, first)
		f.fresh += units.Bytes(e.Frame.Payload)
	}
	f.packets++
	f.lastSent = e.Now
	p.flow, p.again, p.number, p.connection = f, about.Again, uint32(f.packets), s.connection
	if t.sampler.passesOver(f, &e.Frame, about.Again) {
		p.weight = 0
		f.passedOver++
		return s
	}
	p.weight, f.passedOver = 1+f.passedOver, 0
	p.carry(&s.trail)
	return s
}

func (f *flow) senderAt(out *port, latency units.Time) (_ *sender, first bool) {
	for _, s := range f.senders {
		if s.port == out {
			return s, false
		}
	}
	s := &sender{port: out, trail: trail{at: f.start + latency}}
	if f.asked != nil {
		s.trail = *f.asked
	}
	f.senders = append(f.senders, s)
	return s, true
}

// waitFor covers the wait for the message before this one on its connection. That would have been done
// sooner by what it has waited, so as much of this wait has the same causes. The rest is sharing.
func (s *sender) waitFor(earlier *sender, now units.Time) {
	until := min(earlier.at, now)
	if until <= s.at {
		return
	}
	left := until - s.at
	share := float64(left) / float64(max(earlier.waits.Sum(), left))
	for state, time := range earlier.waits {
		part := min(left, units.Time(share*float64(time)))
		s.waits[state] += part
		left -= part
	}
	s.waits[results.Sharing] += left
	s.pauser.add(earlier.pauser.leader, units.Time(share*float64(earlier.pauser.lead)))
	s.at = until
}

// awaitTurn splits the gap before a packet. Where two things held it back at once, the first here counts.
func (t *Tracer) awaitTurn(s *sender, f *flow, about *device.Packet, hold device.Hold, e *event, first bool) {
	from, left := s.at, e.Now-s.at
	if left <= 0 {
		return
	}
	take := func(most units.Time) units.Time {
		part := min(left, max(0, most))
		left -= part
		return part
	}
	left -= t.awaitResume(s, f, e)
	s.waits[results.RateLimited] += take(about.PacedUntil - from)
	switch held := take(about.AdmittedAt - from); hold {
	case device.ForGrant:
		s.waits[results.GrantWait] += held
	case device.ForRate:
		s.waits[results.RateLimited] += held
	case device.ForPause:
		s.pause(s.port.farQueue(), held)
	}
	if first {
		s.waits[results.Sharing] += left
		return
	}
	s.waits[results.Sharing] += take(max(s.port.busy-s.busy, e.node.host.busy-s.hostBusy))
	if left > 0 && len(t.faults) > 0 {
		s.pause(Source{s.port.id, Peer}, take(t.stoppedFor(e.node.id, s.port, from, e.Now)))
	}
	// The link was idle, and nothing else held it back, so its window was shut.
	s.waits[results.RateLimited] += left
}

// awaitResume covers the part of the gap before a packet in which its port was paused, and returns its length.
func (t *Tracer) awaitResume(s *sender, f *flow, e *event) units.Time {
	paused, source := s.port.pausedSince(e.Frame.Priority, s.at, e.Now)
	if paused == 0 {
		return 0
	}
	// A switch pauses a host whose packets wait for grants. That is no other wait than theirs.
	if down := t.downlink(f.Dst); down != nil && source == (Source{down.id, Grants}) {
		s.waits[results.GrantWait] += paused
	} else {
		s.pause(source, paused)
	}
	return paused
}

// awaitLoss covers the gap before an unordered transport knew that it had a packet to send again.
// From then on, that waits for its turn like a new one.
func (s *sender) awaitLoss(about *device.Packet) {
	s.silence = max(s.silence, about.TimedOutAt-s.at)
	if known := max(about.IdleUntil, about.TimedOutAt); known > s.at {
		s.waits[results.Recovery] += known - s.at
		s.at = known
	}
}

// awaitResend covers the gap before a packet that is sent again.
func (t *Tracer) awaitResend(s *sender, f *flow, about *device.Packet, e *event) {
	// Until the last packet that counted had arrived, the loss cost nothing but that packet's trip.
	if a := &f.arrival; a.at > s.at && a.at <= e.Now && about.PacedUntil < a.at && a.sentAt < s.at {
		silence := s.silence
		s.trail = a.trail()
		if !a.again {
			s.waits[results.Recovery] += units.Time(a.crossed)
		}
		s.silence = max(s.silence, silence)
	}
	gap := max(0, e.Now-s.at)
	paused := t.awaitResume(s, f, e)
	s.waits[results.Recovery] += gap - paused
	if about.PacedUntil <= s.at && about.AdmittedAt <= s.at {
		s.silence = max(s.silence, gap-paused)
	}
}
