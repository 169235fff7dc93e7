package crew

import (
	"slices"
	"strings"
	"testing"
)

func TestEveryTaskIsDoneOnceAndEachMemberDoesOneAtATime(t *testing.T) {
	const members = 5
	c := New(members)
	for round := range 2000 {
		size, done := 1+round%members, make([]int, round%23)
		// The race detector sees two calls at once with one member.
		byMember := make([]int, size)
		c.Do(size, len(done), func(member, task int) {
			done[task]++
			byMember[member]++
		})
		if slices.ContainsFunc(done, func(times int) bool { return times != 1 }) {
			t.Fatalf("round %d: the tasks were done %v times", round, done)
		}
		if round%7 == 0 {
			c.Rest()
		}
	}
}

func TestAHelperThatWakesInASmallerRoundGetsNoTask(t *testing.T) {
	c := New(4)
	c.deal(2, 6)
	// The helper read the size before it lost its core.
	c.size.Store(4)
	for _, late := range []int{2, 3} {
		if task, found := c.claim(late); found {
			t.Errorf("member %d of a round of 2 got task %d", late, task)
		}
	}
	if task, found := c.claim(1); !found || task != 3 {
		t.Errorf("member 1 got task %d (found: %t), want 3, the first of its own", task, found)
	}
}

func TestTheLargestRoundFitsAWord(t *testing.T) {
	want := stretch{first: mostTasks - 1, end: mostTasks, members: mostMembers}
	if got := stretchOf(want.word()); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestAHelpersPanicReachesTheCallerWithItsOwnStack(t *testing.T) {
	defer func() {
		value, callers, stack := recover().(*Panic).Origin()
		if value != 1 || len(callers) == 0 || !strings.Contains(string(stack), "crew.(*Crew).help") {
			t.Errorf("the panic has the value %v, %d callers and the stack\n%s", value, len(callers), stack)
		}
	}()
	// The caller waits in its first task until the helper is in its own.
	begun := make(chan struct{})
	New(2).Do(2, 3, func(_, task int) {
		switch task {
		case 0:
			<-begun
			return
		case 1:
			close(begun)
		}
		panic(task)
	})
}

func TestARehearsalGivesEachTaskToTheMemberThatIsFreeFirst(t *testing.T) {
	// The second member does its three, and then the first's last two.
	lengths := []int{10, 4, 4, 1, 1, 1}
	if got := New(2).Rehearse(2, len(lengths), func(_, task int) int { return lengths[task] }); got != 11 {
		t.Errorf("the busiest member works for %d, want 11", got)
	}
}
