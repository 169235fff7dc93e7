package fast

import (
	"gselab/switchd/device"
	"gselab/switchd/units"
)

// What a NIC has been given cannot be taken back. So a long message is given in pieces, each just before the NIC
// needs it, and a long queue of messages is held back. The NIC always has more to send, so no window is imposed.
const (
	// A message is cut if it has more than leastCut bytes, and more than cutTrips round trips' worth at the host's rate.
	leastCut, cutTrips = 2 * units.MiB, 4
	// A host's connections share usualPiece, or half a round trip's worth if that is more, down to leastPiece each.
	usualPiece, leastPiece = 256 * units.KiB, 64 * units.KiB
	// piecesAhead is how many the NIC has yet to send, so that it can announce more than a round trip's demand.
	piecesAhead = 3
	// wholeAhead is the same for messages that are not cut, in the largest of those.
	wholeAhead = 2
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
	// resumed are pumped then too, in the order of their posts: a NIC draws each new connection's path in turn.
	resumed []*connection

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
	// skips is its connection's as it was posted. The piece is stale once that has grown.
	skips int32
	// way is nil if it was not counted there.
	way *way
}

// posting is what a connection has with the NIC.
type posting struct {
	// Its messages are numbered from zero. Those before dropped have left the queue, and those before allPosted need no more pieces.
	dropped, allPosted int
	// outstanding is the bytes of its pieces, of which staleBytes are those of the stale ones.
	outstanding, staleBytes units.Bytes
	// skips counts those that have made its pieces stale.
	skips int32
	// holds says that it keeps bytes back from the NIC, and pumping that pump is on the stack.
	holds, pumping bool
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
	continues := m.unposted < m.size
	m.unposted -= size
	h.nic.Post(next.posted, device.Message{
		ID: p.lastID, Dst: c.peer.id, Size: size, Priority: c.priority, Operation: c.operation, Connection: c.name,
		Notify: m.notify && m.unposted == 0, Tag: m.tag, Copies: int(m.copies), Rate: m.rate, Continues: continues,
	})
}
