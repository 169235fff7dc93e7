package fibrechannel

import (
	"gselab/switchd/frame"
	"gselab/switchd/internal/nic"
	"gselab/switchd/units"
)

// ask makes, repeats or renews a request. Its first link is the host's own.
func (g *initiator) ask(now units.Time, c *connection) {
	port := &g.Ports[0]
	if c.state == waiting {
		if !g.reservations.reserve(now, port, c.request) {
			g.Counters.FibreChannel.Busy++
			g.reservations.claim(now, port, c.request, c.trip)
			c.refused(now, uint16(g.ID))
			c.askAt = now + c.trip
			return
		}
		g.attempts++
		c.state, c.attempt = asking, c.attempt+1
		if !c.insists {
			c.salt = g.attempts
		}
	}
	c.askAt = now + renewTrips*c.trip
	if c.state == asking {
		c.askAt = now + repeatTrips*c.trip
		g.strandIfLong(now, c, c.heardAt)
	}
	f := g.reservations.signal(opConnect, c.pair, c.attempt)
	f.SrcPort = c.salt
	fields := connectionView.Of(f)
	fields.ticket, fields.kilobits = c.ticket, kilobits(port.Rate)
	if c.insists {
		fields.insists = 1
	}
	putTrip(f, c.trip)
	port.Send(now, f)
}

func requestOf(f *frame.Frame) request {
	fields := connectionView.Of(f)
	return request{pair: pairOf(f), ticket: fields.ticket, insists: fields.insists != 0}
}

// Receive accepts every request that reaches this host, and takes the answers to its own.
func (g *initiator) Receive(now units.Time, f *frame.Frame) {
	switch fields := connectionView.Of(f); {
	case f.Kind != frame.Circuit:
	case f.Opcode == opConnect:
		accept := g.reservations.signal(opAccept, pairOf(f), fields.attempt)
		connectionView.Of(accept).kilobits = fields.kilobits
		g.Ports[0].Send(now, accept)
	case isAnswer(f):
		if c := g.find(f.Src, pairOf(f).priority); c != nil && c.state != waiting && c.attempt == fields.attempt {
			g.answered(now, c, f)
		}
	}
}

func (g *initiator) answered(now units.Time, c *connection, f *frame.Frame) {
	if f.Opcode != opAccept {
		if f.Opcode == opBusy {
			c.refused(now, connectionView.Of(f).answeredBy)
		} else {
			c.heardAt, c.lostAt = now, min(c.lostAt, now)
			g.strandIfLong(now, c, c.lostAt)
		}
		g.retreat(now, c)
		return
	}
	c.rate = max(1, units.Rate(connectionView.Of(f).kilobits)*units.Rate(g.reservations.shares[c.priority])/(wholeLink/1000))
	c.heardAt, c.lostAt, c.stranded = now, units.Never, false
	if c.state == asking {
		g.Counters.FibreChannel.Connections++
		c.state, c.sendAt, c.askAt = connected, now, now+renewTrips*c.trip
		g.reservations.confirm(now, &g.Ports[0], c.priority)
		g.Resume(now, c.dst)
	}
}

func (g *initiator) strandIfLong(now units.Time, c *connection, since units.Time) {
	if now > since+max(nic.AckTimeout(g.Config, c.dst), leaseTrips*c.trip) {
		c.stranded = true
		g.Resume(now, c.dst)
	}
}

func (c *connection) refused(now units.Time, by uint16) {
	if by != c.refusedBy {
		c.refusedBy, c.moves = by, c.moves+1
	}
	c.insists, c.heardAt, c.stranded = c.moves > patientMoves, now, false
}

// retreat gives up an attempt or a broken connection, to try again in a round trip.
func (g *initiator) retreat(now units.Time, c *connection) {
	if c.state == waiting {
		return
	}
	g.reservations.release(now, &g.Ports[0], c.priority)
	if c.insists {
		g.reservations.claim(now, &g.Ports[0], c.request, c.trip)
	}
	c.state, c.paced, c.askAt = waiting, false, now+c.trip
	g.timer.NoLaterThan(c.askAt)
}
