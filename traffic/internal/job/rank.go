package job

import (
	"slices"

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

// A rank keeps enough exchanges for the collectives of a layer, which come again and again.
// One with many connections would take too much memory.
const keptExchanges, keptConnections = 4, 64

// rank runs a program's steps on one host.
type rank struct {
	*Job
	host *Host
	id   int32
	// running says that run is on the stack.
	running bool
	step    int
	ops     []program.Op
	// idle has the exchanges that ended last, in that order.
	idle   []*exchange
	runner program.Runner
	places []int
	// numbered counts the messages of each connection so far.
	numbered map[Connection]*int64
	// posted counts this step's messages of each class, if each has a row.
	posted map[Class]int32
	done   func()
}

func newRank(j *Job, id int32, host *Host, done func()) *rank {
	return &rank{
		Job: j, host: host, id: id, ops: j.GraphOf(id).Ops, runner: *program.NewRunner(j.GraphOf(id)), places: j.placesOf(id),
		numbered: map[Connection]*int64{}, posted: map[Class]int32{}, done: done,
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
	switch op := &r.ops[index]; {
	case op.Verb != program.Compute:
		r.exchangeFor(op).start(index, op)
	case op.Duration > 0:
		r.host.start(stream.Compute, r.host.newToken(pending{rank: r, op: index})).Duration = op.Duration
	default:
		r.end(index)
	}
}

func (r *rank) exchangeFor(op *program.Op) *exchange {
	for i, x := range slices.Backward(r.idle) {
		if sendAlike(x.op, op) {
			r.idle = slices.Delete(r.idle, i, i+1)
			return x
		}
	}
	return newExchange(r, op)
}

// sendAlike reports whether two operations of a rank make the same messages, on the same connections.
func sendAlike(a, b *program.Op) bool {
	return a.Verb == b.Verb && a.Slot == b.Slot && a.Size == b.Size && a.Root == b.Root && a.Shares == b.Shares &&
		a.Returns == b.Returns && a.Eager == b.Eager && channelOf(a, 0) == channelOf(b, 0)
}

// keep takes an exchange that has ended.
func (r *rank) keep(x *exchange) {
	if len(x.outs)+len(x.ins) > keptConnections {
		return
	}
	if len(r.idle) == keptExchanges {
		r.idle = slices.Delete(r.idle, 0, 1)
	}
	r.idle = append(r.idle, x)
}

func (r *rank) counterOf(c Connection) *int64 {
	if r.numbered[c] == nil {
		r.numbered[c] = new(int64)
	}
	return r.numbered[c]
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
	r.host.Marks = append(r.host.Marks, Mark{At: r.host.now, Job: r.Index, Rank: r.id, Step: int32(r.step), Op: op, Ended: ended})
}

// nextRows returns the flows of the next message of a class.
func (r *rank) nextRows(class Class) Rows {
	rows, further := r.Rows[class], int32(0)
	if r.RowsPerStep > 0 {
		further = int32(r.step)*r.RowsPerStep + r.posted[class]
		r.posted[class]++
	}
	return Rows{rows.Flow + further, rows.ToProxy + further}
}
