// Package flowcontrol has the interface of link flow control, and the pauses that any Ethernet node may send or obey.
//
//	hostpfc.go   a NIC in trouble pauses its switches
//	pauses.go    a pause is sent and obeyed
//	watchdog.go  a switch deals with a queue that stays paused
package flowcontrol

import (
	"gselab/switchd/frame"
	"gselab/switchd/internal/buffer"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/units"
)

// Mechanism keeps some priorities lossless, by accounting for their frames at
// the port where they came in. It holds back its own node through Port.Block.
type Mechanism interface {
	// Lossless returns the mask of priorities that it looks after.
	Lossless() uint8
	// Admit finds memory for a lossless frame, or reports that there is none.
	Admit(now units.Time, f *frame.Frame) bool
	// Release gives the memory of an admitted frame back.
	Release(now units.Time, f *frame.Frame)
	// Hold asks, in a NIC, that its peers send nothing at these priorities until the next call.
	Hold(now units.Time, priorities uint8)
}

// Reviewer is a Mechanism that may hold a link back for memory that has since come free.
type Reviewer interface {
	// Review reports whether it still holds back a link from another switch.
	Review(now units.Time) bool
}

// Constructor builds a mechanism. The buffer is nil in a NIC, which takes
// frames at line rate unless it is impaired.
type Constructor func(c *chassis.Chassis, b *buffer.Buffer) Mechanism

type none struct{}

// NewNone returns no flow control: every priority is lossy. A faulty NIC can
// still send pauses, which a switch counts and ignores.
func NewNone(c *chassis.Chassis, b *buffer.Buffer) Mechanism {
	if b == nil {
		return NewHostPauses(c, frame.PFC, 0)
	}
	c.Handle(frame.PFC, func(_ units.Time, in *chassis.Port, f *frame.Frame) {
		in.Counters.RxPauseFrames++
		c.Consume(f)
	})
	return none{}
}

func (none) Lossless() uint8                     { return 0 }
func (none) Admit(units.Time, *frame.Frame) bool { return false }
func (none) Release(units.Time, *frame.Frame)    {}
func (none) Hold(units.Time, uint8)              {}
