package unordered

import (
	"cmp"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/nic"
	"gselab/switchd/internal/uec"
	"gselab/switchd/internal/unordered/header"
	"gselab/switchd/mechanism"
	"gselab/switchd/units"
)

// Describe returns the description of a transport with this format, whose full packets have so many bytes of headers.
func Describe(name, summary string, format header.Format, headerBytes func(mechanism.Traits) int) mechanism.Description {
	layout := format.Layout()
	d := mechanism.Description{
		Axis:        mechanism.HostTransport,
		Name:        name,
		Summary:     summary,
		Settings:    uec.Section,
		Counters:    uec.Group,
		Frames:      []frame.Kind{layout.Request, layout.Ack, layout.Nack},
		Traits:      mechanism.Selective | mechanism.Unordered | mechanism.Paces,
		Transport:   func(h *mechanism.Host) mechanism.Transport { return newTransport(h, format) },
		Fit:         func(_ *device.Settings, h *mechanism.Hardware) { h.TransportBytes = headerBytes(h.Traits) },
		Stage:       func(s *mechanism.Switch) mechanism.Stage { return newShortQueues(s, layout.Request) },
		Overflow:    func(c *mechanism.Chassis) mechanism.Overflow { return newTrimmer(c, layout.Request) },
		Check:       check,
		CheckFabric: func(f mechanism.Fabric, p *mechanism.Problems) { checkFabric(f, layout, p) },
		Automatic:   automatic,
		Tuning:      tuning,
		LongestWait: func(host *device.Config, peer uint32) units.Time { return longestWait(host, peer, layout) },
	}
	if !carries(layout, device.Read) {
		d.Traits |= mechanism.WritesOnly
	}
	if layout.Credit != 0 {
		d.Frames, d.Traits = append(d.Frames, layout.Credit), d.Traits|mechanism.CarriesCredits
	}
	return d
}

func check(s mechanism.Scheme, p *mechanism.Problems) {
	if s.V1 {
		p.Refuse("nic.framing", "transport %s runs over UDP, which rocev1 lacks; use rocev2", s.Transport)
	}
	if s.ExtensionBytes > 0 {
		p.Refuse("transport", "%s has no room in its headers for the telemetry that this scheme collects; use transport roce", s.Transport)
	}
	if s.Has(mechanism.FollowsCNPs) && s.Has(mechanism.MarksECN) || s.Has(mechanism.FollowsBECNs) {
		p.Refuse("congestion_control", "%s follows CNPs, and transport %s echoes marks in its ACKs instead; use nscc or dctcp",
			s.CongestionControl, s.Transport)
	}
	if s.Has(mechanism.MarksFECN) {
		p.Refuse("marking", "%s sets a bit that transport %s does not have; use ecn-bdp", s.Marking, s.Transport)
	}
	if s.NIC.Window > 0 {
		p.Warn("nic.window", "it has no effect under transport %s; use uet.window", s.Transport)
	}
	if s.Has(mechanism.PKTCs|mechanism.Grants) && !s.Has(mechanism.Lossless) {
		p.Warn("flow_control", "packets with a GSE header are not trimmed, so a full buffer drops them and only a timeout finds that; use pfc")
	}
	if s.NIC.ReceiveBuffers > 0 {
		p.Warn("nic.receive_buffers", "it has no effect under transport %s, whose receivers always have a buffer; use 0", s.Transport)
	}
}

func checkFabric(f mechanism.Fabric, layout header.Layout, p *mechanism.Problems) {
	given := uec.Section.Of(f.Settings).Timeout
	for _, t := range f.Transfers {
		if !carries(layout, t.Operation) {
			p.Refuse("transport", "%s has only WRITE, and the traffic has another operation; use operation write, or transport uet or roce",
				f.Transport)
		}
		if trip := f.RoundTrip(t); given > 0 && given < trip {
			p.Warn("uet.timeout", "%v is below the round trip %s, %v, so packets that are not lost are sent again; use auto",
				given, f.Describe(t), units.Round(trip))
			given = 0
		}
	}
	checkOpening(f, layout, p)
}

// checkOpening warns of a path that holds more than a connection may send before its first reply.
func checkOpening(f mechanism.Fabric, layout header.Layout, p *mechanism.Problems) {
	if layout.OpeningReach == 0 {
		return
	}
	reach := units.Bytes(layout.OpeningReach)
	for _, t := range f.Transfers {
		flow := f.Flow(t)
		if idle := flow.RoundTrip - cmp.Or(flow.PathRate, flow.LineRate).TimeFor(reach*flow.Wire); idle > flow.RoundTrip/10 {
			p.Warn("transport", "%s sends at most %d packets before a connection's first reply, so a new flow of over %v %s "+
				"stands idle for %v; use longer flows, or transport mrc", f.Transport, layout.OpeningReach, reach*flow.Payload,
				f.Describe(t), units.Round(idle))
			return
		}
	}
}

func automatic(f mechanism.Fabric, report func(string, any)) {
	for _, t := range f.Transfers {
		sizes := uec.SizesOf(f.Node(t.Src), f.Hardware)
		if sizes.BaseRTT == 0 {
			report("uet.base_rtt", sizes.FlowRTT(t.Dst))
		}
		if sizes.Timeout == 0 {
			report("uet.timeout", sizes.FlowTimeout(t.Dst))
		}
		if f.NIC.AckTimeout == 0 {
			report("nic.ack_timeout", ackTimeoutOf(f.Settings, nic.AckTimeout(f.Node(t.Src), t.Dst), sizes.FlowTimeout(t.Dst)))
		}
	}
	if !f.Has(mechanism.Lossless) {
		reportQueues(f, report)
	}
}

func reportQueues(f mechanism.Fabric, report func(string, any)) {
	for c := range f.Nodes(device.Switch) {
		sizes := uec.SizesOf(c, f.Hardware)
		if sizes.Queue == 0 {
			report("uet.queue", sizes.QueueBDPs())
		}
		for _, port := range c.Ports {
			if port.PeerRole != device.Controller {
				report("uet.queue", sizes.QueueLimit(port))
			}
		}
	}
}

func tuning(s mechanism.Scheme) []mechanism.Range {
	ranges := []mechanism.Range{{Key: "uet.ack_bytes", Values: "4KiB..0.5bdp"}}
	if !s.Has(mechanism.Lossless) {
		ranges = append(ranges, mechanism.Range{Key: "uet.queue", Values: "0.25..8"})
	}
	return ranges
}

func longestWait(host *device.Config, peer uint32, layout header.Layout) units.Time {
	timeout := uec.SizesOf(host, mechanism.Resolve(host.Settings).Hardware).FlowTimeout(peer)
	wait := timeout << mostBackoff
	if carries(layout, device.Read) { // a reader waits in silence for its answer, until it gives up
		wait = max(wait, patienceOf(host.Settings, nic.AckTimeout(host, peer), timeout))
	}
	return wait
}
