package message

import (
	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/units"
)

// Subject is what waits on a congested way.
type Subject uint8

// The subjects.
const (
	AboutGrants Subject = iota
	AboutData
)

// Notice tells a neighbour for how long the way to a GSP is congested.
type Notice struct {
	About Subject
	GSP   uint16
	Wait  units.Time
}

var noticeView = frame.NewView[struct {
	_, _   uint32
	_, gsp uint16
}]()

// Frame returns the notice as a frame for a neighbour.
func (n Notice) Frame(c *chassis.Chassis, neighbour uint32) *frame.Frame {
	f := c.Control(frame.Notice, neighbour, nil)
	f.Opcode, f.Arg = uint8(n.About), uint32(InNanoseconds(n.Wait))
	noticeView.Of(f).gsp = n.GSP
	return f
}

// ReadNotice undoes Notice.Frame.
func ReadNotice(f *frame.Frame) Notice {
	return Notice{About: Subject(f.Opcode), GSP: noticeView.Of(f).gsp, Wait: Nanoseconds(f.Arg).Time()}
}
