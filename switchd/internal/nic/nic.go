// Package nic is what a host's NIC has whatever its transport.
//
//	nic.go          it is put together, and frames come in
//	transport.go    the seam to the transport, and the transport's view of the host
//	application.go  the application's view
//	admission.go    the seam by which other mechanisms hold packets back, and their view
//	connections.go  what some of those ask about the transport's connections
//	departure.go    and about the way that a packet would go
//	links.go        the choice among a host's links
//	latency.go      the time between the application and the NIC
//	output.go       a NIC that sends more slowly than its links
//	intake.go       and one that is slow to take frames in
//	trace.go        what a traced NIC tells of its transport
//	kernel.go       the frames of a Linux host
//	parameters.go   the timers and limits that follow from the path to a peer
package nic

import (
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/congestion"
	"gselab/switchd/internal/entropy"
	"gselab/switchd/internal/flowcontrol"
	"gselab/switchd/internal/recovery"
	"gselab/switchd/units"
)

// Mechanisms are a NIC's choices on each axis.
type Mechanisms struct {
	Transport   func(*Host) Transport
	FlowControl flowcontrol.Constructor
	Congestion  congestion.Constructor
	// PathChoice is nil if a connection keeps to one entropy.
	PathChoice entropy.Constructor
	Recovery   recovery.Mechanism
	// Paces says that the transport obeys Message.Rate.
	Paces bool
	// Admissions must all admit a packet for it to go. With any, the transport must be Admitted.
	Admissions []func(*NIC) Admission
}

// New plugs a NIC into c and starts its application, which may be nil.
// Timers that tie fire in the order of their making, so the order here decides results.
func New(c *chassis.Chassis, m Mechanisms, app device.Application) {
	h := &Host{Chassis: c, Congestion: m.Congestion(c), Recovery: m.Recovery, app: app}
	if h.Congestion.New == nil {
		chassis.Refuse("congestion_control %s has no Congestion.New; set it, or leave Congestion out", c.Settings.CongestionControl)
	}
	if m.PathChoice != nil {
		h.NewPathChooser = m.PathChoice(c)
	}
	transport := chassis.Required(m.Transport(h), "Transport")
	in := &ingress{chassis: c, id: c.ID, foreign: c.Linux && c.Foreign, transport: transport}
	if chassis.Traced(c) {
		in.transport = newTraced(transport, h)
	}
	chassis.KeepWarm(c, in)
	dispatch := chassis.DispatchOf(c)
	dispatch.Owner, dispatch.Forward, dispatch.FromKernel = ownerOf(in.transport), in.receive, kernel{h}.send
	flow := chassis.Required(m.FlowControl(c, nil), "FlowControl.New")
	slow := &intake{Chassis: c, flow: flow}
	c.OnImpair(func(now units.Time) { slow.impaired(now, in.receive) })
	h.links.start(c)
	if c.Mirror != nil {
		c.Handle(frame.Mirror, func(_ units.Time, _ *chassis.Port, f *frame.Frame) {
			c.Counters.Mirror.Received++
			c.Consume(f)
		})
	}
	if len(m.Admissions) > 0 {
		n := &NIC{Chassis: c, host: h, transport: transport.(Admitted)}
		in.admission = newAdmission(n, m.Admissions)
		n.transport.Obey(in.admission)
	}
	if app != nil {
		app.Start(&applicationPort{host: h, transport: in.transport, timer: c.NewTimer(app.Wake), paces: m.Paces})
	}
	if c.Settings.NIC.Rate > 0 { // last, so that it also holds for what the application's mechanisms send and take
		limitOutput(c)
		slow.install(dispatch.Forward)
	}
}

// ingress hands each frame that arrives to whom it is for.
type ingress struct {
	chassis *chassis.Chassis
	// id and foreign are here to spare each turn a look at the configuration.
	id        uint32
	foreign   bool
	transport Transport
	// admission is nil if the scheme has none.
	admission Admission
}

func (i *ingress) receive(now units.Time, in *chassis.Port, f *frame.Frame) {
	c := i.chassis
	if f.Dst != i.id {
		c.Drop(f, in, device.DropNoRoute)
		return
	}
	if f.Kind == frame.Opaque && c.Linux || i.foreign && f.Kind == frame.RoCE {
		chassis.ToKernel(c, now, f)
		return
	}
	if i.admission != nil {
		i.admission.Receive(now, f)
	}
	i.transport.Receive(now, in, f)
	c.Consume(f)
}
