package chassis

import (
	"math/bits"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/prefetch"
	"gselab/switchd/units"
)

// NoPort is Frame.In of a frame that this node made.
const NoPort = 0xFFFF

// A port has a lane for each priority, and two that go before them and are never paused.
const (
	// ControlLane keeps the fabric's own messages clear of whatever traffic does.
	ControlLane = frame.Priorities + iota
	// LinkLane carries flow control.
	LinkLane
)

// Lane returns the queue of a port that f waits in. It panics if the kind of f is unknown.
func Lane(f *frame.Frame) uint8 {
	if f.Kind == frame.RoCE { // nearly every frame, so it is spared the table
		return f.Priority
	}
	if lane := f.Kind.Lane(); lane != frame.PriorityLane {
		return uint8(lane)
	}
	return f.Priority
}

// bitOf returns a lane's bit in a mask. The modulus spares the shift a test.
func bitOf(lane uint8) uint16 { return 1 << (lane % 16) }

// byteTimeShift is the fixed point of Port.byteTime.
const byteTimeShift = 16

// Owner is the switch or NIC behind the ports.
type Owner interface {
	// Produce returns the next frame of a priority that was offered, or nil.
	Produce(now units.Time, out *Port, priority uint8) *frame.Frame
	// Departing is told of a frame that starts to leave, while it can still be marked.
	Departing(now units.Time, out *Port, f *frame.Frame)
}

// Arbiter is the port scheduling axis. It is consulted only under contention.
type Arbiter interface {
	// Pick chooses one of the priorities in the mask.
	Pick(port *Port, ready uint8) uint8
	// Charge reports what the picked priority then sent.
	Charge(port *Port, priority uint8, wire units.Bytes)
}

// A strictArbiter always picks the highest of some priorities, and charges them nothing. The port does that without asking.
type strictArbiter interface{ StrictPriorities() uint8 }

// Port owns a link's queues and its serialisation. It chooses the next frame
// only when the wire is free, so that pause and priority act on time.
type Port struct {
	chassis  *Chassis
	freeAt   units.Time
	byteTime units.Time
	// The masks have a bit per lane: frames are queued, the owner has frames
	// to produce, flow control forbids sending.
	backlog, offered, blocked uint16

	Index uint16
	armed bool
	// Up is false without carrier, or while keep-alives go unanswered.
	Up, noCarrier, silent bool
	// Priorities are blocked by flow control, a dedicated connection or the link layer,
	// and those in shed are then discarded. Here they keep a Port to whole cache lines.
	paused, barred, held, shed uint8

	Counters device.PortCounters
	lanes    [LinkLane + 1]lane

	device.Port
	pausedSince units.Time
}

type lane struct {
	frames frame.Queue
	bytes  units.Bytes
}

func (p *Port) init(c *Chassis, index int) {
	p.chassis, p.Port, p.Index, p.Up = c, c.Config.Ports[index], uint16(index), true
	p.setRate(p.Rate)
}

func (p *Port) setRate(rate units.Rate) {
	p.Rate = rate
	const unit = 1 << byteTimeShift
	p.byteTime = p.Rate.TimeFor(unit)
	if p.Rate.BytesIn(p.byteTime) < unit {
		p.byteTime++ // round up: a port never runs above its rate
	}
}

// TimeFor returns how long the port takes for this many wire bytes, up to a few megabytes.
func (p *Port) TimeFor(wire units.Bytes) units.Time {
	return (units.Time(wire)*p.byteTime + 1<<byteTimeShift - 1) >> byteTimeShift
}

// FreeAt returns the earliest that the port takes another frame: when the one on
// the wire has left, unless frames are interleaved.
func (p *Port) FreeAt() units.Time { return p.freeAt }

// Backlog returns how long the port would take to send all that it has.
func (p *Port) Backlog(now units.Time) units.Time {
	busyUntil := p.freeAt
	if drainAt := p.chassis.drainAt; drainAt != nil {
		busyUntil = max(busyUntil, drainAt[p.Index])
	}
	return max(0, busyUntil-now) + units.Time(p.Counters.QueueBytes)*(p.byteTime>>8)>>(byteTimeShift-8)
}

// Queued returns the bytes waiting in one lane.
func (p *Port) Queued(lane uint8) units.Bytes {
	if p.backlog&bitOf(lane) == 0 {
		return 0
	}
	return p.lanes[lane].bytes
}

// Blocked reports whether flow control holds a priority back.
func (p *Port) Blocked(priority uint8) bool { return p.paused>>priority&1 != 0 }

// Send queues f in the lane of its kind.
func (p *Port) Send(now units.Time, f *frame.Frame) { SendIn(p, now, f, Lane(f)) }

