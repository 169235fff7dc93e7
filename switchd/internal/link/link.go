// Package link is the layer between a port's lanes and its wire, for the
// fabrics that resend or interleave frames on each link.
//
//	link.go        a frame leaves its lane
//	interleave.go  it shares the wire with those of other virtual channels
//	sender.go      it is numbered as it ends, and kept until it is confirmed
//	receiver.go    the far end takes frames in order, and confirms them or asks again
//	terms.go       the sizes and times that suit a link
package link

import (
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/units"
)

// heldLanes are all but flow control's.
const heldLanes = 1<<chassis.LinkLane - 1

type layer []end

// end is one port's end of its link.
type end struct {
	chassis *chassis.Chassis
	port    *chassis.Port
	stats   *device.LinkCounters

	channels channels
	sender   sender
	receiver receiver
}

// Plug gives c the link layer that its Hardware calls for, unless it has it.
// Its virtual channels are the lanes that credits are given for.
func Plug(c *chassis.Chassis) {
	if _, plugged := chassis.LinkOf(c).(layer); plugged {
		return
	}
	var channelOf [frame.Priorities]uint8
	if c.Interleaves {
		for priority, lane := range c.Settings.Credits.Lanes {
			channelOf[priority] = uint8(lane % Channels)
		}
	}
	l, lanes := make(layer, len(c.Ports)), newChannelMap(channelOf)
	for i := range l {
		e := &l[i]
		e.chassis, e.port, e.stats = c, &c.Ports[i], &c.Counters.Link
		if c.Interleaves {
			e.channels = channels{channelMap: lanes, size: c.Settings.Micropackets.Size, timer: c.NewTimer(e.finish)}
		}
		if c.Retries {
			e.sender = sender{inStep: true, capacity: Buffer(c.Settings, &e.port.Port), timer: c.NewTimer(e.expire)}
			e.receiver.timer = c.NewTimer(e.confirm)
		}
	}
	c.SetLink(l)
	c.Holds(l.held)
	c.OnCarrier(func(now units.Time, port *chassis.Port) { l[port.Index].carrier(now) })
}

func (l layer) held() (frames int) {
	for i := range l {
		frames += l[i].channels.active + l[i].channels.behind.Count() + l[i].sender.sent.Count() + l[i].sender.unsent.Count()
	}
	return frames
}

// Transmit implements chassis.Link.
func (l layer) Transmit(now units.Time, out *chassis.Port, f *frame.Frame, lane uint8) {
	e := &l[out.Index]
	switch c := &e.channels; {
	case e.chassis.Interleaves && lane != chassis.LinkLane:
		e.begin(now, f, lane)
	case tellsTotal(f) && (c.active > 0 || c.behind.Head() != nil):
		c.behind.Push(f)
	default:
		e.send(now, f, 0)
	}
	e.settle(now)
}

// Serve implements chassis.Link.
func (l layer) Serve(now units.Time, out *chassis.Port) {
	e := &l[out.Index]
	switch {
	case e.receiver.due:
		e.emit(now, e.reply(), 0)
	case e.sender.askDue:
		e.emit(now, e.ask(), 0)
	case e.sender.unsent.Head() != nil:
		e.emit(now, e.resend(), 0)
	default:
		e.send(now, e.channels.behind.Pop(), 0)
	}
	e.settle(now)
}

// Receive implements chassis.Link.
func (l layer) Receive(now units.Time, in *chassis.Port, f *frame.Frame) (passes bool) {
	e := &l[in.Index]
	switch {
	case !e.chassis.Retries:
		return true
	case f.Flags&frame.Sequenced != 0:
		return e.take(now, f)
	case f.Kind != frame.LinkAck:
		return true
	case f.Opcode == opRestart:
		e.restart(ackView.Of(f).epoch)
	default:
		e.takeAck(now, ackView.Of(f).epoch, uint16(f.Arg), f.Opcode == opNAK)
	}
	e.chassis.Consume(f)
	e.settle(now)
	return false
}

// send emits a frame for the first time, unless it has to wait for a replay.
func (e *end) send(now units.Time, f *frame.Frame, gone units.Bytes) {
	f = e.number(now, f)
	if f != nil {
		e.emit(now, f, gone)
	}
}

// emit gives the wire to the bytes of f that have not gone yet, as soon as no micropacket is on it.
func (e *end) emit(now units.Time, f *frame.Frame, gone units.Bytes) {
	doneAt := e.channels.advance(now) + e.port.TimeFor(f.Wire()-gone)
	e.channels.since = doneAt
	if f.Flags&frame.Sequenced != 0 {
		f = e.keep(f, doneAt)
	}
	e.port.Emit(now, f, doneAt)
}

// settle tells the port what follows from any change of state.
func (e *end) settle(now units.Time) {
	held, total := e.channels.busyLanes, e.channels.behind.Head() != nil
	if total || e.sender.full() {
		held = heldLanes
	}
	e.port.Hold(now, held)
	e.port.Claim(now, e.receiver.due || e.sender.askDue || e.sender.unsent.Head() != nil || total && e.channels.active == 0)
	freeAt := e.channels.advance(now)
	e.port.DrainsAt(freeAt + e.port.Rate.TimeFor(e.channels.bytes+e.sender.unsentBytes))
	if e.chassis.Interleaves {
		e.plan()
	}
}
