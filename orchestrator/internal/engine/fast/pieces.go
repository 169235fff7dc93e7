package fast

import (
	"slices"

	"gselab/switchd/device"
	"gselab/switchd/units"
)

// What a NIC has been given cannot be taken back. So a long message is given in pieces, each just before the NIC
// needs it, and a long queue of messages is held back. The NIC always has more to send, so no window is imposed.
const (
	// A message is cut if it has more than leastCut bytes, and more than cutTrips round trips' worth at the host's rate.
	leastCut, cutTrips = units.MiB, 4
	// A host's connections share usualPiece, or half a round trip's worth if that is more, down to leastPiece each.
	usualPiece, leastPiece = 256 * units.KiB, 64 * units.KiB
	// piecesAhead is how many the NIC has yet to send, so that it can announce more than a round trip's demand.
	piecesAhead = 3
	// wholeAhead is the same for messages that are not cut, in the largest of those.
	wholeAhead = 4
	// firstOwnName is above the names that players give their connections.
	firstOwnName = 1 << 40
)

// pieces is what a host has with its NIC.
type pieces struct {
	underWay map[int]piece
	lastID   int
	// ways is by peer, and is nil until a connection holds something back.
	ways    map[uint32]*way
	lastWay *way
	// holding counts the connections that do.
	holding int
	// refills are the ways that have sent enough to need more, which they get at refillAt.
	refills  []*way
	refillAt units.Time

	// stripes says that the NIC spreads each piece over several queue pairs. The faster ones would then wait for the slowest.
	// So whenever it could have sent more, as it last could at idledAt, its messages are cut no further.
	stripes bool
	idledAt units.Time
	// sentUntil is when the NIC's rate has covered the packets so far, on the fabric's clock.
	sentUntil units.Time
}

// piece is a message as the NIC has it.
type piece struct {
	connection *connection
	// number is that of the player's message in the connection.
	number int
	// whole is the size of that message, and isLast says that nothing is known to follow this piece.
	size, whole units.Bytes
	isLast      bool
	// posted is the fabric's time.
	posted units.Time
	// A piece is stale if a skip has come since it was posted. It then only keeps the fabric as busy as it was.
	skips int32
	// way is nil if it was not counted there.
	way *way
}

// posting is what a connection has with the NIC.
type posting struct {
	// dropped and allPosted count the messages that are over, and those that are over or wholly with the NIC.
	dropped, allPosted int
	// outstanding is the bytes of its pieces, of which staleBytes are those of the stale ones.
	outstanding, staleBytes units.Bytes
	skips                   int32
	holds, pumping          bool
}

// way counts the bytes to one peer. Frames do not show their connection in a way that holds for every transport.
type way struct {
	peer                uint32
	outstanding, unsent units.Bytes
	holding             []*connection
	// untilRefill is what it may still send before it needs more.
	untilRefill units.Bytes
}

// pump gives the NIC as much of a connection's messages as it needs.
func (h *host) pump(now units.Time, c *connection) {
	if c.pumping { // the NIC has failed a piece from within Post, and the player has posted again
		return
	}
	c.pumping = true
	holds := false
	for !holds && max(c.allPosted, c.dropped) < c.dropped+c.messages.count {
		c.allPosted = max(c.allPosted, c.dropped)
		m := c.messages.at(c.allPosted - c.dropped)
		if m.unposted == 0 {
			c.allPosted++
			continue
		}
		size, ahead := h.nextPiece(c, m)
		holds = c.outstanding >= ahead && h.leastUnsent(c, ahead/piecesAhead) >= ahead
		if !holds {
			h.postPiece(now, c, m, size)
		}
	}
	h.setHolds(c, holds)
	c.pumping = false
}

// cuts reports whether a message goes in pieces. Other operations than these take a resource for each message.
func (h *host) cuts(c *connection, m *message) bool {
	writes := c.operation == device.Write || c.operation == device.Put
	return m.size > leastCut && writes && m.copies == 0 && m.size > cutTrips*h.rate.BytesIn(c.trip)
}

// nextPiece returns its size, and how many unsent bytes of its connection make it wait.
func (h *host) nextPiece(c *connection, m *message) (size, ahead units.Bytes) {
	if !h.cuts(c, m) {
		if m.copies > 0 || c.outstanding < wholeAhead*leastCut {
			return m.unposted, c.outstanding + 1
		}
		return m.unposted, wholeAhead * max(leastCut, m.size, h.rate.BytesIn(c.trip))
	}
	nic := &h.config.Settings.NIC
	size = max(usualPiece, h.rate.BytesIn(c.trip)/2) / units.Bytes(max(1, h.pieces.holding))
	size = max(size, leastPiece, nic.ShortMessage+1)
	// Each queue pair on each link gets as many packets as the others.
	unit := nic.Payload * units.Bytes(max(1, nic.QueuePairs*len(h.config.Ports)))
	size = (size + unit - 1) / unit * unit
	if m.posted < h.pieces.idledAt {
		return m.unposted, c.outstanding + 1
	}
	if m.unposted < 2*size {
		return m.unposted, piecesAhead * size
	}
	return size, piecesAhead * size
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

func (h *host) postPiece(now units.Time, c *connection, m *message, size units.Bytes) {
	p := &h.pieces
	p.lastID++
	next := piece{
		connection: c, number: c.allPosted, size: size, whole: m.size, isLast: size == m.unposted && m.following == 0,
		posted: now - h.behind, skips: c.skips, way: p.ways[c.peer.id],
	}
	if size < m.unposted {
		next.way = h.wayTo(c.peer.id)
		if c.name == 0 { // its pieces must share a path and a rate
			c.name = firstOwnName + p.lastID
		}
	}
	if next.way != nil {
		next.way.outstanding += size
		next.way.unsent += size
	}
	if c.outstanding == 0 {
		c.busySince = next.posted
	}
	p.underWay[p.lastID] = next
	c.outstanding += size
	m.unposted -= size
	h.nic.Post(next.posted, device.Message{
		ID: p.lastID, Dst: c.peer.id, Size: size, Priority: c.priority, Operation: c.operation, Connection: c.name,
		Notify: m.notify && m.unposted == 0, Tag: m.tag, Copies: int(m.copies), Rate: m.rate,
	})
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

func (h *host) refill(now units.Time) {
	ways := h.pieces.refills
	h.pieces.refills, h.pieces.refillAt = nil, units.Never
	for _, w := range ways {
		for _, c := range slices.Clone(w.holding) {
			h.pump(now, c)
		}
	}
}

// pumpSoon has a connection pumped within an event of its node.
func (h *host) pumpSoon(now units.Time, c *connection) {
	h.setHolds(c, true)
	h.pieces.refills, h.pieces.refillAt = append(h.pieces.refills, h.wayTo(c.peer.id)), now
}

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
