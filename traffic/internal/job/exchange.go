package job

import (
	"gselab/switchd/device"
	"gselab/switchd/units"
	"gselab/traffic/internal/collective"
	"gselab/traffic/internal/server"
	"gselab/traffic/internal/stream"
)

// sendQueue is the most messages that a connection has posted and not completed.
const sendQueue = 256

// exchange is an operation of a rank whose messages are under way.
type exchange struct {
	part
	rank  *rank
	index int32
	outs  []outgoing
	ins   []incoming
	// open counts the connections that are not done.
	open int
}

// sequence is the messages of an operation on one connection.
type sequence struct {
	Connection
	number uint16
	first  int64
}

type outgoing struct {
	*collective.Out
	sequence
	exchange        *exchange
	sent, completed int64
	clears          arrivals
}

type incoming struct {
	*collective.In
	arrivals
	// clears is the way back, on which so many have been cleared.
	clears  sequence
	cleared int64
	// feeds has the connections that pass its data on.
	feeds []*outgoing
}

// startExchange may end the operation at once.
func startExchange(r *rank, index int32, p part) {
	x := &exchange{part: p, rank: r, index: index, outs: make([]outgoing, len(p.Outs)), ins: make([]incoming, len(p.Ins))}
	x.open = len(x.outs) + len(x.ins) + 1
	for i := range x.ins {
		x.openIn(&x.ins[i], &p.Ins[i])
	}
	for i := range x.outs {
		x.openOut(&x.outs[i], &p.Outs[i])
	}
	for i := range x.outs {
		x.send(&x.outs[i])
	}
	for i := range x.ins {
		x.arrived(&x.ins[i])
	}
	x.close()
}

func (x *exchange) openIn(in *incoming, planned *collective.In) {
	connection := x.incoming(planned)
	in.In = planned
	x.await(&in.arrivals, x.reserve(connection, planned.Count), planned.Count, func() { x.arrived(in) })
	if planned.Slots > 0 {
		in.clears = x.reserve(connection.clearing(), planned.Count)
	}
}

func (x *exchange) openOut(out *outgoing, planned *collective.Out) {
	connection := x.outgoing(planned)
	out.Out, out.exchange, out.sequence = planned, x, x.reserve(connection, planned.Count)
	for _, from := range planned.From {
		x.ins[from].feeds = append(x.ins[from].feeds, out)
	}
	if planned.Slots > 0 {
		x.await(&out.clears, x.reserve(connection.clearing(), planned.Count), planned.Count, func() { x.send(out) })
	} else {
		out.clears.got = planned.Count
	}
}

// reserve numbers the operation's messages on a connection. Both ends run its operations in one order, and so agree.
func (x *exchange) reserve(c Connection, count int64) sequence {
	s := sequence{Connection: c, number: x.rank.Numbers[c], first: int64(x.op.Number)}
	if !x.op.Eager {
		s.first = x.rank.numbered[c]
		x.rank.numbered[c] += count
	}
	return s
}

func (x *exchange) await(a *arrivals, s sequence, count int64, grew func()) {
	*a = arrivals{src: x.rank.sender(s.From, s.To), connection: s.number, first: s.first, wanted: count, grew: grew}
	x.rank.host.mailbox.await(a)
}

func (x *exchange) arrived(in *incoming) {
	for _, out := range in.feeds {
		x.send(out)
	}
	x.clear(in)
	if in.got == in.Count {
		x.close()
	}
}

// send posts the messages whose data has come, and for which the receiver has room.
func (x *exchange) send(out *outgoing) {
	before := out.sent
	for ; out.sent < min(out.clears.got, out.completed+sendQueue) && x.hasData(out); out.sent++ {
		size := out.Size(out.sent)
		op := x.post(&out.sequence, out.sent, size, pending{out: out})
		op.Message.Rate = x.rank.Rate
		op.Flow, op.ProxyFlow = x.rank.rowsOf(x.classOf(out.Out, size))
		if out.Rounds > 0 {
			// A party starts as one, so none of it may wait in a connection's queue.
			op.Message.Connection = 0
			op.Party = server.Party{Key: uint64(x.rank.Index)<<32 | uint64(x.group), Size: len(x.members), Rounds: out.Rounds}
		}
	}
	if out.sent > before {
		for _, from := range out.From {
			x.clear(&x.ins[from])
		}
	}
}

func (x *exchange) hasData(out *outgoing) bool {
	for _, from := range out.From {
		if x.ins[from].got < out.Needs(out.sent) {
			return false
		}
	}
	return true
}

// clear sends a clear-to-send for each free slot. A message holds its slot until it has been passed on.
func (x *exchange) clear(in *incoming) {
	if in.Slots == 0 {
		return
	}
	used := in.got
	for _, out := range in.feeds {
		if out.sent < out.Count {
			used = min(used, max(0, out.Needs(out.sent)-1))
		}
	}
	for ; in.cleared < min(in.Count, used+in.Slots); in.cleared++ {
		x.post(&in.clears, in.cleared, clearSize, pending{})
	}
}

// A job's connections are named above those of the other traffic.
const (
	firstConnection = 1 << 30
	queuePairBits   = 7
)

// post returns a send that has no row.
func (x *exchange) post(s *sequence, i int64, size units.Bytes, then pending) *stream.Op {
	j, queuePair := x.rank.Job, 0
	if !s.Clears && j.Library.QueuePairs > 1 {
		queuePair = int((s.first + i) % int64(j.Library.QueuePairs))
	}
	op := x.rank.host.start(stream.Send, then)
	op.Flow, op.ProxyFlow = stream.NoFlow, stream.NoFlow
	op.Message = device.Message{
		Dst: j.Hosts[s.To], Size: size, Priority: j.Priority, Notify: true, Tag: tagOf(s.number, s.first+i),
		Connection: firstConnection | int(s.number)<<queuePairBits | queuePair,
	}
	op.Proxy = j.sender(s.From, s.To)
	op.ByProxy = op.Proxy != j.Hosts[s.From]
	return op
}

func (x *exchange) completed(out *outgoing) {
	out.completed++
	if out.completed == out.Count {
		x.close()
	} else {
		x.send(out)
	}
}

func (x *exchange) close() {
	x.open--
	if x.open == 0 {
		x.rank.end(x.index)
	}
}
