package training

import (
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"gselab/switchd/units"
	"gselab/traffic/internal/collective"
	"gselab/traffic/internal/program"
)

func usualStep(m Model) Step {
	return Step{
		Model: m, TP: 1, CP: 1, DP: 1, PP: 1, EP: 1, Sequence: 2048, Microbatches: 1, MicrobatchSize: 1,
		SequenceParallel: true, FLOPS: 500e12, GradientBytes: 2, Bucket: 25 * units.MiB,
	}
}

// drawStep has layers that are all alike, though the stages may differ in their number.
func drawStep(t *rapid.T) Step {
	among := func(label string, values ...int) int { return rapid.SampledFrom(values).Draw(t, label) }
	s := usualStep(Model{
		Hidden: 96 * among("hidden", 4, 10), FFN: among("ffn", 1000, 4096), Heads: 12, KVHeads: among("kv", 12, 6), Vocabulary: 5003,
	})
	s.TP, s.CP, s.DP, s.PP = among("tp", 1, 2, 3), among("cp", 1, 2), among("dp", 1, 2, 3), among("pp", 1, 2, 3, 5)
	s.Model.Layers = s.PP*among("layers", 1, 2, 3) + among("more layers", 0, 0, 1, 3)
	if rapid.Bool().Draw(t, "experts") {
		s.Model.Experts, s.Model.TopK, s.EP = 6, among("top", 1, 2), among("ep", 1, 2, 3)
		s.DP *= s.EP
	}
	s.Sequence, s.Microbatches, s.MicrobatchSize = 12*among("s", 64, 171), among("m", 1, 2, 4, 7), among("b", 1, 3)
	s.Zero, s.GradientBytes, s.Bucket = among("zero", 0, 1, 2, 3), among("gradient", 2, 4), units.Bytes(among("bucket", 1, 1e7, 1e10))
	s.SequenceParallel, s.Recompute, s.DPWithCP = among("sp", 0, 1) == 1, among("recompute", 0, 1) == 1, among("with cp", 0, 1) == 1
	return s
}

func rehearsed(t rapid.TB, s Step) (*program.Program, units.Time) {
	t.Helper()
	p, problem := s.Program()
	if problem != nil {
		t.Fatal(problem.Message)
	}
	if err := p.Seal(); err != nil {
		t.Fatal(err)
	}
	took, err := p.Rehearse()
	if err != nil {
		t.Fatal(err)
	}
	return p, took
}

// sent adds up the messages of all ranks, each in a server of its own.
func sent(p *program.Program) (byKind [program.Kinds]float64) {
	for rank := range int32(len(p.Ranks)) {
		for _, op := range p.GraphOf(rank).Ops {
			if op.Verb == program.Compute {
				continue
			}
			group := p.Groups[p.GroupOf(rank, &op)]
			servers := make([]uint32, len(group))
			for place := range servers {
				servers[place] = uint32(place)
			}
			part := collective.Part{Library: &collective.Library{}, Layout: collective.NewLayout(servers), Op: &op, Place: slices.Index(group, rank)}
			if op.Shares > 0 {
				part.Shares = p.Shares[op.Shares-1]
			}
			for _, out := range part.Schedule().Outs {
				for size, messages := range out.Sizes() {
					byKind[op.Kind] += float64(size) * float64(messages)
				}
			}
		}
	}
	return byKind
}

// formulas returns the bytes of each kind and the FLOPs of a token, from the shape alone.
func formulas(step Step) (byKind [program.Kinds]float64, flops float64) {
	shape := step.Model
	layers, h, f, v := float64(shape.Layers), float64(shape.Hidden), float64(shape.FFN), float64(shape.Vocabulary)
	gd, experts, top := float64(shape.KVHeads)*h/float64(shape.Heads), float64(shape.Experts), float64(shape.TopK)
	t, c, d, p, e := float64(step.TP), float64(step.CP), float64(step.DP), float64(step.PP), float64(step.EP)
	s, b, m := float64(step.Sequence), float64(step.MicrobatchSize), float64(step.Microbatches)

	a, held, forwards := b*s*h*2/c, b*s*h*2/c, 1.0
	if step.SequenceParallel {
		held /= t
	}
	if step.Recompute {
		forwards++
	}
	byKind[program.Tensor] = c * d * layers * m * 2 * (forwards + 1) * 2 * (t - 1) * a
	byKind[program.Pipeline] = t * c * d * (p - 1) * m * 2 * held
	byKind[program.Context] = t * d * layers * m * (forwards + 1) * (c - 1) * 2 * b * s * gd * 2 / t
	byKind[program.Expert] = t * c * d * layers * m * 2 * (forwards + 1) * (e - 1) / e * held * top

	others := layers*(2*h*h+2*h*gd+2*h+h*experts) + 2*v*h + h
	networks := layers * 3 * h * f
	gradient := float64(step.GradientBytes)
	perParameter := []float64{2 * gradient, gradient + 2, gradient + 2, m * (gradient + 4)}[step.Zero]
	copies := func(n float64) float64 {
		if step.DPWithCP {
			return c*n - 1
		}
		return c * (n - 1)
	}
	byKind[program.Data] = perParameter * (others*copies(d) + networks*max(1, experts)*copies(d/e))
	return byKind, (6*(others+networks*max(1, top)) + 12*layers*h*s) * (forwards + 2) / 3
}

