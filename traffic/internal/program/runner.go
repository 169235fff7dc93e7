package program

import "gselab/traffic/internal/recent"

// Runner gives a rank's operations as they can start. It keeps only those that are ready, or that have seen a part of their dependencies.
type Runner struct {
	graph *Graph
	// ready has, from given on, the operations that Next has yet to give.
	ready []int32
	given int
	left  int
	met   recent.Map[int32]
	// queues has an entry for each unit that is busy, with the operations that wait for it.
	queues map[uint16][]int32
}

// NewRunner returns a runner of a sealed graph, which is Done until Begin.
func NewRunner(g *Graph) *Runner {
	return &Runner{graph: g, queues: map[uint16][]int32{}}
}

// Begin starts a step.
func (r *Runner) Begin() {
	r.left = len(r.graph.Ops)
	for _, op := range r.graph.Roots {
		r.release(op)
	}
}

// Next returns an operation that starts now, or None.
func (r *Runner) Next() int32 {
	if r.given == len(r.ready) {
		r.ready, r.given = r.ready[:0], 0
		return None
	}
	op := r.ready[r.given]
	r.given++
	r.fire(startOf(op))
	return op
}

// End says that an operation is over.
func (r *Runner) End(op int32) {
	r.left--
	if unit := r.graph.Ops[op].Unit; unit != 0 {
		if queue := r.queues[unit]; len(queue) == 0 {
			delete(r.queues, unit)
		} else {
			r.ready, r.queues[unit] = append(r.ready, queue[0]), queue[1:]
		}
	}
	r.fire(endOf(op))
}

// Done reports whether every operation of the step has ended.
func (r *Runner) Done() bool { return r.left == 0 }

func (r *Runner) fire(event int32) {
	for _, op := range r.graph.followersOf(event) {
		if r.meet(int(op), r.graph.Waits[op]) {
			r.release(op)
		}
	}
}

// meet counts one of an operation's dependencies, and reports whether that was the last.
func (r *Runner) meet(op int, waits int32) bool {
	if waits == 1 {
		return true
	}
	met := r.met.Find(op)
	if met == nil {
		met = r.met.Add(op)
	}
	*met++
	if *met < waits {
		return false
	}
	r.met.Delete(op)
	return true
}

func (r *Runner) release(op int32) {
	if unit := r.graph.Ops[op].Unit; unit != 0 {
		if queue, busy := r.queues[unit]; busy {
			r.queues[unit] = append(queue, op)
			return
		}
		r.queues[unit] = nil
	}
	r.ready = append(r.ready, op)
}
