// Package nicside is the NIC's part in GSE (GSE paper, 4): obeying its GSP's
// feedback (feedback.go), and on top of that requesting and granting for itself (grants.go).
package nicside

import (
	"slices"

	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/mechanisms/gse/grant"
	"gselab/switchd/internal/mechanisms/gse/message"
	"gselab/switchd/internal/nic"
	"gselab/switchd/units"
)

// destination is a host and a DGSQ priority.
type destination struct {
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
	destination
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

func (g *feedback) destinationOf(dst uint32, priority uint8) destination {
	return destination{dst, grant.Class(&g.nic.Settings.GSE, priority)}
}

func (g *feedback) limitOf(to destination) *limit {
	for i := range g.limits {
		if g.limits[i].destination == to {
			return &g.limits[i]
		}
	}
	return nil
}

func (g *feedback) Demand(units.Time, uint32, uint8, units.Bytes) {}

func (g *feedback) Admits(dst uint32, priority uint8, _ units.Bytes) bool {
	l := g.limitOf(g.destinationOf(dst, priority))
	return l == nil || l.left > 0
}

func (g *feedback) Sent(_ units.Time, f *frame.Frame) {
	if l := g.limitOf(g.destinationOf(f.Dst, f.Priority)); l != nil {
		l.left -= f.Wire()
	}
}

func (g *feedback) Receive(now units.Time, f *frame.Frame) {
	if f.Kind != frame.Feedback {
		return
	}
	received := message.ReadFeedback(f)
	told := limit{destination{received.Dst, received.Class}, received.Bytes, now + received.Within}
	if l := g.limitOf(told.destination); l != nil {
		*l = told
	} else {
		g.limits = append(g.limits, told)
	}
	g.expiry.NoLaterThan(told.until)
	g.nic.Resume(now, received.Dst)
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
