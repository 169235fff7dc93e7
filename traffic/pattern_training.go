package traffic

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"slices"
	"strings"

	"gselab/switchd/device"
	"gselab/switchd/units"
	"gselab/traffic/internal/program"
	"gselab/traffic/internal/training"
)

// Model is what the pattern training trains: the Name of a built-in model or of a Hugging Face config.json, a shape such as
// Layers, Hidden, FFN, Heads, KVHeads and Vocabulary, or a name with changes to its shape.
type Model = training.Model

// trainingPattern runs the steps of a model's training.
var trainingPattern = pattern{
	name:     "training",
	required: []string{"model"},
	optional: slices.Concat([]string{
		"tp", "pp", "dp", "ep", "cp", "zero", "sequence", "microbatches", "microbatch_size", "gpu", "tflops", "efficiency", "steps",
		"gradient_bytes", "bucket", "sequence_parallel", "recompute", "dp_with_cp", "skew",
	}, programKeys),
	example: "model: llama3-8b, pp: 2",
	prepare: func(e *entry) source {
		if e.checkTraining(); len(e.problems) > 0 {
			return source{}
		}
		return e.playing("model", e.Steps, func() (*program.Program, string) { return e.trainingStep(), ncclLibrary })
	},
}

// The bounds of Workload's tags.
const (
	maxDegree, maxMicrobatchSize = 1 << 16, 1 << 16
	maxSequence                  = 1 << 24
	maxZero, maxGradientBytes    = 3, 8
	maxTFLOPS                    = 1e9
)

func (e *entry) checkTraining() {
	for _, key := range []struct {
		name        string
		value, most int
	}{
		{"tp", e.TP, maxDegree}, {"pp", e.PP, maxDegree}, {"dp", e.DP, maxDegree}, {"ep", e.EP, maxDegree}, {"cp", e.CP, maxDegree},
		{"zero", e.Zero, maxZero}, {"sequence", e.Sequence, maxSequence}, {"microbatches", e.Microbatches, maxRepeats},
		{"microbatch_size", e.MicrobatchSize, maxMicrobatchSize}, {"steps", e.Steps, maxRepeats},
		{"gradient_bytes", e.GradientBytes, maxGradientBytes},
	} {
		e.checkRange(key.name, float64(key.value), float64(key.most), "")
	}
	e.checkRange("tflops", e.TFLOPS, maxTFLOPS, "")
	e.checkRange("efficiency", 100*float64(e.Efficiency), 100, "%")
	e.checkRange("bucket", float64(e.Bucket), float64(1024*units.GiB), " bytes")
	if e.Skew != nil {
		e.checkRange("skew", *e.Skew, maxSkew, "")
	}
	if e.GPU != "" {
		e.choice("gpu", e.GPU, training.GPUs())
	}
	hosts := len(e.env.HostRates)
	switch ranks := float64(e.TP) * float64(e.CP) * float64(e.DP) * float64(e.PP); {
	case len(e.problems) > 0:
	case ranks > device.MaxNodes && hosts > device.MaxNodes:
		e.failf("hosts", "tp %d × cp %d × dp %d × pp %d is %.0f ranks, and a job has at most %d; use lower degrees",
			e.TP, e.CP, e.DP, e.PP, ranks, device.MaxNodes)
	case ranks > float64(hosts):
		e.failf("hosts", "tp %d × cp %d × dp %d × pp %d is %.0f ranks, which need a host each, and there are %d; "+
			"use lower degrees or more hosts", e.TP, e.CP, e.DP, e.PP, ranks, hosts)
	}
}

// trainingStep returns nil after it has noted a problem.
func (e *entry) trainingStep() *program.Program {
	model, err := e.resolveModel()
	if err != nil {
		e.failf("model", "%v", err)
		return nil
	}
	peak := e.TFLOPS
	if peak == 0 {
		peak = training.Peak(strings.ToLower(e.GPU))
	}
	step := training.Step{
		Model: model, TP: e.TP, CP: e.CP, DP: e.DP, PP: e.PP, EP: e.EP, Zero: e.Zero,
		Sequence: e.Sequence, Microbatches: e.Microbatches, MicrobatchSize: e.MicrobatchSize,
		SequenceParallel: *e.SequenceParallel, Recompute: e.Recompute, DPWithCP: e.DPWithCP,
		FLOPS: peak * 1e12 * float64(e.Efficiency), GradientBytes: e.GradientBytes, Bucket: e.Bucket,
	}
	if e.Skew != nil && *e.Skew > 0 {
		// Which experts are popular belongs to the model, so the lab's seed has no part in it.
		step.Route = func(layer int, size units.Bytes) []units.Bytes {
			return zipfShares(size, model.Experts, *e.Skew, rand.New(rand.NewPCG(uint64(layer), 0)))
		}
	}
	p, problem := step.Program()
	if problem != nil {
		e.failf(problem.Key, "%s", problem.Message)
	}
	return p
}

func (w *Workload) modelIsFile() bool {
	_, builtIn := training.BuiltIn(w.Model.Name)
	return w.Model.Name != "" && !builtIn
}

func (e *entry) resolveModel() (Model, error) {
	name := e.Model.Name
	if !e.modelIsFile() {
		base, _ := training.BuiltIn(name)
		return base.With(e.Model), nil
	}
	data, err := []byte(nil), fs.ErrNotExist
	if e.env.ReadFile != nil {
		data, err = e.env.ReadFile(name)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return Model{}, fmt.Errorf("%.200q is neither a built-in model nor a file; choose one of %s, name a config.json, "+
			"or give a shape without a name", name, strings.Join(training.Models(), ", "))
	}
	var base Model
	if err == nil {
		base, err = training.ParseConfig(data)
	}
	if err != nil {
		return Model{}, fmt.Errorf("%s: %w", name, err)
	}
	return base.With(e.Model), nil
}
