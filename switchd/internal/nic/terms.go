package nic

import (
	"cmp"

	"gselab/switchd/device"
	"gselab/switchd/internal/recovery"
	"gselab/switchd/internal/wiring"
	"gselab/switchd/units"
)

const (
	// leastAckTimeout lets a flow on a short path survive an outage of 32 ms. As probes
	// find the losses, an automatic timeout only decides when a flow gives up.
	leastAckTimeout = 4 * units.Millisecond
	// leastQueue allows for the other switches that feed a full link, where buffers are small: 4 ms at 100 Gb/s.
	leastQueue = 50 * units.MB
	// mostAckTimeout is the most that nic.ack_timeout may be set to.
	mostAckTimeout = 60 * units.Second
	// probeTrips is the silence, in idle round trips, before a first probe.
	probeTrips = 4
	// toleranceTrips is the least tolerance on a fabric that reorders.
	toleranceTrips = 1
	// reachTrips is how many round trips of packets a sender may run past a gap.
	reachTrips = 8
	// timeoutQueue is the sudden queue that a window's timeout outlasts: 200 us at 100 Gb/s.
	timeoutQueue = 2500 * units.KB
)

// AckTimeout returns nic.ack_timeout, or one that outlasts the round trip and all that the path's switches can queue.
func AckTimeout(c *device.Config, peer uint32) units.Time {
	return ackTimeout(c.Settings, wiring.ToHost(c, peer))
}

func ackTimeout(s *device.Settings, path wiring.Span) units.Time {
	suited := max(probeTrips*path.RoundTrip+path.Drain(s, path.Links-1), path.Rate.TimeFor(leastQueue))
	return cmp.Or(s.NIC.AckTimeout, min(max(leastAckTimeout, suited), mostAckTimeout))
}

// TermsFor returns the terms of a queue pair with a peer. Reorders says that a healthy fabric does.
func TermsFor(c *device.Config, peer uint32, reorders bool) recovery.Terms {
	s, path := c.Settings, wiring.ToHost(c, peer)
	t := recovery.Terms{RoundTrip: path.RoundTrip, AckTimeout: ackTimeout(s, path), Tolerance: s.NIC.ReorderTolerance}
	if t.Tolerance == 0 && reorders {
		t.Tolerance, t.Learns = toleranceTrips*path.RoundTrip, true
	}
	t.Repeat = max(t.Tolerance, 2*path.RoundTrip, units.Nanosecond)
	inReach := path.Rate.BytesIn(reachTrips*path.RoundTrip) / s.NIC.Payload
	t.Reach = uint32(min(max(recovery.LeastReach, inReach), maxUnacknowledged))
	return t
}

// ProbeWait returns the silence after which a sender first probes a path whose queues it takes for empty.
func ProbeWait(t *recovery.Terms) units.Time { return probeTrips * t.RoundTrip }

// InitialWindow returns tcp.initial_window, or the packets that fill the path.
func InitialWindow(c *device.Config, peer uint32) int {
	path := wiring.ToHost(c, peer)
	filling := int(path.Rate.BytesIn(path.RoundTrip)/c.Settings.NIC.Payload) + 2
	return cmp.Or(c.Settings.TCP.InitialWindow, min(filling, recovery.LeastReach))
}

// MinTimeout returns tcp.min_timeout, or a margin that suits the path.
func MinTimeout(c *device.Config, peer uint32) units.Time {
	path := wiring.ToHost(c, peer)
	return cmp.Or(c.Settings.TCP.MinTimeout, max(path.Rate.TimeFor(timeoutQueue), probeTrips*path.RoundTrip))
}

func (n *NIC) termsFor(peer uint32) recovery.Terms {
	return TermsFor(n.Config, peer, n.mechanisms.Reorders)
}

// readerTerms are those of the answer to a READ. Its sender hears no ACK, and
// so cannot tell that a resend is only queued. The reader therefore repeats itself rarely.
func readerTerms(t recovery.Terms) recovery.Terms {
	t.Repeat = max(t.Repeat, t.AckTimeout/8)
	return t
}
