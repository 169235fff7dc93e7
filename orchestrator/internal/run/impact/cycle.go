package impact

import (
	"slices"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/run/results"
	"gselab/switchd/device"
)

// cycle returns paused ports of which each waits for the next, and the last for the first, or nil.
func (w *Watch) cycle(r *results.Record, held []engine.End) []engine.End {
	waitsFor := w.dependencies(r, held)
	var path []engine.End
	cleared := map[engine.End]bool{}
	var visit func(engine.End) []engine.End
	visit = func(end engine.End) []engine.End {
		if i := slices.Index(path, end); i >= 0 {
			return path[i:]
		}
		if cleared[end] {
			return nil
		}
		path = append(path, end)
		for _, next := range waitsFor[end] {
			if cycle := visit(next); cycle != nil {
				return cycle
			}
		}
		path, cleared[end] = path[:len(path)-1], true
		return nil
	}
	for _, end := range held {
		if cycle := visit(end); cycle != nil {
			return cycle
		}
	}
	return nil
}

// dependencies has a paused port with a queue wait for another such port of its
// peer, if a flow that did not complete is routed through both. Without that
// condition, two pause storms in a tree would look like a cycle.
func (w *Watch) dependencies(r *results.Record, held []engine.End) map[engine.End][]engine.End {
	stuck := map[engine.End]bool{}
	for _, end := range held {
		stuck[end] = r.Counters[end.Node].Ports[end.Port].QueueBytes > 0
	}
	waitsFor, walked := map[engine.End][]engine.End{}, map[[2]uint32]bool{}
	var walk func(at, edge uint32)
	walk = func(at, edge uint32) {
		if walked[[2]uint32{at, edge}] || w.Nodes[at].Role != device.Switch {
			return
		}
		walked[[2]uint32{at, edge}] = true
		s := w.searchFrom(edge)
		for i, port := range w.Nodes[at].Ports {
			if !s.leadsOn(at, port) {
				continue
			}
			walk(port.Peer, edge)
			from := engine.End{Node: int(at), Port: i}
			for j, onward := range w.Nodes[port.Peer].Ports {
				to := engine.End{Node: int(port.Peer), Port: j}
				if stuck[from] && stuck[to] && s.leadsOn(port.Peer, onward) && !slices.Contains(waitsFor[from], to) {
					waitsFor[from] = append(waitsFor[from], to)
				}
			}
		}
	}
	for id, e := range r.Endings {
		if w.Flows[id].InServer || e.Waiting || e.Ended && !e.Failed {
			continue
		}
		for _, first := range w.Nodes[w.Flows[id].Src].Ports {
			for _, last := range w.Nodes[w.Flows[id].Dst].Ports {
				walk(first.Peer, last.Peer)
			}
		}
	}
	return waitsFor
}
