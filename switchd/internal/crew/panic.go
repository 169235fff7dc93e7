package crew

import (
	"fmt"
	"runtime"
	"runtime/debug"
)

// mostCalls bounds the calls that are kept of a panic.
const mostCalls = 1024

// Panic is a task's panic, carried to the goroutine that asked for the task.
type Panic struct {
	task    int
	value   any
	callers []uintptr
	stack   []byte
}

// Origin returns the panic's value, and what runtime.Callers and debug.Stack gave as it was recovered.
func (p *Panic) Origin() (value any, callers []uintptr, stack []byte) {
	return p.value, p.callers, p.stack
}

func (p *Panic) Error() string { return fmt.Sprintf("%v\n\n%s", p.value, p.stack) }

func (c *Crew) try(member, task int) {
	defer func() {
		if value := recover(); value != nil {
			callers := make([]uintptr, mostCalls)
			c.fail(&Panic{task, value, callers[:runtime.Callers(0, callers)], debug.Stack()})
		}
	}()
	c.task(member, task)
}

// fail keeps the panic of the lowest task, so that timing does not decide which is raised.
func (c *Crew) fail(p *Panic) {
	for {
		kept := c.failure.Load()
		if kept != nil && kept.task < p.task || c.failure.CompareAndSwap(kept, p) {
			return
		}
	}
}