// SendIn is Send for a caller that has the frame's Lane already.
func SendIn(p *Port, now units.Time, f *frame.Frame, index uint8) {
	bit := bitOf(index)
	if now >= p.freeAt && !p.armed && (p.backlog|p.offered)&^p.blocked == 0 && bit&p.blocked == 0 {
		if p.chassis.hooks == nil || !p.takenAside(now, f, int(index)) {
			p.transmit(now, f, index)
		}
		return
	}
	if uint16(p.shed)&bit != 0 {
		p.chassis.dispatch.Discard(now, p, f)
		return
	}
	l := &p.lanes[index]
	l.frames.Push(f)
	l.bytes += units.Bytes(f.Size)
	p.backlog |= bit
	p.Counters.QueueBytes += units.Bytes(f.Size)
	p.Counters.RecentPeakQueueBytes = max(p.Counters.RecentPeakQueueBytes, p.Counters.QueueBytes)
	p.awaitWire(now)
}

// Offer says that the owner can produce a frame at this priority. The offer
// stands until Produce returns nil or Withdraw is called.
func (p *Port) Offer(now units.Time, priority uint8) {
	p.offered |= 1 << priority
	p.awaitWire(now)
}

// Withdraw takes an offer back.
func (p *Port) Withdraw(priority uint8) { p.offered &^= 1 << priority }

// Flush empties the queues into discard.
func (p *Port) Flush(discard func(f *frame.Frame)) {
	for p.backlog != 0 {
		discard(p.dequeue(bits.TrailingZeros16(p.backlog)))
	}
}

// awaitWire sets the port's timer if anything can be sent. An idle port has no timer.
func (p *Port) awaitWire(now units.Time) {
	if !p.armed && (p.backlog|p.offered)&^p.blocked != 0 {
		p.armed = true
		p.chassis.world.WakeAt(device.Timer(p.Index), max(now, p.freeAt))
	}
}

func (p *Port) wake(now units.Time) {
	// The port stays armed meanwhile, so that callbacks need not set the timer.
	for now >= p.freeAt {
		ready := (p.backlog | p.offered) &^ p.blocked
		if ready == 0 {
			break
		}
		p.serve(now, ready)
	}
	p.armed = false
	p.awaitWire(now)
}

// serve sends one frame from the ready lanes, or learns that an offer is void.
func (p *Port) serve(now units.Time, ready uint16) {
	index := bits.Len16(ready) - 1
	contended := index < frame.Priorities && ready&(ready-1) != 0
	if strict := uint8(ready) & p.chassis.strict; contended && strict != 0 {
		index, contended = bits.Len8(strict)-1, false
	} else if contended {
		index = int(p.chassis.arbiter.Pick(p, uint8(ready)))
	}
	var f *frame.Frame
	switch {
	case p.backlog&bitOf(uint8(index)) != 0:
		f = p.dequeue(index)
		if p.chassis.hooks != nil && p.takenAside(now, f, index) {
			return
		}
	case index == LinkLane:
		p.chassis.link.Serve(now, p)
		return
	default:
		f = p.chassis.dispatch.Owner.Produce(now, p, uint8(index))
		if f == nil {
			p.Withdraw(uint8(index))
			return
		}
	}
	if contended {
		p.chassis.arbiter.Charge(p, uint8(index), f.Wire())
	}
	p.transmit(now, f, uint8(index))
}

func (p *Port) dequeue(index int) *frame.Frame {
	l := &p.lanes[index]
	f := l.frames.Pop()
	prefetch.Of(l.frames.Head())
	l.bytes -= units.Bytes(f.Size)
	p.Counters.QueueBytes -= units.Bytes(f.Size)
	if l.bytes == 0 {
		p.backlog &^= bitOf(uint8(index))
	}
	return f
}

// LastQueued returns the newest frame of a priority at a port, or nil.
func LastQueued(p *Port, priority uint8) *frame.Frame {
	if l := &p.lanes[priority]; l.bytes > 0 {
		return l.frames.Tail()
	}
	return nil
}

// TakeLast takes that frame back out of its queue.
func TakeLast(p *Port, priority uint8) *frame.Frame {
	l := &p.lanes[priority]
	f := l.frames.PopTail()
	l.bytes -= units.Bytes(f.Size)
	p.Counters.QueueBytes -= units.Bytes(f.Size)
	if l.bytes == 0 {
		p.backlog &^= 1 << priority
	}
	return f
}

func (p *Port) transmit(now units.Time, f *frame.Frame, lane uint8) {
	c, wire := p.chassis, f.Wire()
	p.freeAt = now + p.TimeFor(wire)
	switch {
	case f.IsData() && !f.IsProbe():
		p.Counters.TxDataPackets++
	case f.IsRoCE():
		countSignal(f, &p.Counters.TxCNPs, &p.Counters.TxNAKs)
	case f.Kind.Reply() == frame.Nak:
		p.Counters.TxNAKs++
	}
	if resume := c.onNextSend; resume != nil {
		c.onNextSend = nil
		resume(now)
	}
	if c.link != nil {
		p.handOver(now, f, lane)
		return
	}
	p.countFrame(wire)
	c.dispatch.Owner.Departing(now, p, f)
	if c.hooks != nil {
		c.hooks.departed(c, now, p, f)
	}
	c.world.Send(int(p.Index), f, p.freeAt)
}
