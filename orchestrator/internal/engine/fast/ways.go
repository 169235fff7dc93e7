package fast

import (
	"slices"

	"gselab/switchd/units"
)

// way counts the bytes to one peer. Frames do not show their connection in a way that holds for every transport.
type way struct {
	peer                uint32
	outstanding, unsent units.Bytes
	holding             []*connection
	// untilRefill is what it may still send before it needs more.
	untilRefill units.Bytes
}

// leastUnsent returns the bytes of a connection that the NIC has certainly not sent, and asks for a refill after so many more.
func (h *host) leastUnsent(c *connection, refillAfter units.Bytes) units.Bytes {
	w := h.wayTo(c.peer.id)
	w.untilRefill = refillAfter
	return min(w.unsent, c.outstanding-(w.outstanding-w.unsent))
}

func (h *host) wayTo(peer uint32) *way {
	p := &h.pieces
	if p.ways[peer] == nil {
		if p.ways == nil {
			p.ways = map[uint32]*way{}
		}
		p.ways[peer] = &way{peer: peer}
	}
	return p.ways[peer]
}

func (h *host) setHolds(c *connection, holds bool) {
	if c.holds == holds {
		return
	}
	c.holds = holds
	w := h.wayTo(c.peer.id)
	if holds {
		if h.pieces.holding == 0 { // it had nothing to send, and so did not idle
			h.pieces.sentUntil = units.MaxTime
		}
		w.holding = append(w.holding, c)
		h.pieces.holding++
	} else {
		w.holding = slices.DeleteFunc(w.holding, func(other *connection) bool { return other == c })
		h.pieces.holding--
	}
}

// noteSent leaves the refill to the timer, as the NIC is in the middle of sending.
func (h *host) noteSent(now units.Time, peer uint32, payload units.Bytes) {
	p := &h.pieces
	if p.lastWay == nil || p.lastWay.peer != peer {
		p.lastWay = p.ways[peer]
	}
	w := p.lastWay
	if w == nil {
		return
	}
	w.unsent = max(0, w.unsent-payload)
	if p.stripes && h.hasIdled(now-h.behind, payload) && p.holding > 0 && p.idledAt < now {
		p.idledAt, w.untilRefill = now, 1
	}
	if len(w.holding) == 0 || w.untilRefill <= 0 {
		return
	}
	w.untilRefill -= payload
	if w.untilRefill <= 0 {
		p.refills, p.refillAt = append(p.refills, w), now
		h.setTimer()
	}
}

// hasIdled reports whether the NIC has fallen some packets behind its links' rate, with room for headers and replies.
func (h *host) hasIdled(now units.Time, payload units.Bytes) bool {
	const repliesBytes, packets = 96, 8
	p, packet := &h.pieces, h.rate.TimeFor(payload+headerBytes+repliesBytes)
	hasIdled := now > p.sentUntil+packets*packet
	if hasIdled || p.sentUntil > now {
		p.sentUntil = now
	}
	p.sentUntil += packet
	return hasIdled
}

// refill pumps the connections that have waited for the host's timer.
func (h *host) refill(now units.Time) {
	resumed, ways := h.pieces.resumed, h.pieces.refills
	h.pieces.cancelRefill()
	for _, c := range resumed {
		h.pump(now, c)
	}
	for _, w := range ways {
		for _, c := range slices.Clone(w.holding) {
			h.pump(now, c)
		}
	}
}

func (p *pieces) cancelRefill() { p.resumed, p.refills, p.refillAt = nil, nil, units.Never }

// pumpSoon has a connection pumped within an event of its node.
func (h *host) pumpSoon(now units.Time, c *connection) {
	h.setHolds(c, true)
	h.pieces.resumed, h.pieces.refillAt = append(h.pieces.resumed, c), now
}
