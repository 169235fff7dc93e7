package node

import "gselab/switchd/units"

// Coupling joins the applications of some hosts outside the fabric, as a server's links do.
type Coupling interface {
	// Next returns the time of its own next event, or units.Never.
	Next() units.Time
	// RunBefore is called when the hosts have handled every event before limit. It may set their applications' timers.
	RunBefore(limit units.Time)
}

// Coupled is Count hosts from the ID First on. What one does reaches the others through Coupling, after Delay or more.
type Coupled struct {
	First, Count int
	Delay        units.Time
	Coupling     Coupling
}

// cluster is coupled hosts in a mesh. They take turns in windows of their own delay, within those of their side.
// So that delay shortens no other node's window.
type cluster struct {
	Coupled
	nodes []*Node
}

// Couple joins hosts before the mesh first runs.
func (m *Mesh) Couple(all []Coupled) {
	for _, coupled := range all {
		c := &cluster{coupled, m.nodes[coupled.First:][:coupled.Count]}
		for _, n := range c.nodes {
			n.cluster = c
		}
	}
	m.sides = nil
}

// runBefore returns the number of events.
func (c *cluster) runBefore(limit units.Time, w *worker) (events int) {
	for _, n := range c.nodes {
		n.begin(w)
		if n.Next() < limit {
			n.load()
		}
	}
	for {
		first := c.Coupling.Next()
		for _, n := range c.nodes {
			first = min(first, n.Next())
		}
		if first >= limit {
			break
		}
		until := min(limit, first+c.Delay)
		for _, n := range c.nodes {
			n.RunBefore(until)
			events += n.events
		}
		c.Coupling.RunBefore(until)
	}
	for _, n := range c.nodes {
		n.worker = nil
		n.review()
	}
	return events
}
