package impact

import (
	"cmp"
	"slices"

	"gselab/switchd/node"
	"gselab/switchd/units"
	"gselab/traffic"
)

// dependencies says which flows fire each trigger and which wait for it. All is by trigger.
type dependencies struct {
	*judge
	firers, waiters [][]int
	// fired counts the firings by flows that completed.
	fired []uint32
	homes []uint32
	// unheard has, once it is known, what can have kept a firing from being counted.
	unheard map[traffic.Trigger]string
}

func newDependencies(j *judge) *dependencies {
	n := traffic.Triggers(j.Flows)
	d := &dependencies{
		judge: j, firers: make([][]int, n), waiters: make([][]int, n), fired: make([]uint32, n),
		homes: traffic.Homes(j.Flows), unheard: map[traffic.Trigger]string{},
	}
	for id := range j.Flows {
		f := &j.Flows[id]
		for _, t := range [...]traffic.Trigger{f.OnCompleted, f.OnDelivered} {
			if t != 0 && completed(j.endings[id]) {
				d.firers[t] = append(d.firers[t], id)
				d.fired[t]++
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

// passOn gives the cause of each flow that has one to the flows that wait for it, as far as needs says that they do.
func (d *dependencies) passOn(causes []string, needs func(flow int, w traffic.Wait) bool) {
	var queue []int
	for id, cause := range causes {
		if cause != "" {
			queue = append(queue, id)
		}
	}
	for passed := make([]bool, len(d.waiters)); len(queue) > 0; queue = queue[1:] {
		from := &d.Flows[queue[0]]
		for _, t := range [...]traffic.Trigger{from.OnCompleted, from.OnDelivered} {
			if passed[t] {
				continue
			}
			passed[t] = true
			for _, id := range d.waiters[t] {
				f := &d.Flows[id]
				if causes[id] == "" && (f.After.Trigger == t && needs(id, f.After) || f.Also.Trigger == t && needs(id, f.Also)) {
					causes[id], queue = causes[queue[0]], append(queue, id)
				}
			}
		}
	}
}

// delays says of each flow what fault can have made it late, in the second half of the run or in its last wait.
func (d *dependencies) delays() []string {
	causes := make([]string, len(d.Flows))
	for id, e := range d.endings {
		x := d.exchangeOf(&d.Flows[id])
		since := min(d.now/2, d.now-d.retriesBetween(x.poster, x.peer).lastWait)
		if !e.Waiting && e.Start < d.now && (!e.Ended || e.End >= since) {
			causes[id] = d.during(span{since, d.now}, true).obstacle(x)
		}
	}
	d.passOn(causes, func(int, traffic.Wait) bool { return true })
	return causes
}

// neverTold says what kept a flow's poster from posting it, other than a flow that did not complete.
func (d *dependencies) neverTold(f *traffic.Flow) string {
	cause := d.forgot(f.Poster(), f)
	for _, w := range [...]traffic.Wait{f.After, f.Also} {
		if cause == "" && w.Trigger != 0 && d.fired[w.Trigger] >= w.Count {
			home := d.homes[w.Trigger]
			cause = cmp.Or(d.forgot(home, f), d.uncounted(w.Trigger), d.lostSignal(home, f.Poster(), f, f.Start))
		}
	}
	return cause
}

// forgot says so of a host that has lost its place in a flow's job, or is in no state to act on it.
func (d *dependencies) forgot(host uint32, f *traffic.Flow) string {
	n := &d.Nodes[host]
	if slices.ContainsFunc(d.outages[host], func(o node.Outage) bool { return o.At <= d.now && (o.At > f.Start || o.Until >= d.now) }) {
		return n.Name + " went down"
	}
	if slices.ContainsFunc(n.Faults, func(f node.Fault) bool { return f.Kind == node.NodeFreeze && f.At <= d.now && f.Until >= d.now }) {
		return n.Name + " is frozen"
	}
	return ""
}

// uncounted says what can have kept a firing from the host that counts a trigger.
func (d *dependencies) uncounted(t traffic.Trigger) string {
	cause, known := d.unheard[t]
	if known {
		return cause
	}
	for _, id := range d.firers[t] {
		f := &d.Flows[id]
		host := f.Dst
		if f.OnCompleted == t {
			host = f.Poster()
		}
		cause = cmp.Or(cause, d.forgot(host, f), d.lostSignal(host, d.homes[t], f, d.endings[id].Start))
	}
	d.unheard[t] = cause
	return cause
}

// lostSignal says what can have taken the retries of a signal about a flow, which was sent no earlier than since.
func (d *dependencies) lostSignal(from, to uint32, f *traffic.Flow, since units.Time) string {
	if from == to {
		return ""
	}
	middle := since + d.retriesBetween(from, to).halfway()
	return d.during(span{min(middle, d.now), d.now}, false).obstacle(d.write(from, to, f.Priority))
}
