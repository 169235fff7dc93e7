package st

import (
	"slices"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/wiring"
	"gselab/switchd/units"
)

// keptTimeouts is how long memory stays reserved for a silent sender. A live one has given it back by then.
const keptTimeouts = 3

// reservation is what one peer may send to this host at one priority.
type reservation struct {
	lane
	// asked, used and waived are the sender's totals. Memory is reserved from freed up to cleared.
	asked, used, waived, freed, cleared uint32
	// path is the source port of the last request.
	epoch, path uint16
	queued      bool
	timeout     units.Time
	// activeAt is the time of the last progress, and arrivalsThen the host's arrivals by that time.
	activeAt     units.Time
	arrivalsThen int64
}

func (r *reservation) held() int32 { return ahead(r.cleared, r.freed) }
func (r *reservation) open() bool  { return ahead(r.asked, r.freed) > 0 }

// reservations share out the receive memory, which is counted in packets.
type reservations struct {
	reservationOf map[lane]*reservation
	// reserving has them all, in an order that repeats from run to run.
	reserving []*reservation
	spare     chassis.Spares[reservation]
	// pools is indexed by priority: each has a memory of its own, so that a short message need not wait for a bulk transfer's.
	pools [frame.Priorities]pool

	block     int32
	memory    int64
	arrivals  int64
	arrivedAt units.Time
}

type pool struct {
	// line has the reservations that wait for a block.
	line chassis.Turns[*reservation]
	// sharers counts those that are open.
	reserved, sharers int64
}

func (g *scheduledTransfer) takeRequest(now units.Time, f *frame.Frame) {
	r := g.reservationFor(now, f)
	fields := scheduleView.Of(f)
	asked, used, waived := fields.total, fields.used, f.Arg
	if ahead(asked, r.asked) < 0 || ahead(used, r.used) < 0 || ahead(waived, r.waived) < 0 {
		return // overtaken by a later one
	}
	if used != r.used {
		g.touch(now, r)
	}
	g.update(r, func() {
		r.freed += waived - r.waived
		if ahead(used, r.cleared) > 0 {
			r.cleared = used
		}
		r.asked, r.used, r.waived, r.path = asked, used, waived, f.SrcPort
	})
	before := r.cleared
	g.clear(now, &g.pools[r.priority])
	switch {
	case f.Flags&frame.AckRequest == 0 || r.cleared != before:
	case r.cleared != used: // the Clear_To_Send was lost
		g.touch(now, r)
		g.answer(now, r, opClearToSend)
	default:
		g.answer(now, r, opRequestAnswer)
	}
}

// reservationFor starts a new reservation where the request says that its sender stands.
func (g *scheduledTransfer) reservationFor(now units.Time, f *frame.Frame) *reservation {
	fields := scheduleView.Of(f)
	l, used := lane{f.Src, fields.priority % frame.Priorities}, fields.used
	r := g.reservationOf[l]
	switch {
	case r == nil:
		r = g.spare.Take()
		g.reservationOf[l], g.reserving = r, append(g.reserving, r)
		g.sweepSoon(now)
		g.suitMemory(f.Src)
	case r.epoch != fields.epoch:
		g.cancel(r)
	default:
		return r
	}
	*r = reservation{lane: l, asked: used, used: used, waived: f.Arg, freed: used, cleared: used}
	r.epoch, r.timeout = fields.epoch, g.timeout(f.Src)
	g.touch(now, r)
	return r
}

// suitMemory makes the default memory cover all links for two round trips to the
// farthest sender so far, and a block at either end. The second is for queues on the way.
func (g *scheduledTransfer) suitMemory(sender uint32) {
	if s := g.nic.Settings; s.ST.Memory == 0 {
		g.memory = max(g.memory, int64(memoryFor(g.nic.Config, sender)/s.NIC.Payload))
	}
}

// memoryFor returns the default memory that a host needs for a sender, in whole packets.
func memoryFor(c *device.Config, sender uint32) units.Bytes {
	payload, underWay := c.Settings.NIC.Payload, wiring.Rate(c.Ports).BytesIn(2*wiring.ToHost(c, sender).RoundTrip)
	return (underWay/payload + 2*(c.Settings.ST.Block/payload)) * payload
}

