package mechanism

import (
	"gselab/switchd/internal/chassis"
	"gselab/switchd/units"
)

// Chassis is the node that a mechanism is built into, a switch or a NIC. It has the node's device.Config, its Ports
// and its live Counters. A mechanism asks it for:
//
//	NewTimer, Random            a timer, and a random stream of its own
//	Handle                      the frames of a kind that ends at this link
//	OnArrive, OnDepart          a look at every frame
//	OnCarrier                   news of a link that has gone down or come up
//	OnImpair, OnSnapshot        news of a fault in the node, and a call before its counters are read
//	Control, Originate, Copy    a new frame
//	Consume, Drop               the end of a frame: every frame that it takes must be sent on, or end in one of these
//	Holds                       its frames to be counted in the books while it keeps them
//	Delay, AddHoldQueue         frames to be put off for a fixed time, or set aside at a port so that others pass
type Chassis = chassis.Chassis

// Port is one of a node's ports. Send queues a frame at it, and Queued, Backlog and Blocked say how loaded it is.
type Port = chassis.Port

// LinkLayer stands between a node's queues and its wires, once Chassis.SetLink has been given it.
// It sends with Port.Emit, and steers the port with Claim, Hold and DrainsAt:
//
//	Transmit(now units.Time, out *Port, f *frame.Frame, lane uint8)  take over a frame that has left a queue
//	Serve(now units.Time, out *Port)                                 the wire is free, and a Claim stands
//	Receive(now units.Time, in *Port, f *frame.Frame) bool           a frame has come; true passes it on
type LinkLayer = chassis.Link

// Timer calls a mechanism back. Set and NoLaterThan set it.
type Timer = chassis.Timer

// Scale converts a setting that is written for 100 Gb/s to a link of another rate.
func Scale[T ~int64](setting T, rate units.Rate) T { return chassis.Scale(setting, rate) }
