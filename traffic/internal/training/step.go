// Package training makes the program of a training step from a model's shape and its degrees of parallelism.
//
//	model.go    a model's shape, and its parameters
//	builtin.go  the built-in models and GPUs
//	config.go   a Hugging Face config.json is read
//	step.go     what describes a step, and what is refused
//	costs.go    the time and the bytes of each layer
//	groups.go   how ranks are numbered, and which of them communicate
//	stage.go    the operations of one stage of the pipeline
//	data.go     gradients and weights, among the ranks that hold the same layers
//	chain.go    a rank's operations that follow one another
package training

import (
	"fmt"

	"gselab/switchd/units"
	"gselab/traffic/internal/program"
)

// Step describes a step. Its counts are at least 1, and their product Ranks fits a fabric.
type Step struct {
	Model Model
	// The degrees of tensor, context, data, pipeline and expert parallelism. EP takes its ranks from among those of DP.
	TP, CP, DP, PP, EP int
	// Zero is the stage of ZeRO, from 0 to 3.
	Zero                                   int
	Sequence, Microbatches, MicrobatchSize int
	SequenceParallel, Recompute            bool
	// DPWithCP has the context ranks join the groups that reduce gradients.
	DPWithCP bool
	// FLOPS is what a GPU achieves in a second.
	FLOPS         float64
	GradientBytes int
	Bucket        units.Bytes
	// Route, unless nil, splits a rank's tokens among the experts of a layer.
	Route func(layer int, size units.Bytes) []units.Bytes
}

// Problem is what is wrong with a step, and the key of the lab file that is at fault.
type Problem struct{ Key, Message string }

func problemf(key, format string, args ...any) *Problem {
	return &Problem{key, fmt.Sprintf(format, args...)}
}

const (
	// maxSize is that of any other collective.
	maxSize   = 1024 * units.GiB
	maxTokens = 1e15
)

// Program returns the step's program, unsealed.
func (s *Step) Program() (*program.Program, *Problem) {
	for _, check := range []func() *Problem{s.Model.check, s.checkDegrees, s.checkSizes, s.checkLength} {
		if problem := check(); problem != nil {
			return nil, problem
		}
	}
	p := &program.Program{Alike: true, Tokens: int64(s.tokens())}
	layers := s.layerCosts()
	p.Shares = s.route(layers)
	groups := newGroups(s, p)
	for index := range s.PP {
		first, end := s.layersOf(index)
		graph, roles := buildStage(s, index, layers[first:end])
		groups.addStage(graph, roles)
	}
	return p, nil
}

// layersOf gives the layers that are left over to the stages in the middle, as the first and the last have the embeddings in a real job.
func (s *Step) layersOf(stage int) (first, end int) {
	each, left := s.Model.Layers/s.PP, s.Model.Layers%s.PP
	firstOf := func(stage int) int { return stage*each + min(left, max(0, stage-(s.PP-left+1)/2)) }
	return firstOf(stage), firstOf(stage + 1)
}

func (s *Step) tokens() float64 {
	return float64(s.Sequence) * float64(s.MicrobatchSize) * float64(s.Microbatches) * float64(s.DP)
}

func (s *Step) checkDegrees() *Problem {
	switch m := &s.Model; {
	case m.Heads%s.TP != 0:
		return problemf("tp", "tp %d does not divide the model's %d heads; choose a degree that does", s.TP, m.Heads)
	case s.PP > m.Layers:
		return problemf("pp", "%d stages need a layer each, and the model has %d; use fewer", s.PP, m.Layers)
	case s.Sequence%s.CP != 0:
		return problemf("cp", "cp %d does not divide the sequence of %d tokens; change either", s.CP, s.Sequence)
	case s.Sequence%(s.CP*s.sequenceShards()) != 0:
		return problemf("sequence", "tp × cp = %d does not divide the sequence of %d tokens; change it, or write sequence_parallel: false",
			s.TP*s.CP, s.Sequence)
	case s.EP > 1 && !m.hasExperts(m.Layers-1):
		return problemf("ep", "the model has no layer with experts; remove ep, or choose a model such as mixtral-8x7b")
	case s.Route != nil && s.EP == 1:
		return problemf("skew", "skew is among the ranks that share out the experts; give ep, or remove this")
	case m.Experts%s.EP != 0:
		return problemf("ep", "ep %d does not divide the model's %d experts; choose a degree that does", s.EP, m.Experts)
	case s.DP%s.EP != 0:
		return problemf("ep", "experts are shared out among data-parallel ranks, so ep %d must divide dp %d; change either", s.EP, s.DP)
	}
	return nil
}

// checkSizes counts in floats what may not fit an integer.
func (s *Step) checkSizes() *Problem {
	m := &s.Model
	if s.tokens() > maxTokens {
		return problemf("microbatches", "a step has %.3g tokens, and the most is %.0g; use fewer or shorter sequences", s.tokens(), maxTokens)
	}
	widest := max(float64(m.Hidden)*float64(max(1, m.TopK))/float64(s.CP), float64(m.keysAndValues())/float64(s.TP))
	if size := float64(s.Sequence) * float64(s.MicrobatchSize) * widest * elementBytes; size > float64(maxSize) {
		return problemf("sequence", "a micro-batch's activations have %.3g bytes, and the most is %v; use a shorter sequence or a smaller "+
			"microbatch_size", size, maxSize)
	}
	return nil
}

// checkLength refuses a step before its operations take any memory.
func (s *Step) checkLength() *Problem {
	for stage := range s.PP {
		seconds := 0.0
		first, end := s.layersOf(stage)
		for layer := first; layer < end; layer++ {
			attention, feedForward := s.forwardSeconds(layer)
			seconds += (attention + feedForward) * (1 + backwardCost) * float64(s.Microbatches)
		}
		if seconds > units.MaxTime.Seconds() {
			return problemf("model", "a GPU computes for %.4gs in a step, and the longest run is %gs; raise tp or pp, or use fewer "+
				"microbatches or a shorter sequence", seconds, units.MaxTime.Seconds())
		}
	}
	if ops := s.mostOps(); ops > program.MaxOps {
		return problemf("microbatches", "the stages have up to %d operations in a step, and the most is %d; use fewer microbatches or layers",
			ops, program.MaxOps)
	}
	return nil
}

// mostOps is a bound on the operations of all stages.
func (s *Step) mostOps() int64 {
	// Each blocking collective may also end a compute.
	inPass, passes, forData := 1, 2, 0
	if s.TP > 1 {
		inPass += 6
	}
	if s.CP > 1 {
		inPass += 2
	}
	if s.EP > 1 {
		inPass += 4
	}
	if s.Recompute {
		passes++
	}
	if s.Zero == shardedWeights {
		forData = 6
	}
	const sendsAndReceives, bucketsAndWeights = 4, 4
	inMicrobatch := s.Model.Layers*(passes*inPass+forData) + sendsAndReceives*(s.PP-1)
	return int64(s.Microbatches)*int64(inMicrobatch) + int64(bucketsAndWeights*s.Model.Layers)
}
