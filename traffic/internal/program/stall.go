package program

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// mostNamed is how many ranks a message names.
const mostNamed = 4

// Wait is an operation that has started and cannot end.
type Wait struct {
	Rank, Op int32
	// For lists the ranks that it waits for. It is empty if any would do.
	For []int32
	// Detail follows their names.
	Detail string
}

// stall describes what is left of the step, or returns nil.
func (r *rehearsal) stall() error {
	waits := r.waits()
	for rank, runner := range r.runners {
		if _, waiting := waits[int32(rank)]; runner != nil && !runner.Done() && !waiting {
			return fmt.Errorf("it cannot finish: in rank %d, %s depends on itself; remove a dependency of that cycle",
				rank, runner.graph.inCycle().Describe())
		}
	}
	if len(waits) == 0 {
		return nil
	}
	causes := r.causes(waits)
	var sentences []string
	for _, w := range causes[:min(len(causes), mostNamed)] {
		sentences = append(sentences, r.describe(w))
	}
	if more := len(waits) - len(sentences); more > 0 {
		sentences = append(sentences, fmt.Sprintf("%d ranks wait in all", len(waits)))
	}
	return fmt.Errorf("it cannot finish: %s; each needs a matching operation, in an order that lets both start",
		strings.Join(sentences, "; "))
}

// waits returns one for each rank that has any: a hopeless one, or else its first.
func (r *rehearsal) waits() map[int32]Wait {
	var all []Wait
	if r.matcher != nil {
		all = r.matcher.Unmatched()
	}
	for _, m := range slices.SortedFunc(maps.Keys(r.present), byMeeting) {
		present := slices.DeleteFunc(slices.Clone(r.present[m]), func(each running) bool { return r.op(each).leavesAtOnce() })
		if len(present) == 0 {
			continue
		}
		absent := r.absent(m)
		for _, each := range present {
			all = append(all, Wait{Rank: each.rank, Op: each.op, For: absent})
		}
	}
	waits := map[int32]Wait{}
	for _, w := range all {
		if first, found := waits[w.Rank]; !found || r.hopeless(w) && !r.hopeless(first) {
			waits[w.Rank] = w
		}
	}
	return waits
}

// hopeless says that a wait is for a rank that has nothing left to do.
func (r *rehearsal) hopeless(w Wait) bool { return len(w.For) > 0 && r.runners[w.For[0]].Done() }

// causes returns the waits from which the others follow: the hopeless ones, or else a circle of ranks that wait for one another.
func (r *rehearsal) causes(waits map[int32]Wait) []Wait {
	ranks := slices.Sorted(maps.Keys(waits))
	var chain []Wait
	for _, rank := range ranks {
		if r.hopeless(waits[rank]) {
			chain = append(chain, waits[rank])
		}
	}
	if chain != nil {
		return chain
	}
	places := map[int32]int{}
	for w := waits[ranks[0]]; len(w.For) > 0; w = waits[w.For[0]] {
		if place, again := places[w.Rank]; again {
			return chain[place:]
		}
		places[w.Rank] = len(chain)
		chain = append(chain, w)
	}
	// The chain ends at a wait for any rank, so every wait may be a cause.
	chain = nil
	for _, rank := range ranks {
		chain = append(chain, waits[rank])
	}
	return chain
}

func (r *rehearsal) describe(w Wait) string {
	whom := "any rank"
	if len(w.For) > 0 {
		whom = ListRanks(w.For)
	}
	sentence := fmt.Sprintf("rank %d waits in %s for %s%s", w.Rank, r.op(running{w.Rank, w.Op}).Describe(), whom, w.Detail)
	if r.hopeless(w) {
		sentence += fmt.Sprintf(", but rank %d has finished", w.For[0])
	}
	return sentence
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