func TestBytesEqualTheFormulas(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := drawStep(t)
		if s.EP > 1 && rapid.Bool().Draw(t, "skew") {
			s.Route = func(_ int, size units.Bytes) []units.Bytes {
				return []units.Bytes{size - 5000, 1000, 1000, 1000, 1000, 1000}
			}
		}
		p, _ := rehearsed(t, s)
		want, _ := formulas(s)
		for kind, got := range sent(p) {
			if math.Abs(got-want[kind]) > 0.5 {
				t.Errorf("%v has %.0f bytes, want %.0f", program.Kind(kind), got, want[kind])
			}
		}
		if want := int64(s.Sequence * s.MicrobatchSize * s.Microbatches * s.DP); p.Tokens != want {
			t.Errorf("%d tokens, want %d", p.Tokens, want)
		}
	})
}

func TestAnIdealStepIsComputeAndTheBubble(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := drawStep(t)
		s.Model.Layers -= s.Model.Layers % s.PP
		p, took := rehearsed(t, s)
		_, flops := formulas(s)
		compute := flops * float64(p.Tokens) / float64(len(p.Ranks)) / s.FLOPS
		want := compute * float64(s.Microbatches+s.PP-1) / float64(s.Microbatches)
		if math.Abs(took.Seconds()/want-1) > 1e-5 {
			t.Errorf("the step takes %v, want %gs", took, want)
		}
	})
}

func TestEveryRankKeepsTheTimeOfTheFirstOfItsStage(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := drawStep(t)
		s.Microbatches = min(s.Microbatches, 2)
		p, took := rehearsed(t, s)
		p.Alike = false
		if all, err := p.Rehearse(); err != nil || all != took {
			t.Errorf("all ranks take %v (%v), and the first of each stage %v", all, err, took)
		}
		ops := 0
		for _, g := range p.Graphs {
			ops += len(g.Ops)
		}
		if int64(ops) > s.mostOps() {
			t.Errorf("%d operations, and the bound is %d", ops, s.mostOps())
		}
	})
}

// Table 3 of Alibaba's HPN paper has 5.5 GB and 6 MB. GPT's two matrices of 4h are three of 8h/3.
func TestGPT175BHasTheSizesThatAlibabaMeasured(t *testing.T) {
	s := usualStep(Model{Layers: 96, Hidden: 12288, FFN: 32768, Heads: 96, Vocabulary: 50257})
	s.TP, s.PP, s.DP = 8, 8, 2
	p, _ := rehearsed(t, s)
	var gradients units.Bytes
	for _, op := range p.Graphs[3].Ops {
		switch {
		case op.Kind == program.Data:
			gradients += op.Size
		case op.Kind == program.Tensor && op.Size != 50_331_648, op.Kind == program.Pipeline && op.Size != 6_291_456:
			t.Fatalf("%s has %d bytes", op.Describe(), op.Size)
		}
	}
	if gradients/1e7 != 547 {
		t.Errorf("a rank has %d bytes of gradients, want 5.47 GB", gradients)
	}
}

func TestRanksAreNumberedTensorFastestAndPipelineSlowest(t *testing.T) {
	s := usualStep(builtIn(t, "mixtral"))
	s.TP, s.CP, s.DP, s.PP, s.EP = 2, 2, 4, 2, 2
	p, _ := rehearsed(t, s)
	var got [][]int32
	for _, group := range p.Ranks[21].Groups {
		got = append(got, p.Groups[group])
	}
	slices.SortFunc(got, slices.Compare)
	want := [][]int32{{5, 21}, {17, 21}, {17, 21, 25, 29}, {20, 21}, {21, 5}, {21, 23}, {21, 29}}
	if !slices.EqualFunc(got, want, slices.Equal) {
		t.Errorf("rank 21 is in %v, want %v", got, want)
	}
}

