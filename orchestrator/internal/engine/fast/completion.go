package fast

import (
	"gselab/switchd/device"
	"gselab/switchd/node"
	"gselab/switchd/units"
)

// endPiece takes a completion from the NIC.
func (h *host) endPiece(now units.Time, completion device.Completion) {
	p := h.pieces.underWay[completion.ID]
	delete(h.pieces.underWay, completion.ID)
	c, isStale := p.connection, p.skips != p.connection.skips
	c.outstanding -= p.size
	if w := p.way; w != nil {
		w.outstanding -= p.size
		w.unsent = min(w.unsent, w.outstanding)
	}
	if isStale {
		c.staleBytes -= p.size
	}
	if completion.Failure != "" && h.skip == nil { // during a skip, the messages are not the NIC's to fail
		h.failPiece(now, &p, isStale, completion.Failure)
		return
	}
	c.measure(now-h.behind, &p)
	switch {
	case isStale:
		h.report(news{at: now, kind: drained, connection: c, bytes: p.size})
	case p.number >= c.dropped && c.messages.at(p.number-c.dropped).left > 0: // unless another piece has failed it
		h.servePiece(now, &p)
	}
	if c.holds && h.skip == nil {
		h.pump(now, c)
	}
}

func (h *host) servePiece(now units.Time, p *piece) {
	c := p.connection
	m := c.messages.at(p.number - c.dropped)
	m.left -= p.size
	c.done = max(c.done, now)
	n := c.newsOf(now, simulated, m, p.size)
	id, isOver := m.id, m.left == 0
	c.dropServed()
	n.empties = c.messages.count == 0
	h.report(n)
	if isOver {
		h.tell(now, notice{id: id})
	}
}

// failPiece fails its message. Those that are held back fail too, as they would have in the NIC's queue.
func (h *host) failPiece(now units.Time, p *piece, isStale bool, failure string) {
	c := p.connection
	var ids []int
	for i := range c.messages.count {
		m := c.messages.at(i)
		if m.left > 0 && (m.unposted > 0 || !isStale && c.dropped+i == p.number) {
			m.left, m.unposted = 0, 0
			ids = append(ids, m.id)
		}
	}
	c.dropServed()
	h.setHolds(c, false)
	n := news{at: now, kind: failed, connection: c, empties: c.messages.count == 0}
	if isStale {
		n.bytes = p.size
	}
	h.report(n)
	for _, id := range ids {
		h.player.Completed(now, device.Completion{ID: id, Failure: failure})
	}
}

// failTheRest fails the messages that a host has no piece of as it goes down: those about to be pumped, or to be told complete.
// None is withheld, as a fault is near.
func (h *host) failTheRest(now units.Time) {
	notices, resumed := h.notices, h.pieces.resumed
	h.notices = nil
	h.pieces.cancelRefill()
	for _, c := range resumed {
		h.pump(now, c)
	}
	for _, n := range notices {
		if !n.item.delivers {
			h.player.Completed(now, device.Completion{ID: n.item.id, Failure: node.HostDown})
		}
	}
}
