package fast

import (
	"gselab/switchd/device"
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
	if completion.Failure != "" {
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
