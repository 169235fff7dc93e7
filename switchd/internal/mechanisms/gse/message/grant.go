package message

import (
	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/units"
)

// Grant answers a Request, and goes the other way.
type Grant struct {
	// Waited is its time so far in the switches' meters.
	Waited Nanoseconds
	// Limit is the total that the DGSQ may send.
	Limit          uint32
	SrcGSP, DstGSP uint16
	// ExtraPush is what the DGSQ may send ahead of later grants, in full grants.
	ExtraPush  uint16
	Generation uint8
}

var grantView = frame.NewView[Grant]()

// GrantOf returns the fields of a grant.
func GrantOf(f *frame.Frame) *Grant { return grantView.Of(f) }

// NewGrant returns a grant that adds so much to the credit of the DGSQ with this way, for its issuer to fill in.
func NewGrant(c *chassis.Chassis, w Way, class uint8, amount units.Bytes) *frame.Frame {
	f := c.Control(frame.Grant, w.Src, nil)
	f.Src, f.Opcode, f.Arg = w.Dst, class, uint32(amount)
	grant := GrantOf(f)
	grant.SrcGSP, grant.DstGSP = w.DstGSP, w.SrcGSP
	return f
}

// GrantedWay returns the way of the DGSQ that a grant is for.
func GrantedWay(f *frame.Frame) Way { return Way{f.Dst, f.Src, GrantOf(f).DstGSP, GrantOf(f).SrcGSP} }

// Amount returns the newly granted part of a grant's limit, which the switches on its way meter.
func Amount(grant *frame.Frame) units.Bytes { return units.Bytes(grant.Arg) }

// NewCallForDGSQ returns a grant of nothing, by which a congested egress asks for a DGSQ to be made.
func NewCallForDGSQ(c *chassis.Chassis, w Way, class uint8) *frame.Frame {
	f := NewGrant(c, w, class, 0)
	f.Flags = frame.BECN
	return f
}

// CallsForDGSQ reports whether a grant is from NewCallForDGSQ.
func CallsForDGSQ(grant *frame.Frame) bool { return grant.Flags&frame.BECN != 0 }