func TestLayersThatAreLeftOverGoToTheMiddle(t *testing.T) {
	s := usualStep(builtIn(t, "llama3-405b"))
	s.PP = 16
	var got []int
	for stage := range s.PP {
		first, end := s.layersOf(stage)
		got = append(got, end-first)
	}
	if want := slices.Concat([]int{7}, slices.Repeat([]int{8}, 14), []int{7}); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// describe lists a graph's operations, each after those that it waits for.
func describe(g *program.Graph) string {
	waits := make([]string, len(g.Ops))
	for op := range g.Ops {
		for _, follower := range slices.Compact(slices.Clone(g.Followers[g.Firsts[2*op+1]:g.Firsts[2*op+2]])) {
			waits[follower] += string(rune('a' + op))
		}
	}
	var text strings.Builder
	for i, op := range g.Ops {
		text.WriteString("\n" + string(rune('a'+i)) + "(" + waits[i] + ") " + op.Verb.String() + " " + op.Name)
	}
	return text.String()
}

func TestSendsAndBucketsRunBesideCompute(t *testing.T) {
	s := usualStep(builtIn(t, "llama3-8b").With(Model{Layers: 4}))
	s.PP, s.DP, s.Microbatches, s.Zero = 2, 2, 2, 1
	p, _ := rehearsed(t, s)
	const want = `
a() compute forward, layers 1 to 2, micro-batch 1
b(a) send forward, micro-batch 1
c(a) compute forward, layers 1 to 2, micro-batch 2
d(bc) send forward, micro-batch 2
e() receive backward, micro-batch 1
f(e) receive backward, micro-batch 2
g(ce) compute backward, layers 2 to 1, micro-batch 1
h(fg) compute backward, layer 2, micro-batch 2
i(h) reduce-scatter gradients, bucket 1
j(h) compute backward, layer 1, micro-batch 2
k(ij) reduce-scatter gradients, bucket 2
l(jk) all-gather weights`
	if got := describe(p.Graphs[0]); got != want {
		t.Errorf("got %s\nwant %s", got, want)
	}
}

func TestZero3GathersWeightsALayerAhead(t *testing.T) {
	s := usualStep(builtIn(t, "llama3-8b").With(Model{Layers: 2}))
	s.DP, s.Zero = 2, 3
	p, _ := rehearsed(t, s)
	const want = `
a() all-gather weights, forward, layer 1, micro-batch 1
b(a) all-gather weights, forward, layer 2, micro-batch 1
c(a) compute forward, layer 1, micro-batch 1
d(bc) all-gather weights, backward, layer 2, micro-batch 1
e(bc) compute forward, layer 2, micro-batch 1
f(de) all-gather weights, backward, layer 1, micro-batch 1
g(de) compute backward, layer 2, micro-batch 1
h(fg) reduce-scatter gradients, backward, layer 2, micro-batch 1
i(fg) compute backward, layer 1, micro-batch 1
j(hi) reduce-scatter gradients, backward, layer 1, micro-batch 1`
	if got := describe(p.Graphs[0]); got != want {
		t.Errorf("got %s\nwant %s", got, want)
	}
}

func TestDeepSeeksDenseLayersDispatchNothing(t *testing.T) {
	s := usualStep(builtIn(t, "deepseek-v3"))
	s.DP, s.EP, s.PP = 2, 2, 16
	p, _ := rehearsed(t, s)
	if got, want := sent(p)[program.Expert], 58.0*4*2048*8*7168*2; got != want {
		t.Errorf("got %.0f bytes, want %.0f", got, want)
	}
}

func TestStepsThatAreRefused(t *testing.T) {
	for want, change := range map[string]func(*Step){
		"tp: tp 3 does not divide":          func(s *Step) { s.TP = 3 },
		"pp: 33 stages":                     func(s *Step) { s.PP = 33 },
		"cp: cp 3 does not divide":          func(s *Step) { s.CP = 3 },
		"sequence: tp × cp = 8":             func(s *Step) { s.TP, s.Sequence = 8, 100 },
		"ep: the model has no layer":        func(s *Step) { s.EP, s.DP, s.Model.DenseLayers = 2, 2, 32 },
		"ep: ep 3 does not divide":          func(s *Step) { s.EP, s.DP = 3, 3 },
		"ep: experts are shared out":        func(s *Step) { s.EP, s.DP = 4, 2 },
		"skew: skew is among":               func(s *Step) { s.Route = func(int, units.Bytes) []units.Bytes { return nil } },
		"microbatches: a step has":          func(s *Step) { s.Sequence, s.MicrobatchSize, s.Microbatches = 1<<24, 1<<16, 1e6 },
		"sequence: a micro-batch's":         func(s *Step) { s.Sequence, s.MicrobatchSize = 1<<24, 1<<16 },
		"model: a GPU computes for":         func(s *Step) { s.Microbatches = 1000 },
		"microbatches: the stages have up ": func(s *Step) { s.TP, s.Sequence, s.Microbatches = 8, 8, 100_000 },
	} {
		s := usualStep(builtIn(t, "mixtral"))
		change(&s)
		if _, p := s.Program(); p == nil || !strings.HasPrefix(p.Key+": "+p.Message, want) {
			t.Errorf("got %v, want %q", p, want)
		}
	}
}

func BenchmarkProgram(b *testing.B) {
	for name, degrees := range map[string][4]int{"llama3-70b": {8, 4, 32, 16}, "llama3-405b": {8, 16, 128, 128}} {
		s := usualStep(builtIn(b, name))
		s.TP, s.PP, s.DP, s.Microbatches, s.Sequence = degrees[0], degrees[1], degrees[2], degrees[3], 8192
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				rehearsed(b, s)
			}
		})
	}
}
