package job

import (
	"gselab/traffic/internal/collective"
	"gselab/traffic/internal/program"
)

// exchange is the messages of an operation at one rank. Once that has ended, it can serve another that makes the same.
type exchange struct {
	rank  *rank
	index int32
	// open counts the connections that are not done.
	open int32
	outs []outgoing
	ins  []incoming
	part
}

func newExchange(r *rank, op *program.Op) *exchange {
	x := &exchange{part: r.partOf(r.id, r.places, op), rank: r}
	x.outs, x.ins = make([]outgoing, len(x.Outs)), make([]incoming, len(x.Ins))
	for i := range x.ins {
		x.connectIn(&x.ins[i], &x.Ins[i])
	}
	for i := range x.outs {
		x.connectOut(i, &x.Outs[i])
	}
	return x
}

func (x *exchange) connectIn(in *incoming, planned *collective.In) {
	connection := x.incoming(planned)
	in.exchange, in.slots = x, planned.Slots
	in.data = x.awaiting(connection, planned.Count, in)
	if planned.Slots > 0 {
		in.clears = x.sending(connection.clearing())
	}
}

func (x *exchange) connectOut(i int, planned *collective.Out) {
	out, connection := &x.outs[i], x.outgoing(planned)
	out.exchange, out.planned, out.messages, out.count = x, planned, planned.Messages, planned.Count
	out.data, out.rounds = x.sending(connection), planned.Rounds
	out.from = x.ins[planned.From.First:planned.From.End]
	for k := range out.from {
		// Those that an In feeds are in a row.
		in := &out.from[k]
		in.feeds = x.outs[i-len(in.feeds) : i+1]
	}
	if planned.Slots > 0 {
		out.clears = x.awaiting(connection.clearing(), planned.Count, out)
	} else {
		out.clears.got = planned.Count
	}
}

func (x *exchange) awaiting(c Connection, count int64, owner receiver) awaited {
	r := x.rank
	return awaited{arrivals{src: r.sender(c.From, c.To), connection: r.Numbers[c], wanted: count, owner: owner}, r.counterOf(c)}
}

func (x *exchange) sending(c Connection) outlet {
	r := x.rank
	o := outlet{
		host: r.host, dst: r.Hosts[c.To], proxy: r.sender(c.From, c.To), connection: r.Numbers[c], priority: r.Priority,
		numbered: r.counterOf(c),
	}
	o.byProxy = o.proxy != r.Hosts[c.From]
	if !c.Clears {
		o.queuePairs, o.rate = int64(r.Library.QueuePairs), r.Rate
	}
	return o
}

// start may end the operation at once.
func (x *exchange) start(index int32, op *program.Op) {
	x.index, x.op, x.open = index, op, int32(len(x.outs)+len(x.ins)+1)
	for i := range x.ins {
		x.ins[i].open()
	}
	for i := range x.outs {
		x.outs[i].open()
	}
	for i := range x.outs {
		x.outs[i].send()
	}
	for i := range x.ins {
		x.ins[i].arrived()
	}
	x.close()
}

// awaited is the messages that come on a connection, which has had so many numbered.
type awaited struct {
	arrivals
	numbered *int64
}

func (x *exchange) await(a *awaited) {
	a.first, a.got = x.reserve(a.numbered, a.wanted), 0
	x.rank.host.mailbox.await(&a.arrivals)
}

// reserve numbers the operation's messages on a connection. Both ends run its operations in one order, and so agree.
func (x *exchange) reserve(numbered *int64, count int64) (first int64) {
	if x.op.Eager {
		return int64(x.op.Number)
	}
	*numbered += count
	return *numbered - count
}

func (x *exchange) close() {
	x.open--
	if x.open == 0 {
		x.rank.keep(x)
		x.rank.end(x.index)
	}
}
