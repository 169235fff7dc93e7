package job

import (
	"gselab/switchd/units"
	"gselab/traffic/internal/collective"
	"gselab/traffic/internal/server"
	"gselab/traffic/internal/stream"
)

// sendQueue is the most messages that a connection has posted and not completed.
const sendQueue = 256

// outgoing is the data that an operation sends on one connection. It has its own copy of all that a message needs, to spare the cache.
type outgoing struct {
	sent, completed, count int64
	// needs is how many messages must have come on each of from before the next can leave.
	needs    int64
	from     []incoming
	clears   awaited
	data     outlet
	messages collective.Messages
	token    uint64
	rounds   int
	rows     [2]sizedRows
	exchange *exchange
	planned  *collective.Out
}

// incoming is the data that it receives on one.
type incoming struct {
	data awaited
	// feeds has the connections that pass its data on.
	feeds []outgoing
	// clears is the way back, on which so many have been cleared.
	cleared, slots int64
	clears         outlet
	exchange       *exchange
}

func (out *outgoing) open() {
	x := out.exchange
	out.sent, out.completed, out.needs = 0, 0, out.messages.Needs(0)
	out.token = out.data.host.newToken(pending{out: out})
	out.data.first = x.reserve(out.data.numbered, out.count)
	if out.clears.wanted > 0 {
		x.await(&out.clears)
	}
}

func (in *incoming) open() {
	in.exchange.await(&in.data)
	if in.slots > 0 {
		in.cleared, in.clears.first = 0, in.exchange.reserve(in.clears.numbered, in.data.wanted)
	}
}

// arrived follows a clear-to-send.
func (out *outgoing) arrived() { out.send() }

func (in *incoming) arrived() {
	for i := range in.feeds {
		in.feeds[i].send()
	}
	in.clear()
	if in.data.got == in.data.wanted {
		in.exchange.close()
	}
}

// send posts the messages whose data has come, and for which the receiver has room.
func (out *outgoing) send() {
	before := out.sent
	for out.sent < min(out.clears.got, out.completed+sendQueue) && out.hasData() {
		out.sendNext()
	}
	if out.sent > before {
		for i := range out.from {
			out.from[i].clear()
		}
	}
}

func (out *outgoing) hasData() bool {
	for i := range out.from {
		if out.from[i].data.got < out.needs {
			return false
		}
	}
	return true
}

func (out *outgoing) sendNext() {
	size := out.messages.Size(out.sent)
	op := out.data.post(out.sent, size, out.token)
	op.Flow, op.ProxyFlow = out.rowsOf(size)
	op.Message.Following = int((out.count - out.sent - 1) / max(1, out.data.queuePairs))
	if out.rounds > 0 {
		x := out.exchange
		// A party starts as one, so none of it may wait in a connection's queue.
		op.Message.Connection = 0
		op.Party = server.Party{Key: uint64(x.rank.Index)<<32 | uint64(x.group), Size: len(x.members), Rounds: out.rounds}
	}
	out.sent++
	if len(out.from) > 0 {
		out.needs = out.messages.Needs(out.sent)
	}
}

// sizedRows is the first flows of a connection's messages of one size.
type sizedRows struct {
	size units.Bytes
	Rows
}

// rowsOf returns the flows of the next message of a size.
func (out *outgoing) rowsOf(size units.Bytes) (flow, toProxy int32) {
	// Sizes that take turns differ by a byte.
	x, known := out.exchange, &out.rows[size&1]
	if known.size == size {
		return known.Flow, known.ToProxy
	}
	rows := x.rank.nextRows(x.classOf(out.planned, size))
	if x.rank.RowsPerStep == 0 {
		*known = sizedRows{size, rows}
	}
	return rows.Flow, rows.ToProxy
}

func (out *outgoing) complete() {
	out.completed++
	if out.completed < out.count {
		out.send()
		return
	}
	out.data.host.freeToken(out.token)
	out.exchange.close()
}

// clear sends a clear-to-send for each free slot. A message holds its slot until it has been passed on.
func (in *incoming) clear() {
	if in.slots == 0 {
		return
	}
	used := in.data.got
	for i := range in.feeds {
		if out := &in.feeds[i]; out.sent < out.count {
			used = min(used, max(0, out.needs-1))
		}
	}
	for ; in.cleared < min(in.data.wanted, used+in.slots); in.cleared++ {
		in.clears.post(in.cleared, clearSize, noToken)
	}
}

// outlet is the sending end of a connection, for one operation.
type outlet struct {
	host *Host
	// first is the number of the operation's first message in the connection, which has had so many numbered.
	first      int64
	queuePairs int64
	rate       units.Rate
	dst, proxy uint32
	connection uint16
	priority   uint8
	byProxy    bool
	numbered   *int64
}

// A job's connections are named above those of the other traffic.
const (
	firstConnection = 1 << 30
	queuePairBits   = 7
)

// post returns a send of the operation's i'th message, which has no row.
func (o *outlet) post(i int64, size units.Bytes, token uint64) *stream.Op {
	op := o.host.start(stream.Send, token)
	op.Flow, op.ProxyFlow, op.Proxy, op.ByProxy = stream.NoFlow, stream.NoFlow, o.proxy, o.byProxy
	m := &op.Message
	m.Dst, m.Size, m.Priority, m.Rate = o.dst, size, o.priority, o.rate
	m.Notify, m.Tag, m.Connection = true, tagOf(o.connection, o.first+i), firstConnection|int(o.connection)<<queuePairBits
	if o.queuePairs > 1 {
		m.Connection |= int((o.first + i) % o.queuePairs)
	}
	return op
}
