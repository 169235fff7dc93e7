package chassis

import (
	"gselab/switchd/frame"
	"gselab/switchd/units"
)

// Link is a link layer that does more than send one frame after another. The
// other mechanisms see a frame depart once and arrive once, whatever it does
// in between, and never see its own frames.
type Link interface {
	// Transmit takes over a frame that has left one of a port's lanes.
	Transmit(now units.Time, out *Port, f *frame.Frame, lane uint8)
	// Serve is called whenever the wire is free while Port.Claim stands. It emits a frame or ends the claim.
	Serve(now units.Time, out *Port)
	// Receive sees each frame off the wire, and takes it over unless it returns true.
	Receive(now units.Time, in *Port, f *frame.Frame) bool
}

// SetLink puts a link layer between the ports' lanes and their wires. A node has at most one.
func (c *Chassis) SetLink(l Link) {
	if c.link != nil {
		Refuse("two of the scheme's mechanisms call SetLink, and a node has one link layer; choose only one of them")
	}
	c.link, c.drainAt = l, make([]units.Time, len(c.Ports))
}

// LinkOf returns what SetLink has been given, or nil.
func LinkOf(c *Chassis) Link { return c.link }

// handOver ends transmit under a link layer.
func (p *Port) handOver(now units.Time, f *frame.Frame, lane uint8) {
	c, armed := p.chassis, p.armed
	// The timer waits for the link layer, which alone knows when the port is next free.
	p.armed = true
	c.dispatch.Owner.Departing(now, p, f)
	if c.hooks != nil {
		c.hooks.departed(c, now, p, f)
	}
	p.freeAt = now
	c.link.Transmit(now, p, f, lane)
	p.armed = armed
	p.awaitWire(now)
}

// Emit has the link layer's frame leave by doneAt. Until then the port takes no other.
func (p *Port) Emit(now units.Time, f *frame.Frame, doneAt units.Time) {
	p.freeAt = doneAt
	p.countFrame(f.Wire())
	p.chassis.world.Send(int(p.Index), f, doneAt)
}

// Claim says whether the link layer wants the wire, behind flow control and ahead of all else.
func (p *Port) Claim(now units.Time, wanted bool) {
	p.offered &^= 1 << LinkLane
	if wanted {
		p.offered |= 1 << LinkLane
		p.awaitWire(now)
	}
}

// Hold sets the lanes, up to ControlLane, from which the link layer takes no frame for now.
func (p *Port) Hold(now units.Time, lanes uint16) {
	p.held, p.blocked = uint8(lanes), lanes&(1<<ControlLane)
	p.reblock(now)
}

// DrainsAt says when the frames that the link layer has taken will have left, for Backlog.
func (p *Port) DrainsAt(at units.Time) { p.chassis.drainAt[p.Index] = at }
