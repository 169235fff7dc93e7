package tracefile

import (
	"errors"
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
	added := m.receiveTheRest()
	for rank := range int32(len(d.Graphs)) {
		d.Graphs[rank] = m.finalGraph(rank, added[rank])
	}
	m.wildcards.warn(d.Program, "a receive from any rank or with any tag takes the message that it would on a network that takes no time")
	m.resized.warn(d.Program, "where a receive's size is not that of its send, the send's is used")
	return d.Program, nil
}
