package nic

import (
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/flowcontrol"
	"gselab/switchd/internal/wiring"
	"gselab/switchd/units"
)

// A NIC's receive memory, which matters only when it is slower than its link.
const (
	IntakeMemory = 512 * units.KiB
	intakeXOFF   = IntakeMemory / 4
	intakeXON    = intakeXOFF / 2
)

// intake is what faults and nic.rate do to a NIC. A slow receiver queues data, and when
// that piles up it pauses what is lossless and drops the rest.
type intake struct {
	*chassis.Chassis
	next   chassis.Handler
	flow   flowcontrol.Mechanism
	frames frame.Queue
	bytes  units.Bytes
	full   bool
	freeAt units.Time
	timer  *chassis.Timer
}

func (i *intake) impaired(now units.Time, next chassis.Handler) {
	if i.Impairment.ReceiveRate > 0 && i.timer == nil {
		i.install(next)
	}
	i.drain(now)
}

// install puts the queue before next. A NIC that is never slow has none.
func (i *intake) install(next chassis.Handler) {
	i.next, i.timer = next, i.NewTimer(i.drain)
	chassis.DispatchOf(i.Chassis).Forward = i.receive
	i.Holds(i.frames.Count)
}

func (i *intake) receive(now units.Time, in *chassis.Port, f *frame.Frame) {
	switch {
	case !f.IsData():
		i.next(now, in, f)
	case i.bytes >= IntakeMemory && i.flow.Lossless()>>f.Priority&1 == 0:
		i.Drop(f, in, device.DropBufferFull)
	default:
		i.frames.Push(f)
		i.bytes += units.Bytes(f.Size)
		i.drain(now)
	}
}

func (i *intake) drain(now units.Time) {
	rate := wiring.Slower(i.Impairment.ReceiveRate, i.Settings.NIC.Rate)
	for i.frames.Head() != nil && (i.freeAt <= now || rate == 0) {
		f := i.frames.Pop()
		i.bytes -= units.Bytes(f.Size)
		if rate > 0 {
			i.freeAt = now + rate.TimeFor(f.Wire())
		}
		i.next(now, &i.Ports[f.In], f)
	}
	if i.frames.Head() != nil {
		i.timer.Set(i.freeAt)
	}
	held := i.Impairment.Storm
	i.full = i.bytes > intakeXOFF || i.full && i.bytes > intakeXON
	if i.full {
		held |= i.flow.Lossless()
	}
	i.flow.Hold(now, held)
}
