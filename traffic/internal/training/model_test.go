package training

import (
	"strings"
	"testing"
)

// count returns a model's parameters, and those that a token uses.
func count(m Model) (all, active int64) {
	for layer := range m.Layers {
		all += m.replicated(layer) + m.routed(layer, m.Experts)
		active += m.replicated(layer) + m.routed(layer, m.TopK)
	}
	return all, active
}

func builtIn(t testing.TB, name string) Model {
	t.Helper()
	m, found := BuiltIn(name)
	if !found {
		t.Fatalf("there is no model %s", name)
	}
	return m
}

func TestBuiltInModelsHaveTheirPublishedParameters(t *testing.T) {
	for name, want := range map[string][2]int64{
		"llama3-8b":    {8_030_261_248, 8_030_261_248},
		"Llama-3-70B":  {70_553_706_496, 70_553_706_496},
		"llama3_405b":  {405_853_388_800, 405_853_388_800},
		"mixtral-8x7b": {46_702_792_704, 12_879_925_248},
		"DeepSeek-V3":  {671_026_404_352, 37_552_282_624},
	} {
		if all, active := count(builtIn(t, name)); [2]int64{all, active} != want {
			t.Errorf("%s has %d parameters, %d active; want %v", name, all, active, want)
		}
	}
	deepSeek := builtIn(t, "deepseek-v3")
	if got := deepSeek.attention(); got/1e5 != 1871 {
		t.Errorf("DeepSeek's attention has %d parameters, want 187.1 million", got)
	}
}

func TestModelsThatAreRefused(t *testing.T) {
	small := Model{Layers: 4, Hidden: 1024, FFN: 4096, Heads: 8, Vocabulary: 32000}
	for want, m := range map[string]Model{
		"needs layers":            {Layers: 4, Hidden: 1024},
		"7 heads do not divide":   small.With(Model{Heads: 7}),
		"3 kv_heads":              small.With(Model{KVHeads: 3}),
		"give experts":            small.With(Model{TopK: 2}),
		"give top_k, from 1 to 4": small.With(Model{Experts: 4, TopK: 5}),
		"give kv_rank":            small.With(Model{RopeSize: 64}),
		"layers is -1":            small.With(Model{Layers: -1}),
		"hidden is 1099511627776": small.With(Model{Hidden: 1 << 40}),
		"make it smaller":         small.With(Model{Layers: 1024, Hidden: 1 << 20, FFN: 1 << 20, Experts: 4096, TopK: 1}),
	} {
		if p := m.check(); p == nil || p.Key != "model" || !strings.Contains(p.Message, want) {
			t.Errorf("got %v, want %q", p, want)
		}
	}
}
