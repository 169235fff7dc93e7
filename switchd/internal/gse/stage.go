// Package gse is Global Scheduling Ethernet. A switch with hosts is a GSP, and
// any switch may be a GSF for the traffic of others. Section numbers are those
// of China Mobile's white paper.
//
// A data packet passes, file by file:
//
//	dgsq.go          the ingress GSP queues it by destination port and asks for a grant
//	egress.go        the egress GSP's issuer answers (package grant)
//	meter.go         each switch on the way back passes the grant at its link's rate
//	pktc.go          the granted packet is numbered into a PKTC and sprayed (package balance)
//	backpressure.go  a GSF forwards it, and objects if it finds a long queue
//	reorder.go       the egress GSP restores the order, and tells a loss from a delay by markers (marker.go)
//	overtake.go      short of memory, it keeps only the order within each queue pair
//	egress.go        and hands it to the host's port
//
// ACKs, NAKs and CNPs need no grant, and are forwarded as any switch would.
// The deployments in which the NIC takes part are in feedback.go and package gate.
package gse

import (
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/balance"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/datapath"
	"gselab/switchd/internal/grant"
	"gselab/switchd/internal/prefetch"
	"gselab/switchd/internal/routing"
	"gselab/switchd/units"
)

// Scheduling says where the DGSQs are.
type Scheduling uint8

// The choices.
const (
	Unscheduled Scheduling = iota
	InGSP
	// InGSPWithFeedback also tells each NIC how its DGSQs stand.
	InGSPWithFeedback
	InNIC
)

// Mode says which parts of GSE are on. The zero value is none.
type Mode struct {
	Scheduling Scheduling
	PKTCs      bool
}

type stage struct {
	*datapath.Switch
	Mode
	settings *device.GSESettings
	stats    *device.GSECounters
	prefixes []device.Prefix
	// sprayer is nil unless PKTCs are on, and parser unless headers take time to parse.
	sprayer *balance.PKTC
	parser  chassis.Handler

	ingress
	meters
	containers
	backpressure
	reordering
	markers
	egress
}

// NewStage plugs GSE into a switch.
func (m Mode) NewStage(sw *datapath.Switch) datapath.Stage {
	s := &stage{Switch: sw, Mode: m, settings: &sw.Settings.GSE, stats: &sw.Counters.GSE, prefixes: sw.Directory.Prefixes}
	s.sprayer, _ = sw.Balancer.(*balance.PKTC)
	if s.settings.ParseDelay > 0 {
		s.parser = s.Delay(s.settings.ParseDelay, s.takeParsed)
	}
	s.KeepsWarm(prefetch.Value(s))
	s.startBackpressure()
	if m.Scheduling != Unscheduled && s.settings.MeterGrants {
		s.startMeters()
	}
	if sw.Prefix < 0 {
		return s
	}
	if s.HasDGSQs() {
		s.startIngress()
		s.startEgress()
	}
	if m.PKTCs {
		s.startPKTCs()
		s.startReordering()
	}
	return s
}

// HasDGSQs reports whether the DGSQs are in the switches.
func (m Mode) HasDGSQs() bool { return m.Scheduling == InGSP || m.Scheduling == InGSPWithFeedback }

// Take implements datapath.Stage.
func (s *stage) Take(now units.Time, in *chassis.Port, f *frame.Frame) bool {
	if f.IsData() {
		if s.parser != nil && f.GSE.Placement != frame.NoHeader {
			s.parser(now, in, f)
		} else {
			s.takeData(now, in, f)
		}
		return true
	}
	s.meterUngranted(now, in, f)
	switch {
	case f.Kind == frame.Marker && s.parser != nil: // it must not overtake the packets before it
		s.parser(now, in, f)
	case f.Kind == frame.Marker || f.Kind == frame.MarkerRequest:
		s.takeMarker(now, in, f)
	case f.Kind != frame.Request && f.Kind != frame.Grant:
		return false
	case !s.address(in, f):
	case f.Kind == frame.Request:
		s.routeRequest(now, f)
	default:
		if s.sprayer != nil && s.meterOf != nil {
			s.sprayer.Granted(f.GSE.SrcGSP, in.Index, units.Bytes(f.Arg))
		}
		s.routeGrant(now, f)
	}
	return true
}

