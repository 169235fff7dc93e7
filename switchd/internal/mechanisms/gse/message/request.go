package message

import (
	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
)

// Way is the way of a DGSQ's packets. A NIC leaves the GSPs to its switch.
type Way struct {
	Src, Dst       uint32
	SrcGSP, DstGSP uint16
}

// WayOf returns the way of a data packet or a request.
func WayOf(f *frame.Frame) Way { return Way{f.Src, f.Dst, f.GSE.SrcGSP, f.GSE.DstGSP} }

// Class returns the priority of the DGSQ that a request, a grant or feedback is about.
func Class(f *frame.Frame) uint8 { return f.Opcode }

// Request asks the egress for credit. Totals are the low 32 bits of wire bytes since the DGSQ was made.
type Request struct {
	// Has is the credit that the DGSQ has, and Wants what it asks that to be raised to.
	Has, Wants     uint32
	SrcGSP, DstGSP uint16
	_              uint16
	// Generation tells the DGSQ from an earlier one on the same way.
	Generation uint8
}

var requestView = frame.NewView[Request]()

// RequestOf returns the fields of a request.
func RequestOf(f *frame.Frame) *Request { return requestView.Of(f) }

// NewRequest returns a request of a DGSQ, for its account to fill in.
func NewRequest(c *chassis.Chassis, w Way, class uint8) *frame.Frame {
	f := c.Control(frame.Request, w.Dst, nil)
	f.Src, f.Opcode = w.Src, class
	request := RequestOf(f)
	request.SrcGSP, request.DstGSP = w.SrcGSP, w.DstGSP
	return f
}

// Repeats returns how often a request has been repeated without an answer.
func Repeats(request *frame.Frame) uint32 { return request.Arg }

// SetRepeats also makes each repetition hash to another path, in case the first is silently broken.
func SetRepeats(request *frame.Frame, repeats uint32) {
	request.Arg, request.SrcPort = repeats, uint16(repeats)
}
