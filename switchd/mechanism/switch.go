package mechanism

import (
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/balance"
	"gselab/switchd/internal/buffer"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/datapath"
	"gselab/switchd/internal/flowcontrol"
	"gselab/switchd/internal/routing"
	"gselab/switchd/units"
)

// Switch is a Chassis that forwards. RouteToHost finds a frame's port, and Pass finds it memory and queues it there.
type Switch = datapath.Switch

// Stage sees each frame that a switch is about to route, and reports whether it has taken the frame over:
//
//	Take(now units.Time, in *Port, f *frame.Frame) bool
type Stage = datapath.Stage

// Routes is a node's next hops to each prefix: Live has those that work now, and Configured all.
type Routes = routing.Table

// Balancer returns one of live, the next hops to prefix, of which there are several:
//
//	Pick(now units.Time, f *frame.Frame, prefix uint16, live []uint16) uint16
type Balancer = balance.Balancer

// NewHash returns ECMP's balancer, to which another can leave the frames that must keep to one path.
func NewHash(c *Chassis, routes *Routes) Balancer { return balance.NewECMP(c, routes) }

// Arbiter shares a port among the priorities that are ready, which it is given as a mask. It is asked only under contention:
//
//	Pick(port *Port, ready uint8) uint8
//	Charge(port *Port, priority uint8, wire units.Bytes)
type Arbiter = chassis.Arbiter

// Marker may mark a packet that is leaving a port with others queued behind it:
//
//	Mark(out *Port, f *frame.Frame)
type Marker = datapath.Marker

// Overflow says whether a lossy packet that finds a port's queue full is cut to its headers, and at which priority it then goes:
//
//	Trim(now units.Time, out *Port, f *frame.Frame) (priority uint8, trim bool)
type Overflow = datapath.Overflow

// Buffer is a switch's packet memory, for a FlowControl. That takes the Cost of a frame with TakeShared, or with
// TakeAside from what it has SetAside, and gives it back with ReturnShared or ReturnAside.
type Buffer = buffer.Buffer

// FlowControl keeps some priorities lossless. It finds memory for their frames in a switch, and in a NIC that is in
// trouble it asks the peers to send nothing. It holds back its own node through Port.Block:
//
//	Lossless() uint8
//	Admit(now units.Time, f *frame.Frame) bool
//	Release(now units.Time, f *frame.Frame)
//	Hold(now units.Time, priorities uint8)
type FlowControl = flowcontrol.Mechanism

// LinkControl is a FlowControl's constructor, and what others need to know of it without building a node.
type LinkControl struct {
	// New is given no buffer in a NIC.
	New func(*Chassis, *Buffer) FlowControl
	// Priorities returns the mask of those that it covers. Nil covers all.
	Priorities func(*device.Settings) uint8
	// Stops returns the priorities that a switch stops sending to a NIC which refuses those in held. Nil stops just those.
	Stops func(s Scheme, held uint8) uint8
	// Pause is the kind of frame that stops a link, if there is one.
	Pause frame.Kind
	// SetAside returns the memory that it takes from the shared pool of a switch with these ports.
	SetAside func(Scheme, []device.Port) units.Bytes
	// DataLane returns the memory that one of those ports has for data, if ports do not share theirs.
	DataLane func(s Scheme, ports []device.Port, port int) units.Bytes
}
