package explain

import (
	"cmp"
	"math"
	"slices"

	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/run/trace"
	"gselab/switchd/units"
	"gselab/traffic"
)

func (x *Explanation) addGroups() {
	plan := x.record.Plan
	members := make([][]int, len(plan.Groups))
	for id := range plan.Flows {
		members[plan.Flows[id].Group] = append(members[plan.Flows[id].Group], id)
	}
	withJobs, kept := 0, 0
	for _, name := range plan.Groups {
		withJobs += min(1, len(x.Summary.Groups[name].Jobs))
	}
	jobsEach := max(1, mostJobs/max(1, withJobs))
	for _, name := range plan.Groups {
		kept += min(jobsEach, len(x.Summary.Groups[name].Jobs))
	}
	for i, name := range plan.Groups {
		group := x.overview(name, members[i])
		switch program := slices.IndexFunc(plan.Programs, func(p *traffic.Program) bool { return p.Group == i }); {
		case program >= 0:
			x.addProgram(&group, plan.Programs[program], members[i])
		case len(x.Summary.Groups[name].Jobs) > 0:
			x.addJobs(&group, members[i], jobsEach, mostSpans/2/withJobs, mostSpans/2/kept)
		default:
			x.rankByFlow(&group, members[i])
		}
		x.Why.Groups = append(x.Why.Groups, group)
	}
}

// overview has what holds for all of a group's flows.
func (x *Explanation) overview(name string, flows []int) results.GroupWhy {
	group := results.GroupWhy{Name: name, Flow: -1}
	var sum [results.StateCount]float64
	var messages int64
	for _, id := range flows {
		o := &x.trace.Outcomes[id]
		group.CrossedSpine = group.CrossedSpine || o.CrossedSpine
		waits := &o.Waits
		if r := x.trace.Repeated[id]; r != nil {
			waits, messages = &r.Sum, messages+r.Completed
		} else if o.Traced && x.completed(id) {
			messages++
		}
		for state, time := range waits {
			sum[state] += float64(time)
		}
	}
	var mean trace.Waits
	for state := range mean {
		mean[state] = units.Time(sum[state] / float64(max(1, messages)))
	}
	group.Mean = statesOf(mean)
	return group
}

// rankByFlow explains the flow at the 99th percentile, by nearest rank. One that did not complete is slower than any.
func (x *Explanation) rankByFlow(group *results.GroupWhy, flows []int) {
	if len(flows) == 0 {
		return
	}
	time := func(id int) units.Time {
		if from, until := x.lifeOf(id); x.completed(id) {
			return until - from
		}
		return units.Never
	}
	slices.SortStableFunc(flows, func(a, b int) int { return cmp.Compare(time(a), time(b)) })
	group.Flow = flows[(len(flows)*99+99)/100-1]
	o := &x.trace.Outcomes[group.Flow]
	group.Cause = x.causeOf(group.Flow)
	if x.completed(group.Flow) {
		group.TimeNs, group.States, group.TimeoutNs = new(time(group.Flow).Nanoseconds()), statesOf(o.Waits), o.Silence.Nanoseconds()
	}
}

// addJobs explains a group by its slowest job, and so many of the slowest in so many spans each. The slowest gets extra.
func (x *Explanation) addJobs(group *results.GroupWhy, flows []int, most, extra, spans int) {
	summaries := x.Summary.Groups[group.Name].Jobs
	members, order := make([][]int, len(summaries)), make([]int, len(summaries))
	for _, id := range flows {
		job := x.record.Plan.Flows[id].Job
		members[job] = append(members[job], id)
	}
	for job := range order {
		order[job] = job
	}
	time := func(job int) float64 { return *cmp.Or(summaries[job].JCTNs, new(math.Inf(1))) }
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(time(b), time(a)) })

	for place, index := range order[:min(len(order), most)] {
		job := results.JobWhy{Group: group.Name, Job: index, JCTNs: summaries[index].JCTNs}
		var path *criticalPath
		if job.JCTNs != nil {
			path = x.criticalPathOf(members[index], units.Time(math.Round(*job.JCTNs*float64(units.Nanosecond))))
			job.Split, job.Cause = path.split(), x.causeAlong(path)
		} else if stuck := x.firstStuck(members[index]); stuck >= 0 {
			job.Cause = x.causeOf(stuck)
		}
		x.timeline(&job, path, members[index], spans+extra)
		extra = 0
		x.Why.Jobs = append(x.Why.Jobs, job)
		if place == 0 {
			group.TimeNs, group.Split, group.Cause, group.TimeoutNs = job.JCTNs, job.Split, job.Cause, x.silenceAlong(path).Nanoseconds()
		}
	}
}

// firstStuck returns the earliest flow that was posted and did not complete, or -1.
func (x *Explanation) firstStuck(flows []int) int {
	first := -1
	for _, id := range flows {
		if x.trace.Outcomes[id].Traced && !x.completed(id) && (first < 0 || x.record.Endings[id].Start < x.record.Endings[first].Start) {
			first = id
		}
	}
	return first
}

func (x *Explanation) silenceAlong(path *criticalPath) (longest units.Time) {
	if path == nil {
		return 0
	}
	for _, s := range path.steps {
		longest = max(longest, min(x.trace.Outcomes[s.flow].Silence, s.waits[results.Recovery]))
	}
	for _, s := range path.signals {
		longest = max(longest, s.Silence)
	}
	return longest
}
