package tracefile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gselab/switchd/units"
	"gselab/traffic/internal/program"
)

var (
	passNames = [passes]string{"forward", "input gradient", "weight gradient"}
	slotKinds = [collectiveSlots]program.Kind{program.Tensor, program.Data, program.Expert, program.Data}
)

// step makes the program. Ranks are numbered with the tensor degree fastest, then experts, the rest of data, and the pipeline.
func (w *workload) step(hosts int) (*program.Program, error) {
	p := &program.Program{Alike: true}
	switch least := w.tp * w.ep * w.pp; {
	case least > maxRanks:
		return nil, fmt.Errorf("the tensor, expert and pipeline degrees need %d ranks, and a trace has at most %d; lower them", least,
			maxRanks)
	case w.gpus == 0:
		w.gpus = max(least, min(hosts, maxRanks)/least*least)
		warnf(p, "it has no all_gpus, so it runs on %d ranks, the most that its degrees allow on the entry's hosts", w.gpus)
	case w.gpus%least != 0:
		return nil, fmt.Errorf("all_gpus is %d; make it a multiple of %d, the product of the tensor, expert and pipeline degrees",
			w.gpus, least)
	}
	batches := w.pipeline(p)
	w.group(p, batches != nil)
	var count tally
	var alone oddity
	for number := range w.pp {
		s := stage{workload: w, number: number, graph: &program.Graph{}, last: program.None, count: &count}
		if batches == nil {
			s.forward(span{0, len(w.rows)})
			s.backward(span{0, len(w.rows)})
		} else {
			s.alternate(batches)
		}
		s.compute("update", 0)
		if s.err != nil {
			return nil, s.err
		}
		if number == 0 {
			alone = s.alone
		}
		p.Graphs = append(p.Graphs, s.graph)
		if batches == nil {
			break // the stages do the same
		}
	}
	alone.warn(p, "a collective in a group of one rank sends nothing")
	return p, nil
}

// span is some rows, up to but without the last.
type span struct{ from, to int }

// pipeline returns the rows of each micro-batch, or nil if the stages send nothing to one another.
func (w *workload) pipeline(p *program.Program) []span {
	const leftOut = "so the stages run side by side, without the pipeline's sends and its bubble"
	batches := w.findMicrobatches()
	switch {
	case w.pp == 1:
		return nil
	case w.activations == 0:
		warnf(p, "pp is %d but there is no pp_comm, %s", w.pp, leftOut)
		return nil
	case batches == nil:
		warnf(p, "the rows are not %d equal micro-batches (ga) that each start with embedding_layer, %s", w.microbatches, leftOut)
	case w.vpp > 1:
		warnf(p, "the pipeline runs one forward, one backward, with a stage's layers together; "+
			"SimAI's formula interleaves them %d times (vpp), which gives more sends and a shorter bubble", w.vpp)
	}
	return batches
}

// findMicrobatches goes by AICB's layout: some rows for the whole step, the layers once for each micro-batch, and the loss and optimizer.
func (w *workload) findMicrobatches() (batches []span) {
	var starts []int
	for i := range w.rows {
		if strings.EqualFold(w.rows[i].name, "embedding_layer") {
			starts = append(starts, i)
		}
	}
	if len(starts) != w.microbatches {
		return nil
	}
	length := slices.IndexFunc(w.rows[starts[0]:], endsLayers)
	if len(starts) > 1 {
		length = starts[1] - starts[0]
	} else if length < 0 {
		length = len(w.rows) - starts[0]
	}
	first := w.rows[starts[0]:][:length]
	for i, start := range starts {
		if start != starts[0]+i*length || start+length > len(w.rows) ||
			!slices.EqualFunc(first, w.rows[start:][:length], func(a, b row) bool { return a.name == b.name }) {
			return nil
		}
		batches = append(batches, span{start, start + length})
	}
	return batches
}

func endsLayers(r row) bool {
	name := strings.ToLower(r.name)
	return name == "embedding_norm" || strings.HasPrefix(name, "cross_entropy") || strings.HasPrefix(name, "optimizer")
}

// shape returns the size of the groups of a slot, and the distance between their ranks.
func (w *workload) shape(slot int32) (size, stride int) {
	data := w.gpus / (w.tp * w.pp)
	switch slot {
	case tensorSlot:
		return w.tp, 1
	case dataSlot:
		return data, w.tp
	case expertSlot:
		return w.ep, w.tp
	default:
		return data / w.ep, w.tp * w.ep
	}
}

