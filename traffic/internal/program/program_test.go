package program

import (
	"strings"
	"testing"

	"gselab/switchd/units"
)

// pair is two ranks whose slots 0 and 1 are both groups of the two.
func pair(build func(first, second *Graph)) *Program {
	p := &Program{
		Graphs: []*Graph{{}, {}}, Groups: [][]int32{{0, 1}, {0, 1}},
		Ranks: []Rank{{Graph: 0, Groups: []int32{0, 1}}, {Graph: 1, Groups: []int32{0, 1}}},
	}
	build(p.Graphs[0], p.Graphs[1])
	return p
}

func TestARehearsalTakesTheLongestChain(t *testing.T) {
	for name, c := range map[string]struct {
		build func(a, b *Graph)
		want  units.Time
	}{
		"side by side": {func(a, _ *Graph) { a.Add(Op{Duration: 5}); a.Add(Op{Duration: 7}) }, 7},
		"one unit":     {func(a, _ *Graph) { a.Add(Op{Duration: 5, Unit: 1}); a.Add(Op{Duration: 7, Unit: 1}) }, 12},
		"after a start": {func(a, _ *Graph) {
			a.AfterStart(a.Add(Op{Duration: 4}), a.Add(Op{Duration: 2}, a.Add(Op{Duration: 3})))
		}, 7},
		"a collective waits for all": {func(a, b *Graph) {
			a.Add(Op{Duration: 1}, a.Add(Op{Verb: AllReduce}))
			b.Add(Op{Verb: AllReduce}, b.Add(Op{Duration: 9}))
		}, 10},
		"an eager send waits for none": {func(a, b *Graph) {
			a.Add(Op{Duration: 1}, a.Add(Op{Verb: Send, Eager: true}))
			b.Add(Op{Verb: Receive, Eager: true}, b.Add(Op{Duration: 9}))
		}, 9},
	} {
		p := pair(c.build)
		if err := p.Seal(); err != nil {
			t.Fatal(name, err)
		}
		if got, err := p.Rehearse(); got != c.want || err != nil {
			t.Errorf("%s: took %d, not %d: %v", name, got, c.want, err)
		}
	}
}

func TestAProgramThatCannotFinishSaysWhy(t *testing.T) {
	for want, build := range map[string]func(a, b *Graph){
		`rank 0 waits in all-reduce "x" for rank 1`: func(a, _ *Graph) { a.Add(Op{Verb: AllReduce, Name: "x"}) },
		"rank 1 waits in all-gather for rank 0": func(a, b *Graph) {
			a.Add(Op{Verb: AllGather, Slot: 1}, a.Add(Op{Verb: AllReduce}))
			b.Add(Op{Verb: AllReduce}, b.Add(Op{Verb: AllGather, Slot: 1}))
		},
		"all-reduce of 8 bytes against all-reduce of 9 bytes": func(a, b *Graph) {
			a.Add(Op{Verb: AllReduce, Size: 8})
			b.Add(Op{Verb: AllReduce, Size: 9})
		},
		`in rank 1, compute "loop" depends on itself`: func(_, b *Graph) {
			b.Add(Op{Name: "follows"}, 1)
			b.Add(Op{Name: "loop"}, 1)
		},
	} {
		p := pair(build)
		err := p.Seal()
		if err == nil {
			_, err = p.Rehearse()
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
