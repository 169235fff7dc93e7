package training

import (
	"gselab/switchd/units"
	"gselab/traffic/internal/program"
)

// stage adds the operations that all ranks of a stage share.
type stage struct {
	*Step
	chain  *chain
	data   *dataParallel
	index  int
	layers []layerCost
}

// buildStage returns a stage's graph, and the role of each of its slots.
func buildStage(s *Step, index int, layers []layerCost) (*program.Graph, []role) {
	c := &chain{}
	st := &stage{Step: s, chain: c, data: newDataParallel(s, c), index: index, layers: layers}
	passes := st.schedule()
	st.data.prefetch(st.visitOf(passes[0], 0))
	for i, p := range passes {
		st.receive(p)
		for position := range layers {
			st.data.awaitWeights()
			if position+1 < len(layers) {
				st.data.prefetch(st.visitOf(p, position+1))
			} else if i+1 < len(passes) {
				st.data.prefetch(st.visitOf(passes[i+1], 0))
			}
			st.runLayer(st.visitOf(p, position))
		}
		st.send(p)
	}
	st.data.finish()
	c.flush()
	return &c.graph, c.roles
}

// schedule is one forward, one backward. A stage first runs a forward pass for each stage after it.
func (st *stage) schedule() []pass {
	ahead := min(st.PP-1-st.index, st.Microbatches)
	passes := make([]pass, 0, 2*st.Microbatches)
	for i := range st.Microbatches + ahead {
		if i < st.Microbatches {
			passes = append(passes, pass{microbatch: i})
		}
		if i >= ahead {
			passes = append(passes, pass{backward: true, microbatch: i - ahead})
		}
	}
	return passes
}

// visitOf returns the layer that a pass reaches after so many others.
func (st *stage) visitOf(p pass, position int) (visit, *layerCost) {
	if p.backward {
		position = len(st.layers) - 1 - position
	}
	return visit{p, st.layers[position].number}, &st.layers[position]
}

// receive is posted as soon as the one before it has ended, so a sender never waits for this stage's compute.
func (st *stage) receive(p pass) {
	from, exists := fromPrevious, st.index > 0
	if p.backward {
		from, exists = fromNext, st.index < st.PP-1
	}
	if exists {
		st.chain.await(st.chain.post(from, program.Op{Name: p.String(), Verb: program.Receive, Size: st.held()}))
	}
}

func (st *stage) send(p pass) {
	to, exists := toNext, st.index < st.PP-1
	if p.backward {
		to, exists = toPrevious, st.index > 0
	}
	if exists {
		st.chain.start(to, program.Op{Name: p.String(), Verb: program.Send, Size: st.held()})
	}
}

func (st *stage) runLayer(v visit, l *layerCost) {
	if !v.backward || st.Recompute {
		st.enterBlock(v)
		st.shareContext(v, program.AllGather)
		st.chain.compute(v, l.attention)
		st.leaveBlock(v)
		st.feedForward(v, l, l.feedForward)
	}
	if v.backward {
		st.feedForward(v, l, backwardCost*l.feedForward)
		st.enterBlock(v)
		st.chain.compute(v, backwardCost*l.attention)
		st.shareContext(v, program.ReduceScatter)
		st.leaveBlock(v)
		st.data.addGradients(v, l)
	}
}

// feedForward is the same in both directions: the gradients of a combine go the way of a dispatch.
func (st *stage) feedForward(v visit, l *layerCost, duration units.Time) {
	st.exchangeTokens(v, l, false)
	st.enterBlock(v)
	st.chain.compute(v, duration)
	st.leaveBlock(v)
	st.exchangeTokens(v, l, true)
}

func (st *stage) exchangeTokens(v visit, l *layerCost, returns bool) {
	if l.dispatches {
		op := program.Op{Name: st.chain.nameOf(v), Verb: program.AllToAll, Size: st.dispatched(), Shares: l.shares, Returns: returns}
		st.chain.run(expertGroup, op)
	}
}

func (st *stage) shareContext(v visit, verb program.Verb) {
	if st.CP > 1 {
		st.chain.run(contextGroup, program.Op{Name: st.chain.nameOf(v), Verb: verb, Size: st.keysAndValues()})
	}
}

// enterBlock and leaveBlock surround attention and the feed-forward network, which the tensor ranks share.
func (st *stage) enterBlock(v visit) {
	if st.SequenceParallel {
		st.shareActivations(v, program.AllGather)
	}
}

func (st *stage) leaveBlock(v visit) {
	if st.SequenceParallel {
		st.shareActivations(v, program.ReduceScatter)
	} else {
		st.shareActivations(v, program.AllReduce)
	}
}

func (st *stage) shareActivations(v visit, verb program.Verb) {
	if st.TP > 1 {
		st.chain.run(tensorGroup, program.Op{Name: st.chain.nameOf(v), Verb: verb, Size: st.activations()})
	}
}
