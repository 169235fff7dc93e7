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

	// ranks is by rank.
	ranks []followedRank
	// finished counts the ranks that have ended each step which some have not.
	finished map[int32]int
	// earlier has the operations under way that are not the newest of their rank.
	earlier  map[rankOp]*started
	meetings map[meetingKey]*meeting
	// joined is the meeting that a rank last came to, as the next often comes to the same. unused has those that are over.
	joined *meeting
	unused []*meeting
}

type followedRank struct {
	ops []program.Op
	// steps counts those that it has ended, and is -1 until it begins.
	steps int32
	// computesUntil is the end of the compute that it has started.
	computesUntil units.Time
	// newest is the operation that it started last, or has program.None once that has ended.
	newest started
	// latest is the end of its last operation.
	latest point
}

// started is an operation under way at one rank.
type started struct {
	op int32
	// meeting is nil for compute.
	meeting *meeting
	from    point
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

type rankOp struct{ rank, op int32 }

type meetingKey struct {
	program.Meeting
	step int32
}

type meeting struct {
	Operation
	key meetingKey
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
	f := &Follower{
		Job: j, Began: units.Never, ranks: make([]followedRank, len(j.Ranks)),
		finished: map[int32]int{}, earlier: map[rankOp]*started{}, meetings: map[meetingKey]*meeting{},
	}
	for rank := range f.ranks {
		f.ranks[rank] = followedRank{ops: j.GraphOf(int32(rank)).Ops, steps: -1, newest: started{op: program.None}}
	}
	return f
}

// Done reports whether every rank has ended its last step.
func (f *Follower) Done() bool { return len(f.StepEnds) == f.Steps }

// Take is given the marks in order of time. It returns the operation that one has ended at its last rank, or nil.
// That is valid until the next call.
func (f *Follower) Take(m *Mark) *Operation {
	switch r := &f.ranks[m.Rank]; {
	case m.Op == program.None && m.Ended:
		f.endStep(m, r)
	case m.Op == program.None:
		f.Began = min(f.Began, m.At)
		r.steps, r.latest.at = 0, m.At
		// Word that it could start took longer to reach this rank than the first.
		r.latest.spent.Communication[program.Other] = m.At - f.Began
	case m.Ended:
		return f.end(m, r)
	default:
		f.start(m, r)
	}
	return nil
}

func (f *Follower) start(m *Mark, r *followedRank) {
	if r.newest.op != program.None {
		f.earlier[rankOp{m.Rank, r.newest.op}] = new(r.newest)
	}
	r.newest.op, r.newest.meeting = m.Op, nil
	r.newest.from = r.latest
	op := &r.ops[m.Op]
	if op.Verb == program.Compute {
		r.computesUntil = max(r.computesUntil, m.At+op.Duration)
		return
	}
	all := f.meetingOf(m, op)
	if op.Verb == program.Send {
		all.Op = op
	}
	all.last = r.latest
	r.newest.meeting, all.present = all, append(all.present, m.Rank)
	if len(all.present) == len(all.Members) {
		all.Ready = m.At
	}
}

// meetingOf opens it for the first rank that comes.
func (f *Follower) meetingOf(m *Mark, op *program.Op) *meeting {
	key := meetingKey{f.MeetingOf(m.Rank, op), m.Step}
	if f.joined == nil || f.joined.key != key {
		f.joined = f.meetings[key]
	}
	if f.joined == nil {
		f.joined = f.newMeeting(key)
		f.joined.Operation = Operation{Op: op, Step: m.Step, Members: f.Groups[key.Group], Start: m.At, Ready: units.Never, End: units.Never}
	}
	return f.joined
}

func (f *Follower) newMeeting(key meetingKey) (all *meeting) {
	if last := len(f.unused) - 1; last >= 0 {
		all, f.unused = f.unused[last], f.unused[:last]
	} else {
		all = new(meeting)
	}
	all.key, all.present, all.ended = key, all.present[:0], 0
	f.meetings[key] = all
	return all
}

func (f *Follower) end(m *Mark, r *followedRank) (over *Operation) {
	own, op := f.takeStarted(m, r), &r.ops[m.Op]
	all, from, cause := own.meeting, &own.from, m.Rank
	if all != nil && f.waitsForOthers(op, all.key.Group) {
		from, cause = &all.last, all.present[len(all.present)-1]
	}
	p := &r.latest
	*p = *from
	if all == nil {
		p.spent.Compute += m.At - p.at
	} else {
		p.spent.Communication[op.Kind] += m.At - p.at
		p.spent.overlapped[op.Kind] += max(0, min(m.At, r.computesUntil)-p.at)
		over = f.leave(all, m.At)
	}
	if f.KeepPath && m.At > p.at {
		p.extend(Stretch{Op: op, Rank: m.Rank, Cause: cause, Step: m.Step, From: p.at, Until: m.At})
	}
	p.at = m.At
	return over
}

// takeStarted returns the operation that a mark ends. It is valid until the rank starts another.
func (f *Follower) takeStarted(m *Mark, r *followedRank) *started {
	if r.newest.op == m.Op {
		r.newest.op = program.None
		return &r.newest
	}
	own := f.earlier[rankOp{m.Rank, m.Op}]
	delete(f.earlier, rankOp{m.Rank, m.Op})
	return own
}

// leave counts a rank's end, and returns the operation if that was the last.
func (f *Follower) leave(all *meeting, at units.Time) *Operation {
	all.ended++
	if all.ended < len(all.Members) {
		return nil
	}
	all.End = at
	delete(f.meetings, all.key)
	f.joined, f.unused = nil, append(f.unused, all)
	return &all.Operation
}

func (p *point) extend(s Stretch) {
	next := &stretch{Stretch: s}
	if p.path != nil && p.path.Step == s.Step {
		next.before = p.path
	}
	p.path = next
}

// waitsForOthers is false of a send that needs no clearing.
func (f *Follower) waitsForOthers(op *program.Op, group int32) bool {
	return op.Verb != program.Send || !op.Eager && f.Library.ClearToSend && len(f.Layouts[group].Servers) > 1
}

func (f *Follower) endStep(m *Mark, r *followedRank) {
	r.steps++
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
		f.slowest, f.slowestTook = r.latest.path, took
	}
	f.StepEnds, f.Spent = append(f.StepEnds, m.At), r.latest.spent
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
