// Package switchside is a switch's part in GSE, as a GSP and as a GSF. Package gse names its files in a packet's order.
package switchside

import (
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/datapath"
	"gselab/switchd/internal/mechanisms/gse/message"
	"gselab/switchd/units"
)

// stage hands each frame to the part of GSE that deals with it. A part is nil where the mode or the switch has no use for it.
type stage struct {
	router
	// parser delays frames while their headers are parsed.
	parser  chassis.Handler
	sprayer *sprayer
	meters  *meters
	transit transit
	markers *markers

	ingress *ingress
	direct  *directIngress
	issuers *issuers
	egress  egress

	backpressure *backpressure
}

// NewStage plugs GSE into a switch. Timers that are due together run in the order of their making, so the parts' order matters.
func (m Mode) NewStage(sw *datapath.Switch) datapath.Stage {
	s := &stage{router: newRouter(sw)}
	chassis.KeepWarm(sw.Chassis, s)
	chassis.KeepWarm(sw.Chassis, &sw.Counters.GSE)
	if delay := sw.Settings.GSE.ParseDelay; delay > 0 {
		s.parser = sw.Delay(delay, s.takeParsed)
	}
	s.sprayer, _ = sw.Balancer.(*sprayer)
	s.backpressure = newBackpressure(sw, s.sprayer != nil)
	if s.sprayer != nil {
		s.sprayer.backpressure = s.backpressure
	}
	s.transit = transit{sw, s.backpressure}
	sw.Handle(frame.Notice, s.takeNotice)
	if m.Scheduling != Unscheduled && sw.Settings.GSE.MeterGrants {
		s.meters = newMeters(&s.router, s.backpressure)
	}
	if m.PKTCs {
		s.markers = newMarkers(&s.router)
	}
	if sw.Prefix >= 0 {
		s.addGSP(m)
	}
	return s
}

// addGSP builds the parts that only a switch with hosts has.
func (s *stage) addGSP(m Mode) {
	if m.HasDGSQs() {
		s.issuers = newIssuers(&s.router, s.backpressure.thresholds, s.routeOwnGrant)
	}
	toHosts := &delivery{router: &s.router, issuers: s.issuers, decapsulates: m.Scheduling != InNIC}
	toFabric := &sender{router: &s.router, local: toHosts, encapsulates: m.Scheduling != InNIC}
	if m.HasDGSQs() {
		s.ingress = newIngress(m, &s.router, s.backpressure, toFabric, s.routeRequest)
	} else {
		s.direct = &directIngress{sw: s.sw, backpressure: s.backpressure, sender: toFabric, tellsNICs: m.Scheduling == InNIC}
	}
	s.egress = egress{sw: s.sw, delivery: toHosts}
	if m.PKTCs {
		toFabric.pktcs = newPKTCMaker(s.sw.Chassis)
		s.egress.reorderer = newReorderer(&s.router, toHosts)
		s.markers.pktcs, s.markers.reorderer = toFabric.pktcs, s.egress.reorderer
	}
}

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
	if s.meters != nil {
		s.meters.chargeUngranted(now, in, f)
	}
	switch {
	case f.Kind == frame.Request:
		s.takeRequest(now, in, f)
	case f.Kind == frame.Grant:
		s.takeGrant(now, in, f)
	case s.markers == nil:
		return false
	case f.Kind == frame.Marker && s.parser != nil: // it must not overtake the packets before it
		s.parser(now, in, f)
	case f.Kind == frame.Marker || f.Kind == frame.MarkerRequest:
		s.markers.take(now, in, f)
	default:
		return false
	}
	return true
}

func (s *stage) takeParsed(now units.Time, in *chassis.Port, f *frame.Frame) {
	if f.Kind == frame.Marker {
		s.markers.take(now, in, f)
	} else {
		s.takeData(now, in, f)
	}
}

func (s *stage) takeData(now units.Time, in *chassis.Port, f *frame.Frame) {
	addressed := s.address(in, f)
	switch {
	case !addressed:
		s.sw.Drop(f, nil, device.DropNoRoute)
	case in.PeerRole == device.Host && s.ingress != nil:
		s.ingress.take(now, in, f)
	case in.PeerRole == device.Host:
		s.direct.take(now, in, f)
	case s.isLocal(f.GSE.DstGSP):
		s.egress.take(now, in, f)
	default:
		s.transit.take(now, in, f)
	}
}

func (s *stage) takeRequest(now units.Time, in *chassis.Port, f *frame.Frame) {
	if addressed := s.address(in, f); !addressed {
		s.sw.Drop(f, nil, device.DropNoRoute)
		return
	}
	s.routeRequest(now, f)
}

// routeRequest passes a request on, or hands it to the issuer of its port. The
// GSP's own hosts ask like any other, only without the journey.
func (s *stage) routeRequest(now units.Time, f *frame.Frame) {
	if s.issuers != nil && s.isLocal(f.GSE.DstGSP) {
		s.issuers.takeRequest(now, f)
	} else {
		s.sw.Pass(now, s.towards(now, f), f)
	}
}

func (s *stage) takeGrant(now units.Time, in *chassis.Port, f *frame.Frame) {
	if addressed := s.address(in, f); !addressed {
		s.sw.Drop(f, nil, device.DropNoRoute)
		return
	}
	if s.sprayer != nil && s.meters != nil {
		s.sprayer.granted(message.GrantOf(f).SrcGSP, in.Index, message.Amount(f))
	}
	if s.ingress != nil && s.isLocal(f.GSE.DstGSP) {
		s.ingress.takeGrant(now, f)
	} else {
		s.forwardGrant(now, f)
	}
}

// routeOwnGrant starts a grant from this GSP on its way.
func (s *stage) routeOwnGrant(now units.Time, f *frame.Frame) {
	if s.isLocal(f.GSE.DstGSP) {
		s.ingress.queueLocalGrant(now, f)
	} else {
		s.forwardGrant(now, f)
	}
}

func (s *stage) forwardGrant(now units.Time, f *frame.Frame) {
	if s.meters != nil {
		s.meters.take(now, f)
	} else {
		s.sw.Pass(now, s.towards(now, f), f)
	}
}

func (s *stage) takeNotice(now units.Time, in *chassis.Port, f *frame.Frame) {
	if s.meters != nil {
		s.meters.chargeUngranted(now, in, f)
	}
	switch notice := message.ReadNotice(f); {
	case notice.About == message.AboutData:
		s.backpressure.notices.record(now, in, notice)
	case s.meters != nil:
		s.meters.paths.notices.record(now, in, notice)
	}
	s.sw.Consume(f)
}
