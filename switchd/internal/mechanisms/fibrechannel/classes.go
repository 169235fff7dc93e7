// Package fibrechannel has Fibre Channel's classes of service, each on the
// priorities that fibre_channel.classes gives it.
//
//	credit.go, status.go            end-to-end credit, and what is left of RoCE's ACKs
//	initiator.go, request.go        classes 1 and 4: a connection at its source
//	circuits.go                     and in a switch
//	reservations.go, precedence.go  what it reserves of a link, and how its frames go first
//	multicast.go, group.go          class 6 at its source
//	tree.go, member.go              class 6 in a switch, and at a receiver
//
// Buffer-to-buffer credit is in package lanes.
package fibrechannel

import (
	"math"
	"slices"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/wiring"
	"gselab/switchd/units"
)

// The classes of service.
const (
	classDedicated    = 1
	classAcknowledged = 2
	classDatagram     = 3
	classFractional   = 4
	classMulticast    = 6
)

// prioritiesOf returns the mask of the priorities that have one of these classes.
func prioritiesOf(s *device.Settings, classes ...int) (mask uint8) {
	for priority, class := range s.FibreChannel.Classes {
		if slices.Contains(classes, class) {
			mask |= 1 << priority
		}
	}
	return mask
}

func has(mask, priority uint8) bool { return mask>>priority&1 != 0 }

// The Opcode of a frame.Circuit. fields.go has the other fields.
const (
	opAck = iota

	opConnect
	opAccept
	opBusy
	opUnreachable
	opRelease

	opJoin
	opRejoin
	opLeave
	opGroupAck
	opGroupNAK
	opStranger
)

// Times, in round trips of the source. Its requests carry that, so that all nodes agree.
const (
	// repeatTrips without an answer have a request sent again.
	repeatTrips = 2
	// claimTrips is how long a link remembers a request that it refused.
	claimTrips = 2 * repeatTrips
	renewTrips = 8
	// leaseTrips lets a connection or a branch survive three lost renewals.
	leaseTrips = 4*renewTrips + repeatTrips
)

func putTrip(f *frame.Frame, trip units.Time) {
	f.Arg = uint32(min(trip/units.Nanosecond+1, math.MaxUint32))
}

func tripOf(f *frame.Frame) units.Time { return units.Time(f.Arg) * units.Nanosecond }

// roundTrip bounds the time for a full frame to reach a host and be answered,
// if each finds one other frame on every wire.
func roundTrip(c *chassis.Chassis, host uint32) units.Time { return tripTo(c.Config, c.Hardware, host) }

func tripTo(c *device.Config, h chassis.Hardware, host uint32) units.Time {
	path, full := wiring.ToHost(c, host), h.LargestFrame(c.Settings)
	return path.RoundTrip + 2*units.Time(path.Links)*path.Rate.TimeFor(full)
}

// creditTo returns a host's EE_Credit with another.
func creditTo(c *device.Config, h chassis.Hardware, host uint32) int {
	return creditFor(c, h, tripTo(c, h, host))
}

// creditFor returns EE_Credit: unless it is set, the full frames that this host sends in a round trip.
func creditFor(c *device.Config, h chassis.Hardware, trip units.Time) int {
	if credit := c.Settings.FibreChannel.EECredit; credit > 0 {
		return credit
	}
	var bytes units.Bytes
	for _, port := range c.Ports {
		bytes += port.Rate.BytesIn(trip)
	}
	return int(bytes/h.FullFrame(c.Settings)) + 1
}

// pair names what goes from one host to another at one priority.
type pair struct {
	src, dst uint32
	priority uint8
}

func (p pair) number() uint64 { return uint64(p.src)<<32 | uint64(p.dst)<<8 | uint64(p.priority) }

func isPacket(f *frame.Frame) bool { return f.Kind == frame.RoCE && f.IsData() }
