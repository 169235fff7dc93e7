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
	chosen, ops := map[int32]Wait{}, map[int32]int32{}
	absent := map[*meeting][]int32{}
	for s, p := range f.started {
		w := f.waitIn(s, absent)
		known, found := chosen[s.rank]
		later := cmp.Or(cmp.Compare(p.at, f.started[started{s.rank, ops[s.rank]}].at), cmp.Compare(ops[s.rank], s.op)) > 0
		if !found || w.order < known.order || w.order == known.order && later == (w.order == forRanks) {
			chosen[s.rank], ops[s.rank] = w, s.op
		}
	}
	var waits []Wait
	for rank := range int32(len(f.Ranks)) {
		if w, found := chosen[rank]; found {
			waits = append(waits, w)
		} else if f.ended[rank] < 0 {
			waits = append(waits, Wait{rank, program.None, fmt.Sprintf("rank %d has not begun", rank), forStart})
		}
	}
	slices.SortStableFunc(waits, func(a, b Wait) int { return cmp.Compare(a.order, b.order) })
	return waits
}

// waitIn keeps in absent what it finds of each meeting.
func (f *Follower) waitIn(s started, absent map[*meeting][]int32) Wait {
	op, step := &f.GraphOf(s.rank).Ops[s.op], f.ended[s.rank]
	where := fmt.Sprintf("rank %d is in %s of step %d", s.rank, op.Describe(), step+1)
	if op.Verb == program.Compute {
		return Wait{s.rank, program.None, where, forCompute}
	}
	key := meetingKey{f.MeetingOf(s.rank, op), step}
	m := f.meetings[key]
	if len(m.present) == len(m.Members) || !f.waitsForOthers(op, key.Group) {
		return Wait{s.rank, program.None, where + ", whose messages have not all arrived", forMessages}
	}
	if absent[m] == nil {
		present := slices.Sorted(slices.Values(m.present))
		absent[m] = slices.DeleteFunc(slices.Clone(m.Members), func(rank int32) bool {
			_, found := slices.BinarySearch(present, rank)
			return found
		})
	}
	return Wait{s.rank, absent[m][0], where + ", which lacks " + program.ListRanks(absent[m]), forRanks}
}
