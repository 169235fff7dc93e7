package grant

import (
	"math/bits"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/mechanisms/gse/message"
	"gselab/switchd/internal/wiring"
	"gselab/switchd/units"
)

// targetBacklog is the queue that an Issuer aims to keep at its port: enough to
// ride out the jitter of a loaded fabric.
const targetBacklog = 4 * units.Microsecond

// Link is the link that an Issuer grants, and what surrounds it.
type Link struct {
	Port *chassis.Port
	Rate units.Rate
	// Queued is the queue for the link. It is nil in a NIC, which cannot see it.
	Queued *units.Bytes
	// SpanOf returns the way between the link and the source of a request or a packet.
	SpanOf func(*frame.Frame) wiring.Span
	// Memory is the packet memory that the link can count on.
	Memory units.Bytes
	// Arbiter shares the grants among priorities.
	Arbiter chassis.Arbiter
	Send    func(now units.Time, grant *frame.Frame)
}

// Issuer grants one link's capacity to the DGSQs that ask for it, in turn.
//
// It paces grants at the link's rate, a little faster or slower as the queue is
// below or above its target. A window bounds what is granted and not yet sent
// on, so the queue is bounded however many sources there are.
type Issuer struct {
	Link
	chassis *chassis.Chassis
	stats   *device.GSECounters

	claims
	// turns holds the claims that may be granted, by priority.
	turns [frame.Priorities]chassis.Turns[*claim]
	ready uint8

	paths []*path
	// longest is the path of the farthest source at work.
	longest *path

	// backlog is the queue that windows leave room for, and target the same where the queue can be seen.
	quantum, backlog, target units.Bytes
	// byteTime is the link's time for a byte, in picoseconds.
	byteTime float64
	// pending is granted and has not arrived.
	pending units.Bytes
	nextAt  units.Time
	timer   *chassis.Timer
}

// NewIssuer returns the issuer of a link.
func NewIssuer(c *chassis.Chassis, l Link) *Issuer {
	i := &Issuer{Link: l, chassis: c, stats: &c.Counters.GSE, quantum: Quantum(c.Settings, c.Hardware)}
	i.byteTime = 8 * float64(units.Second) / float64(l.Rate)
	i.backlog = min(max(2*i.quantum, l.Rate.BytesIn(targetBacklog)), l.Memory/2)
	i.target = i.backlog
	if l.Queued == nil {
		i.Queued, i.target = new(units.Bytes), 0
	}
	i.timer = c.NewTimer(i.issue)
	chassis.KeepTimerWarm(c, i.timer)
	i.claims = claims{byKey: map[uint64]*claim{}, sweeper: c.NewTimer(i.sweep)}
	return i
}

// Request takes in a request, which stays the caller's.
func (i *Issuer) Request(now units.Time, f *frame.Frame) {
	request, repeats := message.RequestOf(f), message.Repeats(f)
	c := i.claimFor(now, f, message.Class(f)%frame.Priorities, request.Generation, request.Has)
	has, want := unwrap(request.Has, c.granted), unwrap(request.Wants, c.granted)
	if c.generation != request.Generation || repeats > 0 && want < c.want {
		i.restart(c, request.Generation, has)
	}
	i.update(c, func() {
		c.want, c.granted = max(c.want, want), max(c.granted, has)
		// A source that no grant reaches would hold the window for good. Its grants are written off, and it gets no new ones.
		c.unreachable = repeats > maxBackoff && has < c.granted
		if c.unreachable {
			i.stats.ReclaimedBytes += c.pending()
			c.arrived = max(c.arrived, c.granted)
		}
	})
	if repeats > 0 && has < c.granted {
		// The source lives, and its grants are lost or slow: keep them until its next request.
		c.activeAt = max(c.activeAt, now+2*(backoff(c.path.timeout, repeats)-c.path.timeout))
		i.grant(now, c, 0)
	}
	i.issue(now)
}