func (s *stage) takeParsed(now units.Time, in *chassis.Port, f *frame.Frame) {
	if f.Kind == frame.Marker {
		s.takeMarker(now, in, f)
	} else {
		s.takeData(now, in, f)
	}
}

func (s *stage) takeData(now units.Time, in *chassis.Port, f *frame.Frame) {
	switch {
	case !s.address(in, f):
	case in.PeerRole == device.Host:
		s.enter(now, in, f)
	case s.isLocal(f.GSE.DstGSP):
		s.leave(now, in, f)
	default:
		s.transit(now, in, f)
	}
}

func (s *stage) isLocal(gsp uint16) bool { return s.prefixes[gsp].Node == s.ID }

func (s *stage) reaches(gsp uint16) bool {
	if prefix := s.prefixes[gsp]; prefix.Node == s.ID {
		return prefix.Port < 0 || s.Ports[prefix.Port].Up
	}
	return len(s.Table.Live(gsp)) > 0
}

// address writes into a frame from a host where it enters and leaves the
// fabric (3.3.1). It drops a frame that has nowhere to go, and returns false.
func (s *stage) address(in *chassis.Port, f *frame.Frame) bool {
	found := int(f.Dst) < len(s.Directory.Hosts) && int(max(f.GSE.SrcGSP, f.GSE.DstGSP)) < len(s.prefixes)
	if found && in.PeerRole == device.Host {
		f.GSE.SrcGSP = uint16(s.Prefix)
		f.GSE.DstGSP, found = s.locate(f)
	}
	if !found {
		s.Drop(f, nil, device.DropNoRoute)
	}
	return found
}

// locate finds the GSP of f's destination. For a multi-homed host it is this
// switch if possible, and otherwise one link per flow.
func (s *stage) locate(f *frame.Frame) (gsp uint16, found bool) {
	host := s.Directory.Hosts[f.Dst]
	if host.Links == 0 {
		return host.Prefix, s.reaches(host.Prefix)
	}
	var best uint64
	for link := host.Prefix + 1; link <= host.Prefix+host.Links; link++ {
		score := chassis.Mix(uint64(f.Src)<<32^uint64(f.SrcPort)<<16^uint64(link))>>1 | 1
		if s.Settings.NIC.Striping && link == host.Prefix+1+routing.NamedLink(s.Directory, f.Dst, f.Src, f.SrcPort) {
			score = 1<<63 - 1
		}
		if s.isLocal(link) {
			score |= 1 << 63
		}
		if score > best && s.reaches(link) {
			gsp, best = link, score
		}
	}
	return gsp, best > 0
}

// towards returns the next port of an addressed frame, or nil.
func (s *stage) towards(now units.Time, f *frame.Frame) *chassis.Port {
	if !s.isLocal(f.GSE.DstGSP) {
		return s.Route(now, f, f.GSE.DstGSP)
	}
	if out := s.hostPort(f); out.Up {
		return out
	}
	return nil
}

// enter takes a data packet from a host.
func (s *stage) enter(now units.Time, in *chassis.Port, f *frame.Frame) {
	if s.HasDGSQs() {
		s.enqueue(now, in, f)
		return
	}
	if until := s.heldUntil(now, f); until > now && s.Scheduling == InNIC {
		s.feedBack(now, in, f.Dst, grant.Class(s.settings, f.Priority), 0, until-now)
	}
	if s.Admit(now, f, in, 0) {
		s.launch(now, f)
	}
}

// launch sends an admitted packet towards its egress.
func (s *stage) launch(now units.Time, f *frame.Frame) {
	if s.isLocal(f.GSE.DstGSP) {
		s.deliver(now, f)
		return
	}
	if s.Scheduling != InNIC {
		f.Encapsulate(s.Header)
	}
	if s.PKTCs {
		s.number(now, f)
	}
	s.Enqueue(now, s.Route(now, f, f.GSE.DstGSP), f)
}
