package program

import "fmt"

// Seal ends the making of a program. It returns an error unless the ranks of each group agree on what they do together.
// That one of them does too little is for Rehearse to find.
func (p *Program) Seal() error {
	inOrder := make([]map[int32][]*Op, len(p.Graphs))
	for i, g := range p.Graphs {
		g.Seal()
		inOrder[i] = map[int32][]*Op{}
		for j := range g.Ops {
			if op := &g.Ops[j]; op.Verb != Compute && !op.Eager {
				inOrder[i][op.Slot] = append(inOrder[i][op.Slot], op)
			}
		}
	}
	type use struct{ graph, slot int32 }
	type user struct {
		use
		rank int32
	}
	firsts, compared := map[int32]user{}, map[[2]use]bool{}
	for rank, r := range p.Ranks {
		for slot, group := range r.Groups {
			own := user{use{r.Graph, int32(slot)}, int32(rank)}
			first, found := firsts[group]
			if !found {
				firsts[group] = own
				continue
			}
			pair := [2]use{first.use, own.use}
			if compared[pair] {
				continue
			}
			compared[pair] = true
			if err := agree(first.rank, own.rank, inOrder[first.graph][first.slot], inOrder[own.graph][own.slot]); err != nil {
				return err
			}
		}
	}
	return nil
}

func agree(rank, other int32, ops, others []*Op) error {
	for i := range min(len(ops), len(others)) {
		a, b := ops[i], others[i]
		matches := a.Verb == b.Verb && a.Verb > Receive || a.Verb == Send && b.Verb == Receive || a.Verb == Receive && b.Verb == Send
		if !matches || a.Size != b.Size || a.Root != b.Root || a.Shares != b.Shares || a.Returns != b.Returns {
			return fmt.Errorf("ranks %d and %d disagree on operation %d of their group: %s of %d bytes against %s of %d bytes; "+
				"the ranks of a group must run the same collectives in the same order", rank, other, i+1, a.Describe(), a.Size, b.Describe(), b.Size)
		}
	}
	return nil
}
