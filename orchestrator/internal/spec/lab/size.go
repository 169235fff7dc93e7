package lab

import (
	"fmt"
	"slices"

	"gselab/orchestrator/internal/engine/memory"
	"gselab/switchd/config/spelling"
	"gselab/switchd/device"
	"gselab/traffic"
)

// Need returns the estimate of the lab's memory in virtual time.
func (l *Lab) Need() memory.Need {
	need, load := l.madeSize().Need(), memory.Load{Nodes: l.routed, Flows: l.flows, Programs: l.programs, Stop: l.file.Stop}
	for i := range l.Schemes {
		need.Queued = max(need.Queued, load.Queued(&l.Schemes[i].Settings))
	}
	return need
}

// madeSize replaces what weigh could only guess of programs by their counts.
func (l *Lab) madeSize() memory.Size {
	size := l.size
	if len(l.programs) == 0 {
		return size
	}
	listed := slices.IndexFunc(l.flows, func(f traffic.Flow) bool { return f.OfProgram })
	if listed < 0 {
		listed = len(l.flows)
	}
	size.Flows, size.Pairs = float64(len(l.flows)), min(size.Pairs, float64(listed))
	for _, p := range l.programs {
		d := p.Demand()
		size.QueuePairs, size.Operations, size.Stored = size.QueuePairs+d.QueuePairs, size.Operations+d.Operations, size.Stored+d.Stored
		if l.file.Traffic[p.Group].File != "" {
			size.Read += d.Stored
		}
	}
	return size
}

// NodeCount returns how many hosts and switches the lab has, even if it is TooLarge.
func (l *Lab) NodeCount() int { return len(l.graph.Nodes) }

// TooLarge returns an *engine.MissingError if one run does not fit in memory.
// Such a lab has no flows, routes or plans, and what needs them is not checked.
func (l *Lab) TooLarge() error { return l.tooLarge }

// Extent returns how much the lab's traffic makes.
func (l *Lab) Extent() traffic.Extent { return l.size.Extent }

// CheckRoom returns an error unless a running lab, with its schemes side by side, has the memory for more traffic than it holds.
func (l *Lab) CheckRoom(more, held traffic.Extent) error {
	available, err := memory.Available()
	if err != nil {
		return err
	}
	size := l.size
	size.Extent = more.Plus(held)
	if need := size.Need().Live(size.Flows).Of(len(l.Schemes)); need > available {
		return fmt.Errorf("with %s beside the %s that it holds, the lab needs about %s of memory for %s, and %s is available; "+
			"give less traffic, or deploy it again with fewer schemes or with %s set to more",
			spelling.Count(int(more.Flows), "flow"), spelling.Count(int(held.Flows), "flow"), memory.Text(need),
			spelling.Count(len(l.Schemes), "scheme"), memory.Text(available), memory.Variable)
	}
	return nil
}

// weigh counts what the lab will make, before its flows and routes are made.
func (l *loader) weigh(env traffic.Environment) {
	size := memory.Size{
		Links: len(l.graph.Links), Routes: l.countRoutes(),
		Entries: len(l.file.Traffic), Faults: len(l.file.Faults) + len(l.graph.Losses), Schemes: len(l.Schemes),
	}
	for i := range l.file.Traffic {
		w := l.file.Traffic[i]
		w.Pattern, _ = spelling.Match(w.Pattern, traffic.Patterns())
		size.Extent = size.Plus(traffic.Measure(&w, env))
	}
	if size.Flows > traffic.MaxFlows {
		return // traffic says so, and no machine would help
	}
	if l.size = size; l.wired {
		l.tooLarge = l.CheckRoom(size.Extent, l.held.Extent)
		return
	}
	available, err := memory.Available()
	if err != nil {
		l.root.Flag("environment").Problemf("%v", err)
		return
	}
	l.tooLarge = size.Need().Check(1, available, fmt.Sprintf(
		"it has %d links and about %.0f flows (traffic entries: %d, faults: %d): "+
			"make it smaller, or use a larger machine; to try all the same, set %s to more",
		size.Links, size.Flows, size.Entries, size.Faults, memory.Variable))
}

// countRoutes follows device.Directory: leaves, multi-homed hosts and their links are destinations.
func (l *loader) countRoutes() int {
	routers, destinations := 0, 0
	for _, n := range l.graph.Nodes {
		switch {
		case n.Role == device.Host && len(n.Ports) > 1:
			routers, destinations = routers+1, destinations+1+len(n.Ports)
		case n.Role == device.Switch:
			routers++
			if slices.ContainsFunc(n.Ports, func(p device.Port) bool { return p.PeerRole == device.Host }) {
				destinations++
			}
		}
	}
	return routers * destinations
}
