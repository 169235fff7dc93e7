package switchside

import (
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/mechanisms/gse/grant"
	"gselab/switchd/internal/mechanisms/gse/message"
	"gselab/switchd/internal/wiring"
	"gselab/switchd/units"
)

// issuers grant the capacity of a GSP's ports to its hosts (3.3.2).
type issuers struct {
	// byPort is filled on demand.
	byPort   []*grant.Issuer
	settings *device.GSESettings
	router   *router
	arbiter  chassis.Arbiter
	// memory is each host port's share of the buffer, with half left to the DGSQs.
	memory units.Bytes
	// thresholds are the ports' queues that count as congestion.
	thresholds []units.Bytes
	send       func(now units.Time, grant *frame.Frame)
}

func newIssuers(r *router, thresholds []units.Bytes, send func(units.Time, *frame.Frame)) *issuers {
	sw := r.sw
	return &issuers{
		byPort: make([]*grant.Issuer, len(sw.Ports)), settings: &sw.Settings.GSE, router: r, arbiter: sw.NewArbiter(sw.Chassis),
		memory:     EgressMemory(sw.Config.Ports, sw.Buffer.Free(), grant.Quantum(sw.Settings, sw.Hardware)),
		thresholds: thresholds, send: send,
	}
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

func (s *issuers) of(port *chassis.Port) *grant.Issuer {
	if s.byPort[port.Index] == nil {
		s.add(port)
	}
	return s.byPort[port.Index]
}

func (s *issuers) add(port *chassis.Port) {
	c := s.router.sw.Chassis
	s.byPort[port.Index] = grant.NewIssuer(c, grant.Link{
		Port: port, Rate: port.Rate, Queued: &port.Counters.QueueBytes, Memory: s.memory, Arbiter: s.arbiter, Send: s.send,
		SpanOf: func(f *frame.Frame) wiring.Span { return grant.Between(c.Config, f.GSE.SrcGSP) },
	})
	chassis.KeepWarm(c, s.byPort[port.Index])
}

// takeRequest ends a request's way.
func (s *issuers) takeRequest(now units.Time, f *frame.Frame) {
	s.of(s.router.exitPort(f)).Request(now, f)
	s.router.sw.Consume(f)
}

// arrivedUngranted tells the ingress of a packet from no DGSQ to make one, if its port is congested (2.2.1).
func (s *issuers) arrivedUngranted(now units.Time, out *chassis.Port, packet *frame.Frame) {
	if out.Counters.QueueBytes <= min(s.thresholds[out.Index]/4, s.memory) {
		return
	}
	s.send(now, message.NewCallForDGSQ(s.router.sw.Chassis, message.WayOf(packet), grant.Class(s.settings, packet.Priority)))
}