// group makes the ranks and their groups. In a pipeline, a rank's further slots are those of stage.exchange.
func (w *workload) group(p *program.Program, pipelined bool) {
	p.Ranks = make([]program.Rank, w.gpus)
	join := func(first, size, stride int) {
		ranks := make([]int32, size)
		for i := range ranks {
			rank := first + i*stride
			ranks[i] = int32(rank)
			p.Ranks[rank].Groups = append(p.Ranks[rank].Groups, int32(len(p.Groups)))
		}
		p.Groups = append(p.Groups, ranks)
	}
	for slot := range int32(collectiveSlots) {
		size, stride := w.shape(slot)
		for rank := range w.gpus {
			if rank/stride%size == 0 {
				join(rank, size, stride)
			}
		}
	}
	perStage := w.gpus / w.pp
	for rank := perStage; pipelined && rank < w.gpus; rank++ {
		p.Ranks[rank].Graph = int32(rank / perStage)
		join(rank-perStage, 2, perStage)
		join(rank, 2, -perStage)
	}
}

// stage makes the graph of the ranks of one stage.
type stage struct {
	*workload
	number int
	graph  *program.Graph
	// last is what the next operation waits for, and owed the update time that must pass first.
	last int32
	owed units.Time

	count *tally
	alone oddity
	err   error
}

func (s *stage) add(op program.Op, after int32) int32 {
	if s.err = cmp.Or(s.err, s.count.add(1, 0)); s.err != nil {
		return program.None
	}
	return s.graph.Add(op, after)
}

func (s *stage) compute(name string, duration units.Time) {
	if duration += s.owed; duration > 0 {
		s.last, s.owed = s.add(program.Op{Name: name, Duration: duration}, s.last), 0
	}
}

// run adds a pass of a row. As in SimAI, only the collective of a weight gradient lets the next row go on.
func (s *stage) run(r *row, which int) {
	p := r.passes[which]
	name := fmt.Sprintf("line %d, %s, %s", r.line, r.name, passNames[which])
	s.compute(name, p.compute)
	if p.verb == program.Compute || p.size == 0 {
		return
	}
	op := program.Op{Name: name, Verb: p.verb, Kind: slotKinds[p.slot], Slot: p.slot, Size: p.size}
	if size, _ := s.shape(p.slot); size == 1 {
		s.alone.note(0, &op)
		return
	}
	collective := s.add(op, s.last)
	if which != weightGradient {
		s.last, s.owed = collective, r.update
	} else if r.update > 0 {
		s.add(program.Op{Name: name + ", update", Duration: r.update}, collective)
	}
}

func (s *stage) forward(rows span) {
	// Rows that make no operation count too, so that recomputing them takes a bounded time.
	s.err = cmp.Or(s.err, s.count.add(0, rows.to-rows.from))
	for i := rows.from; i < rows.to && s.err == nil; i++ {
		s.run(&s.rows[i], forward)
	}
}

func (s *stage) backward(rows span) {
	for i := rows.to - 1; i >= rows.from && s.err == nil; i-- {
		if _, recomputes := slices.BinarySearch(s.recomputes, i); recomputes {
			next, _ := slices.BinarySearch(s.checkpoints, i+1)
			s.forward(span{s.checkpoints[next-1], i})
		}
		s.run(&s.rows[i], inputGradient)
		s.run(&s.rows[i], weightGradient)
	}
}

// alternate runs the micro-batches one forward, one backward. The rows below them run once the pipeline has drained.
func (s *stage) alternate(batches []span) {
	above, below := span{0, batches[0].from}, span{batches[len(batches)-1].to, len(s.rows)}
	s.forward(above)
	ahead := min(s.pp-1-s.number, len(batches))
	for next := range len(batches) + ahead {
		if next < len(batches) {
			s.exchange(program.Receive, -1, next)
			s.forward(batches[next])
			s.exchange(program.Send, +1, next)
		}
		if oldest := next - ahead; oldest >= 0 {
			s.exchange(program.Receive, +1, oldest)
			s.backward(batches[oldest])
			s.exchange(program.Send, -1, oldest)
		}
	}
	s.forward(below)
	s.backward(below)
	s.backward(above)
}

// exchange sends to the next or the previous stage, or receives from it, if there is one. A send does not hold the stage up.
func (s *stage) exchange(verb program.Verb, direction, batch int) {
	if other := s.number + direction; other < 0 || other == s.pp {
		return
	}
	// A rank has a slot for activations and one for gradients with the previous stage, and then the same with the next.
	slot, what := int32(collectiveSlots), "activations"
	if direction > 0 && s.number > 0 {
		slot += 2
	}
	if (verb == program.Send) != (direction > 0) {
		slot, what = slot+1, "gradients"
	}
	s.compute("update", 0)
	name := fmt.Sprintf("%s, micro-batch %d", what, batch+1)
	op := s.add(program.Op{Name: name, Verb: verb, Kind: program.Pipeline, Slot: slot, Size: s.activations}, s.last)
	if verb == program.Receive {
		s.last = op
	}
}
