package lanes

import (
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/buffer"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/units"
)

// receiver is the half of credit-based flow control that gives credit; sender is the half that obeys.
//
// Both ends count all that an account has ever carried. The limit is what has
// arrived plus what is free, so each update makes up for any that was lost.
type receiver struct {
	*Lanes
	chassis *chassis.Chassis
	// buffer is nil in a NIC.
	buffer *buffer.Buffer
	stats  *device.CreditCounters
	// states holds accounts() entries per port.
	states []accountState
	// withheld has the priorities for which a NIC gives no credit.
	withheld uint8

	// passing has the frames in a switch's pipeline, of which nextOut is the first unless its credits are zero.
	passing chassis.Turns[inPipeline]
	nextOut inPipeline
	timer   *chassis.Timer
}

type accountState struct {
	// arrived and advertised wrap around.
	arrived, advertised int32
	held, capacity      int32
	// lowWater is the credit left to the peer below which it is sent more.
	lowWater int32
	// spilled is what did not fit in the account's memory: copies, and frames sent while counts were out of step.
	memory, stored, spilled units.Bytes
}

func newReceiver(c *chassis.Chassis, b *buffer.Buffer, l *Lanes) *receiver {
	r := &receiver{Lanes: l, chassis: c, buffer: b, stats: &c.Counters.Credits, states: make([]accountState, 0, len(c.Ports)*l.accounts())}
	own := l.Allot(c.Role, c.Config.Ports, c.BufferSize())
	for _, port := range c.Config.Ports {
		for account := range l.accounts() {
			capacity, lowWater := own.credits(port, account), l.forLineRate(port)
			if l.perFrame || account >= l.count {
				lowWater = capacity
			}
			first := capacity
			if b != nil && startsLate(c, port) {
				first = l.least(account)
			}
			r.states = append(r.states, accountState{advertised: first, capacity: capacity, lowWater: lowWater, memory: own.memory(port, account)})
		}
	}
	s := newSender(c, l)
	c.Handle(frame.Credit, func(now units.Time, in *chassis.Port, f *frame.Frame) {
		switch account := int(f.SrcPort); {
		case account >= l.accounts():
		case f.Opcode == creditTotal:
			r.resync(now, in, account, int32(f.Arg))
		default:
			s.takeLimit(now, in, account, int32(f.Arg), int32(f.GSE.Offset))
		}
		c.Consume(f)
	})
	c.OnArrive(r.arrive)
	if b != nil {
		b.SetAside(own.Memory(c.Config.Ports))
		r.followAdmission()
		c.OnSnapshot(r.countHeld)
		c.NewTimer(r.offerAll).Set(0)
	}
	return r
}

func (r *receiver) countHeld(units.Time) {
	r.stats.Held = 0
	for i := range r.states {
		r.stats.Held += int64(r.states[i].held)
	}
}

func (r *receiver) state(port uint16, account int) *accountState {
	return &r.states[int(port)*r.accounts()+account]
}

func (r *receiver) arrive(now units.Time, in *chassis.Port, f *frame.Frame) {
	if !r.covers(f) {
		return
	}
	account, cost := r.charge(f)
	b := r.state(in.Index, account)
	b.arrived += cost
	switch {
	case r.buffer == nil:
		r.offer(now, in, account)
	case r.timer != nil:
		// It counts as held until just after its admission.
		b.held += cost
		until := now + r.pipeline() + 1
		r.passing.Push(inPipeline{until, in, account, cost})
		r.timer.NoLaterThan(until)
	}
}

func (r *receiver) Lossless() uint8 { return r.controlled }

func (r *receiver) Admit(_ units.Time, f *frame.Frame) bool {
	account, cost := r.charge(f)
	b, size := r.state(f.In, account), r.buffer.Cost(f)
	switch {
	case b.stored+size <= b.memory:
		b.stored += size
		r.buffer.TakeAside(size)
	case r.buffer.TakeShared(size):
		b.spilled += size
	default:
		return false
	}
	b.held += cost
	return true
}

func (r *receiver) Release(now units.Time, f *frame.Frame) {
	account, cost := r.charge(f)
	b, size := r.state(f.In, account), r.buffer.Cost(f)
	shared := min(size, b.spilled)
	b.spilled, b.stored, b.held = b.spilled-shared, b.stored-(size-shared), b.held-cost
	r.buffer.ReturnShared(shared)
	r.buffer.ReturnAside(size - shared)
	r.offer(now, &r.chassis.Ports[f.In], account)
}

func (r *receiver) Hold(now units.Time, priorities uint8) {
	if priorities == r.withheld {
		return
	}
	r.withheld = priorities
	r.offerAll(now)
}
