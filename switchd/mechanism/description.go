package mechanism

import (
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/units"
)

// Description is all that gselab knows of a mechanism. Axis, Name and Summary are required, and on the axes
// loss_recovery and transport a constructor too. Its functions are called only for a scheme that has chosen the mechanism.
type Description struct {
	Axis Axis
	// Name is what a lab file calls it, in lower case, with hyphens.
	Name string
	// Summary is one line for the list of mechanisms.
	Summary string

	// Settings comes from device.NewSection, Counters from device.NewCounterGroup, and Frames from frame.NewKind.
	Settings Section
	Counters CounterGroup
	Frames   []frame.Kind
	Traits   Traits

	// Each of these constructors belongs to one axis. Left out where that is allowed, the axis does the simplest thing:
	// it hashes, drops when full, shares a port by queues.weights, marks nothing, sends at line rate, and keeps to one path.
	Balancer    func(*Chassis, *Routes) Balancer
	FlowControl *LinkControl
	Arbiter     func(*Chassis) Arbiter
	Marker      func(*Chassis) Marker
	Congestion  func(*Chassis) Congestion
	// PathChooser is called once for each NIC, and its result for each connection.
	PathChooser func(*Chassis) func() PathChooser
	Recovery    *Recovery
	// A transport has one of these two. Only the second can serve a scheme with an Admission.
	Transport         func(*Host) Transport
	AdmittedTransport func(*Host) AdmittedTransport

	// A mechanism of any axis may bring these.

	// Fit notes what the scheme's other mechanisms have to know. It is called often, and changes only the Hardware.
	Fit func(*device.Settings, *Hardware)
	// Link is called for every node, before its switch or NIC is built.
	Link func(*Chassis)
	// Stage is built into every switch. It may return nil if it only asks the chassis for frames and events.
	Stage func(*Switch) Stage
	// Overflow is built into every switch, which then may trim a packet that it would drop. A scheme has at most one.
	Overflow func(*Chassis) Overflow
	// Admission is built into every NIC.
	Admission func(*NIC) Admission
	// Application stands between a host's application and its NIC.
	Application func(*Chassis, device.Application) device.Application

	// Check finds settings that cannot work together. The bounds in their tags hold already.
	Check func(Scheme, *Problems)
	// CheckNode finds those that cannot work at one node.
	CheckNode func(Scheme, *device.Config, *Problems)
	// CheckFabric finds those that do not suit the paths in use.
	CheckFabric func(Fabric, *Problems)
	// Memory says what the mechanism needs of switch.buffer.
	Memory Memory

	// Automatic reports what the settings that are left at auto come to, once for each port or path that they govern.
	// A value is a units.Time, a units.Bytes, a units.Rate, or a plain number.
	Automatic func(f Fabric, report func(key string, value any))
	// Tuning lists what the tuner varies by default, beside the settings that have a tune tag.
	Tuning func(Scheme) []Range

	// IdleWait returns how long a transfer's data waits before it may cross an idle fabric, and for what, such as "a grant".
	IdleWait func(Fabric, Transfer) (wait units.Time, what string)
	// LongestWait returns the longest that the mechanism holds up a host's flow before it tries again or gives up.
	// A run is not called stalled meanwhile. Times among the settings count without it.
	LongestWait func(host *device.Config, peer uint32) units.Time
	// Leak says what a node still keeps once all traffic is over, such as "holds 3 credits", or returns "".
	Leak func(*device.Counters) string
}

// Section is a mechanism's settings: a *device.Section.
type Section interface{ Key() string }

// CounterGroup is a mechanism's counters: a *device.CounterGroup.
type CounterGroup interface{ Key() string }

// Range is a setting for the tuner to vary.
type Range struct {
	Key string
	// Values has choices and ranges, parted by spaces, such as "0 4KB..128KB". A size, a rate or a time may be a multiple
	// of the lab's own, as in 2bdp, 0.01rate and 4rtt.
	Values string
}

// Memory takes part in the advice on switch.buffer, so that all of a scheme's messages name one size, which suits them all.
// The advice is not about switches with an OwnBuffer: Memory is asked again for each such size, with that as switch.buffer.
type Memory struct {
	// Advise corrects those of the mechanism's own sizes that CheckLimits will object to.
	Advise func(f Fabric, advised *device.Settings)
	// Enough returns a switch.buffer that the mechanism is content with: least, if that will do.
	Enough func(f Fabric, least units.Bytes) units.Bytes
	// CheckBuffer objects to the present switch.buffer. Once flow control has, no other mechanism is asked.
	CheckBuffer func(f Fabric, enough units.Bytes, p *Problems)
	// CheckLimits objects to the mechanism's own sizes. All advice has been taken in the second fabric.
	CheckLimits func(f, advised Fabric, p *Problems)
}
