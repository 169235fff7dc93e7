// Package fec is the receiving side of links with bit errors or forward error
// correction (white paper, section 3.6). It acts on every frame before any other
// mechanism does, and only when one arrives, so an idle link costs no events.
//
//	decoder.go  a frame is lost, or waits for the decoder, or bypasses it
//	errors.go   the errors of the blocks that it lies in are drawn
//	flex.go     FlexFEC counts them, and agrees on a code with the sender
package fec

import (
	"math/rand/v2"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/fec/code"
	"gselab/switchd/units"
)

// decoder serves one port.
type decoder struct {
	chassis *chassis.Chassis
	port    *chassis.Port
	stats   *device.FECCounters
	random  *rand.Rand

	// code is nil on a link without FEC.
	code    *code.Code
	latency units.Time
	blocks
	// flex is nil unless the port chooses its code.
	flex *flex

	// waiting holds frames in order of arrival, each until its At at least.
	waiting frame.Queue
	timer   *chassis.Timer
}

// Plug gives every port of c a decoder.
func Plug(c *chassis.Chassis) {
	decoders := make([]decoder, len(c.Ports))
	random := c.Random("bit errors")
	for i := range decoders {
		d := &decoders[i]
		*d = decoder{chassis: c, port: &c.Ports[i], stats: &c.Counters.FEC, random: random}
		if _, strongest := code.Range(d.port.FEC.Code); strongest != nil {
			d.use(strongest)
			d.timer = c.NewTimer(d.release)
			c.Holds(d.waiting.Count)
		}
		if d.port.FEC.Code == code.Flex {
			d.flex = &flex{wanted: d.code}
		}
	}
	chassis.DispatchOf(c).Decoder = func(now units.Time, in *chassis.Port, f *frame.Frame) { decoders[in.Index].receive(now, f) }
	c.Handle(frame.FECChoice, func(now units.Time, in *chassis.Port, f *frame.Frame) { decoders[in.Index].receiveChoice(now, f) })
	c.OnCarrier(func(_ units.Time, port *chassis.Port) { decoders[port.Index].carrier() })
}

func (d *decoder) use(c *code.Code) {
	if d.code != nil {
		*d.portsUsing(d.code)--
	}
	*d.portsUsing(c)++
	d.code, d.latency = c, c.Latency(d.port.Rate)
	d.blockTime, d.tails = c.BlockTime(d.port.Rate), nil
}

func (d *decoder) portsUsing(c *code.Code) *int64 {
	switch c {
	case code.RS272:
		return &d.stats.RS272Ports
	case code.RS528:
		return &d.stats.RS528Ports
	}
	return &d.stats.RS544Ports
}

func (d *decoder) receive(now units.Time, f *frame.Frame) {
	outcome := d.judge(now, f)
	if d.flex != nil {
		d.negotiate(now)
	}
	switch {
	case outcome == lost:
		d.chassis.Drop(f, d.port, device.DropBitErrors)
	case d.code == nil:
		chassis.Accept(d.chassis, now, d.port, f)
	case outcome == clean && d.port.FEC.Bypass:
		d.stats.BypassedFrames++
		d.hold(f, now+code.CheckTime)
	default:
		d.hold(f, now+d.latency)
	}
}

func (d *decoder) hold(f *frame.Frame, until units.Time) {
	f.At = until
	d.waiting.Push(f)
	d.timer.Set(d.waiting.Head().At)
}

// release looks only at the head, so a frame that bypasses never overtakes.
func (d *decoder) release(now units.Time) {
	for f := d.waiting.Head(); f != nil; f = d.waiting.Head() {
		if f.At > now {
			d.timer.Set(f.At)
			return
		}
		chassis.Accept(d.chassis, now, d.port, d.waiting.Pop())
	}
}

// carrier empties the decoder of a port found down: a pause or a route that
// came out afterwards would undo what the other mechanisms have just reset.
func (d *decoder) carrier() {
	for !d.port.Up && d.waiting.Head() != nil {
		d.chassis.Drop(d.waiting.Pop(), d.port, device.DropLinkDown)
	}
}
