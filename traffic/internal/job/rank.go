package job

import (
	"gselab/switchd/units"
	"gselab/traffic/internal/program"
	"gselab/traffic/internal/stream"
)

// Mark is the start or the end of an operation. With program.None it is a rank's start, or the end of one of its steps.
type Mark struct {
	At                  units.Time
	Job, Rank, Step, Op int32
	Ended               bool
}

// rank runs a program's steps on one host.
type rank struct {
	*Job
	host   *Host
	id     int32
	runner *program.Runner
	places []int
	step   int
	// running says that run is on the stack.
	running bool
	// numbered counts the messages of each connection so far.
	numbered map[Connection]int64
	// posted counts this step's messages of each class, if each has a row.
	posted map[Class]int32
	done   func()
}

func newRank(j *Job, id int32, host *Host, done func()) *rank {
	return &rank{
		Job: j, host: host, id: id, runner: program.NewRunner(j.GraphOf(id)), places: j.placesOf(id),
		numbered: map[Connection]int64{}, posted: map[Class]int32{}, done: done,
	}
}

func (r *rank) begin() {
	r.mark(program.None, false)
	r.runner.Begin()
	r.run()
}

// run starts all that is ready, and the next step after the last operation.
func (r *rank) run() {
	r.running = true
	for r.step < r.Steps {
		if index := r.runner.Next(); index != program.None {
			r.start(index)
		} else if r.runner.Done() {
			r.endStep()
		} else {
			break
		}
	}
	r.running = false
}

func (r *rank) start(index int32) {
	r.mark(index, false)
	switch op := &r.GraphOf(r.id).Ops[index]; {
	case op.Verb != program.Compute:
		startExchange(r, index, r.partOf(r.id, r.places, op))
	case op.Duration > 0:
		r.host.start(stream.Compute, pending{rank: r, op: index}).Duration = op.Duration
	default:
		r.end(index)
	}
}

func (r *rank) end(index int32) {
	r.mark(index, true)
	r.runner.End(index)
	if !r.running {
		r.run()
	}
}

func (r *rank) endStep() {
	r.mark(program.None, true)
	clear(r.posted)
	r.step++
	if r.step < r.Steps {
		r.runner.Begin()
	} else {
		r.done()
	}
}

func (r *rank) mark(op int32, ended bool) {
	r.host.marks = append(r.host.marks, Mark{At: r.host.now, Job: r.Index, Rank: r.id, Step: int32(r.step), Op: op, Ended: ended})
}

// rowsOf returns the flows of the next message of a class.
func (r *rank) rowsOf(class Class) (flow, toProxy int32) {
	rows, further := r.Rows[class], int32(0)
	if r.RowsPerStep > 0 {
		further = int32(r.step)*r.RowsPerStep + r.posted[class]
		r.posted[class]++
	}
	return rows.Flow + further, rows.ToProxy + further
}
