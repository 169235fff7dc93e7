package job

import (
	"cmp"
	"maps"
	"slices"

	"gselab/switchd/units"
	"gselab/traffic/internal/program"
)

// Follower puts the marks of a job's ranks together, as they come. It keeps only the operations that are under way.
//
// It carries the critical path forwards. An operation starts because the one before it ended, and a collective
// ends after the last of its ranks has come. So each end extends the path of one earlier point by one stretch.
type Follower struct {
	*Job
	// Began is when the first rank did, or units.Never. StepEnds has when the last rank ended each step.
	Began    units.Time
	StepEnds []units.Time
	// Spent splits the time from Began to the last of StepEnds, along the critical path.
	Spent Spent
	// KeepPath asks for Path, which costs memory for each operation of a step.
	KeepPath bool
	// slowest is the end of the slowest step's path.
	slowest     *stretch
	slowestTook units.Time

	// latest is by rank: the end of its last operation. ended counts its steps, and is -1 until it begins.
	latest []point
	ended  []int32
	// computesUntil is by rank: the end of the compute that it has started.
	computesUntil []units.Time
	// finished counts the ranks that have ended each step which some have not.
	finished map[int32]int
	started  map[started]point
	meetings map[meetingKey]*meeting
}

// point is a moment at a rank, with the critical path that leads to it.
type point struct {
	at    units.Time
	spent Spent
	path  *stretch
}

// Stretch is an operation on a critical path. For communication, it runs from when its last rank, Cause, came to its end at Rank.
type Stretch struct {
	Op                *program.Op
	Rank, Cause, Step int32
	From, Until       units.Time
}

type stretch struct {
	Stretch
	before *stretch
}

type started struct{ rank, op int32 }

type meetingKey struct {
	program.Meeting
	step int32
}

type meeting struct {
	Operation
	// last is the start at the last of the ranks that are present.
	last    point
	present []int32
	ended   int
}

// Operation is a collective or a send, at all its ranks.
type Operation struct {
	Op      *program.Op
	Step    int32
	Members []int32
	// The first rank came at Start, and the last at Ready. The last ended at End. Those that are not known are units.Never.
	Start, Ready, End units.Time
}

// NewFollower follows a job from before its start.
func NewFollower(j *Job) *Follower {
	return &Follower{
		Job: j, Began: units.Never, latest: make([]point, len(j.Ranks)), ended: slices.Repeat([]int32{-1}, len(j.Ranks)),
		computesUntil: make([]units.Time, len(j.Ranks)),
		finished:      map[int32]int{}, started: map[started]point{}, meetings: map[meetingKey]*meeting{},
	}
}

// Done reports whether every rank has ended its last step.
func (f *Follower) Done() bool { return len(f.StepEnds) == f.Steps }

// Take is given the marks in order of time. It returns the operation that one has ended at its last rank, or nil.
func (f *Follower) Take(m *Mark) *Operation {
	switch {
	case m.Op == program.None && m.Ended:
		f.endStep(m)
	case m.Op == program.None:
		f.Began = min(f.Began, m.At)
		f.ended[m.Rank], f.latest[m.Rank].at = 0, m.At
		// Word that it could start took longer to reach this rank than the first.
		f.latest[m.Rank].spent.Communication[program.Other] = m.At - f.Began
	case m.Ended:
		return f.end(m, &f.GraphOf(m.Rank).Ops[m.Op])
	default:
		f.start(m, &f.GraphOf(m.Rank).Ops[m.Op])
	}
	return nil
}

func (f *Follower) start(m *Mark, op *program.Op) {
	f.started[started{m.Rank, m.Op}] = f.latest[m.Rank]
	if op.Verb == program.Compute {
		f.computesUntil[m.Rank] = max(f.computesUntil[m.Rank], m.At+op.Duration)
		return
	}
	key := meetingKey{f.MeetingOf(m.Rank, op), m.Step}
	all := f.meetings[key]
	if all == nil {
		members := f.Groups[key.Group]
		all = &meeting{Operation: Operation{Op: op, Step: m.Step, Members: members, Start: m.At, Ready: units.Never, End: units.Never}}
		all.present = make([]int32, 0, len(members))
		f.meetings[key] = all
	}
	if op.Verb == program.Send {
		all.Op = op
	}
	all.last, all.present = f.latest[m.Rank], append(all.present, m.Rank)
	if len(all.present) == len(all.Members) {
		all.Ready = m.At
	}
}

func (f *Follower) end(m *Mark, op *program.Op) (over *Operation) {
	own := started{m.Rank, m.Op}
	p, cause := f.started[own], m.Rank
	delete(f.started, own)
	if op.Verb == program.Compute {
		p.spent.Compute += m.At - p.at
	} else {
		key := meetingKey{f.MeetingOf(m.Rank, op), m.Step}
		all := f.meetings[key]
		if f.waitsForOthers(op, key.Group) {
			p, cause = all.last, all.present[len(all.present)-1]
		}
		p.spent.Communication[op.Kind] += m.At - p.at
		p.spent.overlapped[op.Kind] += max(0, min(m.At, f.computesUntil[m.Rank])-p.at)
		all.ended++
		if all.ended == len(all.Members) {
			all.End, over = m.At, &all.Operation
			delete(f.meetings, key)
		}
	}
	if f.KeepPath && m.At > p.at {
		next := &stretch{Stretch: Stretch{Op: op, Rank: m.Rank, Cause: cause, Step: m.Step, From: p.at, Until: m.At}}
		if p.path != nil && p.path.Step == m.Step {
			next.before = p.path
		}
		p.path = next
	}
	p.at = m.At
	f.latest[m.Rank] = p
	return over
}

// waitsForOthers is false of a send that needs no clearing.
func (f *Follower) waitsForOthers(op *program.Op, group int32) bool {
	return op.Verb != program.Send || !op.Eager && f.Library.ClearToSend && len(f.Layouts[group].Servers) > 1
}

func (f *Follower) endStep(m *Mark) {
	f.ended[m.Rank]++
	f.finished[m.Step]++
	if f.finished[m.Step] < len(f.Ranks) {
		return
	}
	delete(f.finished, m.Step)
	from := f.Began
	if m.Step > 0 {
		from = f.StepEnds[m.Step-1]
	}
	if took := m.At - from; took > f.slowestTook {
		f.slowest, f.slowestTook = f.latest[m.Rank].path, took
	}
	f.StepEnds, f.Spent = append(f.StepEnds, m.At), f.latest[m.Rank].spent
}

// Path returns the critical path of the slowest step, in order, if KeepPath was set.
func (f *Follower) Path() (path []Stretch) {
	for s := f.slowest; s != nil; s = s.before {
		path = append(path, s.Stretch)
	}
	slices.Reverse(path)
	return path
}

// Open returns the operations that some rank has started, and not all have ended.
func (f *Follower) Open() (open []*Operation) {
	for _, m := range f.openMeetings() {
		open = append(open, &m.Operation)
	}
	return open
}

func (f *Follower) openMeetings() (open []*meeting) {
	for _, key := range slices.SortedFunc(maps.Keys(f.meetings), func(a, b meetingKey) int {
		return cmp.Or(cmp.Compare(f.meetings[a].Start, f.meetings[b].Start), cmp.Compare(a.Group, b.Group),
			cmp.Compare(a.step, b.step), cmp.Compare(a.Number, b.Number))
	}) {
		open = append(open, f.meetings[key])
	}
	return open
}
