package impact

import (
	"fmt"
	"math"
	"slices"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/run/results"
	"gselab/switchd"
	"gselab/switchd/device"
	"gselab/switchd/node"
	"gselab/switchd/units"
)

// Audit follows a fabric after its last flow, until it is empty or has stopped emptying.
type Audit struct {
	motion
	// lasting has the harms that never end.
	lasting    *period
	began, now units.Time
	// patience is how long the fabric may keep something without moving, from since at the earliest.
	patience, since units.Time
	// Frames that circle would move for ever, so after lastMove only a new low in their number counts.
	lastMove, shrankAt units.Time
	fewestEver         int64
	// paused has each node's paused time by port.
	paused [][]units.Time
}

// NewAudit returns nil if the fabric need never be empty: while flows are under way, or if a lasting fault leaves bytes no way.
func (w *Watch) NewAudit(r *results.Record) *Audit {
	if !r.Stalled && (jobsLeft(r) || slices.ContainsFunc(r.Endings, func(e results.Ending) bool { return !e.Ended })) {
		return nil
	}
	a := &Audit{motion: motion{fabric: w.fabric}, lasting: &period{}, began: r.End, now: r.End, fewestEver: math.MaxInt64}
	a.since = max(r.End, w.lastEdge())
	a.lastMove = a.since + w.Stop
	if len(w.Faults) > 0 {
		a.lasting = w.newJudge(r).forGood()
		if a.lasting.strandsFrames() {
			return nil
		}
	}
	// A device gives a silent peer about as long as the transport would, but a huge retry limit must not put off every verdict.
	const mostRetrying = 16
	var retrying units.Time
	for id := range w.Flows {
		x := w.exchangeOf(&w.Flows[id])
		retrying = max(retrying, w.retriesBetween(x.poster, x.peer).most)
	}
	a.patience = times(w.longestSilence(), a.lasting.triesToGetThrough()) + min(retrying, times(w.longestSilence(), mostRetrying))
	for id := range r.Counters {
		a.paused = append(a.paused, make([]units.Time, len(r.Counters[id].Ports)))
		for port := range a.paused[id] {
			a.paused[id][port] = r.Counters[id].Ports[port].PausedTime
		}
	}
	return a
}

// Next returns when the next step ends. They double, as most fabrics are empty at once.
func (a *Audit) Next() units.Time {
	const firstStep = 5 * units.Microsecond
	// Nothing is settled before the last fault has begun or ended.
	longest := max(a.patience/4, a.since-a.now)
	return min(a.now+min(a.now-a.began+firstStep, longest), units.MaxTime)
}

// Observe takes in the step that ended now. If it reports that the audit is over, it returns what has leaked.
func (a *Audit) Observe(now units.Time, nodes []node.Status) (leaks []results.Violation, over bool) {
	step := span{a.now, now}
	a.now = now
	a.observe(step, nodes)
	if frames := framesInFlight(nodes); frames < a.fewestEver {
		a.fewestEver, a.shrankAt = frames, now
	}
	leaks = a.findLeaks(step, nodes)
	if leaks == nil || now-max(min(a.movedAt, a.lastMove), a.shrankAt, a.since) > a.patience {
		return leaks, true
	}
	// Lab time has run out before a verdict.
	return nil, now >= units.MaxTime
}

func (a *Audit) findLeaks(step span, nodes []node.Status) (leaks []results.Violation) {
	var credit, memory string
	for id := range slices.Backward(nodes) {
		c, name := &nodes[id].Counters, a.Nodes[id].Name
		if a.frozenForGood(id) {
			continue
		}
		if port := a.stoppedPort(step, id, c); port >= 0 {
			credit = fmt.Sprintf("credit leaked: after the last flow, %s port %d stays paused or without credit", name, port)
		}
		if kept := switchd.Leak(a.settings, c); kept != "" {
			credit = fmt.Sprintf("credit leaked: after the last flow, %s %s", name, kept)
		}
		if c.BufferBytes != 0 || c.GSE.DGSQBytes != 0 || c.GSE.ReorderBytes != 0 {
			memory = fmt.Sprintf("memory leaked: after the last flow, %s holds %d bytes, with %d in DGSQs and %d for reordering",
				name, c.BufferBytes, c.GSE.DGSQBytes, c.GSE.ReorderBytes)
		}
	}
	if credit != "" {
		leaks = append(leaks, results.Violation{Name: results.CreditLeak, Reason: credit})
	}
	if memory != "" {
		leaks = append(leaks, results.Violation{Name: results.BufferLeak, Reason: memory})
	}
	return leaks
}

// stoppedPort returns a port with a sound link that was paused or without credit for the whole step, or -1.
func (a *Audit) stoppedPort(step span, id int, c *device.Counters) int {
	stopped := -1
	for port := range c.Ports {
		end := engine.End{Node: id, Port: port}
		if c.Ports[port].PausedTime-a.paused[id][port] >= step.length() && !a.lasting.silences(end) && !a.lasting.silences(a.facing(end)) {
			stopped = port
		}
		a.paused[id][port] = c.Ports[port].PausedTime
	}
	return stopped
}
