package node

import (
	"fmt"
	"slices"

	"gselab/switchd/device"
	"gselab/switchd/units"
)

// Change is what a node is given while it runs. It survives encoding/gob.
type Change struct {
	// Faults are added to the node's. A sender decides what an outage destroys, so
	// they must begin after the frames now on the node's links have arrived.
	Faults []Fault
	// Times, unless empty, replaces those of each of the node's faults, the added ones included. That ends a fault early,
	// or with two of units.Never keeps it from beginning. Only times after those arrivals may differ.
	Times []Outage
	// Capture replaces Spec.Capture.
	Capture []int
	// Connect, if set, is told to the host's present NIC. It is no part of the spec.
	Connect *Connection
}

// Apply makes the change to a spec, and to no other that shares its memory.
func (s *Spec) Apply(c Change) {
	s.Faults, s.Capture = append(slices.Clip(s.Faults), c.Faults...), c.Capture
	if len(c.Times) > 0 {
		s.Faults = slices.Clone(s.Faults)
	}
	for i, times := range c.Times[:min(len(c.Times), len(s.Faults))] {
		s.Faults[i].At, s.Faults[i].Until = times.At, times.Until
	}
}

// Change applies c to the node and its spec. The node has handled every event before now, and no other.
func (n *Node) Change(now units.Time, c Change) error {
	if !n.spec.Changeable {
		return fmt.Errorf("%s was not started as changeable", n.spec.Name)
	}
	if err := n.connect(c.Connect); err != nil {
		return err
	}
	n.now = now
	n.spec.Apply(c)
	if err := n.tapCaptured(); err != nil || len(c.Faults)+len(c.Times) == 0 {
		return err
	}
	n.changes = nil
	n.recallPostponed()
	if len(c.Times) > 0 {
		return n.reinstall()
	}
	return n.schedule(c.Faults)
}

// reinstall installs every fault again, with its present times. Each keeps its random stream, and its count of frames.
func (n *Node) reinstall() error {
	for port := range n.cables {
		if t := n.cables[port].tap; t != nil {
			t.hazards, t.corruptions, t.delays, t.outages, t.inbound = nil, nil, nil, nil, nil
		}
	}
	sightings := n.sightings
	n.sightings = nil
	err := n.schedule(n.spec.Faults)
	copy(n.sightings, sightings)
	return err
}

func (n *Node) tapCaptured() error {
	for port := range n.cables {
		if t := n.cables[port].tap; t != nil {
			t.captured = false
		}
	}
	for _, port := range n.spec.Capture {
		if port < 0 || port >= len(n.cables) {
			return fmt.Errorf("%s has no port %d to capture", n.spec.Name, port)
		}
		n.tap(port).captured = true
	}
	return nil
}

// Spec returns the node's spec, with the changes so far, to be read only.
func (n *Node) Spec() *Spec { return n.spec }

// Change is Node.Change for each node that has one. It also notices timers that applications have set since the last step.
func (m *Mesh) Change(now units.Time, changes []Change) error {
	for id, n := range m.nodes[:min(len(m.nodes), len(changes))] {
		if err := n.Change(now, changes[id]); err != nil {
			return err
		}
	}
	for i := range m.sides {
		m.sides[i].review()
	}
	return nil
}

// Since returns the counters with their totals counted from an earlier Status.
func (s *Status) Since(earlier *Status) (since device.Counters) {
	device.CopyCounters(&since, &s.Counters)
	subtractCounts(&since, &earlier.Counters)
	return since
}
