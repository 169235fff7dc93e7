package traffic

import (
	"slices"

	"gselab/switchd/units"
	"gselab/traffic/internal/job"
	"gselab/traffic/internal/program"
)

// Mark is a host's word that one of its ranks has started or ended something. Only a Follower reads it.
type Mark = job.Mark

// Follower finds how the jobs of a lab's programs fare, from their hosts' marks.
type Follower struct {
	// jobs is by their index in the lab.
	jobs   []followed
	sorter job.Sorter
	// over is the exchange that ended last.
	over Exchange
}

type followed struct {
	*job.Follower
	group, number int
	// ended counts the exchanges of all jobs of its program that have.
	ended *int64
}

// Exchange is a collective or a send, at all its ranks.
type Exchange struct {
	Group, Job, Step int
	Name, Verb, Kind string
	// Host is that of its first rank, which for a send is the sender.
	Host  uint32
	Ranks int
	Size  units.Bytes
	// The first rank came at Start, and the last at Ready. The last ended at End. Those that are not known are units.Never.
	Start, Ready, End units.Time
	// Order counts from 1 the exchanges of its group as they end. It is zero if it has not.
	Order int64
}

// Progress is how far one job has come.
type Progress struct {
	// Began is units.Never until it has. StepEnds has when the last rank ended each step.
	Began    units.Time
	StepEnds []units.Time
	// Compute and Communication split the time of those steps. The second is what compute does not hide, by the names in Kinds.
	Compute       units.Time
	Communication map[string]units.Time
}

// RankWait says why a rank on a host has not ended. It waits For another host, unless that is its own.
type RankWait struct {
	Host, For uint32
	Reason    string
}

// NewFollower starts before any rank has. With paths it can give critical paths, which costs memory for each operation of a step.
func NewFollower(programs []*Program, paths bool) *Follower {
	f := new(Follower)
	for _, p := range programs {
		ended := new(int64)
		for number, j := range p.jobs {
			each := followed{job.NewFollower(j), p.Group, number, ended}
			each.KeepPath = paths
			f.jobs = append(f.jobs, each)
		}
	}
	return f
}

// Take is given all hosts' marks up to some time, which it may reorder.
// It calls ended, unless that is nil, for each exchange that is over. The exchange is valid until ended returns.
func (f *Follower) Take(marks []Mark, ended func(*Exchange)) {
	marks = f.sorter.Sort(marks)
	for i := range marks {
		j := &f.jobs[marks[i].Job]
		over := j.Take(&marks[i])
		if over == nil {
			continue
		}
		*j.ended++
		if ended != nil {
			f.over = j.exchange(over)
			f.over.Order = *j.ended
			ended(&f.over)
		}
	}
}

// Ended counts the exchanges of a program that have.
func (f *Follower) Ended(p *Program) int64 { return *f.jobs[p.jobs[0].Index].ended }

func (j *followed) exchange(o *job.Operation) Exchange {
	return Exchange{
		Group: j.group, Job: j.number, Step: int(o.Step), Name: o.Op.Name, Verb: o.Op.Verb.String(), Kind: o.Op.Kind.String(),
		Host: j.Hosts[o.Members[0]], Ranks: len(o.Members), Size: o.Op.Size, Start: o.Start, Ready: o.Ready, End: o.End,
	}
}

// Open returns the exchanges that some rank has started, and not all have ended.
func (f *Follower) Open() (open []*Exchange) {
	for i := range f.jobs {
		for _, o := range f.jobs[i].Open() {
			open = append(open, new(f.jobs[i].exchange(o)))
		}
	}
	return open
}

// Done reports whether every job has ended.
func (f *Follower) Done() bool {
	return !slices.ContainsFunc(f.jobs, func(j followed) bool { return !j.Done() })
}

// Progress returns that of each job of a program.
func (f *Follower) Progress(p *Program) (all []Progress) {
	for _, j := range p.jobs {
		own := f.jobs[j.Index]
		spent := own.Spent.Exposed(p.IdealStep * units.Time(len(own.StepEnds)))
		progress := Progress{Began: own.Began, StepEnds: own.StepEnds, Compute: spent.Compute, Communication: map[string]units.Time{}}
		for kind, time := range spent.Communication {
			progress.Communication[program.Kind(kind).String()] = time
		}
		all = append(all, progress)
	}
	return all
}

// Waits has an entry for each rank of a program that has not ended, the causes of each job first.
func (f *Follower) Waits(p *Program) (waits []RankWait) {
	for _, j := range p.jobs {
		for _, w := range f.jobs[j.Index].Waits() {
			each := RankWait{Host: j.Hosts[w.Rank], For: j.Hosts[w.Rank], Reason: w.Reason}
			if w.For != program.None {
				each.For = j.Hosts[w.For]
			}
			waits = append(waits, each)
		}
	}
	return waits
}
