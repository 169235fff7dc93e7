package tracefile

import (
	"cmp"
	"fmt"
	"slices"

	"gselab/traffic/internal/program"
)

// address is what a receive asks for.
type address struct {
	to, from int32
	tag      int64
}

// posted is an operation that has started. Its order is that among all.
type posted struct{ rank, op, order int32 }

// connection is the group of a sender and a receiver.
type connection struct {
	sendSlot, receiveSlot int32
	messages              uint32
}

// matcher follows MPI: a message goes to the oldest receive that fits it, and a receive takes the oldest such message.
type matcher struct {
	*draft
	// A send waits under each address that might ask for it, and is passed over there once it is paired.
	sends, receives map[address][]posted
	// vague says which ranks have a receive from any rank or with any tag.
	vague       []bool
	connections map[[2]int32]*connection
	// own has, by rank, the send of each receive from that rank itself.
	own                map[int32]map[int32]int32
	started            int32
	wildcards, resized oddity
}

func newMatcher(d *draft) *matcher {
	m := &matcher{
		draft: d, sends: map[address][]posted{}, receives: map[address][]posted{}, vague: make([]bool, len(d.Ranks)),
		connections: map[[2]int32]*connection{}, own: map[int32]map[int32]int32{},
	}
	for rank, envelopes := range d.envelopes {
		for i, e := range envelopes {
			if e.peer == anyone || e.tag == anyone {
				m.vague[rank] = true
				m.wildcards.note(int32(rank), &d.Graphs[rank].Ops[i])
			}
		}
	}
	return m
}

func (m *matcher) op(p posted) *program.Op     { return &m.Graphs[p.rank].Ops[p.op] }
func (m *matcher) envelope(p posted) *envelope { return &m.envelopes[p.rank][p.op] }

// Start implements program.Matcher.
func (m *matcher) Start(rank, op int32) (receiver, receive int32) {
	m.started++
	p := posted{rank, op, m.started}
	if m.op(p).Verb == program.Send {
		return m.send(p)
	}
	e := m.envelope(p)
	wanted := address{rank, e.peer, e.tag}
	for len(m.sends[wanted]) > 0 {
		if send := pop(m.sends, wanted); !m.envelope(send).paired {
			return m.pair(send, p)
		}
	}
	m.receives[wanted] = append(m.receives[wanted], p)
	return rank, program.None
}

func (m *matcher) send(p posted) (receiver, receive int32) {
	e := m.envelope(p)
	if e.peer != p.rank {
		c, op := m.connect(p.rank, e.peer), m.op(p)
		op.Slot, op.Number = c.sendSlot, c.messages
		c.messages++
	}
	fitting := []address{{e.peer, p.rank, e.tag}, {e.peer, anyone, e.tag}, {e.peer, p.rank, anyone}, {e.peer, anyone, anyone}}
	if !m.vague[e.peer] {
		fitting = fitting[:1]
	}
	oldest, order := -1, m.started
	for i, a := range fitting {
		if queue := m.receives[a]; len(queue) > 0 && queue[0].order < order {
			oldest, order = i, queue[0].order
		}
	}
	if oldest >= 0 {
		return m.pair(p, pop(m.receives, fitting[oldest]))
	}
	for _, a := range fitting {
		m.sends[a] = append(m.sends[a], p)
	}
	return e.peer, program.None
}

func pop(queues map[address][]posted, a address) posted {
	queue := queues[a]
	if len(queue) == 1 {
		delete(queues, a)
	} else {
		queues[a] = queue[1:]
	}
	return queue[0]
}

func (m *matcher) connect(from, to int32) *connection {
	c := m.connections[[2]int32{from, to}]
	if c == nil {
		group := m.newGroup([]int32{from, to})
		c = &connection{sendSlot: m.slot(from, group), receiveSlot: m.slot(to, group)}
		m.connections[[2]int32{from, to}] = c
	}
	return c
}

func (m *matcher) pair(send, receive posted) (rank, op int32) {
	sent, received := m.op(send), m.op(receive)
	if received.Size != sent.Size {
		m.resized.note(receive.rank, received)
	}
	received.Size, received.Number = sent.Size, sent.Number
	m.envelope(send).paired = true
	m.envelope(receive).peer = send.rank
	if send.rank != receive.rank {
		received.Slot = m.connect(send.rank, receive.rank).receiveSlot
		return receive.rank, receive.op
	}
	if m.own[send.rank] == nil {
		m.own[send.rank] = map[int32]int32{}
	}
	m.own[send.rank][receive.op] = send.op
	return receive.rank, receive.op
}

// Unmatched implements program.Matcher.
func (m *matcher) Unmatched() []program.Wait {
	var left []posted
	for _, queue := range m.receives {
		left = append(left, queue[0])
	}
	slices.SortFunc(left, func(a, b posted) int { return cmp.Compare(a.order, b.order) })
	waits := make([]program.Wait, len(left))
	for i, p := range left {
		e := m.envelope(p)
		waits[i] = program.Wait{Rank: p.rank, Op: p.op}
		if e.peer != anyone {
			waits[i].For = []int32{e.peer}
		}
		if e.tag != anyone {
			waits[i].Detail = fmt.Sprintf(" to send with tag %d", e.tag)
		}
	}
	return waits
}

// receiveTheRest returns, by rank, a receive for each message that none took, so that every send has both its ends.
func (m *matcher) receiveTheRest() map[int32][]program.Op {
	added := map[int32][]program.Op{}
	var unreceived oddity
	for rank := range int32(len(m.Graphs)) {
		for i, e := range m.envelopes[rank] {
			op := m.Graphs[rank].Ops[i]
			if op.Verb != program.Send || e.paired {
				continue
			}
			unreceived.note(rank, &op)
			if e.peer != rank {
				op.Verb, op.Slot = program.Receive, m.connect(rank, e.peer).receiveSlot
				added[e.peer] = append(added[e.peer], op)
			}
		}
	}
	unreceived.warn(m.Program, "a message that no receive takes is sent all the same")
	return added
}

// finalGraph returns a rank's graph with some more operations. Its messages to itself take no time,
// and what follows such a receive also follows its send.
func (m *matcher) finalGraph(rank int32, added []program.Op) *program.Graph {
	g, sendOf := m.Graphs[rank], m.own[rank]
	for i, e := range m.envelopes[rank] {
		if op := &g.Ops[i]; op.Eager && e.peer == rank {
			*op = program.Op{Name: op.Name}
		}
	}
	if len(sendOf) == 0 && len(added) == 0 {
		return g
	}
	again := &program.Graph{Ops: append(g.Ops, added...)}
	for op := range int32(len(g.Ops)) {
		atStart, atEnd := g.FollowersOf(op)
		for _, follower := range atStart {
			again.AfterStart(follower, op)
		}
		for _, follower := range atEnd {
			again.AfterEnd(follower, op)
			if send, found := sendOf[op]; found {
				again.AfterStart(follower, send)
			}
		}
	}
	again.Seal()
	return again
}
