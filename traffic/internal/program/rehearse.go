package program

import (
	"container/heap"
	"fmt"

	"gselab/switchd/units"
)

// Rehearse runs a step of a sealed program on a network that takes no time, and returns how long it took.
// If the step cannot end, the error says which rank waits for what.
func (p *Program) Rehearse() (units.Time, error) { return p.RehearseWith(nil) }

// Matcher pairs Eager operations as they start, where their Slot and Number are not known beforehand.
type Matcher interface {
	// Start returns the Receive that has its message now that an operation has started, or None.
	Start(rank, op int32) (receiver, receive int32)
	// Unmatched returns the receives that have started and have no message, in an order that is always the same.
	Unmatched() []Wait
}

// RehearseWith is Rehearse with the Eager operations left to a matcher, unless that is nil.
func (p *Program) RehearseWith(m Matcher) (units.Time, error) {
	r := newRehearsal(p)
	r.matcher = m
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
	matcher Matcher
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
		if op.Eager && r.matcher != nil {
			if receiver, receive := r.matcher.Start(rank, index); receive != None {
				r.end(running{receiver, receive}, 0)
			}
		} else if op.Verb != Compute {
			r.meet(started, r.MeetingOf(rank, op))
		}
	}
}

func (o *Op) leavesAtOnce() bool { return o.Eager && o.Verb == Send }

func (r *rehearsal) meet(started running, m Meeting) {
	r.present[m] = append(r.present[m], started)
	present := r.present[m]
	if len(present) < r.parties[m.Group] {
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
