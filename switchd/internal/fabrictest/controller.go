package fabrictest

import (
	"gselab/switchd/device"
	"gselab/switchd/mechanism"
	"gselab/switchd/units"
)

// Controller drives a scheme's congestion controller without a fabric.
type Controller struct {
	controller mechanism.Controller
	line       units.Rate
	limits     mechanism.Limits
}

// NewController returns one whose flow has started on a link of this rate.
func NewController(s *device.Settings, line units.Rate) *Controller {
	node := &mechanism.Chassis{Config: &device.Config{Settings: s}}
	c := &Controller{controller: mechanism.Resolve(s).On(mechanism.CongestionControl).Congestion(node).New(), line: line}
	c.Start()
	return c
}

// Start begins a new flow.
func (c *Controller) Start() {
	c.limits = mechanism.Limits{}
	c.controller.Start(&mechanism.Flow{LineRate: c.line}, &c.limits)
}

// Send tells of a packet, and returns the earliest start of the next.
func (c *Controller) Send(now units.Time, wire units.Bytes) units.Time {
	c.controller.Sent(mechanism.Packet{Now: now, Wire: wire}, &c.limits)
	return max(now, c.limits.Next)
}

// Tell gives it feedback of a kind.
func (c *Controller) Tell(now units.Time, kind mechanism.FeedbackKind) {
	c.controller.Feedback(&mechanism.Feedback{Kind: kind, Now: now}, &c.limits)
}
