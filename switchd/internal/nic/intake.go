package nic

import (
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/flowcontrol"
	"gselab/switchd/units"
)

// A NIC's receive memory, which matters only when it is slower than its link.
const (
	intakeMemory = 512 * units.KiB
	intakeXOFF   = intakeMemory / 4
	intakeXON    = intakeXOFF / 2
)

// intake is what faults do to a NIC. A slow receiver queues data, and when
// that piles up it pauses what is lossless and drops the rest.
type intake struct {
	*chassis.Chassis
	ingress *ingress
	flow    flowcontrol.Mechanism
	frames  frame.Queue
	bytes   units.Bytes
	full    bool
	freeAt  units.Time
	timer   *chassis.Timer
}

func (i *intake) impaired(now units.Time) {
	if i.Impairment.ReceiveRate > 0 && i.timer == nil {
		i.timer = i.NewTimer(i.drain)
		chassis.DispatchOf(i.Chassis).Forward = i.receive
		i.Holds(i.frames.Count)
	}
	i.drain(now)
}

func (i *intake) receive(now units.Time, in *chassis.Port, f *frame.Frame) {
	switch {
	case !f.IsData():
		i.ingress.receive(now, in, f)
	case i.bytes >= intakeMemory && i.flow.Lossless()>>f.Priority&1 == 0:
		i.Drop(f, in, device.DropBufferFull)
	default:
		i.frames.Push(f)
		i.bytes += units.Bytes(f.Size)
		i.drain(now)
	}
}

func (i *intake) drain(now units.Time) {
	rate := i.Impairment.ReceiveRate
	for i.frames.Head() != nil && (i.freeAt <= now || rate == 0) {
		f := i.frames.Pop()
		i.bytes -= units.Bytes(f.Size)
		if rate > 0 {
			i.freeAt = now + rate.TimeFor(f.Wire())
		}
		i.ingress.receive(now, &i.Ports[f.In], f)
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
