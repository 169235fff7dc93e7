package nic

import (
	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/units"
)

// Admission decides, per destination, when a NIC's packets may go. A mechanism of
// any axis may bring one. It calls Resume when a closed way may have opened.
type Admission interface {
	// Demand announces wire bytes that want to go, or takes them back if negative.
	// Every packet is announced before Open is asked about it.
	Demand(now units.Time, dst uint32, priority uint8, more units.Bytes)
	Admits(dst uint32, priority uint8, wire units.Bytes) bool
	// Pass is told of a packet that goes, and may add a header.
	Sent(now units.Time, f *frame.Frame)
	// Receive sees every frame for this NIC first. The frame stays the NIC's.
	Receive(now units.Time, f *frame.Frame)
}

// passes reports whether the gate lets the queue pair's next packet go, and
// otherwise makes it wait for Resume.
func (n *NIC) passes(now units.Time, q *sender) bool {
	if wire, cleared := n.demand(now, q); cleared && n.gate.Admits(q.peer, q.priority, wire) {
		q.announced -= wire
		return true
	}
	if !q.awaited && !q.answers() { // a resend that gets no grant counts towards the retry limit
		n.await(now, q)
	}
	waiting := n.gated[q.peer]
	if waiting == nil {
		waiting = new(chassis.Turns[*sender])
		n.gated[q.peer] = waiting
	}
	waiting.Push(q)
	q.waiting = itsGate
	return false
}

// demand sees to it that the gate knows of the next packet. It returns its size, and whether a ScheduledAdmission lets it go.
func (n *NIC) demand(now units.Time, q *sender) (wire units.Bytes, cleared bool) {
	if q.probe.due {
		wire = n.probeWire()
		n.announce(now, q, max(q.announced, wire))
		return wire, true
	}
	next := q.recovery.Next(&q.window)
	wire = n.wireOf(q, next)
	if q.announced < wire { // a new message, or more to resend than was foreseen
		n.announce(now, q, n.wireFrom(q, next))
	}
	return wire, n.booker == nil || n.cleared(now, q, next)
}

// announce brings the gate's idea of what a queue pair has to send up to date.
func (n *NIC) announce(now units.Time, q *sender, wire units.Bytes) {
	if more := wire - q.announced; n.gate != nil && more != 0 {
		q.announced = wire
		n.gate.Demand(now, q.peer, q.priority, more)
	}
	if n.booker != nil && wire == 0 {
		n.unbook(now, q)
	}
}

// Resume lets the queue pairs to a destination try the gate again.
func (n *NIC) Resume(now units.Time, dst uint32) {
	for waiting := n.gated[dst]; waiting != nil && !waiting.Empty(); {
		q := waiting.Pop()
		q.waiting = nothing
		n.schedule(now, q)
	}
}

// SendControl sends a gate's message towards the host in its Dst.
func (n *NIC) SendControl(now units.Time, f *frame.Frame) {
	n.portTo(now, f.Dst, f.SrcPort).Send(now, f)
}

// gates are several in a row, each of which is told everything.
type gates []Admission

func (n *NIC) newGate(builders []func(*NIC) Admission) Admission {
	var row gates
	for _, build := range builders {
		g := build(n)
		if b, books := g.(ScheduledAdmission); books {
			n.startBookings(b)
			g = bookedGate{g, n}
		}
		row = append(row, g)
	}
	if len(row) == 1 {
		return row[0]
	}
	return row
}

func (row gates) Demand(now units.Time, dst uint32, priority uint8, more units.Bytes) {
	for _, g := range row {
		g.Demand(now, dst, priority, more)
	}
}

func (row gates) Admits(dst uint32, priority uint8, wire units.Bytes) bool {
	for _, g := range row {
		if !g.Admits(dst, priority, wire) {
			return false
		}
	}
	return true
}

func (row gates) Sent(now units.Time, f *frame.Frame) {
	for _, g := range row {
		g.Sent(now, f)
	}
}

func (row gates) Receive(now units.Time, f *frame.Frame) {
	for _, g := range row {
		g.Receive(now, f)
	}
}
