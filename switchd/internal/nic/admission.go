package nic

import (
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/units"
)

// Admission decides, per destination, when a NIC's packets may go. A mechanism of
// any axis may bring one. It calls NIC.Resume when it may admit what it has refused.
type Admission interface {
	// Demand announces wire bytes that want to go, or takes them back if negative.
	// Every packet is announced before Admits is asked about it.
	Demand(now units.Time, dst uint32, priority uint8, more units.Bytes)
	// Admits reports whether a packet of so many wire bytes may go now.
	Admits(dst uint32, priority uint8, wire units.Bytes) bool
	// Sent is told of a packet that goes, and may add a header.
	Sent(now units.Time, f *frame.Frame)
	// Receive sees every frame for this NIC before the transport does. The frame stays the NIC's.
	Receive(now units.Time, f *frame.Frame)
}

// Admitted is a Transport that obeys an Admission.
type Admitted interface {
	Transport
	// Obey is called before the first message, if the scheme has an Admission. The transport
	// then calls its Demand, Admits and Sent for each data packet.
	Obey(a Admission)
	// Resume says to ask again about the packets to a destination that were not admitted.
	Resume(now units.Time, dst uint32)
}

// NIC is a NIC as an Admission sees it.
type NIC struct {
	*chassis.Chassis
	host      *Host
	transport Admitted
}

// Resume has the transport ask again about the packets to a destination.
func (n *NIC) Resume(now units.Time, dst uint32) { n.ResumeFrom(now, dst, device.ForGrant) }

// ResumeFrom is Resume that tells an explanation what the packets have waited for.
func (n *NIC) ResumeFrom(now units.Time, dst uint32, hold device.Hold) {
	n.host.lastHold = hold
	n.transport.Resume(now, dst)
}

// SendControl sends a control message towards the host in its Dst.
func (n *NIC) SendControl(now units.Time, f *frame.Frame) {
	n.host.PortTo(now, f.Dst, f.SrcPort).Send(now, f)
}

// chain is several admissions, each of which is told everything.
type chain []Admission

func newAdmission(n *NIC, constructors []func(*NIC) Admission) Admission {
	var all chain
	for _, construct := range constructors {
		all = append(all, chassis.Required(construct(n), "Admission"))
	}
	if len(all) == 1 {
		return all[0]
	}
	return all
}

func (c chain) Demand(now units.Time, dst uint32, priority uint8, more units.Bytes) {
	for _, a := range c {
		a.Demand(now, dst, priority, more)
	}
}

func (c chain) Admits(dst uint32, priority uint8, wire units.Bytes) bool {
	for _, a := range c {
		if !a.Admits(dst, priority, wire) {
			return false
		}
	}
	return true
}

func (c chain) Sent(now units.Time, f *frame.Frame) {
	for _, a := range c {
		a.Sent(now, f)
	}
}

func (c chain) Receive(now units.Time, f *frame.Frame) {
	for _, a := range c {
		a.Receive(now, f)
	}
}
