package job

import (
	"cmp"
	"fmt"
	"slices"

	"gselab/traffic/internal/program"
)

// Wait says why a rank has not ended.
type Wait struct {
	// For is a rank that it waits for, or program.None.
	Rank, For int32
	Reason    string
	order     int
}

// The kinds of wait, from a cause to a mere consequence.
const (
	forMessages = iota
	forStart
	forCompute
	forRanks
)

// Waits has an entry for each rank that has not ended its last step, the causes first.
func (f *Follower) Waits() []Wait {
	// A rank may be in several operations. The first that lacks only messages is the one to blame, or else the last that it started.
	chosen, ops := map[int32]Wait{}, map[int32]*started{}
	absent := map[*meeting][]int32{}
	for rank, s := range f.underWay {
		w := f.waitIn(rank, s, absent)
		known, found := chosen[rank]
		later := found && cmp.Or(cmp.Compare(s.from.at, ops[rank].from.at), cmp.Compare(ops[rank].op, s.op)) > 0
		if !found || w.order < known.order || w.order == known.order && later == (w.order == forRanks) {
			chosen[rank], ops[rank] = w, s
		}
	}
	var waits []Wait
	for rank := range int32(len(f.Ranks)) {
		if w, found := chosen[rank]; found {
			waits = append(waits, w)
		} else if f.ranks[rank].steps < 0 {
			waits = append(waits, Wait{rank, program.None, fmt.Sprintf("rank %d has not begun", rank), forStart})
		}
	}
	slices.SortStableFunc(waits, func(a, b Wait) int { return cmp.Compare(a.order, b.order) })
	return waits
}

// underWay yields the operations that have started and not ended, with their ranks.
func (f *Follower) underWay(yield func(int32, *started) bool) {
	for key, s := range f.earlier {
		if !yield(key.rank, s) {
			return
		}
	}
	for rank := range f.ranks {
		if s := &f.ranks[rank].newest; s.op != program.None && !yield(int32(rank), s) {
			return
		}
	}
}

// waitIn keeps in absent what it finds of each meeting.
func (f *Follower) waitIn(rank int32, s *started, absent map[*meeting][]int32) Wait {
	op, m := &f.ranks[rank].ops[s.op], s.meeting
	where := fmt.Sprintf("rank %d is in %s of step %d", rank, op.Describe(), f.ranks[rank].steps+1)
	if op.Verb == program.Compute {
		return Wait{rank, program.None, where, forCompute}
	}
	if len(m.present) == len(m.Members) || !f.waitsForOthers(op, m.key.Group) {
		return Wait{rank, program.None, where + ", whose messages have not all arrived", forMessages}
	}
	if absent[m] == nil {
		present := slices.Sorted(slices.Values(m.present))
		absent[m] = slices.DeleteFunc(slices.Clone(m.Members), func(rank int32) bool {
			_, found := slices.BinarySearch(present, rank)
			return found
		})
	}
	return Wait{rank, absent[m][0], where + ", which lacks " + program.ListRanks(absent[m]), forRanks}
}
