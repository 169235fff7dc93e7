package impact

import (
	"cmp"
	"slices"

	"gselab/orchestrator/internal/run/results"
	"gselab/switchd/node"
	"gselab/switchd/units"
	"gselab/traffic"
)

// dependencies says which tasks fire each trigger and which wait for it.
type dependencies struct {
	*judge
	// tasks has the flows that belong to no program, which are so many, and then one that stands for each job. ends is indexed like it.
	tasks  []traffic.Flow
	ends   []results.Ending
	listed int

	// The rest is by trigger.
	firers, waiters [][]int
	// fired counts the firings by tasks that completed.
	fired []uint32
	homes []uint32
	// unheard has, once it is known, what can have kept a firing from being counted.
	unheard map[traffic.Trigger]string
}

func newDependencies(j *judge) *dependencies {
	homes := (&traffic.Traffic{Flows: j.Flows, Programs: j.Programs}).Homes()
	d := &dependencies{
		judge: j, listed: len(j.Flows), firers: make([][]int, len(homes)), waiters: make([][]int, len(homes)),
		fired: make([]uint32, len(homes)), homes: homes, unheard: map[traffic.Trigger]string{},
	}
	if first := slices.IndexFunc(j.Flows, func(f traffic.Flow) bool { return f.OfProgram }); first >= 0 {
		d.listed = first
	}
	d.tasks, d.ends = slices.Clip(j.Flows[:d.listed]), slices.Clip(j.endings[:d.listed])
	for i := range j.jobs {
		d.tasks, d.ends = append(d.tasks, j.jobs[i].asFlow()), append(d.ends, j.jobs[i].ending)
	}
	for id := range d.tasks {
		f := &d.tasks[id]
		for _, t := range firings(f) {
			if t != 0 && completed(d.ends[id]) {
				d.firers[t] = append(d.firers[t], id)
				d.fired[t] += uint32(len(d.postersOf(id)))
			}
		}
		for _, w := range [...]traffic.Wait{f.After, f.Also} {
			if w.Trigger != 0 {
				d.waiters[w.Trigger] = append(d.waiters[w.Trigger], id)
			}
		}
	}
	return d
}

func firings(f *traffic.Flow) [3]traffic.Trigger {
	return [...]traffic.Trigger{f.OnCompleted, f.OnDelivered, f.Joins}
}

// postersOf returns the hosts that start a task, and see it complete.
func (d *dependencies) postersOf(task int) []uint32 {
	if task >= d.listed {
		return d.jobs[task-d.listed].ranks
	}
	return []uint32{d.tasks[task].Poster()}
}

func (d *dependencies) idealEnd(task int) units.Time {
	if task >= d.listed {
		return d.jobs[task-d.listed].idealEnd
	}
	return d.record.IdealEnds[task]
}

// passOn gives the cause of each task that has one to the tasks that wait for it, as far as needs says that they do.
func (d *dependencies) passOn(causes []string, needs func(task int, w traffic.Wait) bool) {
	var queue []int
	for id, cause := range causes {
		if cause != "" {
			queue = append(queue, id)
		}
	}
	for passed := make([]bool, len(d.waiters)); len(queue) > 0; queue = queue[1:] {
		for _, t := range firings(&d.tasks[queue[0]]) {
			if passed[t] {
				continue
			}
			passed[t] = true
			for _, id := range d.waiters[t] {
				f := &d.tasks[id]
				if causes[id] == "" && (f.After.Trigger == t && needs(id, f.After) || f.Also.Trigger == t && needs(id, f.Also)) {
					causes[id], queue = causes[queue[0]], append(queue, id)
				}
			}
		}
	}
}

// delays says of each task what fault can have made it late.
func (d *dependencies) delays() []string {
	causes := make([]string, len(d.tasks))
	for id := range d.listed {
		causes[id] = d.delay(id)
	}
	for i := range d.jobs {
		causes[d.listed+i] = d.delayed(&d.jobs[i])
	}
	d.passOn(causes, func(int, traffic.Wait) bool { return true })
	return causes
}

// neverTold says what kept a host from starting a task, other than a task that did not complete.
func (d *dependencies) neverTold(task int) (cause string) {
	f := &d.tasks[task]
	for _, poster := range d.postersOf(task) {
		cause = cmp.Or(cause, d.forgot(poster, f.Start))
		for _, w := range [...]traffic.Wait{f.After, f.Also} {
			if cause == "" && w.Trigger != 0 && d.fired[w.Trigger] >= w.Count {
				home := d.homes[w.Trigger]
				cause = cmp.Or(d.forgot(home, f.Start), d.uncounted(w.Trigger), d.lostSignal(home, poster, f, f.Start))
			}
		}
	}
	return cause
}

// forgot says so of a host that has lost its place in what began at a time, or is in no state to act on it.
func (j *judge) forgot(host uint32, began units.Time) string {
	if slices.ContainsFunc(j.outages[host], func(o node.Outage) bool { return o.At <= j.now && (o.At > began || o.Until >= j.now) }) {
		return j.Nodes[host].Name + " went down"
	}
	return j.frozen(host, span{j.now, j.now})
}

// uncounted says what can have kept a firing from the host that counts a trigger.
func (d *dependencies) uncounted(t traffic.Trigger) string {
	cause, known := d.unheard[t]
	if known {
		return cause
	}
	for _, id := range d.firers[t] {
		f := &d.tasks[id]
		hosts, began := []uint32{f.Dst}, f.Start
		if f.OnCompleted == t || f.Joins == t {
			hosts = d.postersOf(id)
		}
		if f.Joins == t { // each host counts from the entry's beginning
			began = d.tasks[d.firers[t][0]].Start
			cause = cmp.Or(cause, d.forgot(d.homes[t], began))
		}
		// A transfer inside a server completes once its last bit has left, even if its receiver goes down before that arrives.
		if f.InServer && f.OnDelivered == t {
			cause = cmp.Or(cause, d.wentDown(f.Dst, span{d.ends[id].Start, d.ends[id].End}))
		}
		for _, host := range hosts {
			cause = cmp.Or(cause, d.forgot(host, began), d.lostSignal(host, d.homes[t], f, d.ends[id].Start))
		}
	}
	d.unheard[t] = cause
	return cause
}

// lostSignal says what can have taken the retries of a signal about a task, which was sent no earlier than since.
func (d *dependencies) lostSignal(from, to uint32, f *traffic.Flow, since units.Time) string {
	switch {
	case from == to:
		return ""
	case d.Servers.Join(from, to):
		return d.wentDown(to, span{since, d.now})
	}
	middle := since + d.retriesBetween(from, to).halfway()
	return d.during(span{min(middle, d.now), d.now}, false).obstacle(d.write(from, to, f.Priority))
}
