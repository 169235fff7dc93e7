package impact

import (
	"cmp"
	"fmt"
	"slices"

	"gselab/orchestrator/internal/run/results"
	"gselab/switchd"
	"gselab/switchd/node"
	"gselab/switchd/units"
	"gselab/traffic"
)

// A judge decides which of the flows that did not complete the faults account for.
type judge struct {
	*Watch
	endings  []results.Ending
	allHarms []harm
	// harmEdges are the times at which a harm begins, changes or ends, in order.
	harmEdges []units.Time
	periods   map[periodKey]*period
	// outages is by node, and began by traffic entry.
	outages []node.Outages
	began   map[int]units.Time
}

func (w *Watch) newJudge(endings []results.Ending) *judge {
	j := &judge{Watch: w, endings: endings, allHarms: w.findHarms(), periods: map[periodKey]*period{}, began: map[int]units.Time{}}
	for _, h := range j.allHarms {
		j.harmEdges = append(j.harmEdges, h.from, h.to)
		if h.effect == stops && switchd.Watchdog(w.settings) == "drop" {
			j.harmEdges = append(j.harmEdges, h.from+2*w.watchdogTime())
		}
	}
	slices.Sort(j.harmEdges)
	j.harmEdges = slices.Compact(j.harmEdges)
	for id := range w.Nodes {
		j.outages = append(j.outages, w.Nodes[id].NodeOutages())
	}
	for id := range w.Flows {
		f := &w.Flows[id]
		if began, known := j.began[f.Group]; f.Connection != 0 && (!known || f.Start < began) {
			j.began[f.Group] = f.Start
		}
	}
	return j
}

func completed(e results.Ending) bool { return e.Ended && !e.Failed }

// Excuse counts the flows that did not complete although no fault kept them from
// it, describes the first of them, and says what kept the first of the others.
func (w *Watch) Excuse(r *results.Record) {
	if !slices.ContainsFunc(r.Endings, func(e results.Ending) bool { return !completed(e) }) {
		return
	}
	excuses := make([]string, len(r.Endings))
	if len(w.Faults) > 0 {
		w.newJudge(r.Endings).excuseAll(r, excuses)
	}
	first := -1
	for id, e := range r.Endings {
		switch {
		case completed(e):
		case excuses[id] != "":
			r.Excuse = cmp.Or(r.Excuse, excuses[id])
		default:
			r.Unexcused++
			// A flow that only waits is less likely to be the cause.
			if first < 0 || r.Endings[first].Waiting && !e.Waiting {
				first = id
			}
		}
	}
	if first >= 0 {
		r.FirstUnexcused = w.describeFlow(r, first)
	}
}

func (w *Watch) describeFlow(r *results.Record, id int) string {
	f, e := &w.Flows[id], &r.Endings[id]
	fate := fmt.Sprintf("was still under way at %v", r.End)
	switch {
	case e.Ended:
		fate = fmt.Sprintf("failed at %v: %s", e.End, r.Failures[id])
	case e.Waiting || e.Start >= r.End:
		fate = fmt.Sprintf("had not begun at %v", r.End)
	}
	return fmt.Sprintf("no fault excuses flow %d from %s to %s, which %s", id, w.Nodes[f.Src].Name, w.Nodes[f.Dst].Name, fate)
}

// excuseAll fills in the excuse of each flow that has one.
func (j *judge) excuseAll(r *results.Record, excuses []string) {
	d := newDependencies(j)
	for id, e := range j.endings {
		switch {
		case completed(e):
		case e.Waiting:
			excuses[id] = d.neverTold(&j.Flows[id])
		default:
			excuses[id] = j.excuse(id)
		}
	}
	if r.Diagnosis == "" && j.makesProgress() {
		for id, cause := range d.delays() {
			if e := j.endings[id]; !e.Ended && excuses[id] == "" && r.IdealEnds[id] <= j.now {
				excuses[id] = cause
			}
		}
	}
	d.passOn(excuses, func(flow int, w traffic.Wait) bool { return j.endings[flow].Waiting && d.fired[w.Trigger] < w.Count })
}

// makesProgress reports whether the flows could be expected to end, had the lab not stopped.
func (w *Watch) makesProgress() bool {
	changed := units.Time(0)
	if passed := w.passed(w.now); passed > 0 {
		changed = w.edges[passed-1]
	}
	return w.now-max(w.gainedAt, changed) <= w.longestSilence()
}

// excuse returns that of a flow which does not wait for others.
func (j *judge) excuse(flow int) string {
	f, e := &j.Flows[flow], &j.endings[flow]
	life := span{e.Start, j.now}
	if e.Ended {
		life.to = e.End
	}
	if f.Connection != 0 { // a lasting connection does not survive an earlier outage either
		life.from = j.began[f.Group]
	}
	if cause := cmp.Or(j.wentDown(f.Src, life), j.wentDown(f.Dst, life)); cause != "" {
		return cause
	}
	x := j.exchangeOf(f)
	switch {
	case e.Ended:
		return j.gaveUp(x, e.Start, e.End)
	case e.Start >= j.now:
		return ""
	}
	return j.standing(x)
}

// gaveUp says what took an exchange's retries. It must have met the first half of them, and the last one.
func (j *judge) gaveUp(x exchange, start, end units.Time) string {
	r := j.retriesBetween(x.poster, x.peer)
	last := j.during(span{end - r.lastWait - j.steady(), end}, false)
	if last.obstacle(x) == "" {
		return ""
	}
	early := j.during(span{min(start, end-r.most), end - r.halfway()}, false)
	return early.obstacle(x)
}

// standing says what is in an exchange's way as the run ends.
func (j *judge) standing(x exchange) string {
	return j.during(span{j.now, j.now}, false).obstacle(x)
}

// wentDown says so of a host that was down, or not yet back on its link, in a span.
func (j *judge) wentDown(host uint32, s span) string {
	back := s.from - j.carrierTime() - j.steady()
	if slices.ContainsFunc(j.outages[host], func(o node.Outage) bool { return o.At <= s.to && o.Until >= back }) {
		return j.Nodes[host].Name + " went down"
	}
	return ""
}
