package impact

import (
	"cmp"
	"fmt"
	"slices"

	"gselab/orchestrator/internal/results"
	"gselab/switchd"
	"gselab/switchd/device"
	"gselab/switchd/node"
	"gselab/switchd/units"
)

// Excuse counts the flows that did not complete although no fault kept them
// from it, and says what kept the first of the others.
func (w *Watch) Excuse(endings []results.Ending) (unexcused int64, first string) {
	var waiting int64
	for id := range endings {
		switch e := &endings[id]; {
		case e.Ended && !e.Failed:
		case e.Waiting:
			waiting++
		default:
			excuse := w.excuse(id, e)
			if first = cmp.Or(first, excuse); excuse == "" {
				unexcused++
			}
		}
	}
	// Word that a flow may start can be lost with any host of its job.
	for id := 0; waiting > 0 && first == "" && id < len(endings); id++ {
		first = w.excuse(id, &results.Ending{})
	}
	if first == "" {
		unexcused += waiting
	}
	return unexcused, first
}

func (w *Watch) excuse(flow int, e *results.Ending) string {
	f, end := &w.Flows[flow], w.now
	if e.Ended {
		end = e.End
	}
	for _, host := range [...]uint32{f.Src, f.Dst} {
		// A lasting connection, and a rank's place in its job, do not survive an earlier outage either.
		remembers := f.Connection != 0 || f.After.Trigger != 0 || !e.Ended
		if slices.ContainsFunc(w.Nodes[host].NodeOutages(), func(o node.Outage) bool {
			return o.At <= end && (o.Until >= e.Start || remembers)
		}) {
			return w.Nodes[host].Name + " went down"
		}
	}
	if !e.Ended {
		return w.obstacle(flow, end)
	}
	// For a flow that gave up, an obstacle has lasted if it met the last retry and the middle one.
	r := w.retriesBetween(f.Poster(), f.Src+f.Dst-f.Poster())
	if w.obstacle(flow, end-(r.least+r.lastWait)/2) == "" {
		return ""
	}
	return w.obstacle(flow, end-r.lastWait)
}

// obstacle says what leaves a flow no way at a time, if anything does.
func (w *Watch) obstacle(flow int, at units.Time) string {
	f := &w.Flows[flow]
	if host := w.storming(at); host != "" && (switchd.Watchdog(w.settings) != "drop" || w.intake(f.Dst, at) == 0) {
		return host + " keeps its switch paused"
	}
	if w.passed(at) > 0 && !w.joins(f.Src, f.Dst, at) {
		return fmt.Sprintf("faults leave no route between %s and %s", w.Nodes[f.Src].Name, w.Nodes[f.Dst].Name)
	}
	return ""
}

// storming names a host that takes nothing in at a time. Its pauses can spread to any flow,
// unless a watchdog drops what they hold up.
func (f *fabric) storming(at units.Time) string {
	for id := range f.Nodes {
		if f.Nodes[id].Role == device.Host && f.intake(uint32(id), at) == 0 {
			return f.Nodes[id].Name
		}
	}
	return ""
}
