// Package st is Scheduled Transfer (INCITS 337), as an admission in the NIC.
//
//	sender.go    a sender asks with Request_To_Send, and sends what is cleared
//	receiver.go  the receiver reserves memory for a block, and says Clear_To_Send
//	region.go    persistent memory is acquired once, and needs neither
//	retry.go     a request without an answer is repeated
//
// As in package grant, messages carry running totals, so a later one makes up
// for a lost one. These count packets, each of which takes one buffer of
// nic.payload, so that no scrap of a block is too small to use.
package st

import (
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/nic"
	"gselab/switchd/units"
)

// The Opcode of a frame.Schedule.
const (
	opRequestToSend = iota
	opClearToSend
	// opRequestAnswer tells a sender that repeats its request that it is still in line.
	opRequestAnswer
	opRequestMemoryRegion
	opMemoryRegionAvailable
)

// scheduleFields are in its scratch bytes. The totals are those of a request, and Arg has the one waived.
type scheduleFields struct {
	used uint32
	// total is what a request asks for, or what an answer has cleared.
	total    uint32
	_, _     uint16
	epoch    uint16
	priority uint8
}

var scheduleView = frame.NewView[scheduleFields]()

// lane is a peer and a priority.
type lane struct {
	dst      uint32
	priority uint8
}

// scheduledTransfer is both ends of the protocol.
type scheduledTransfer struct {
	nic   *nic.NIC
	stats *device.STCounters
	// sweeper runs while anything is asked for or reserved.
	sweeper *chassis.Timer

	requests
	reservations
	regions
}

// newAdmission returns an admission that sends only what its receiver has reserved memory for.
func newAdmission(n *nic.NIC) nic.Admission {
	g := &scheduledTransfer{nic: n, stats: &n.Counters.ST}
	g.sweeper = n.NewTimer(g.sweep)
	g.requestOf, g.reservationOf, g.regionAt = map[lane]*request{}, map[lane]*reservation{}, map[uint32]*region{}
	s := n.Settings
	g.block, g.memory = int32(s.ST.Block/s.NIC.Payload), int64(s.ST.Memory/s.NIC.Payload)
	return g
}

// Demand and Admits have nothing to say: Request and Cleared stand in for them.
func (g *scheduledTransfer) Demand(units.Time, uint32, uint8, units.Bytes) {}
func (g *scheduledTransfer) Admits(uint32, uint8, units.Bytes) bool        { return true }

func (g *scheduledTransfer) Receive(now units.Time, f *frame.Frame) {
	if nic.IsScheduled(f) {
		g.arrived(now, f)
	}
	if f.Kind != frame.Schedule || int(f.Src) >= len(g.nic.Directory.Hosts) {
		return
	}
	switch f.Opcode {
	case opRequestToSend:
		g.takeRequest(now, f)
	case opClearToSend, opRequestAnswer:
		g.takeAnswer(now, f)
	case opRequestMemoryRegion:
		g.nic.SendControl(now, g.message(opMemoryRegionAvailable, lane{dst: f.Src}, f.SrcPort))
	case opMemoryRegionAvailable:
		g.takeRegion(now, f.Src)
	}
}

func (g *scheduledTransfer) message(opcode uint8, l lane, path uint16) *frame.Frame {
	f := g.nic.Control(frame.Schedule, l.dst, nil)
	f.Opcode, f.SrcPort = opcode, path
	scheduleView.Of(f).priority = l.priority
	return f
}

func (g *scheduledTransfer) sweepSoon(now units.Time) { g.sweeper.NoLaterThan(now + leastTimeout/2) }

func (g *scheduledTransfer) sweep(now units.Time) {
	g.sweepRequests(now)
	g.sweepReservations(now)
	g.sweepRegions(now)
	if len(g.asking)+len(g.reserving)+len(g.acquiring) > 0 {
		g.sweepSoon(now)
	}
}
