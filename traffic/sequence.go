package traffic

import (
	"slices"

	"gselab/switchd/units"
	"gselab/traffic/internal/job"
)

// Part is traffic that was made by itself, of so many Groups, and that starts later by Delay.
// An entry with the key after is not delayed, as its times count from the end of another.
type Part struct {
	*Traffic
	Groups int
	Delay  units.Time
}

// Sequence numbers parts as if Make had been given all their entries, except that each part's flows stay together.
// Its zero value has none, and a copy goes on by itself.
type Sequence struct {
	Flows, Groups, Jobs int
	triggers            Trigger
	// connections is replaced, and never changed.
	connections *job.Numbering
}

// Check says why the sequence has no room for a part's programs, or returns nil.
func (s *Sequence) Check(part *Traffic) error {
	_, err := s.numbering().With(part.jobs())
	return err
}

func (s *Sequence) numbering() job.Numbering {
	if s.connections == nil {
		return nil
	}
	return *s.connections
}

func (t *Traffic) jobs() (all []*job.Job) {
	for _, p := range t.Programs {
		all = append(all, p.jobs...)
	}
	return all
}

// Append numbers a part that has passed Check, and adds it to t. All its times are later by origin.
func (s *Sequence) Append(t *Traffic, part Part, origin units.Time) {
	delays := slices.Repeat([]units.Time{origin + part.Delay}, part.Groups)
	for i := range part.Flows {
		if f := &part.Flows[i]; f.AfterEntry {
			delays[f.Group] = origin
		}
	}
	for _, p := range part.Programs {
		if p.After.Trigger != 0 {
			delays[p.Group] = origin
		}
	}
	taken := s.triggers
	for _, p := range part.Programs {
		later := p.withJobs(func(j *job.Job) *job.Job {
			return j.After(int32(s.Jobs), s.numbering()).WithRows(func(id int32) int32 { return id + int32(s.Flows) })
		})
		later.Group, later.At = p.Group+s.Groups, p.At+delays[p.Group]
		s.renumber(taken, &later.After.Trigger, &later.Joins)
		t.Programs = append(t.Programs, later)
	}
	t.Flows = slices.Grow(t.Flows, len(part.Flows))
	for _, f := range part.Flows {
		f.ID, f.Group, f.Start = f.ID+s.Flows, f.Group+s.Groups, f.Start+delays[f.Group]
		s.renumber(taken, &f.After.Trigger, &f.Also.Trigger, &f.OnCompleted, &f.OnDelivered, &f.Joins)
		t.Flows = append(t.Flows, f)
	}
	s.Flows, s.Groups = s.Flows+len(part.Flows), s.Groups+part.Groups
	if jobs := part.jobs(); len(jobs) > 0 {
		connections, err := s.numbering().With(jobs)
		if err != nil {
			panic("traffic: a part was not checked: " + err.Error())
		}
		s.Jobs, s.connections = s.Jobs+len(jobs), &connections
	}
}

// renumber moves triggers above those that earlier parts have taken.
func (s *Sequence) renumber(taken Trigger, triggers ...*Trigger) {
	for _, t := range triggers {
		if *t != 0 {
			*t += taken
			s.triggers = max(s.triggers, *t)
		}
	}
}

// withJobs returns a copy of the program, with each job changed.
func (p *Program) withJobs(change func(*job.Job) *job.Job) *Program {
	changed := *p
	changed.jobs = nil
	for _, j := range p.jobs {
		changed.jobs = append(changed.jobs, change(j))
	}
	return &changed
}

// Sort puts the flows of a sequence's parts in the order of Make. It returns each one's new ID by its old, or nil if none has moved.
func (t *Traffic) Sort() (moved []int) {
	if len(t.Programs) == 0 || slices.IsSortedFunc(t.Flows, byKind) {
		return nil
	}
	t.Flows, t.Programs, moved = slices.Clone(t.Flows), slices.Clone(t.Programs), make([]int, len(t.Flows))
	slices.SortStableFunc(t.Flows, byKind)
	for id := range t.Flows {
		f := &t.Flows[id]
		moved[f.ID] = id
		f.ID = id
	}
	for i, p := range t.Programs {
		t.Programs[i] = p.withJobs(func(j *job.Job) *job.Job {
			return j.WithRows(func(id int32) int32 { return int32(moved[id]) })
		})
	}
	return moved
}

func byKind(a, b Flow) int { return a.kind() - b.kind() }

// kind is 0 for a flow that is listed, 1 for a message of a program, and 2 for many of them.
func (f *Flow) kind() int {
	switch {
	case f.Repeats > 0:
		return 2
	case f.OfProgram:
		return 1
	}
	return 0
}

// Add has the follower follow more programs, whose jobs are numbered on from its own.
func (f *Follower) Add(programs []*Program) {
	f.jobs = append(f.jobs, NewFollower(programs, false).jobs...)
}
