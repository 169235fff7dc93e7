package nic

import (
	"cmp"

	"gselab/switchd/device"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/congestion"
	"gselab/switchd/internal/recovery"
	"gselab/switchd/internal/wiring"
	"gselab/switchd/units"
)

const (
	// LeastAckTimeout lets a flow on a short path survive an outage of 32 ms. As probes
	// find the losses, an automatic timeout only decides when a flow gives up.
	LeastAckTimeout = 4 * units.Millisecond
	// leastQueue allows for the other switches that feed a full link, where buffers are small: 4 ms at 100 Gb/s.
	leastQueue = 50 * units.MB
	// mostAckTimeout is the most that nic.ack_timeout may be set to.
	mostAckTimeout = 60 * units.Second
	// ProbeTrips is the silence, in idle round trips, before a first probe.
	ProbeTrips = 4
)

// AckTimeout returns nic.ack_timeout, or one that outlasts the round trip to a peer and all that the path's switches can queue.
func AckTimeout(c *device.Config, peer uint32) units.Time {
	return ackTimeoutOn(c.Settings, wiring.ToHost(c, peer))
}

func ackTimeoutOn(s *device.Settings, path wiring.Span) units.Time {
	suited := max(ProbeTrips*path.RoundTrip+path.Drain(s, path.Links-1), path.Rate.TimeFor(leastQueue))
	return cmp.Or(s.NIC.AckTimeout, min(max(LeastAckTimeout, suited), mostAckTimeout))
}

const (
	// toleranceTrips is the least tolerance on a fabric that reorders.
	toleranceTrips = 1
	// reachTrips is how many round trips of packets a sender may run past a gap.
	reachTrips = 8
	// mostReach is half of 24 bits, beyond which old and new sequence numbers look alike.
	mostReach = 1<<23 - 1
)

// ParametersFor returns those of a connection with a peer. Reorders says that a healthy fabric does.
func ParametersFor(c *device.Config, peer uint32, reorders bool) recovery.Parameters {
	s, path := c.Settings, wiring.ToHost(c, peer)
	p := recovery.Parameters{
		RoundTrip: path.RoundTrip, Rate: path.Rate, AckTimeout: ackTimeoutOn(s, path), Tolerance: s.NIC.ReorderTolerance,
	}
	if p.Tolerance == 0 && reorders {
		p.Tolerance, p.Learns = toleranceTrips*path.RoundTrip, true
	}
	p.Repeat = max(p.Tolerance, 2*path.RoundTrip, units.Nanosecond)
	inReach := path.Rate.BytesIn(reachTrips*path.RoundTrip) / s.NIC.Payload
	p.Reach = uint32(min(max(recovery.LeastReach, inReach), mostReach))
	return p
}

// FlowTo describes a flow that starts from a host's first link to a peer, at time zero.
func FlowTo(c *device.Config, h chassis.Hardware, peer uint32) congestion.Flow {
	s, path := c.Settings, wiring.ToHost(c, peer)
	flow := congestion.Flow{
		Peer: peer, PathRate: path.Rate, RoundTrip: path.RoundTrip, AckTimeout: ackTimeoutOn(s, path),
		Wire: h.FullFrame(s), Payload: s.NIC.Payload,
	}
	if len(c.Ports) > 0 {
		flow.LineRate = c.Ports[0].Rate
	}
	return flow
}
