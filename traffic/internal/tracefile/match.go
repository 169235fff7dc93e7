package tracefile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"gselab/traffic/internal/program"
)

// anyone is the source or the tag of a receive that takes any.
const anyone = -1

// envelope is the other rank and the tag of a send or a receive.
type envelope struct {
	peer int32
	// paired says that the other end is known.
	paired bool
	tag    int64
}

// draft is a program in which each rank has its own graph, and sends have not found their receives.
type draft struct {
	*program.Program
	// envelopes is by rank and operation.
	envelopes [][]envelope
	slots     map[member]int32
}

type member struct{ rank, group int32 }

func newDraft(ranks int) *draft {
	p := &program.Program{Graphs: make([]*program.Graph, ranks), Ranks: make([]program.Rank, ranks)}
	for rank := range p.Ranks {
		p.Ranks[rank].Graph = int32(rank)
	}
	return &draft{Program: p, envelopes: make([][]envelope, ranks), slots: map[member]int32{}}
}

func (d *draft) add(rank int32, op program.Op, e envelope) {
	d.Graphs[rank].Add(op)
	d.envelopes[rank] = append(d.envelopes[rank], e)
}

func (d *draft) newGroup(ranks []int32) int32 {
	d.Groups = append(d.Groups, ranks)
	return int32(len(d.Groups) - 1)
}

// slot returns the one by which a rank names a group.
func (d *draft) slot(rank, group int32) int32 {
	slot, found := d.slots[member{rank, group}]
	if !found {
		r := &d.Ranks[rank]
		slot = int32(len(r.Groups))
		r.Groups = append(r.Groups, group)
		d.slots[member{rank, group}] = slot
	}
	return slot
}

// finish pairs sends and receives in the order in which they start on a network that takes no time.
// A step that ends there ends on any network, as the pairs are then fixed and no message holds a unit.
func (d *draft) finish() (*program.Program, error) {
	if !slices.ContainsFunc(d.Graphs, func(g *program.Graph) bool { return len(g.Ops) > 0 }) {
		return nil, errors.New("the trace has no operations; add some, or remove this traffic entry")
	}
	if err := d.Seal(); err != nil {
		return nil, err
	}
	m := newMatcher(d)
	if _, err := d.RehearseWith(m); err != nil {
		return nil, err
	}
	var unreceived oddity
	for rank, g := range d.Graphs {
		for i := range g.Ops {
			if op := &g.Ops[i]; op.Verb == program.Send && !d.envelopes[rank][i].paired {
				unreceived.note(int32(rank), op)
			}
		}
		d.Graphs[rank] = withoutOwnMessages(g, d.envelopes[rank], int32(rank), m.own[int32(rank)])
	}
	unreceived.warn(d.Program, "a message that no receive takes is sent all the same")
	m.wildcards.warn(d.Program, "a receive from any rank or with any tag takes the message that it would on a network that takes no time")
	m.resized.warn(d.Program, "where a receive's size is not that of its send, the send's is used")
	return d.Program, nil
}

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

// withoutOwnMessages makes a rank's messages to itself take no time. What follows such a receive also follows its send.
func withoutOwnMessages(g *program.Graph, envelopes []envelope, rank int32, sendOf map[int32]int32) *program.Graph {
	for i := range g.Ops {
		if op := &g.Ops[i]; op.Eager && envelopes[i].peer == rank {
			*op = program.Op{Name: op.Name}
		}
	}
	if len(sendOf) == 0 {
		return g
	}
	again := &program.Graph{Ops: g.Ops}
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
