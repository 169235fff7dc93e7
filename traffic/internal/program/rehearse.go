package program

import (
	"cmp"
	"container/heap"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gselab/switchd/units"
)

// Rehearse runs a step of a sealed program on a network that takes no time, and returns how long it took.
// If the step cannot end, the error says which rank waits for what.
func (p *Program) Rehearse() (units.Time, error) {
	r := newRehearsal(p)
	for rank, runner := range r.runners {
		if runner != nil {
			runner.Begin()
			r.start(int32(rank))
		}
	}
	for len(r.agenda) > 0 {
		next := heap.Pop(&r.agenda).(ending)
		if next.at > units.MaxTime {
			return 0, fmt.Errorf("a step computes for more than the longest run, %gs; use a shorter one", units.MaxTime.Seconds())
		}
		r.now = next.at
		r.runners[next.rank].End(next.op)
		r.start(next.rank)
	}
	return r.now, r.stall()
}

type rehearsal struct {
	*Program
	// runners is by rank, and has nil for one that is not rehearsed.
	runners []*Runner
	// parties counts the ranks of each group that are.
	parties []int
	present map[Meeting][]running
	agenda  agenda
	now     units.Time
	planned int64
}

type running struct{ rank, op int32 }

func newRehearsal(p *Program) *rehearsal {
	r := &rehearsal{Program: p, runners: make([]*Runner, len(p.Ranks)), parties: make([]int, len(p.Groups)), present: map[Meeting][]running{}}
	seen := make([]bool, len(p.Graphs))
	for i, rank := range p.Ranks {
		if !p.Alike || !seen[rank.Graph] {
			r.runners[i], seen[rank.Graph] = NewRunner(p.Graphs[rank.Graph]), true
		}
	}
	for i, group := range p.Groups {
		for _, rank := range group {
			if r.runners[rank] != nil {
				r.parties[i]++
			}
		}
	}
	return r
}

func (r *rehearsal) op(of running) *Op { return &r.GraphOf(of.rank).Ops[of.op] }

func (r *rehearsal) start(rank int32) {
	for index := r.runners[rank].Next(); index != None; index = r.runners[rank].Next() {
		started := running{rank, index}
		op := r.op(started)
		if op.Verb == Compute || op.leavesAtOnce() {
			r.end(started, min(op.Duration, units.MaxTime+1))
		}
		if op.Verb != Compute {
			r.meet(started, r.MeetingOf(rank, op))
		}
	}
}

func (o *Op) leavesAtOnce() bool { return o.Eager && o.Verb == Send }

func (r *rehearsal) meet(started running, m Meeting) {
	present := append(r.present[m], started)
	if len(present) < r.parties[m.Group] {
		r.present[m] = present
		return
	}
	delete(r.present, m)
	for _, each := range present {
		if !r.op(each).leavesAtOnce() {
			r.end(each, 0)
		}
	}
}

func (r *rehearsal) end(op running, after units.Time) {
	r.planned++
	heap.Push(&r.agenda, ending{op, r.now + after, r.planned})
}

// mostNamed is how many ranks a message names.
const mostNamed = 4

// stall describes what is left of the step, or returns nil.
func (r *rehearsal) stall() error {
	waits := map[int32]string{}
	for _, m := range slices.SortedFunc(maps.Keys(r.present), byMeeting) {
		for _, each := range r.present[m] {
			if op := r.op(each); waits[each.rank] == "" && !op.leavesAtOnce() && len(waits) < mostNamed {
				waits[each.rank] = fmt.Sprintf("rank %d waits in %s for %s", each.rank, op.Describe(), ListRanks(r.absent(m)))
			}
		}
	}
	var sentences []string
	for _, rank := range slices.Sorted(maps.Keys(waits)) {
		sentences = append(sentences, waits[rank])
	}
	if sentences != nil {
		return fmt.Errorf("it cannot finish: %s; each needs a matching operation, in an order that lets both start", strings.Join(sentences, "; "))
	}
	for rank, runner := range r.runners {
		if runner != nil && !runner.Done() {
			return fmt.Errorf("it cannot finish: in rank %d, %s depends on itself; remove a dependency of that cycle",
				rank, runner.graph.inCycle().Describe())
		}
	}
	return nil
}

func byMeeting(a, b Meeting) int {
	return cmp.Or(cmp.Compare(a.Number, b.Number), cmp.Compare(a.Group, b.Group))
}

func (r *rehearsal) absent(m Meeting) []int32 {
	here := map[int32]bool{}
	for _, each := range r.present[m] {
		here[each.rank] = true
	}
	return slices.DeleteFunc(slices.Clone(r.Groups[m.Group]), func(rank int32) bool { return here[rank] || r.runners[rank] == nil })
}

// inCycle returns an operation on a cycle of dependencies. The graph has one.
func (g *Graph) inCycle() *Op {
	runner, ran := NewRunner(g), make([]bool, len(g.Ops))
	runner.Begin()
	for op := runner.Next(); op != None; op = runner.Next() {
		ran[op] = true
		runner.End(op)
	}
	before := make([]int32, len(g.Ops))
	for op := range int32(len(g.Ops)) {
		if !ran[op] {
			for _, follower := range slices.Concat(g.followersOf(startOf(op)), g.followersOf(endOf(op))) {
				before[follower] = op
			}
		}
	}
	// Each that never ran waits for another such, so a long enough walk back ends on the cycle.
	op := int32(slices.Index(ran, false))
	for range g.Ops {
		op = before[op]
	}
	return &g.Ops[op]
}

// ListRanks names the first few of some ranks, as in "ranks 1, 2, 3, 4 and 7 more".
func ListRanks(ranks []int32) string {
	var names []string
	for _, rank := range ranks[:min(len(ranks), mostNamed)] {
		names = append(names, fmt.Sprint(rank))
	}
	if len(ranks) > mostNamed {
		names = append(names, fmt.Sprintf("%d more", len(ranks)-mostNamed))
	}
	last := len(names) - 1
	if last < 1 {
		return "rank " + strings.Join(names, "")
	}
	return "ranks " + strings.Join(names[:last], ", ") + " and " + names[last]
}

type ending struct {
	running
	at    units.Time
	order int64
}

// agenda is a heap with the earliest ending first.
type agenda []ending

func (a agenda) Len() int      { return len(a) }
func (a agenda) Swap(i, j int) { a[i], a[j] = a[j], a[i] }
func (a *agenda) Push(e any)   { *a = append(*a, e.(ending)) }

func (a agenda) Less(i, j int) bool {
	return a[i].at < a[j].at || a[i].at == a[j].at && a[i].order < a[j].order
}

func (a *agenda) Pop() any {
	last := (*a)[len(*a)-1]
	*a = (*a)[:len(*a)-1]
	return last
}
