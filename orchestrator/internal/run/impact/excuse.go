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
	record  *results.Record
	endings []results.Ending
	jobs    []job
	// lostClears has the first clear-to-send that failed on each connection.
	lostClears map[traffic.Clearing]*traffic.Loss

	allHarms []harm
	// harmEdges are the times at which a harm begins, changes or ends, in order.
	harmEdges []units.Time
	periods   map[periodKey]*period
	// outages is by node, and began by traffic entry.
	outages []node.Outages
	began   map[int]units.Time
}

func (w *Watch) newJudge(r *results.Record) *judge {
	j := &judge{
		Watch: w, record: r, endings: r.Endings, jobs: listJobs(r), lostClears: map[traffic.Clearing]*traffic.Loss{},
		allHarms: w.findHarms(), periods: map[periodKey]*period{}, began: map[int]units.Time{},
	}
	for i := range slices.Backward(r.Lost) {
		if lost := &r.Lost[i]; lost.Clears() {
			j.lostClears[lost.Clearing()] = lost
		}
	}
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

func jobsLeft(r *results.Record) bool { return len(r.Plan.Programs) > 0 && !r.Jobs.Done() }

// onFabric reports whether some message of a flow was posted to a NIC.
func (j *judge) onFabric(flow int) bool {
	posted, _, _ := j.record.MessagesOf(flow)
	return posted > 0 && !j.Flows[flow].InServer
}

// Excuse counts the flows that did not complete although no fault kept them from
// it, describes the first of them, and says what kept the first of the others.
func (w *Watch) Excuse(r *results.Record) {
	if !jobsLeft(r) && !slices.ContainsFunc(r.Endings, func(e results.Ending) bool { return !completed(e) }) {
		return
	}
	excuses := make([]string, len(r.Endings))
	j := w.newJudge(r)
	ofJobs := make([]string, len(j.jobs))
	if len(w.Faults) > 0 {
		ofJobs = j.excuseAll(excuses)
	}
	first := -1
	for id, e := range r.Endings {
		switch {
		case completed(e):
		case excuses[id] != "":
			r.Excuse = cmp.Or(r.Excuse, excuses[id])
		default:
			_, done, _ := r.MessagesOf(id)
			r.Unexcused += w.Flows[id].Messages() - done
			// A flow that only waits is less likely to be the cause.
			if first < 0 || r.Endings[first].Waiting && !e.Waiting {
				first = id
			}
		}
	}
	if first >= 0 {
		r.FirstUnexcused = w.describeFlow(r, first)
	}
	for i := range j.jobs {
		switch own := &j.jobs[i]; {
		case own.ending.Ended:
		case ofJobs[i] != "":
			r.Excuse = cmp.Or(r.Excuse, ofJobs[i])
		case first < 0 || w.Flows[first].OfProgram && r.Endings[first].Waiting:
			r.FirstUnexcused = j.describeJob(own)
			return
		}
	}
}

// describeJob is for one that has no flow to blame.
func (j *judge) describeJob(own *job) string {
	for _, c := range own.clearings {
		if lost := j.lostClears[c]; lost != nil {
			return fmt.Sprintf("no fault excuses a clear-to-send of %s from %s to %s, which failed at %v: %s",
				j.Groups[own.Group], j.Nodes[c.Src].Name, j.Nodes[c.Dst].Name, lost.End, lost.Failure)
		}
	}
	return fmt.Sprintf("no fault excuses %s, whose ranks had not all ended at %v", j.Groups[own.Group], j.record.End)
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
	name := fmt.Sprintf("flow %d", id)
	if f.Repeats > 0 {
		name = "a message of " + w.Groups[f.Group]
	}
	return fmt.Sprintf("no fault excuses %s from %s to %s, which %s", name, w.Nodes[f.Src].Name, w.Nodes[f.Dst].Name, fate)
}

// excuseAll fills in the excuse of each flow that has one, and returns that of each job.
func (j *judge) excuseAll(excuses []string) (ofJobs []string) {
	d := newDependencies(j)
	for id, e := range j.endings {
		switch {
		case completed(e):
		case !e.Waiting:
			excuses[id] = j.excuse(id)
		case id < d.listed:
			excuses[id] = d.neverTold(id)
		}
	}
	causes := slices.Concat(excuses[:d.listed], make([]string, len(j.jobs)))
	ofJobs = causes[d.listed:]
	for i := range j.jobs {
		if own := &j.jobs[i]; !own.ending.Ended {
			ofJobs[i] = cmp.Or(j.blocked(own, excuses), d.neverTold(d.listed+i))
		}
	}
	cutShort := j.record.Diagnosis == "" && j.makesProgress()
	if cutShort {
		for id, cause := range d.delays() {
			if !d.ends[id].Ended && causes[id] == "" && d.idealEnd(id) <= j.now {
				causes[id] = cause
			}
		}
	}
	d.passOn(causes, func(task int, w traffic.Wait) bool { return d.ends[task].Waiting && d.fired[w.Trigger] < w.Count })
	copy(excuses, causes[:d.listed])
	// A message that is stuck on the fabric needs an excuse of its own.
	for i := range j.jobs {
		for _, id := range j.jobs[i].flows {
			if e := j.endings[id]; !e.Ended && (e.Waiting || j.Flows[id].InServer || cutShort) {
				excuses[id] = cmp.Or(excuses[id], ofJobs[i])
			}
		}
	}
	return ofJobs
}

// delay says what fault can have made a flow late, in the second half of the run or in its last wait.
func (j *judge) delay(flow int) string {
	f, e := &j.Flows[flow], &j.endings[flow]
	x := j.exchangeOf(f)
	since := min(j.now/2, j.now-j.retriesBetween(x.poster, x.peer).lastWait)
	// A sketched flow waits between its messages.
	switch underWay := !e.Ended && !e.Waiting; {
	case e.Start >= j.now || !underWay && e.End < since:
	case j.onFabric(flow):
		return j.during(span{since, j.now}, true).obstacle(x)
	case f.InServer:
		return j.frozen(f.Poster(), span{since, j.now})
	}
	return ""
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
	if f.InServer {
		return j.frozen(f.Poster(), span{j.now, j.now})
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

// frozen says so of a host that was at some time in a span.
func (j *judge) frozen(host uint32, s span) string {
	n := &j.Nodes[host]
	if slices.ContainsFunc(n.Faults, func(f node.Fault) bool { return f.Kind == node.NodeFreeze && f.At <= s.to && f.Until >= s.from }) {
		return n.Name + " is frozen"
	}
	return ""
}