// Arrived is told of each packet from a DGSQ as it joins the link's queue. A
// pushed one comes before its grant, and may come before its request.
func (i *Issuer) Arrived(now units.Time, f *frame.Frame, class uint8) {
	start := f.GSE.Offset - uint32(f.Wire()) + uint32(f.GSE.Placement.Overhead())
	c := i.claimFor(now, f, class, f.GSE.Generation, start)
	if c.generation != f.GSE.Generation {
		if c.busy() {
			return
		}
		i.restart(c, f.GSE.Generation, unwrap(start, c.granted))
	}
	c.activeAt, c.unreachable = now, false
	i.update(c, func() { c.arrived = max(c.arrived, unwrap(f.GSE.Offset, c.arrived)) })
	i.issue(now)
}

// Debit takes link time for bytes that no grant covers, where there is no queue to show them.
func (i *Issuer) Debit(now units.Time, wire units.Bytes) { i.pace(now, float64(wire)) }

func (i *Issuer) pace(now units.Time, bytes float64) {
	i.nextAt = max(i.nextAt, now-units.Time(i.byteTime*float64(i.quantum))) + units.Time(i.byteTime*bytes)
}

// restart hands a claim to a new DGSQ between the same hosts.
func (i *Issuer) restart(c *claim, generation uint8, from units.Bytes) {
	i.update(c, func() { c.want, c.granted, c.arrived = from, from, from })
	c.generation = generation
}

// update changes a claim's totals and keeps all that is derived from them in step.
func (i *Issuer) update(c *claim, change func()) {
	pending, busy := c.pending(), c.busy()
	change()
	more := c.pending() - pending
	i.pending += more
	i.stats.PendingBytes += more
	switch {
	case c.busy() && !busy:
		i.countBusy(c.path, 1)
	case busy && !c.busy():
		i.countBusy(c.path, -1)
	}
	if !c.queued && i.grantable(c) {
		c.queued = true
		i.turns[c.priority].Push(c)
		i.ready |= 1 << c.priority
	}
}

// grantable holds a claim to its share of the window, so that a source whose
// grants are slow to reach it cannot starve the others.
func (i *Issuer) grantable(c *claim) bool {
	return !c.unreachable && c.want > c.granted && c.pending()*units.Bytes(i.busy) < c.path.window
}

func (i *Issuer) issue(now units.Time) {
	for i.ready != 0 {
		switch queued := *i.Queued; {
		case now < i.nextAt:
			i.timer.Set(i.nextAt)
			return
		case i.pending+queued >= i.longest.window:
			if queued > 0 { // otherwise an arrival or the sweep makes room
				i.timer.Set(now + units.Time(i.byteTime*float64(i.quantum)))
			}
			return
		default:
			i.serve(now, queued)
		}
	}
}

func (i *Issuer) serve(now units.Time, queued units.Bytes) {
	priority, contended := uint8(bits.Len8(i.ready)-1), i.ready&(i.ready-1) != 0
	if contended {
		priority = i.Arbiter.Pick(i.Port, i.ready)
	}
	c := i.turns[priority].Pop()
	c.queued = false
	if i.turns[priority].Empty() {
		i.ready &^= 1 << priority
	}
	if !i.grantable(c) {
		return
	}
	amount := c.want - c.granted
	if amount > i.quantum+i.quantum/4 {
		amount = i.quantum
	}
	if contended {
		i.Arbiter.Charge(i.Port, priority, amount)
	}
	// A gain of half per round trip corrects the queue without oscillating.
	i.pace(now, float64(amount)*(1+float64(queued-i.target)/float64(2*i.longest.inRoundTrip+i.target)))
	c.activeAt = max(c.activeAt, now)
	i.update(c, func() { c.granted += amount })
	i.grant(now, c, amount)
}

func (i *Issuer) grant(now units.Time, c *claim, amount units.Bytes) {
	i.stats.Grants++
	i.stats.GrantedBytes += amount
	f := message.NewGrant(i.chassis, c.way, c.priority, amount)
	grant := message.GrantOf(f)
	grant.Limit, grant.Generation, grant.ExtraPush = uint32(c.granted), c.generation, i.extraPush(c)
	i.Send(now, f)
}
