// Package gsos is the control plane of section 3.7: a controller, and an agent
// in every switch, that talk in band.
//
//	lldp.go        neighbours tell each other who they are
//	channel.go     the controller's beacon makes a tree; reports climb it, and replies retrace them
//	agent.go       a switch reports, and fetches its tables
//	journal.go     what it reports: its links and live next hops
//	standby.go     until it has tables it pauses its hosts and keeps their frames
//	controller.go  the controller answers reports and keeps the history
//	wiring.go      it pieces the graph together, and computes GSP IDs and routes
//	rollout.go     it decides which switch loads or starts next
//	message.go, record.go, tables.go   the formats, made of fields.go, and in tlv.go LLDP's
//
// Every exchange is a report and its reply, and only the switch repeats. The
// controller replies unasked when it has news, and calls the roll if that is lost.
package gsos

import (
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/units"
)

const (
	mostDoublings = 10
	// longestWait keeps a timeout from overflowing.
	longestWait = units.MaxTime
)

// Discovers reports whether switches must wait for their tables.
func Discovers(s *device.Settings) bool { return s.GSOS.Start != "converged" }

// timeout returns how long to wait for an answer, after this many went missing.
func timeout(c *chassis.Chassis, roundTrip units.Time, tries int) units.Time {
	first := max(c.Settings.GSOS.Retry, 3*min(roundTrip, longestWait), units.Microsecond)
	return min(first<<min(tries, mostDoublings), longestWait)
}

// send puts a message on a link, unless that is down.
func send(now units.Time, c *chassis.Chassis, out *chassis.Port, to uint32, m *message) {
	if out.Up {
		c.Counters.GSOS.ManagementFrames++
		out.Send(now, c.Control(frame.Management, to, m.encode()))
	}
}

// receive ends the life of a management frame, and returns its message or nil.
func receive(c *chassis.Chassis, f *frame.Frame) *message {
	m, ok := decodeMessage(c.Body(f))
	c.Consume(f)
	if !ok {
		c.Counters.GSOS.Malformed++
		return nil
	}
	return m
}

// noDatapath owns the ports of a node that only sends frames of its own.
type noDatapath struct{}

func (noDatapath) Produce(units.Time, *chassis.Port, uint8) *frame.Frame { return nil }
func (noDatapath) Departing(units.Time, *chassis.Port, *frame.Frame)     {}
