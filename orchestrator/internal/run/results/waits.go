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
	onFailedFlow
	onNothing
	onFlowUnderWay
	onWaitingFlow
)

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

// waits explains one flow of each host that has some which it never posted.
func (r *Record) waits() []Wait {
	flows := r.Plan.Flows
	var tallies []firings
	type ranked struct {
		Wait
		kind int
	}
	byHost := map[uint32]ranked{}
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
			byHost[poster] = ranked{r.explain(id, kind, blocker), kind}
		}
	}
	var all []ranked
	for _, w := range byHost {
		all = append(all, w)
	}
	slices.SortFunc(all, func(a, b ranked) int { return cmp.Or(cmp.Compare(a.kind, b.kind), cmp.Compare(a.Flow, b.Flow)) })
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
}

func (r *Record) countFirings() []firings {
	tallies := make([]firings, traffic.Triggers(r.Plan.Flows))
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

func (r *Record) diagnose(id int, tallies []firings) (kind, blocker int) {
	f := &r.Plan.Flows[id]
	if r.wentDown(f.Poster(), f.Start) {
		return onDownHost, id
	}
	kind = onNothing
	for _, w := range [...]traffic.Wait{f.After, f.Also} {
		if t := &tallies[w.Trigger]; t.fired < w.Count && t.blocked && (kind == onNothing || r.waitOn(t.blocker) < kind) {
			kind, blocker = r.waitOn(t.blocker), t.blocker
		}
	}
	return kind, blocker
}

func (r *Record) explain(id, kind, blocker int) Wait {
	poster, needed := r.Plan.Flows[id].Poster(), &r.Plan.Flows[blocker]
	w := Wait{Host: r.Plan.Nodes[poster].Name, Flow: id}
	switch {
	case kind == onDownHost:
		w.Reason = "it went down"
		return w
	case kind == onNothing && r.Stalled:
		w.Reason = "its trigger fired too seldom, or word of that was lost"
		return w
	case kind == onNothing:
		w.Reason = "it was computing, or had not yet heard that it could start"
		return w
	}
	awaited, fate := needed.Src, "was never posted"
	if awaited == poster {
		awaited = needed.Dst
	}
	switch kind {
	case onFailedFlow:
		fate = "failed (" + r.Failures[blocker] + ")"
	case onFlowUnderWay:
		fate = "had not ended"
	}
	w.For, w.Reason = r.Plan.Nodes[awaited].Name, fmt.Sprintf("flow %d needs flow %d, which %s", id, blocker, fate)
	return w
}
