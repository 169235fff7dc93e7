package fec

import (
	"slices"

	"gselab/switchd/frame"
	"gselab/switchd/internal/fec/code"
	"gselab/switchd/units"
)

const (
	// lossTarget is the share of minimum-size frames that a code may lose.
	lossTarget = 1e-12
	// hysteresis is how many times the measured error rate a quicker code must stand.
	hysteresis = 2
	// A measurement ends at enoughErrors, which give the rate within about 6%, or
	// at enoughSymbols, which hold about as many where RS(272) meets the target.
	enoughErrors  = 256
	enoughSymbols = 1 << 19
	// retryMargin is added to the link's round trip before a request is repeated.
	retryMargin = 2 * units.Microsecond
)

// The opcodes of an FECChoice frame. Its Arg is the code's length in symbols.
const (
	opRequest = iota
	opConfirm
)

// flex is what a receiver knows of its link: only what its decoder has counted.
type flex struct {
	symbols, errors int
	wanted          *code.Code
	askAgainAt      units.Time
}

func (x *flex) count(symbols, wrong int) {
	x.symbols += symbols
	x.errors += wrong
}

// choose returns the quickest code that meets the target, or else the strongest.
func choose(current *code.Code, symbolErrorRate float64, rate units.Rate) *code.Code {
	assumed := hysteresis * symbolErrorRate
	for _, c := range code.All {
		if c == current {
			assumed = symbolErrorRate
		}
		if c.FrameLoss(assumed, rate, frame.MinSize) <= lossTarget {
			return c
		}
	}
	return code.All[len(code.All)-1]
}

// negotiate runs for each frame, whole or not. Repeating a request from here
// needs no timer, and a link that carries nothing needs no other code.
func (d *decoder) negotiate(now units.Time) {
	x := d.flex
	if x.errors >= enoughErrors || x.symbols >= enoughSymbols {
		x.wanted = choose(d.code, float64(x.errors)/float64(x.symbols), d.port.Rate)
		x.symbols, x.errors = 0, 0
	}
	if x.wanted != d.code && now >= x.askAgainAt {
		// The request and its answer may each wait behind a full frame.
		x.askAgainAt = now + 2*(d.port.LongestDelay()+d.port.TimeFor(frame.MaxPayload)) + retryMargin
		d.send(now, opRequest, x.wanted)
	}
}

func (d *decoder) send(now units.Time, opcode uint8, c *code.Code) {
	if !d.port.Up {
		return
	}
	f := d.chassis.Control(frame.FECChoice, d.port.Peer, nil)
	f.Opcode, f.Arg = opcode, uint32(c.Symbols)
	d.port.Send(now, f)
}

// receiveChoice confirms a request, as the sender, or follows a confirmation, as the
// receiver. A link keeps order, so the last one heard is the sender's code.
func (d *decoder) receiveChoice(now units.Time, f *frame.Frame) {
	opcode := f.Opcode
	i := slices.IndexFunc(code.All, func(c *code.Code) bool { return uint32(c.Symbols) == f.Arg })
	d.chassis.Consume(f)
	switch {
	case i < 0 || d.flex == nil:
	case opcode == opRequest:
		d.send(now, opConfirm, code.All[i])
	case opcode == opConfirm && code.All[i] != d.code:
		d.use(code.All[i])
		d.stats.CodeChanges++
	}
}
