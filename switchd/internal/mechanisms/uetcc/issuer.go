package uetcc

import (
	"cmp"

	"gselab/switchd/internal/chassis"
	"gselab/switchd/internal/congestion"
	"gselab/switchd/internal/uec"
	"gselab/switchd/internal/unordered/header"
	"gselab/switchd/internal/wiring"
	"gselab/switchd/mechanism"
	"gselab/switchd/units"
)

// linkShare keeps the last hop's queue from standing.
const linkShare = 0.99

// issuer hands out one NIC's credit, at the rate of its links. Senders that ask take turns, and when none does, the others are topped up.
type issuer struct {
	chassis *mechanism.Chassis
	sizes   *uec.Sizes
	// hasWindows says that senders see to congestion in the fabric themselves.
	hasWindows bool
	// pace is nil until a sender's path calls for it.
	pace             *pace
	asking, toppedUp chassis.Turns[*claim]
	timer            *mechanism.Timer
	freeAt           units.Time
}

func newIssuer(c *mechanism.Chassis, sizes *uec.Sizes, hasWindows bool) *issuer {
	i := &issuer{chassis: c, sizes: sizes, hasWindows: hasWindows}
	i.timer = c.NewTimer(i.issue)
	return i
}

func (i *issuer) NewAccount() congestion.Account { return &account{sizes: i.sizes} }

func (i *issuer) NewClaim(peer uint32, grant func(units.Time, units.Bytes)) congestion.Claim {
	ratio := wiring.Oversubscription(i.chassis.Config, peer)
	if uec.Switched(i.sizes.Oversubscribed, ratio > 1 && !i.hasWindows) {
		if i.pace == nil {
			i.pace = newPace(i.sizes.FlowRTT(peer), i.chassis.Random("credit pace"))
		}
		i.pace.allowFor(ratio)
	}
	rate := i.sizes.FlowRate(peer, wiring.Rate(i.chassis.Config.Ports))
	return &claim{issuer: i, grant: grant, most: i.sizes.MostWindow(rate, i.sizes.FlowRTT(peer))}
}

// rate returns what the NIC's links can bring now, which a fault or nic.rate may have lowered.
func (i *issuer) rate() (sum units.Rate) {
	ports := i.chassis.Ports
	for p := range ports {
		if ports[p].Up {
			sum += ports[p].Rate
		}
	}
	return wiring.Slower(cmp.Or(sum, ports[0].Rate), i.chassis.Settings.NIC.Rate)
}

// issue makes one grant, if anyone can use it.
func (i *issuer) issue(now units.Time) {
	c, bytes := i.next()
	if c == nil {
		return
	}
	bytes = wholeUnits(bytes)
	c.granted += bytes
	c.grant(now, c.granted)
	share := linkShare
	if i.pace != nil {
		share *= i.pace.at(now)
	}
	i.freeAt = now + units.Time(float64(i.rate().TimeFor(bytes))/share)
	c.queue()
}

func wholeUnits(bytes units.Bytes) units.Bytes {
	return (bytes + header.CreditUnit - 1) / header.CreditUnit * header.CreditUnit
}

func (i *issuer) next() (*claim, units.Bytes) {
	for !i.asking.Empty() {
		c := i.asking.Pop()
		c.isAsking = false
		if owed := c.target - c.granted; owed > 0 {
			return c, min(owed, i.sizes.Credit)
		}
	}
	for !i.toppedUp.Empty() {
		c := i.toppedUp.Pop()
		c.isToppedUp = false
		if c.mayTopUp() {
			return c, i.sizes.Credit
		}
	}
	return nil, 0
}

// claim is what a receiver owes one sender.
type claim struct {
	issuer                *issuer
	grant                 func(now units.Time, total units.Bytes)
	target, granted, most units.Bytes
	complete              bool
	// These say that it is in the issuer's queues.
	isAsking, isToppedUp bool
}

func (c *claim) mayTopUp() bool { return !c.complete && c.granted-c.target < c.most }

// queue has the claim wait for its turn, if it could use one.
func (c *claim) queue() {
	i := c.issuer
	switch {
	case c.target > c.granted && !c.isAsking:
		c.isAsking = true
		i.asking.Push(c)
	case c.target <= c.granted && c.mayTopUp() && !c.isToppedUp:
		c.isToppedUp = true
		i.toppedUp.Push(c)
	}
	if !i.asking.Empty() || !i.toppedUp.Empty() {
		i.timer.NoLaterThan(i.freeAt)
	}
}

func (c *claim) Arrived(packet *congestion.CreditedArrival) {
	i := c.issuer
	if i.pace != nil {
		i.pace.arrived(packet)
	}
	c.target, c.complete = max(c.target, packet.Target), packet.Complete
	if packet.Trimmed { // its sender did not know that it would need credit for this packet again
		c.target = max(c.target, c.granted+i.sizes.FullFrame)
	}
	i.freeAt = max(i.freeAt, packet.Now)
	c.queue()
}

func (c *claim) Asked(now units.Time, target units.Bytes) {
	c.target = max(c.target, target)
	c.grant(now, c.granted)
	c.issuer.freeAt = max(c.issuer.freeAt, now)
	c.queue()
}
