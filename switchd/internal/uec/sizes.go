package uec

import (
	"cmp"
	"math"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/nic"
	"gselab/switchd/internal/wiring"
	"gselab/switchd/units"
)

const (
	// ackWire is the wire bytes of an ACK with a bitmap.
	ackWire = 78 + frame.PreambleAndGap

	// A timeout outlasts six full queues, and a little more.
	timeoutQueues = 6
	timeoutSlack  = 15 * units.Microsecond
)

// Sizes derives a node's windows, queues and timeouts.
type Sizes struct {
	Settings
	config *device.Config
	// FullFrame is in wire bytes.
	FullFrame units.Bytes
	diameter  units.Time
}

// SizesOf returns those of a converged node.
func SizesOf(c *device.Config, h chassis.Hardware) *Sizes {
	s := &Sizes{Settings: Section.Of(c.Settings), config: c, FullFrame: h.FullFrame(c.Settings)}
	s.diameter = s.roundTrip(wiring.Diameter(c))
	return s
}

// roundTrip adds what a full packet and its ACK have beyond the frames that a span counts.
func (s *Sizes) roundTrip(span wiring.Span) units.Time {
	if span.Rate == 0 {
		return span.RoundTrip
	}
	more := max(0, s.FullFrame+ackWire-wiring.RoundTripBytes)
	return span.RoundTrip + units.Time(span.Links)*span.Rate.TimeFor(more)
}

// FlowRTT returns the base round trip of a host's flows to a peer. Within a site
// all flows have the same, so that they aim for one delay in the queues that they share.
func (s *Sizes) FlowRTT(peer uint32) units.Time {
	return cmp.Or(s.BaseRTT, max(s.diameter, s.roundTrip(wiring.ToHost(s.config, peer))))
}

// PortRTT returns the base round trip of a port's queue: the site's, or more if the link itself is long.
func (s *Sizes) PortRTT(port device.Port) units.Time {
	return cmp.Or(s.BaseRTT, wiring.PortRoundTrip(port, s.diameter))
}

// FlowRate returns what a flow could reach between two hosts, if it leaves at lineRate.
func (s *Sizes) FlowRate(peer uint32, lineRate units.Rate) units.Rate {
	return wiring.Slower(lineRate, wiring.Rate(wiring.Ports(s.config, peer)))
}

// MostWindow returns uet.window in wire bytes.
func (s *Sizes) MostWindow(rate units.Rate, roundTrip units.Time) units.Bytes {
	return max(s.FullFrame, units.Bytes(s.Window*float64(rate.BytesIn(roundTrip))))
}

// QueueBDPs returns uet.queue.
func (s *Settings) QueueBDPs() float64 {
	if s.Trimming {
		return cmp.Or(s.Queue, 1)
	}
	return cmp.Or(s.Queue, 5)
}

// QueueLimit returns the most data in one queue of a port, rounded up to whole packets.
func (s *Sizes) QueueLimit(port device.Port) units.Bytes {
	packets := math.Ceil(s.QueueBDPs() * float64(port.Rate.BytesIn(s.PortRTT(port))) / float64(s.FullFrame))
	return units.Bytes(max(1, packets)) * s.FullFrame
}

// MarkingRange returns the queues at which a port starts to mark, and marks all. In a switch
// whose memory cannot hold a BDP in one queue, they are shares of what it can.
func (s *Sizes) MarkingRange(port device.Port) (least, most units.Bytes) {
	alpha := s.config.Settings.Switch.Alpha
	bdp := min(float64(port.Rate.BytesIn(s.PortRTT(port))), float64(s.config.BufferSize())*alpha/(1+alpha))
	return units.Bytes(s.ECNMin * bdp), units.Bytes(s.ECNMax * bdp)
}

// TargetRTTs returns uet.target.
func (s *Sizes) TargetRTTs() float64 {
	if s.Trimming {
		return cmp.Or(s.Target, 0.75)
	}
	return cmp.Or(s.Target, 1)
}

// FlowTimeout returns uet.timeout for a host's flows to a peer, before any round trip is measured.
func (s *Sizes) FlowTimeout(peer uint32) units.Time {
	trips := max(2, timeoutQueues*s.QueueBDPs())
	timeout := timeoutSlack + units.Time(trips*float64(s.FlowRTT(peer)))
	if rate := s.config.Settings.NIC.Rate; rate > 0 { // the peer's NIC has a queue too
		timeout += rate.TimeFor(nic.IntakeMemory)
	}
	return cmp.Or(s.Timeout, timeout)
}
