package training

import (
	"fmt"

	"gselab/switchd/units"
	"gselab/traffic/internal/program"
)

// shardedWeights is the stage of ZeRO at which a rank holds only its share of the weights.
const shardedWeights = 3

// dataParallel adds the collectives of gradients and weights, which run beside a stage's chain.
type dataParallel struct {
	*Step
	chain *chain
	sets  []*parameterSet
	// fetching is the all-gathers of the next layer's weights.
	fetching []int32
}

// parameterSet is the parameters that one group has in common.
type parameterSet struct {
	role role
	// prefix begins the names of its operations.
	prefix string
	// ready counts the gradients that wait for their bucket to fill, and reduced those in the buckets so far.
	ready, reduced int64
	buckets        int
}

func newDataParallel(s *Step, c *chain) *dataParallel {
	d := &dataParallel{Step: s, chain: c}
	for _, set := range []*parameterSet{{role: dataGroup}, {role: expertDataGroup, prefix: "experts' "}} {
		if s.replicas(set.role) > 1 {
			d.sets = append(d.sets, set)
		}
	}
	return d
}

func (set *parameterSet) in(l *layerCost) int64 {
	if set.role == expertDataGroup {
		return l.routed
	}
	return l.replicated
}

// prefetch gathers a layer's weights while the layer before it runs.
func (d *dataParallel) prefetch(v visit, l *layerCost) {
	for _, set := range d.sets {
		if d.Zero == shardedWeights && set.in(l) > 0 {
			op := program.Op{Name: set.prefix + "weights, " + v.String(), Verb: program.AllGather, Size: units.Bytes(set.in(l)) * elementBytes}
			d.fetching = append(d.fetching, d.chain.start(set.role, op))
		}
	}
}

func (d *dataParallel) awaitWeights() {
	for _, op := range d.fetching {
		d.chain.await(op)
	}
	d.fetching = d.fetching[:0]
}

// addGradients follows a layer's backward pass. A rank that keeps all its gradients sums those of the micro-batches first.
func (d *dataParallel) addGradients(v visit, l *layerCost) {
	for _, set := range d.sets {
		switch {
		case set.in(l) == 0:
		case d.Zero == shardedWeights:
			name := set.prefix + "gradients, " + v.String()
			d.chain.start(set.role, program.Op{Name: name, Verb: program.ReduceScatter, Size: d.gradients(set.in(l))})
		case v.microbatch == d.Microbatches-1:
			set.ready += set.in(l)
			if d.gradients(set.ready) >= d.Bucket {
				d.reduceBucket(set)
			}
		}
	}
}

func (d *dataParallel) gradients(count int64) units.Bytes {
	return units.Bytes(count) * units.Bytes(d.GradientBytes)
}

func (d *dataParallel) reduceBucket(set *parameterSet) {
	set.buckets++
	name := fmt.Sprintf("%sgradients, bucket %d", set.prefix, set.buckets)
	op := program.Op{Name: name, Verb: program.AllReduce, Size: d.gradients(set.ready)}
	if d.Zero > 0 {
		op.Verb = program.ReduceScatter
	}
	d.chain.start(set.role, op)
	set.reduced += set.ready
	set.ready = 0
}

// finish sends the last bucket. Under ZeRO 1 and 2, each rank then has a share of the new weights to give the others.
func (d *dataParallel) finish() {
	for _, set := range d.sets {
		if set.ready > 0 {
			d.reduceBucket(set)
		}
		if d.Zero > 0 && set.reduced > 0 {
			d.chain.start(set.role, program.Op{Name: set.prefix + "weights", Verb: program.AllGather, Size: units.Bytes(set.reduced) * elementBytes})
		}
	}
}
