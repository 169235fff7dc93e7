// Package nic is the RoCEv2 NIC: reliable connections that carry SEND, WRITE and READ.
//
// A message passes, file by file:
//
//	post.go      it is dealt to one or more queue pairs (connection.go, park.go)
//	schedule.go  each waits for its rate (rate.go), its turn at the port and the gate (gate.go)
//	sender.go    packets (packet.go) are made as the wire is free
//	receiver.go  the far NIC checks their order
//	reply.go     it replies with ACK and NAK (gaps.go), and with CNP (notify.go)
//	ack.go       the sender moves on, or resends
//	timeout.go   if no reply comes, it probes (probe.go, quiet.go), by timers that follow the path (terms.go)
//
// Beside that path:
//
//	read.go, atomic.go          what READ and FetchAdd add
//	rnr.go, message_credits.go  what SEND adds
//	stripe.go                   the use of several links
//	window.go                   a congestion window
//	buckets.go                  a gate of token buckets
//	booking.go, outlet.go       what other packages' gates need of the NIC
//	intake.go                   a NIC that is slow to take frames in
//	kernel.go                   the frames of a Linux host
//
// Connections are taken to be set up already. The end that posts has an even
// queue pair number, and its peer the next odd one.
package nic

import (
	"math/rand/v2"
	"slices"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/balance"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/congestion"
	"gselab/switchd/internal/flowcontrol"
	"gselab/switchd/internal/recovery"
	"gselab/switchd/internal/routing"
	"gselab/switchd/units"
)

// Mechanisms are a NIC's choices on each axis.
type Mechanisms struct {
	FlowControl flowcontrol.Constructor
	Controller  congestion.Constructor
	Recovery    recovery.Mechanism
	// Reorders says that a healthy fabric delivers packets out of order.
	Reorders bool
	// Admissions must all be open for a packet to go.
	Admissions []func(*NIC) Admission
}

// NIC sends and receives messages on the ports of a chassis.
type NIC struct {
	*chassis.Chassis
	stats      *device.NICCounters
	settings   *device.NICSettings
	mechanisms Mechanisms

	gate Admission
	bookings
	scheduler
	connections
	awaiting deadlines
	ackTimer *chassis.Timer
	// probes says that nic.ack_timeout is automatic.
	probes bool
	// ackDelay is what the queues have lately added to the wait for an ACK.
	ackDelay recovery.Peak
	quiet    quiet
	receivers
	// repostedAt is when the application has given every receive buffer back.
	repostedAt units.Time
	// word is what peers' atomics work on.
	word uint32

	app      device.Application
	appTimer *chassis.Timer
	entropy  *rand.Rand
	// table and hash are nil unless the host has several links.
	table *routing.Table
	hash  balance.Balancer
	// striping is nic.striping, unless packets have no source port to name their links.
	striping bool
}

// New plugs a NIC into c and starts its application, which may be nil.
func New(c *chassis.Chassis, m Mechanisms, app device.Application) *NIC {
	n := &NIC{Chassis: c, stats: &c.Counters.NIC, settings: &c.Settings.NIC, mechanisms: m, app: app, entropy: c.Random("source ports")}
	c.Owner, c.Forward, c.FromKernel = n, n.receive, n.fromKernel
	n.turns = make([][frame.Priorities]chassis.Turns[*sender], len(c.Ports))
	n.probes = n.settings.AckTimeout == 0
	n.striping = n.settings.Striping && !c.V1
	n.paceTimer = c.NewTimer(n.releasePaced)
	n.ackTimer = c.NewTimer(n.checkTimeouts)
	n.connections = connections{parked: sender{peer: c.ID}, idle: map[uint32]uint32{}, lasting: map[connectionKey]*sender{}, split: map[int]split{}, plans: map[uint32][]stripe{}}
	n.receivers = receivers{byQP: map[uint64]*receiver{}, partsSeen: map[uint64]uint32{}}
	c.OnImpair((&intake{nic: n, flow: m.FlowControl(c, nil)}).impaired)
	if len(c.Ports) > 1 {
		n.table = routing.NewTable(c)
		n.hash = balance.NewECMP(c, n.table)
		n.table.OnChange(n.rehome)
	}
	if c.Mirror != nil {
		c.Handle(frame.Mirror, func(_ units.Time, _ *chassis.Port, f *frame.Frame) {
			c.Counters.Mirror.Received++
			c.Consume(f)
		})
	}
	if len(m.Admissions) > 0 {
		n.gate, n.gated = n.newGate(m.Admissions), map[uint32]*chassis.Turns[*sender]{}
	}
	if app != nil {
		n.appTimer = c.NewTimer(app.Wake)
		app.Start(n)
	}
	return n
}

// WakeAt implements device.NIC.
func (n *NIC) WakeAt(at units.Time) { n.appTimer.Set(at) }

// portTo picks a multi-homed host's link: that of the stripe, or else as a switch
// would. With no route it picks the first, and the transport's retry limit does the rest.
func (n *NIC) portTo(now units.Time, peer uint32, sourcePort uint16) *chassis.Port {
	if n.table != nil {
		prefix := n.Directory.Hosts[peer].Prefix
		if live := n.table.Live(prefix); len(live) > 0 {
			if n.striping {
				if link := routing.NamedLink(n.Directory, n.ID, peer, sourcePort); slices.Contains(live, link) {
					return &n.Ports[link]
				}
			}
			tuple := frame.Frame{Src: n.ID, Dst: peer, SrcPort: sourcePort}
			return &n.Ports[n.hash.Pick(now, &tuple, prefix, live)]
		}
	}
	return &n.Ports[0]
}

// rehome moves queue pairs off the links that no longer lead to their peers, and back.
func (n *NIC) rehome(now units.Time) {
	clear(n.plans)
	for _, list := range [][]*sender{n.requesters, n.readResponders} {
		for _, q := range list {
			if port := n.portTo(now, q.peer, q.sourcePort); port != q.port {
				n.unschedule(q)
				q.port = port
				n.schedule(now, q)
			}
		}
	}
}

func (n *NIC) receive(now units.Time, in *chassis.Port, f *frame.Frame) {
	if f.Dst != n.ID {
		n.Drop(f, in, device.DropNoRoute)
		return
	}
	if f.Kind == frame.Opaque && n.Linux {
		n.ToKernel(now, f)
		return
	}
	if n.gate != nil {
		n.gate.Receive(now, f)
	}
	switch {
	case f.Kind != frame.RoCE:
	case f.QP&1 != 0:
		n.respond(now, in, f)
	default:
		if q := n.requesterFor(f); q != nil {
			n.hear(now, in, q, f)
		}
	}
	n.Consume(f)
}

const psnMask = 1<<24 - 1

// unwrap returns the packet number with this PSN that is nearest to near. It
// is negative for a PSN that would lie before the first packet.
func unwrap(psn uint32, near uint64) int64 {
	return int64(near) + int64(int32((psn-uint32(near))<<8)>>8)
}