func (g *scheduledTransfer) touch(now units.Time, r *reservation) {
	r.activeAt, r.arrivalsThen = now, g.arrivals
}

// arrived frees a packet's buffer, as the application takes the bytes at once.
func (g *scheduledTransfer) arrived(now units.Time, f *frame.Frame) {
	g.arrivals, g.arrivedAt = g.arrivals+1, now
	g.Release(now, f.Src, f.Priority)
}

// Release implements nic.ScheduledAdmission.
func (g *scheduledTransfer) Release(now units.Time, src uint32, priority uint8) {
	if r := g.reservationOf[lane{src, priority}]; r != nil {
		g.touch(now, r)
		g.update(r, func() { r.freed++ })
		g.clear(now, &g.pools[r.priority])
	}
}

// update changes a reservation's totals and keeps all that is derived from them in step.
func (g *scheduledTransfer) update(r *reservation, change func()) {
	g.count(r, -1)
	change()
	if r.held() < 0 { // what was taken for lost has come after all
		r.freed = r.cleared
	}
	g.count(r, 1)
	g.stats.PeakReservedBytes = max(g.stats.PeakReservedBytes, g.stats.ReservedBytes)
	if !r.queued && g.deserves(r) {
		r.queued = true
		g.pools[r.priority].line.Push(r)
	}
}

func (g *scheduledTransfer) count(r *reservation, sign int64) {
	p, held := &g.pools[r.priority], sign*int64(r.held())
	p.reserved += held
	g.stats.ReservedBytes += units.Bytes(held) * g.nic.Settings.NIC.Payload
	if r.open() {
		p.sharers += sign
	}
}

// deserves holds a sender to its share of the memory, so that a slow one cannot gather all of it.
func (g *scheduledTransfer) deserves(r *reservation) bool {
	return r.asked != r.cleared && int64(r.held())*g.pools[r.priority].sharers < g.memory
}

// clear gives out a block to each sender in turn, while there is memory for one.
func (g *scheduledTransfer) clear(now units.Time, p *pool) {
	for !p.line.Empty() && p.reserved+int64(g.block) <= g.memory {
		r := p.line.Pop()
		r.queued = false
		if !g.deserves(r) {
			continue
		}
		g.touch(now, r)
		g.update(r, func() { r.cleared += uint32(min(g.block, ahead(r.asked, r.cleared))) })
		g.stats.Clears++
		g.answer(now, r, opClearToSend)
	}
}

func (g *scheduledTransfer) answer(now units.Time, r *reservation, opcode uint8) {
	f := g.message(opcode, r.lane, r.path)
	fields := scheduleView.Of(f)
	fields.epoch, fields.total = r.epoch, r.cleared
	g.nic.SendControl(now, f)
}

func (g *scheduledTransfer) cancel(r *reservation) {
	g.update(r, func() { r.asked, r.freed = r.cleared, r.cleared })
	if r.queued {
		g.pools[r.priority].line.Remove(r)
	}
}

// sweepReservations frees the memory of packets that were sent and have not
// come, and forgets senders that have finished or are gone. A late packet may
// only be queued behind others, so it is awaited while a memory's worth may be ahead of it.
func (g *scheduledTransfer) sweepReservations(now units.Time) {
	g.reserving = slices.DeleteFunc(g.reserving, func(r *reservation) bool {
		queueing := now < g.arrivedAt+r.timeout && g.arrivals-r.arrivalsThen <= g.memory
		if now < r.activeAt+r.timeout || queueing && r.held() > 0 {
			return false
		}
		if ahead(r.used, r.freed) > 0 {
			g.update(r, func() { r.freed = r.used })
		}
		if now < r.activeAt+keptTimeouts*r.timeout || r.queued && r.held() == 0 {
			return false
		}
		g.cancel(r)
		delete(g.reservationOf, r.lane)
		g.spare.Keep(r)
		return true
	})
	for i := range g.pools {
		g.clear(now, &g.pools[i])
	}
}
