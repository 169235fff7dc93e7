package training

import (
	"fmt"
	"slices"

	"gselab/switchd/units"
	"gselab/traffic/internal/program"
)

// pass is one micro-batch on its way through a stage.
type pass struct {
	backward   bool
	microbatch int
}

// visit is a pass in one layer.
type visit struct {
	pass
	layer int
}

func (p pass) direction() string {
	if p.backward {
		return "backward"
	}
	return "forward"
}

func (p pass) String() string {
	return fmt.Sprintf("%s, micro-batch %d", p.direction(), p.microbatch+1)
}

func (v visit) String() string {
	return fmt.Sprintf("%s, layer %d, micro-batch %d", v.direction(), v.layer+1, v.microbatch+1)
}

// chain adds what a GPU does one after the other, and what runs beside that. Compute that nothing separates becomes one operation.
type chain struct {
	graph program.Graph
	// roles has that of each slot.
	roles []role
	// awaited is what the chain's next operation waits for.
	awaited []int32
	// pending is compute that has no operation yet, from one visit until another.
	pending     units.Time
	from, until visit
	// name is that of the visit named. Its operations share the string.
	named visit
	name  string
}

func (c *chain) nameOf(v visit) string {
	if c.name == "" || v != c.named {
		c.named, c.name = v, v.String()
	}
	return c.name
}

func (c *chain) compute(v visit, duration units.Time) {
	if c.pending == 0 {
		c.from = v
	}
	c.until = v
	c.pending += duration
}

// flush makes the pending compute an operation.
func (c *chain) flush() {
	if c.pending == 0 {
		return
	}
	op := program.Op{Verb: program.Compute, Duration: c.pending}
	switch {
	case c.from == c.until:
		op.Name = c.nameOf(c.from)
	case c.from.pass == c.until.pass:
		op.Name = fmt.Sprintf("%s, layers %d to %d, micro-batch %d", c.from.direction(), c.from.layer+1, c.until.layer+1, c.from.microbatch+1)
	default:
		op.Name = fmt.Sprintf("%v to %v", c.from.pass, c.until.pass)
	}
	index := c.graph.Add(op, c.awaited...)
	c.awaited, c.pending = append(c.awaited[:0], index), 0
}

// post adds communication that waits only for the earlier operations of its group, and for those given.
func (c *chain) post(r role, op program.Op, after ...int32) int32 {
	if !slices.Contains(c.roles, r) {
		c.roles = append(c.roles, r)
	}
	op.Slot, op.Kind = int32(slices.Index(c.roles, r)), r.kind()
	return c.graph.Add(op, after...)
}

// start adds communication that follows the chain so far, and runs beside the rest.
func (c *chain) start(r role, op program.Op) int32 {
	c.flush()
	return c.post(r, op, c.awaited...)
}

// run adds communication that the rest of the chain waits for.
func (c *chain) run(r role, op program.Op) {
	index := c.start(r, op)
	c.awaited = append(c.awaited[:0], index)
}

// await has the rest of the chain wait for an operation.
func (c *chain) await(op int32) {
	c.flush()
	c.awaited = append(c.awaited, op)
}
