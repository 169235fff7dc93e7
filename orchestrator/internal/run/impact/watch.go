package impact

import (
	"slices"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/run/results"
	"gselab/switchd/device"
	"gselab/switchd/node"
	"gselab/switchd/units"
)

const (
	// steadyTrips is how many round trips the fabric is given to settle.
	steadyTrips = 10
	// A sample lasts a round trip, or this fraction of the time since a fault last began or ended.
	coarsening = 16
)

type span struct{ from, to units.Time }

func (s span) length() units.Time { return s.to - s.from }

func (s span) within(other span) span { return span{max(s.from, other.from), min(s.to, other.to)} }

// Watch follows a run from step to step.
type Watch struct {
	*fabric
	roundTrip units.Time
	now       units.Time

	// sampleEnd is that of the open sample. Steps end with samples, which are short after a fault begins or ends.
	sampleEnd units.Time

	// These are kept only if there are faults. The first three are by node: when it dropped
	// frames for want of memory, when it trimmed packets, and when it waited for GSOS.
	overflowed, trimmed, unconfigured [][]span
	pausedIn                          map[engine.End][]span
	mostInFlight                      int64
	// gainedAt is the end of the last step with goodput, or with work on the hosts.
	gainedAt units.Time

	motion motion
	// plannedUntil is the last time at which the plan starts a flow or changes a fault.
	plannedUntil units.Time
	// silence is zero until longestSilence is asked for it.
	linkSilence, silence units.Time
	// paused is set once the run is stuck.
	paused map[engine.End]bool
	// was is by node.
	was []earlier
}

// earlier is what is kept of a node's counters from the step before.
// All but paused are kept only if there are faults.
type earlier struct {
	goodput units.Bytes
	drops   [device.DropReasons]int64
	trims   int64
	// paused is by port.
	paused []units.Time
}

// NewWatch returns a watch on a run of plan.
func NewWatch(plan *engine.Plan) *Watch {
	w := &Watch{fabric: newFabric(plan), sampleEnd: units.Never, was: make([]earlier, len(plan.Nodes))}
	for id := range w.was {
		w.was[id].paused = make([]units.Time, len(plan.Nodes[id].Ports))
	}
	w.roundTrip, w.motion.fabric = w.fabric.roundTrip(), w.fabric
	w.linkSilence, w.plannedUntil = w.findLinkSilence(), w.lastEdge()
	for i := range plan.Flows {
		w.plannedUntil = max(w.plannedUntil, plan.Flows[i].Start)
	}
	for _, p := range plan.Programs {
		w.plannedUntil = max(w.plannedUntil, p.At)
	}
	if len(plan.Faults) > 0 {
		w.overflowed, w.unconfigured = make([][]span, len(plan.Nodes)), make([][]span, len(plan.Nodes))
		w.trimmed = make([][]span, len(plan.Nodes))
		w.pausedIn = map[engine.End][]span{}
		w.openSample()
	}
	return w
}

// NoteWork takes in what the hosts did in the step that ended now, and the fabric does not show. It reports whether that goes on.
func (w *Watch) NoteWork(now units.Time, state *engine.State) (working bool) {
	working = state.Working
	if len(state.Workers) > 0 && !state.Serving {
		working = slices.ContainsFunc(state.Workers, func(host int) bool { return !w.haltedFrom(host, now) })
	}
	if working || len(state.Marks) > 0 {
		w.plannedUntil, w.gainedAt = max(w.plannedUntil, now), now
	}
	return working
}

// haltedFrom reports whether a host is frozen or down from a time until the lab stops, and so never ends what it has begun.
func (w *Watch) haltedFrom(host int, now units.Time) bool {
	return slices.ContainsFunc(w.Nodes[host].Faults, func(f node.Fault) bool {
		return (f.Kind == node.NodeFreeze || f.Kind == node.NodeDown) && f.At < now && f.Until >= w.Stop
	})
}

func (w *Watch) steady() units.Time { return steadyTrips * w.roundTrip }

// Next returns the latest time at which the next step may end. It depends only on the plan.
func (w *Watch) Next() units.Time { return w.sampleEnd }

func (w *Watch) openSample() {
	passed, to := w.passed(w.now), units.Never
	var length units.Time
	if passed > 0 {
		length = max(w.roundTrip, (w.now-w.edges[passed-1])/coarsening)
		to = w.now + length
	}
	if passed < len(w.edges) {
		// The level before a fault is taken over the ten round trips that lead to it. Slivers are avoided.
		next := w.edges[passed]
		if lead := next - w.steady(); lead >= w.now+w.roundTrip {
			next = lead
		}
		if to+length/2 > next {
			to = next
		}
	}
	w.sampleEnd = to
}

// Observe takes in the step that ended now.
func (w *Watch) Observe(now units.Time, after []node.Status) {
	step := span{w.now, now}
	w.now = now
	w.motion.observe(step, after)
	w.notePauses(step, after)
	if len(w.Faults) == 0 {
		return
	}
	w.mostInFlight = max(w.mostInFlight, framesInFlight(after))
	for id := range after {
		was, is := &w.was[id], &after[id].Counters
		if overflows(&is.Drops) > overflows(&was.drops) {
			w.overflowed[id] = extended(w.overflowed[id], step)
		}
		trims := results.TrimsOf(is)
		if trims > was.trims {
			w.trimmed[id] = extended(w.trimmed[id], step)
		}
		if is.GSOS.Waiting > 0 {
			w.unconfigured[id] = extended(w.unconfigured[id], step)
		}
		if is.NIC.GoodputBytes != was.goodput {
			w.gainedAt = now
		}
		was.goodput, was.drops, was.trims = is.NIC.GoodputBytes, is.Drops, trims
	}
	if now >= w.sampleEnd {
		w.openSample()
	}
}

func overflows(drops *[device.DropReasons]int64) int64 {
	return drops[device.DropBufferFull] + drops[device.DropHeadroomFull]
}

func extended(spans []span, by span) []span {
	if last := len(spans) - 1; last >= 0 && spans[last].to == by.from {
		spans[last].to = by.to
		return spans
	}
	return append(spans, by)
}
