package impact

import (
	"cmp"
	"slices"

	"gselab/orchestrator/internal/run/results"
	"gselab/switchd/units"
	"gselab/traffic"
)

// A job is one of a program. Its flows have no triggers, and its ranks all depend on each other, so it is judged as a whole.
type job struct {
	*traffic.Program
	ranks []uint32
	// hosts has those of the ranks, and their proxies.
	hosts     []uint32
	flows     []int
	clearings []traffic.Clearing
	priority  uint8
	// ending is Waiting until a rank has begun.
	ending   results.Ending
	idealEnd units.Time
}

func listJobs(r *results.Record) (jobs []job) {
	firsts := map[int]int{}
	for i, p := range r.Plan.Programs {
		firsts[p.Group] = len(jobs)
		for number, progress := range r.Jobs.Progress(p) {
			jobs = append(jobs, job{
				Program: p, ranks: p.Hosts[number], hosts: slices.Clone(p.Hosts[number]), clearings: p.Clearings(number),
				ending: results.JobEnding(p, progress), idealEnd: r.IdealProgramEnds[i],
			})
		}
	}
	for id := range r.Plan.Flows {
		if f := &r.Plan.Flows[id]; f.OfProgram {
			own := &jobs[firsts[f.Group]+int(f.Job)]
			own.flows, own.hosts, own.priority = append(own.flows, id), append(own.hosts, f.Src), f.Priority
		}
	}
	for i := range jobs {
		own := &jobs[i]
		for _, c := range own.clearings {
			own.hosts = append(own.hosts, c.Src)
		}
		slices.Sort(own.hosts)
		own.hosts = slices.Compact(own.hosts)
	}
	return jobs
}

// asFlow stands for the job among the flows that wait for each other.
func (own *job) asFlow() traffic.Flow {
	return traffic.Flow{Group: own.Group, Start: own.At, Priority: own.priority, After: own.After, Joins: own.Joins, OfProgram: true}
}

// blocked says what keeps a job from ending, given the excuses of its own flows.
func (j *judge) blocked(own *job, excuses []string) (cause string) {
	for _, host := range own.hosts {
		cause = cmp.Or(cause, j.wentDown(host, span{own.At, j.now}), j.frozen(host, span{j.now, j.now}))
	}
	for _, id := range own.flows {
		cause = cmp.Or(cause, excuses[id])
	}
	if cause != "" || own.ending.Waiting {
		return cause
	}
	for _, c := range own.clearings {
		x := j.write(c.Src, c.Dst, own.priority)
		if lost := j.lostClears[c]; lost != nil {
			cause = j.gaveUp(x, lost.Start, lost.End)
		} else {
			cause = j.standing(x)
		}
		if cause != "" {
			break
		}
	}
	return cause
}

// delayed says what can have made a job late.
func (j *judge) delayed(own *job) (cause string) {
	for _, host := range own.hosts {
		cause = cmp.Or(cause, j.frozen(host, span{j.now / 2, j.now}))
	}
	for _, id := range own.flows {
		if cause == "" {
			cause = j.delay(id)
		}
	}
	return cause
}

// clearings returns the exchanges of clear-to-send of the jobs that had begun by a time. With unended, those of the jobs that are not over.
func (j *judge) clearings(by units.Time, unended bool) (exchanges []exchange) {
	for i := range j.jobs {
		own := &j.jobs[i]
		if own.ending.Start >= by || unended && own.ending.Ended {
			continue
		}
		for _, c := range own.clearings {
			exchanges = append(exchanges, j.write(c.Src, c.Dst, own.priority))
		}
	}
	return slices.Compact(exchanges)
}
