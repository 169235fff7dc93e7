// Package status is ASI's status-based flow control. A switch reports its
// congested ports to the neighbours that feed them (report.go). A neighbour
// holds what is bound for such a port, and lets all else pass (holds.go): a
// switch in a hold queue (holdqueue.go), a NIC by admission (admission.go).
package status

import (
	"slices"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/balance"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/datapath"
	"gselab/switchd/internal/lanes"
	"gselab/switchd/units"
)

const (
	// holdTrips is the length of an XOFF in round trips of a link. It is renewed half-way.
	holdTrips = 8
	// reportShare keeps a report on every port to a 16th of a link.
	reportShare = 16
	longestHold = 4 * units.Second
)

// statusFields are in the scratch bytes of a frame.PortStatus. Its SrcPort is the
// congested port, its Opcode the priority, and its Arg the nanoseconds to hold.
type statusFields struct {
	_, _    uint32
	_, _, _ uint16
	// turnBits is the width of the sender's turns.
	turnBits uint8
}

var statusView = frame.NewView[statusFields]()

// congestion is a priority of a port that is above its threshold.
type congestion struct {
	out      *chassis.Port
	priority uint8
	// told are the ports whose neighbours hold their traffic for it.
	told []uint16
}

type reporter struct {
	*datapath.Switch
	holdQueue  *holdQueue
	thresholds []portThresholds
	hold       units.Time
	// congested has a mask of priorities for each port.
	congested []uint8
	active    []*congestion
	spares    chassis.Spares[congestion]
	timer     *chassis.Timer
}

// newStage adds status-based flow control to a switch that has lane credits.
// It acts at the ports, and so returns no stage.
func newStage(s *datapath.Switch) datapath.Stage {
	r := &reporter{Switch: s, congested: make([]uint8, len(s.Ports))}
	for _, port := range s.Config.Ports {
		trip := linkTrip(s.Settings, s.Hardware, port)
		reports := port.Rate.TimeFor(units.Bytes(len(s.Ports)) * (frame.MinSize + frame.PreambleAndGap))
		r.hold = min(max(r.hold, holdTrips*trip, 2*reportShare*reports), longestHold)
	}
	r.thresholds = thresholdsOf(s.Config, s.Hardware)
	r.timer = s.NewTimer(r.renew)
	datapath.OnJoin(s, r.joining)
	s.OnDepart(r.departing)
	r.holdQueue = newHoldQueue(s, r.departing)
	return nil
}

func linkTrip(s *device.Settings, h chassis.Hardware, port device.Port) units.Time {
	return 2*port.LongestDelay() + port.Rate.TimeFor(2*h.LargestFrame(s))
}

// portThresholds are the queues at which a port's report begins and ends.
type portThresholds struct{ XOFF, XON units.Bytes }

// thresholdsOf returns those of each of a switch's ports.
func thresholdsOf(c *device.Config, h chassis.Hardware) (all []portThresholds) {
	var trip units.Time
	allotted, lane := lanes.VirtualLanes(c.Settings, h).Allot(c.Role, c.Ports, c.BufferSize()), c.BufferSize()
	for _, port := range c.Ports {
		trip = max(trip, linkTrip(c.Settings, h, port))
		if port.PeerRole != device.Controller {
			lane = min(lane, allotted.DataLane(port))
		}
	}
	for _, port := range c.Ports {
		all = append(all, thresholdsFor(c.Settings, port.Rate.BytesIn(trip), lane))
	}
	return all
}

// thresholdsFor leaves a round trip at XON, which lasts until data is back. XOFF
// is at twice that if the lane allows: a lane that filled first would stop everything.
func thresholdsFor(s *device.Settings, roundTrip, lane units.Bytes) portThresholds {
	if given := s.Status.Threshold; given > 0 {
		return portThresholds{given, given / 2}
	}
	return portThresholds{max(min(2*roundTrip, lane/2), roundTrip+roundTrip/4), roundTrip}
}

func (r *reporter) joining(now units.Time, out *chassis.Port, f *frame.Frame) {
	if f.In == chassis.NoPort || chassis.Lane(f) >= frame.Priorities {
		return
	}
	if r.congested[out.Index]>>f.Priority&1 == 0 && r.holdQueue.depth(out, f.Priority) <= r.thresholds[out.Index].XOFF {
		return
	}
	if out.PeerRole != device.Host && balance.TurnsOf(f).Pointer == 0 {
		return // the neighbour cannot tell which frames take this port
	}
	c := r.congestionOf(out, f.Priority)
	if !slices.Contains(c.told, f.In) {
		c.told = append(c.told, f.In)
		r.report(now, c, f.In, r.hold)
		r.timer.NoLaterThan(now + r.hold/2)
	}
}

func (r *reporter) congestionOf(out *chassis.Port, priority uint8) *congestion {
	for _, c := range r.active {
		if c.out == out && c.priority == priority {
			return c
		}
	}
	c := r.spares.Take()
	*c = congestion{out: out, priority: priority, told: c.told[:0]}
	r.active = append(r.active, c)
	r.congested[out.Index] |= 1 << priority
	return c
}

func (r *reporter) hasEased(out *chassis.Port, priority uint8) bool {
	return r.holdQueue.depth(out, priority) <= r.thresholds[out.Index].XON
}

func (r *reporter) departing(now units.Time, out *chassis.Port, f *frame.Frame) {
	if r.congested[out.Index]>>f.Priority&1 != 0 && r.hasEased(out, f.Priority) {
		r.end(now, r.congestionOf(out, f.Priority))
	}
}

func (r *reporter) end(now units.Time, c *congestion) {
	r.congested[c.out.Index] &^= 1 << c.priority
	r.active = slices.DeleteFunc(r.active, func(other *congestion) bool { return other == c })
	for _, in := range c.told {
		r.report(now, c, in, 0)
	}
	r.spares.Keep(c)
}

// renew also ends the congestion of queues that were flushed.
func (r *reporter) renew(now units.Time) {
	for i := len(r.active) - 1; i >= 0; i-- {
		c := r.active[i]
		if r.hasEased(c.out, c.priority) {
			r.end(now, c)
			continue
		}
		for _, in := range c.told {
			r.report(now, c, in, r.hold)
		}
		r.timer.NoLaterThan(now + r.hold/2)
	}
}

// report sends an XOFF for this long, or with zero an XON.
func (r *reporter) report(now units.Time, c *congestion, to uint16, hold units.Time) {
	port := &r.Ports[to]
	if !port.Up {
		return
	}
	f := r.Control(frame.PortStatus, port.Peer, nil)
	f.SrcPort, f.Opcode, f.Arg = c.out.Index, c.priority, uint32((hold+units.Nanosecond-1)/units.Nanosecond)
	statusView.Of(f).turnBits = balance.TurnBits(len(r.Ports))
	if hold > 0 {
		r.Counters.Manager.StatusXOFFs++
	}
	port.Send(now, f)
}
