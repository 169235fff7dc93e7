package lanes

import (
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/chassis"
	"gselab/switchd/units"
)

// resyncTrips is how many of its link's round trips a sender that has run short waits before it tells its total.
const resyncTrips = 4

// A link that stays stopped, as in a storm or a deadlock, repeats its total after a share of the time so far, up to a limit.
const (
	resyncShare       = 8
	longestResyncWait = 200 * units.Microsecond
)

// A host that has not answered so many totals in a row is taken to be cut off.
const mostUnanswered = 16

// sender holds a lane back unless it has credit for the largest frame, as a
// NIC makes its next packet only when the wire is free.
type sender struct {
	*Lanes
	chassis *chassis.Chassis
	links   []senderLink
}

type senderLink struct {
	balances []balance
	// The masks have a bit per account: it lacks credit, and it has lacked credit since its last resync.
	short, wasShort uint16
	resync          *chassis.Timer
	unanswered      int
	// changedAt is when an account last stopped or started.
	changedAt units.Time
	// aside has, for each priority, the READ requests that wait for credit. It is nil without bypass, and in a NIC.
	aside []frame.Queue
}

// balance is the sender's side of an account: two counts that wrap around.
type balance struct{ sent, limit int32 }

func newSender(c *chassis.Chassis, l *Lanes) *sender {
	s := &sender{Lanes: l, chassis: c, links: make([]senderLink, len(c.Ports))}
	bypass := l.requests > 0 && c.Role == device.Switch
	for i := range c.Ports {
		port, link := &c.Ports[i], &s.links[i]
		link.resync = c.NewTimer(func(now units.Time) { s.sendTotals(now, port) })
		if bypass {
			link.aside = make([]frame.Queue, frame.Priorities)
		}
		// Links are initialised before a lab begins. A peer that is not in the wiring is sure to hold one frame.
		peer := Allotment{Lanes: l}
		if int(port.Peer) < len(c.Wiring) {
			peer = l.Allot(port.PeerRole, c.Wiring[port.Peer], c.BufferSizeOf(port.Peer))
		}
		link.balances = make([]balance, l.accounts())
		for account := range link.balances {
			link.balances[account].limit = peer.credits(port.Port, account)
			if c.Role == device.Host && startsLate(c, port.Port) {
				link.balances[account].limit = l.least(account)
			}
		}
	}
	c.OnDepart(s.departing)
	c.OnCarrier(s.carrier)
	if bypass {
		c.AddHoldQueue(s.stepAside)
		c.Holds(s.held)
	}
	return s
}

// startsLate reports whether a link joins a host to a switch that waits for GSOS. Until that starts, there is credit for one frame.
func startsLate(c *chassis.Chassis, port device.Port) bool {
	return c.Managed && c.Settings.GSOS.Start != "converged" && (c.Role == device.Host) != (port.PeerRole == device.Host)
}

func (s *sender) departing(now units.Time, out *chassis.Port, f *frame.Frame) {
	if s.covers(f) {
		account, cost := s.charge(f)
		s.links[out.Index].balances[account].sent += cost
		s.review(now, out, account)
	}
}

func (s *sender) takeLimit(now units.Time, in *chassis.Port, account int, limit, arrived int32) {
	link := &s.links[in.Index]
	p := &link.balances[account]
	link.unanswered = 0
	p.limit = limit
	if arrived-p.sent > 0 {
		p.sent = arrived // the peer counts from before this node's restart
	}
	s.review(now, in, account)
}

// review stops or starts an account. Nothing waits for a link that is down, a host that is cut off, or a controller, which gives no credit.
func (s *sender) review(now units.Time, port *chassis.Port, account int) {
	link, bit := &s.links[port.Index], uint16(1)<<account
	p := link.balances[account]
	short := port.Up && port.PeerRole != device.Controller && link.unanswered <= mostUnanswered && p.limit-p.sent < s.least(account)
	if short == (link.short&bit != 0) {
		return
	}
	link.short ^= bit
	link.changedAt = now
	if short {
		link.wasShort |= bit
		link.resync.NoLaterThan(now + s.resyncTime(port))
	}
	var blocked uint8
	for lane, priorities := range s.priorities[:s.count] {
		if link.short>>lane&1 != 0 || link.aside == nil && link.short>>(s.count+lane)&1 != 0 {
			blocked |= priorities
		}
	}
	port.Block(now, blocked)
	if !short && account >= s.count {
		for priority := range link.aside {
			if int(s.of[priority]) == account-s.count {
				port.PutBack(now, &link.aside[priority])
			}
		}
	}
}

func (s *sender) resyncTime(port *chassis.Port) units.Time {
	return resyncTrips * (2*port.LongestDelay() + port.SlowerTimeFor(framesInLoop*s.hardware.LargestFrame(s.settings)))
}

// sendTotals recovers whatever credit was lost, with an update or with a frame.
func (s *sender) sendTotals(now units.Time, port *chassis.Port) {
	link := &s.links[port.Index]
	// No keep-alive finds a host's link dead, and what waited for it would stall the fabric.
	if port.PeerRole == device.Host && link.short != 0 {
		link.unanswered++
	}
	for account := range link.balances {
		s.review(now, port, account)
		if port.Up && link.wasShort>>account&1 != 0 {
			s.chassis.Counters.Credits.Resyncs++
			port.Send(now, creditFrame(s.chassis, port, creditTotal, account, link.balances[account].sent))
		}
	}
	link.wasShort = link.short
	if link.short == 0 {
		return
	}
	wait := s.resyncTime(port)
	if link.unanswered <= 1 { // a host that has gone silent is to be found soon
		wait = max(wait, min((now-link.changedAt)/resyncShare, longestResyncWait))
	}
	link.resync.Set(now + wait)
}

// carrier has a link that comes back start without credit, and ask for it.
func (s *sender) carrier(now units.Time, port *chassis.Port) {
	balances := s.links[port.Index].balances
	s.links[port.Index].unanswered = 0
	for account := range balances {
		balances[account].limit = balances[account].sent
		s.review(now, port, account)
	}
	s.sendTotals(now, port)
}

// stepAside is ASI's bypass.
func (s *sender) stepAside(_ units.Time, out *chassis.Port, f *frame.Frame) bool {
	link := &s.links[out.Index]
	if link.short>>s.count == 0 || !s.covers(f) {
		return false
	}
	if account, _ := s.charge(f); account < s.count || link.short>>account&1 == 0 {
		return false
	}
	s.chassis.Counters.Credits.SteppedAside++
	link.aside[f.Priority].Push(f)
	return true
}

func (s *sender) held() (count int) {
	for i := range s.links {
		for priority := range s.links[i].aside {
			count += s.links[i].aside[priority].Count()
		}
	}
	return count
}
