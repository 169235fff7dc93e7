package impact

import (
	"sort"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/run/results"
	"gselab/switchd/device"
	"gselab/switchd/node"
	"gselab/switchd/units"
)

// Course is how a run went, in as much detail as it takes to compare it with its twin.
type Course struct {
	// Ends has the end of each step.
	Ends []units.Time
	// Ended is set once the run is over.
	Ended results.Ends
	// received has each host's goodput so far, by step.
	received [][]units.Bytes
	drops    [device.DropReasons]int64
}

// NewCourse returns that of a run of plan, before its first step.
func NewCourse(plan *engine.Plan) *Course {
	return &Course{received: make([][]units.Bytes, countHosts(plan))}
}

// countHosts returns the number of hosts, which are a plan's first nodes.
func countHosts(plan *engine.Plan) (hosts int) {
	for hosts < len(plan.Nodes) && plan.Nodes[hosts].Role == device.Host {
		hosts++
	}
	return hosts
}

// Observe takes in the step that ended now.
func (c *Course) Observe(now units.Time, nodes []node.Status) {
	c.Ends = append(c.Ends, now)
	for host := range c.received {
		c.received[host] = append(c.received[host], nodes[host].NIC.GoodputBytes)
	}
	clear(c.drops[:])
	for id := range nodes {
		for reason, drops := range &nodes[id].Drops {
			c.drops[reason] += drops
		}
	}
}

// EndAfter returns the end of the first step that ends after now, or units.Never.
func (c *Course) EndAfter(now units.Time) units.Time {
	if i := c.stepAt(now); i < len(c.Ends) {
		return c.Ends[i]
	}
	return units.Never
}

// stepAt returns the step that a time falls in, or their number.
func (c *Course) stepAt(t units.Time) int {
	return sort.Search(len(c.Ends), func(i int) bool { return c.Ends[i] > t })
}

func (c *Course) step(i int) span {
	if i == 0 {
		return span{0, c.Ends[0]}
	}
	return span{c.Ends[i-1], c.Ends[i]}
}

// before returns what a host had received as a step began.
func (c *Course) before(host, step int) units.Bytes {
	if step == 0 {
		return 0
	}
	return c.received[host][step-1]
}

// receivedBy returns what a host had received by a time, as if evenly within each step.
func (c *Course) receivedBy(host int, t units.Time) units.Bytes {
	i := c.stepAt(t)
	had := c.before(host, i)
	if i == len(c.Ends) || t <= 0 {
		return had
	}
	step := c.step(i)
	return had + units.Bytes(float64(c.received[host][i]-had)*float64(t-step.from)/float64(step.length()))
}

// passes returns when a host's goodput rose above some bytes, and the length of that step. It returns units.Never if it never did.
func (c *Course) passes(host int, bytes units.Bytes) (at, within units.Time) {
	i := sort.Search(len(c.Ends), func(i int) bool { return c.received[host][i] > bytes })
	if i == len(c.Ends) {
		return units.Never, 0
	}
	step, had := c.step(i), c.before(host, i)
	return step.from + units.Time(float64(step.length())*float64(bytes-had)/float64(c.received[host][i]-had)), step.length()
}
