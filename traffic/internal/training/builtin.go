package training

import (
	"maps"
	"slices"
	"strings"
)

// models have the shapes of their published configurations.
var models = map[string]Model{
	"llama3-8b":    {Layers: 32, Hidden: 4096, FFN: 14336, Heads: 32, KVHeads: 8, Vocabulary: 128256},
	"llama3-70b":   {Layers: 80, Hidden: 8192, FFN: 28672, Heads: 64, KVHeads: 8, Vocabulary: 128256},
	"llama3-405b":  {Layers: 126, Hidden: 16384, FFN: 53248, Heads: 128, KVHeads: 8, Vocabulary: 128256},
	"mixtral-8x7b": {Layers: 32, Hidden: 4096, FFN: 14336, Heads: 32, KVHeads: 8, Vocabulary: 32000, Experts: 8, TopK: 2},
	"deepseek-v3": {
		Layers: 61, Hidden: 7168, FFN: 18432, Heads: 128, HeadSize: 128, Vocabulary: 129280,
		Experts: 256, TopK: 8, ExpertFFN: 2048, SharedFFN: 2048, DenseLayers: 3, KVRank: 512, QueryRank: 1536, RopeSize: 64,
	},
}

// Models returns the names of the built-in models.
func Models() []string { return slices.Sorted(maps.Keys(models)) }

var separators = strings.NewReplacer("-", "", "_", "", " ", "")

// BuiltIn finds a model whatever the case and the hyphens of its name.
func BuiltIn(name string) (m Model, found bool) {
	name = separators.Replace(strings.ToLower(name))
	if name == "mixtral" {
		name = "mixtral8x7b"
	}
	for _, known := range Models() {
		if separators.Replace(known) == name {
			return models[known], true
		}
	}
	return Model{}, false
}

// peaks has the dense BF16 TFLOP/s of NVIDIA's data sheets, for the SXM boards.
var peaks = map[string]float64{"a100": 312, "h100": 989, "h200": 989, "h800": 989, "b200": 2250, "gb200": 2500}

// GPUs returns the names of the built-in GPUs.
func GPUs() []string { return slices.Sorted(maps.Keys(peaks)) }

// Peak returns the TFLOP/s of one of GPUs.
func Peak(gpu string) float64 { return peaks[gpu] }
