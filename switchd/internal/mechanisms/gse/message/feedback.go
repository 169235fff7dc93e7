package message

import (
	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/units"
)

// Feedback lets a NIC send only so many more bytes to a host, in one class, within a time. With no time it lifts the limit.
type Feedback struct {
	Dst    uint32
	Class  uint8
	Bytes  units.Bytes
	Within units.Time
}

var feedbackView = frame.NewView[struct{ _, bytes uint32 }]()

// Frame returns the feedback as a frame for a NIC.
func (b Feedback) Frame(c *chassis.Chassis, nic uint32) *frame.Frame {
	f := c.Control(frame.Feedback, nic, nil)
	f.Src, f.Opcode, f.Arg = b.Dst, b.Class, uint32(InNanoseconds(b.Within))
	feedbackView.Of(f).bytes = uint32(b.Bytes)
	return f
}

// ReadFeedback undoes Feedback.Frame.
func ReadFeedback(f *frame.Frame) Feedback {
	return Feedback{Dst: f.Src, Class: Class(f), Bytes: units.Bytes(feedbackView.Of(f).bytes), Within: Nanoseconds(f.Arg).Time()}
}
