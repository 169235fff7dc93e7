package results

import (
	"cmp"
	"fmt"
	"slices"

	"gselab/switchd/node"
	"gselab/switchd/units"
	"gselab/traffic"
)

// The kinds of wait, from a cause to a mere consequence.
const (
	onDownHost = iota
	onFailedMessage
	onFailedFlow
	onRanks
	onNothing
	onFlowUnderWay
	onWaitingFlow
	onProgram
)

type rankedWait struct {
	Wait
	kind int
	// since is when a message of a program failed.
	since units.Time
}

// String gives the wait as a sentence, without its full stop.
func (w Wait) String() string {
	if w.For == "" && w.Flow == NoFlow {
		return fmt.Sprintf("%s did not end %s: %s", w.Host, w.Group, w.Reason)
	}
	if w.For == "" {
		return fmt.Sprintf("%s never posted flow %d: %s", w.Host, w.Flow, w.Reason)
	}
	return fmt.Sprintf("%s waits for %s: %s", w.Host, w.For, w.Reason)
}

// waits explains each rank that did not end, and one flow of each host that has some which it never posted.
func (r *Record) waits() []Wait {
	flows := r.Plan.Flows
	var tallies []firings
	var all []rankedWait
	for i, e := range r.ProgramEndings() {
		if e.Ended {
			continue
		}
		if tallies == nil {
			tallies = r.countFirings()
		}
		all = append(all, r.rankWaits(r.Plan.Programs[i], tallies)...)
	}
	byHost := map[uint32]rankedWait{}
	for id := range flows {
		// After a stall nothing is under way, so a flow with a set time was not posted either.
		if e := &r.Endings[id]; e.Ended || !e.Waiting && !r.Stalled || flows[id].OfProgram {
			continue
		}
		if tallies == nil {
			tallies = r.countFirings()
		}
		poster := flows[id].Poster()
		kind, blocker := r.diagnose(id, tallies)
		if known, ok := byHost[poster]; !ok || kind < known.kind {
			byHost[poster] = rankedWait{Wait: r.explain(id, kind, blocker, tallies), kind: kind}
		}
	}
	for _, w := range byHost {
		all = append(all, w)
	}
	slices.SortStableFunc(all, func(a, b rankedWait) int {
		return cmp.Or(cmp.Compare(a.kind, b.kind), cmp.Compare(a.since, b.since), cmp.Compare(a.Flow, b.Flow))
	})
	var waits []Wait
	for _, w := range all {
		waits = append(waits, w.Wait)
	}
	return waits
}

// firings is how often completed flows fired a trigger, and the flow most to blame for the rest.
type firings struct {
	fired   uint32
	blocked bool
	blocker int
	// program is set if the trigger is the end of one that has not ended.
	program *traffic.Program
}

func (r *Record) countFirings() []firings {
	triggers := traffic.Triggers(r.Plan.Flows)
	for _, p := range r.Plan.Programs {
		triggers = max(triggers, int(p.Joins)+1)
	}
	tallies := make([]firings, triggers)
	for i, e := range r.ProgramEndings() {
		if p := r.Plan.Programs[i]; e.Ended {
			tallies[p.Joins].fired += uint32(len(p.Hosts) * len(p.Hosts[0]))
		} else {
			tallies[p.Joins].program = p
		}
	}
	for id := range r.Plan.Flows {
		f := &r.Plan.Flows[id]
		for _, trigger := range [...]traffic.Trigger{f.OnCompleted, f.OnDelivered, f.Joins} {
			if t := &tallies[trigger]; r.Endings[id].status() == Completed {
				t.fired++
			} else if !t.blocked || r.waitOn(id) < r.waitOn(t.blocker) {
				t.blocked, t.blocker = true, id
			}
		}
	}
	return tallies
}

// waitOn returns the kind of a wait for a flow that did not complete.
func (r *Record) waitOn(id int) int {
	switch e := &r.Endings[id]; {
	case e.Ended:
		return onFailedFlow
	case e.Waiting || r.Stalled:
		return onWaitingFlow
	}
	return onFlowUnderWay
}

// wentDown reports whether a host went down after a time, or is down still.
func (r *Record) wentDown(host uint32, since units.Time) bool {
	return slices.ContainsFunc(r.Plan.Nodes[host].NodeOutages(), func(o node.Outage) bool {
		return o.At < r.End && (o.At > since || o.Until >= r.End)
	})
}

func (r *Record) isFrozen(host uint32) bool {
	return slices.ContainsFunc(r.Plan.Nodes[host].Faults, func(f node.Fault) bool {
		return f.Kind == node.NodeFreeze && f.At < r.End && f.Until >= r.End
	})
}

// kindAfter returns the kind of a wait for an entry that has not ended.
func (r *Record) kindAfter(end *firings) int {
	if end.program != nil {
		return onProgram
	}
	return r.waitOn(end.blocker)
}

// describeEntry names such an entry, and says what it lacks.
func (r *Record) describeEntry(end *firings) string {
	if end.program != nil {
		return r.Plan.Groups[end.program.Group] + ", which did not end"
	}
	return fmt.Sprintf("%s, whose flow %d %s", r.Plan.Groups[r.Plan.Flows[end.blocker].Group], end.blocker, r.fateOf(end.blocker))
}

func (r *Record) fateOf(id int) string {
	switch r.waitOn(id) {
	case onFailedFlow:
		return "failed (" + r.Failures[id] + ")"
	case onFlowUnderWay:
		return "had not ended"
	}
	return "was never posted"
}

func (r *Record) diagnose(id int, tallies []firings) (kind, blocker int) {
	f := &r.Plan.Flows[id]
	if r.wentDown(f.Poster(), f.Start) {
		return onDownHost, id
	}
	if f.AfterEntry && tallies[f.After.Trigger].program != nil {
		return onProgram, id
	}
	kind = onNothing
	for _, w := range [...]traffic.Wait{f.After, f.Also} {
		if t := &tallies[w.Trigger]; t.fired < w.Count && t.blocked && (kind == onNothing || r.waitOn(t.blocker) < kind) {
			kind, blocker = r.waitOn(t.blocker), t.blocker
		}
	}
	return kind, blocker
}

func (r *Record) explain(id, kind, blocker int, tallies []firings) Wait {
	poster, needed := r.Plan.Flows[id].Poster(), &r.Plan.Flows[blocker]
	w := Wait{Host: r.Plan.Nodes[poster].Name, Flow: id}
	switch {
	case kind == onDownHost:
		w.Reason = "it went down"
		return w
	case kind == onProgram:
		w.Reason = "it comes after " + r.describeEntry(&tallies[needed.After.Trigger])
		return w
	case kind == onNothing && r.Stalled:
		w.Reason = "its trigger fired too seldom, or word of that was lost"
		return w
	case kind == onNothing:
		w.Reason = "it was computing, or had not yet heard that it could start"
		return w
	}
	awaited := needed.Src
	if awaited == poster {
		awaited = needed.Dst
	}
	w.For, w.Reason = r.Plan.Nodes[awaited].Name, fmt.Sprintf("flow %d needs flow %d, which %s", id, blocker, r.fateOf(blocker))
	return w
}
