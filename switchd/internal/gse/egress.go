package gse

import (
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/grant"
	"gselab/switchd/internal/prefetch"
	"gselab/switchd/internal/wiring"
	"gselab/switchd/units"
)

type egress struct {
	// issuers is indexed by port, and filled on demand.
	issuers []*grant.Issuer
	arbiter chassis.Arbiter
	// memory is each host port's share of the buffer, with half left to the DGSQs.
	memory units.Bytes
}

func (s *stage) startEgress() {
	s.egress = egress{issuers: make([]*grant.Issuer, len(s.Ports)), arbiter: s.NewArbiter(s.Chassis)}
	s.memory = EgressMemory(s.Config.Ports, s.Buffer.Free(), s.terms.Quantum)
}

// EgressMemory returns the part of a GSP's shared memory that each port to a host can count on.
func EgressMemory(ports []device.Port, shared, quantum units.Bytes) units.Bytes {
	var hosts units.Bytes
	for i := range ports {
		if ports[i].PeerRole == device.Host {
			hosts++
		}
	}
	return max(shared/(2*hosts), 2*quantum)
}

// hostPort returns the port by which a frame for this GSP leaves.
func (s *stage) hostPort(f *frame.Frame) *chassis.Port {
	if port := s.prefixes[f.GSE.DstGSP].Port; port >= 0 {
		return &s.Ports[port]
	}
	return &s.Ports[s.Directory.Hosts[f.Dst].Port]
}

func (s *stage) issuerOf(port *chassis.Port) *grant.Issuer {
	if s.issuers[port.Index] == nil {
		s.issuers[port.Index] = grant.NewIssuer(s.Chassis, grant.Outlet{
			Port: port, Rate: port.Rate, Queued: &port.Counters.QueueBytes,
			SpanOf: s.spanFromSource, Memory: s.memory, Arbiter: s.arbiter, Send: s.sendGrant,
		})
		s.KeepsWarm(prefetch.Value(s.issuers[port.Index]))
	}
	return s.issuers[port.Index]
}

func (s *stage) spanFromSource(f *frame.Frame) wiring.Span {
	return grant.Between(s.Config, f.GSE.SrcGSP)
}

// routeRequest passes a request on, or hands it to the issuer of its port. The
// GSP's own hosts ask like any other, only without the journey.
func (s *stage) routeRequest(now units.Time, f *frame.Frame) {
	if s.Scheduling == InNIC || !s.isLocal(f.GSE.DstGSP) {
		s.Pass(now, s.towards(now, f), f)
		return
	}
	s.issuerOf(s.hostPort(f)).Request(now, f)
	s.Consume(f)
}

// sendGrant starts a grant from this GSP on its way.
func (s *stage) sendGrant(now units.Time, f *frame.Frame) {
	if !s.isLocal(f.GSE.DstGSP) {
		s.routeGrant(now, f)
		return
	}
	s.localGrants.Push(f)
	s.localTimer.Set(now)
}

// leave takes a data packet that has crossed the fabric.
func (s *stage) leave(now units.Time, in *chassis.Port, f *frame.Frame) {
	if !s.Admit(now, f, in, s.stats.ReorderBytes) {
		return
	}
	if s.PKTCs {
		s.reorder(now, f)
	} else {
		s.deliver(now, f)
	}
}

// deliver queues an admitted packet, in order, at its host's port.
func (s *stage) deliver(now units.Time, f *frame.Frame) {
	out := s.hostPort(f)
	switch {
	case !s.HasDGSQs():
	case f.GSE.Generation != grant.Ungranted:
		s.issuerOf(out).Arrived(now, f, grant.Class(s.settings, f.Priority))
	case out.Counters.QueueBytes > min(s.thresholds[out.Index]/4, s.memory):
		s.callForDGSQ(now, f)
	}
	if s.Scheduling != InNIC {
		f.Decapsulate()
	}
	s.Enqueue(now, out, f)
}

// callForDGSQ tells the ingress of an ungranted packet that its port is congested (2.2.1).
func (s *stage) callForDGSQ(now units.Time, packet *frame.Frame) {
	f := s.Control(frame.Grant, packet.Src, nil)
	f.Src, f.Opcode, f.Flags = packet.Dst, grant.Class(s.settings, packet.Priority), frame.BECN
	f.GSE.SrcGSP, f.GSE.DstGSP = packet.GSE.DstGSP, packet.GSE.SrcGSP
	s.sendGrant(now, f)
}
