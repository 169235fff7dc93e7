package nic

import (
	"gselab/switchd/frame"
	"gselab/switchd/internal/balance"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/units"
)

// Departure tells the admissions that care about paths which way the next packet would go.
// It stands in for the transport as the ports' owner, so other schemes pay nothing.
type Departure struct {
	chassis.Owner
	// Port is the one that asks for a packet, at Now. Both hold during Admits and Sent.
	Port *chassis.Port
	Now  units.Time
	// Turns is set by an admission that routes, in its Admits, for those after it.
	Turns balance.Turns
}

// DepartureOf returns a NIC's one Departure.
func DepartureOf(n *NIC) *Departure {
	dispatch := chassis.DispatchOf(n.Chassis)
	d, made := dispatch.Owner.(*Departure)
	if !made {
		d = &Departure{Owner: dispatch.Owner}
		dispatch.Owner = d
	}
	return d
}

// Produce implements chassis.Owner.
func (d *Departure) Produce(now units.Time, out *chassis.Port, priority uint8) *frame.Frame {
	d.Port, d.Now = out, now
	return d.Owner.Produce(now, out, priority)
}
