package results

import (
	"gselab/switchd/units"
	"gselab/traffic"
)

// iteration is the extent of the flows of one iteration of a job.
type iteration struct {
	// due is the earliest start of its flows that wait for no other, or units.Never.
	due, end   units.Time
	incomplete bool
}

// addJobs fills in what a group's flows achieve together.
func (r *Record) addJobs(g *GroupSummary, group int, flows []int) {
	var c traffic.Collective
	if r.Plan.Collectives != nil {
		c = r.Plan.Collectives[group]
	}
	jobs, areSteps := make([][]iteration, c.Jobs), c.Ranks > 0
	for _, id := range flows {
		f, ending := &r.Plan.Flows[id], &r.Endings[id]
		for len(jobs) <= int(f.Job) {
			jobs = append(jobs, nil)
		}
		for len(jobs[f.Job]) <= int(f.Iteration) {
			jobs[f.Job] = append(jobs[f.Job], iteration{due: units.Never})
		}
		it := &jobs[f.Job][f.Iteration]
		it.end, it.incomplete = max(it.end, ending.End), it.incomplete || ending.status() != Completed
		if f.After.Trigger == 0 {
			it.due = min(it.due, f.Start)
		} else if f.AfterEntry && !ending.Waiting {
			it.due = min(it.due, ending.Start)
		}
		areSteps = areSteps || f.After.Trigger != 0 && !f.AfterEntry || f.Iteration > 0
	}

	var jcts, iterations sample
	var hosts [][]string
	if areSteps {
		hosts = r.hostsOfJobs(len(jobs), flows)
	}
	for i, job := range jobs {
		jct, times := timeJob(job, c)
		jcts, iterations = append(jcts, jct), append(iterations, times...)
		if areSteps && !c.Unrelated {
			g.Jobs = append(g.Jobs, summarizeJob(hosts[i], jct, times, c))
		}
	}
	if g.JCTNs = jcts.percentile(100); areSteps {
		g.IterationP50Ns, g.IterationMaxNs = iterations.percentile(50), iterations.percentile(100)
		g.AlgBW, g.BusBW = bandwidths(c, g.JCTNs)
	}
}

func summarizeJob(hosts []string, jctNs float64, iterationsNs sample, c traffic.Collective) JobSummary {
	summary := JobSummary{Hosts: hosts, JCTNs: finite(jctNs), IterationNs: []*float64{}}
	summary.AlgBW, summary.BusBW = bandwidths(c, summary.JCTNs)
	for _, time := range iterationsNs {
		summary.IterationNs = append(summary.IterationNs, finite(time))
	}
	return summary
}

// hostsOfJobs returns each job's JobSummary.Hosts.
func (r *Record) hostsOfJobs(jobs int, flows []int) [][]string {
	type member struct {
		job  uint16
		host uint32
	}
	hosts, named := make([][]string, jobs), map[member]bool{}
	name := func(m member) {
		if !named[m] {
			named[m], hosts[m.job] = true, append(hosts[m.job], r.Plan.Nodes[m.host].Name)
		}
	}
	for _, id := range flows {
		name(member{r.Plan.Flows[id].Job, r.Plan.Flows[id].Src})
	}
	for _, id := range flows {
		name(member{r.Plan.Flows[id].Job, r.Plan.Flows[id].Dst})
	}
	return hosts
}

// timeJob counts an iteration from its set time if it has one, and otherwise from the end of the last.
func timeJob(job []iteration, c traffic.Collective) (jctNs float64, iterationsNs sample) {
	if len(job) == 0 { // a single rank only computes
		return (units.Time(c.Iterations) * c.Compute).Nanoseconds(), nil
	}
	began, ended, whole := units.Never, units.Time(0), true
	for _, it := range job {
		from := ended
		if it.due != units.Never {
			from = it.due - c.Compute
		}
		began, ended, whole = min(began, from), max(ended, it.end), whole && !it.incomplete
		if it.incomplete || !whole && it.due == units.Never {
			iterationsNs = append(iterationsNs, never)
		} else {
			iterationsNs = append(iterationsNs, (it.end - from).Nanoseconds())
		}
	}
	if !whole {
		return never, iterationsNs
	}
	return (ended - began).Nanoseconds(), iterationsNs
}

// bandwidths are in GB/s, which is bytes per nanosecond, over the time in which a job did not compute.
func bandwidths(c traffic.Collective, jctNs *float64) (algbw, busbw *float64) {
	if c.Ranks < 2 || jctNs == nil {
		return nil, nil
	}
	rate := float64(c.Size) / (*jctNs/float64(c.Iterations) - c.Compute.Nanoseconds())
	return finite(rate), finite(rate * c.BusFactor)
}
