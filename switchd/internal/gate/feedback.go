// Package gate is the NIC's part in GSE (GSE paper, 4): obeying its GSP's
// feedback (feedback.go), and on top of that requesting and granting for itself (grants.go).
package gate

import (
	"slices"

	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/grant"
	"gselab/switchd/internal/nic"
	"gselab/switchd/units"
)

// lane is a destination and a DGSQ priority.
type lane struct {
	dst   uint32
	class uint8
}

// feedback holds back the queue pairs to one destination, and no others.
type feedback struct {
	nic *nic.NIC
	// limits are few: only congested destinations have one.
	limits []limit
	expiry *chassis.Timer
}

type limit struct {
	lane
	left  units.Bytes
	until units.Time
}

// NewFeedback returns an admission that obeys Feedback frames.
func NewFeedback(n *nic.NIC) nic.Admission { return newFeedback(n) }

func newFeedback(n *nic.NIC) *feedback {
	g := &feedback{nic: n}
	g.expiry = n.NewTimer(g.expire)
	return g
}

func (g *feedback) laneOf(dst uint32, priority uint8) lane {
	return lane{dst, grant.Class(&g.nic.Settings.GSE, priority)}
}

func (g *feedback) limitOf(l lane) *limit {
	for i := range g.limits {
		if g.limits[i].lane == l {
			return &g.limits[i]
		}
	}
	return nil
}

func (g *feedback) Demand(units.Time, uint32, uint8, units.Bytes) {}

func (g *feedback) Admits(dst uint32, priority uint8, _ units.Bytes) bool {
	l := g.limitOf(g.laneOf(dst, priority))
	return l == nil || l.left > 0
}

func (g *feedback) Sent(_ units.Time, f *frame.Frame) {
	if l := g.limitOf(g.laneOf(f.Dst, f.Priority)); l != nil {
		l.left -= f.Wire()
	}
}

func (g *feedback) Receive(now units.Time, f *frame.Frame) {
	if f.Kind != frame.Feedback {
		return
	}
	told := limit{lane{f.Src, f.Opcode}, units.Bytes(f.GSE.Offset), now + units.Time(f.Arg)*units.Nanosecond}
	if l := g.limitOf(told.lane); l != nil {
		*l = told
	} else {
		g.limits = append(g.limits, told)
	}
	g.expiry.NoLaterThan(told.until)
	g.nic.Resume(now, f.Src)
}

func (g *feedback) expire(now units.Time) {
	g.limits = slices.DeleteFunc(g.limits, func(l limit) bool {
		if l.until > now {
			g.expiry.NoLaterThan(l.until)
			return false
		}
		g.nic.Resume(now, l.dst)
		return true
	})
}
