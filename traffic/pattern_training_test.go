package traffic

import (
	"io/fs"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gselab/switchd/units"
	"gselab/traffic/internal/program"
	"gselab/traffic/internal/training"
)

func trainingLab() Environment {
	env := lab(16)
	env.ParseOnce()
	env.ReadFile = func(name string) ([]byte, error) {
		switch name {
		case "small.json":
			return []byte(`{"model_type": "llama", "num_hidden_layers": 2, "hidden_size": 64, "intermediate_size": 256,
				"num_attention_heads": 4, "vocab_size": 100}`), nil
		case "bert.json":
			return []byte(`{"model_type": "bert"}`), nil
		}
		return nil, fs.ErrNotExist
	}
	return env
}

func trained(t *testing.T, w Workload, env Environment) *built {
	t.Helper()
	w.Pattern = "training"
	_, s, problems := prepare(w, env)
	if problems != nil {
		t.Fatal(problems)
	}
	return s.program.program(nil)
}

func TestTrainingNamesTheKeyAndTheCause(t *testing.T) {
	llama := Model{Name: "llama3-8b"}
	for want, w := range map[string]Workload{
		"model: pattern training needs":               {},
		`model: "llama3-7b" is neither a built-in`:    {Model: Model{Name: "llama3-7b"}},
		`model: bert.json: the model_type "bert"`:     {Model: Model{Name: "bert.json"}},
		"model: a model needs layers":                 {Model: Model{Layers: 4}},
		"tp: tp 8 does not divide the model's 4":      {Model: Model{Name: "small.json"}, TP: 8},
		"hosts: tp 8 × cp 1 × dp 2 × pp 2 is 32":      {Model: llama, TP: 8, DP: 2, PP: 2},
		"hosts: tp 65536 × cp 65536":                  {Model: llama, TP: 1 << 16, CP: 1 << 16, DP: 1 << 16, PP: 1 << 16},
		"hosts: 8 ranks need a host each":             {Model: llama, TP: 8, Hosts: "h0-h3"},
		`dp: "dp" cannot be negative`:                 {Model: llama, DP: -1},
		`zero: "zero" cannot be negative or above 3`:  {Model: llama, Zero: 4},
		`tflops: "tflops" cannot be`:                  {Model: llama, TFLOPS: math.NaN()},
		`gpu: there is no gpu "v100"`:                 {Model: llama, GPU: "v100"},
		"steps: 1000 steps compute for":               {Model: llama, Steps: 1000},
		`size: pattern training does not use "size";`: {Model: llama, Size: 1},
	} {
		w.Pattern = "training"
		if got := Check(&w, trainingLab()); len(got) != 1 || !strings.HasPrefix(got[0].Key+": "+got[0].Message, want) {
			t.Errorf("got %v, want %q", got, want)
		}
	}
}

func TestMoreHostsAreNoRemedyForTooManyRanks(t *testing.T) {
	w := Workload{Pattern: "training", Model: Model{Name: "llama3-8b"}, TP: 8, DP: 8192}
	if got := Check(&w, lab(70_000)); len(got) != 1 || !strings.Contains(got[0].Message, "65536 ranks, and a job has at most 65000") {
		t.Errorf("got %v", got)
	}
}

func TestComputeFollowsTheGPUAndItsEfficiency(t *testing.T) {
	const flops = 4096 * (6*8_030_261_248 + 12*32*4096*4096)
	env := trainingLab()
	for perSecond, w := range map[float64]Workload{
		989e12 / 2: {},
		312e12 / 2: {GPU: "A100"},
		312e12 / 4: {GPU: "A100", Efficiency: 0.25},
		100e12 / 2: {GPU: "b200", TFLOPS: 100},
	} {
		w.Model.Name = "llama3-8b"
		if got := trained(t, w, env).idealStep.Seconds(); math.Abs(got*perSecond/flops-1) > 1e-6 {
			t.Errorf("%+v takes %gs, want %g", w, got, flops/perSecond)
		}
	}
	field, _ := reflect.TypeFor[Workload]().FieldByName("GPU")
	if offered := strings.Fields(field.Tag.Get("oneof")); !slices.Equal(offered, training.GPUs()) {
		t.Errorf("the key gpu offers %v, and there are %v", offered, training.GPUs())
	}
}

func TestKeysChangeANamedModel(t *testing.T) {
	env := trainingLab()
	changed := trained(t, Workload{Model: Model{Name: "small.json", Layers: 6}}, env).idealStep
	written := trained(t, Workload{Model: Model{Layers: 6, Hidden: 64, FFN: 256, Heads: 4, Vocabulary: 100}}, env).idealStep
	if plain := trained(t, Workload{Model: Model{Name: "small.json"}}, env).idealStep; changed != written || changed < 2*plain {
		t.Errorf("the file takes %v, and %v with 6 layers; the same shape takes %v", plain, changed, written)
	}
}

func TestSkewLoadsAnotherRankInEachLayer(t *testing.T) {
	w := Workload{Model: Model{Name: "mixtral"}, DP: 8, EP: 8}
	if even := trained(t, w, trainingLab()); even.Shares != nil {
		t.Errorf("without skew the shares are %v", even.Shares)
	}
	w.Skew = new(1.0)
	p, busiest := trained(t, w, trainingLab()), map[int]bool{}
	// The most popular of 8 experts gets 1 / (1 + 1/2 + ... + 1/8) of the tokens.
	const most = 4096 * 2 * 4096 * 2 * 280 / 761
	returns := false
	for _, op := range p.Graphs[0].Ops {
		if op.Verb != program.AllToAll {
			continue
		}
		shares := p.Shares[op.Shares-1]
		if got := slices.Max(shares); got-most > 1 || got < units.Bytes(most) || op.Returns != returns {
			t.Fatalf("%+v has the shares %v, want up to %d", op, shares, most)
		}
		busiest[slices.Index(shares, slices.Max(shares))] = true
		returns = !returns
	}
	if len(busiest) < 6 {
		t.Errorf("the busiest ranks of 32 layers are %v", busiest)
	}
}
