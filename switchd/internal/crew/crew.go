// Package crew does numbered tasks on several goroutines, in rounds that may be only microseconds long.
//
// Each member has a stretch of the tasks, the same in every round, so their data stay in its core's cache. One that has done
// its own takes the others' from the far end. The caller is a member, and waits only for tasks that have been begun. So a
// helper that gets no core holds nothing up. A helper that finds no work for a while ends, and is started again when needed.
package crew

import (
	"fmt"
	"slices"
	"sync/atomic"
	"time"
)

const (
	// patience is how long a member spins before it gives its core up. Waking a thread takes about as long.
	patience = 100 * time.Microsecond
	// looksPerReading is how many looks a spinning member takes between readings of the clock.
	looksPerReading = 256
)

// Crew is a caller and its helpers. Only one goroutine may call its methods.
type Crew struct {
	members []member
	// task is read only by a member that has claimed one.
	task func(member, task int)
	// done gets a value when a helper has ended a round.
	done    chan struct{}
	failure atomic.Pointer[Panic]

	_ [64]byte
	// round changes when there are new tasks, and size is the number of members that are wanted.
	round, size atomic.Int64
	_           [64]byte
	unfinished  atomic.Int64
	_           [64]byte
}

type member struct {
	// tasks holds its stretch.
	tasks   atomic.Uint64
	running atomic.Bool
	_       [116]byte
}

// New returns a crew of at most so many members. It starts none.
func New(members int) *Crew {
	return &Crew{members: make([]member, members), done: make(chan struct{}, 1)}
}

// Do has so many members call task once with each number below tasks, and returns when all calls have.
// The caller is member 0. A call must return or panic. If calls panic, Do panics with the *Panic of the lowest task.
func (c *Crew) Do(members, tasks int, task func(member, task int)) {
	if tasks == 0 {
		return
	}
	c.task = task
	c.unfinished.Store(int64(tasks))
	c.deal(members, tasks)
	c.round.Add(1)
	for i := 1; i < members; i++ {
		if running := &c.members[i].running; !running.Load() {
			running.Store(true)
			go c.help(i)
		}
	}
	if !c.work(0) {
		spin(func() bool { return len(c.done) > 0 })
		<-c.done
	}
	if failure := c.failure.Swap(nil); failure != nil {
		panic(failure)
	}
}

// Rest ends the helpers without waiting for them. Do may be called again.
func (c *Crew) Rest() {
	if c.size.Load() > 0 {
		c.size.Store(0)
		c.round.Add(1)
	}
}

// Rehearse is Do on the caller alone, with each task given to the member that would be free first if tasks took as long as they return.
// It returns how long the busiest member would work.
func (c *Crew) Rehearse(members, tasks int, task func(member, task int) int) (longest int) {
	c.deal(members, tasks)
	busy := make([]int, members)
	for range tasks {
		free := slices.Index(busy, slices.Min(busy))
		next, _ := c.claim(free)
		busy[free] += task(free, next)
	}
	return slices.Max(busy)
}

func (c *Crew) deal(members, tasks int) {
	if members > mostMembers || tasks > mostTasks {
		panic(fmt.Sprintf("crew: %d tasks for %d members, but a round holds %d for %d", tasks, members, mostTasks, mostMembers))
	}
	c.size.Store(int64(members))
	for i := range members {
		c.members[i].tasks.Store(stretch{first: i * tasks / members, end: (i + 1) * tasks / members, members: members}.word())
	}
}

func (c *Crew) help(own int) {
	defer c.members[own].running.Store(false)
	for {
		round := c.round.Load()
		if int64(own) >= c.size.Load() {
			return
		}
		if c.work(own) {
			c.done <- struct{}{}
		}
		if !spin(func() bool { return c.round.Load() != round }) {
			return
		}
	}
}

// work does tasks until none is left to claim, and reports whether that ended the round.
func (c *Crew) work(own int) bool {
	var done int64
	for task, found := c.claim(own); found; task, found = c.claim(own) {
		c.try(own, task)
		done++
	}
	return done > 0 && c.unfinished.Add(-done) == 0
}

func (c *Crew) claim(own int) (task int, found bool) {
	size := int(c.size.Load())
	for i := range size {
		left := &c.members[(own+i)%size].tasks
		for {
			was := left.Load()
			rest := stretchOf(was)
			// A helper that lost its core may wake in a later round, which has fewer members.
			if rest.first == rest.end || own >= rest.members {
				break
			}
			if i == 0 {
				task = rest.first
				rest.first++
			} else {
				rest.end--
				task = rest.end
			}
			if left.CompareAndSwap(was, rest.word()) {
				return task, true
			}
		}
	}
	return 0, false
}

// spin reports whether over came true within the patience.
func spin(over func() bool) bool {
	for began := time.Now(); time.Since(began) < patience; {
		for range looksPerReading {
			if over() {
				return true
			}
		}
	}
	return false
}
