package node

import (
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/units"
)

// cable is a node's end of a link, with the frames that are on their way to it.
type cable struct {
	// The first of frames arrives at dueAt, and each other at the At of the one before
	// it. So a frame's memory is not waited for until its own turn has come.
	frames frame.Queue
	dueAt  units.Time
	delay  units.Time
	// tap is nil on a link that is neither captured nor named by a fault.
	tap *tap
	// far is the other end, if frames can be handed straight to it.
	far  *cable
	node *Node
	port int32
	// share is that of the node, in its side.
	share int32
}

// push takes a frame that arrives after all that are on their way. The sender's worker is nil unless threads are running.
// A cable has one sender, but its node has many, so a worker leaves the node to be told at the end of the window.
func (c *cable) push(f *frame.Frame, at units.Time, sender *worker) {
	switch {
	case c.frames.Head() != nil:
		c.frames.Tail().At = at
	case sender != nil:
		c.dueAt = at
		sender.notices[c.share] = append(sender.notices[c.share], c)
	default:
		c.dueAt = at
		c.notify()
	}
	f.At = units.Never
	c.frames.Push(f)
}

// notify tells the node of the first frame.
func (c *cable) notify() {
	c.node.agenda.Advance(firstArrival+int(c.port), c.dueAt)
	c.node.due.advance(c.dueAt)
}

// tap is what happens to frames at one end of a link. The sending end decides
// what an outage destroys, so a dead link carries nothing and may really be gone.
type tap struct {
	captured bool
	// outages are of the way out, and inbound of the way in.
	outages, inbound Outages
	// doomed counts the frames that the next outage will find on the link.
	doomed int64
	// The device has a carrier unless it has found an outage, or the real link is gone.
	foundDown, unplugged bool
	hazards              []hazard
	drops                int64

	// corruptions and delays act on what arrives.
	corruptions                []hazard
	delays                     []delay
	lastDeparture, lastArrival units.Time
}

// hazard is a fault that picks frames to destroy on a link that is up.
type hazard struct {
	Outage
	reason device.DropReason
	// hits may remember earlier frames only until the node dies: it may restart in a new process.
	hits func(now units.Time, f *frame.Frame) bool
}

func (n *Node) tap(port int) *tap {
	c := &n.cables[port]
	if c.tap == nil {
		c.tap = &tap{}
	}
	return c.tap
}

func (n *Node) addHazard(f Fault, reason device.DropReason, hits func(units.Time, *frame.Frame) bool) {
	t := n.tap(f.Port)
	t.hazards = append(t.hazards, hazard{Outage{f.At, f.Until}, reason, hits})
}

// survives reports whether a frame that starts to leave now will arrive.
func (n *Node) survives(port int, f *frame.Frame, doneAt units.Time) bool {
	if n.booting {
		return false
	}
	c := &n.cables[port]
	t := c.tap
	if t.captured {
		n.captured = append(n.captured, Captured{Port: port, At: n.now, Bytes: n.pool.Encode(nil, f)})
	}
	cutAt := t.outages.next(n.now)
	if cutAt <= n.now {
		n.lose(t, device.DropLinkDown, 1)
		return false
	}
	if n.struck(t, t.hazards, f) {
		return false
	}
	if cutAt <= doneAt+c.delay {
		t.doomed++
		return false
	}
	return true
}

// arrives reports whether the device gets a frame whose last bit comes in now.
func (n *Node) arrives(t *tap, f *frame.Frame) bool {
	// Only a delayed frame can have been overtaken by an outage.
	if len(t.delays) > 0 && t.inbound.next(n.now) <= n.now {
		n.lose(t, device.DropLinkDown, 1)
		return false
	}
	if n.now < n.thawAt {
		n.lose(t, device.DropFrozen, 1)
		return false
	}
	return !n.struck(t, t.corruptions, f)
}

// struck counts a frame under the first hazard that hits it.
func (n *Node) struck(t *tap, hazards []hazard, f *frame.Frame) bool {
	for i := range hazards {
		if h := &hazards[i]; h.At <= n.now && n.now < h.Until && h.hits(n.now, f) {
			n.lose(t, h.reason, 1)
			return true
		}
	}
	return false
}

func (n *Node) lose(t *tap, reason device.DropReason, frames int64) {
	t.drops += frames
	n.drops[reason] += frames
}

// destroy ends a frame that a fault has taken on the link of a port.
func (n *Node) destroy(port int, f *frame.Frame) {
	if trace := n.spec.Trace; trace != nil {
		trace(&device.Event{Kind: device.Lost, Now: n.now, Port: port, Frame: f})
	}
	n.pool.Free(f)
}
