package training

import (
	"math"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const (
	llamaConfig = `{"model_type": "llama", "num_hidden_layers": 32, "hidden_size": 4096, "intermediate_size": 14336,
		"num_attention_heads": 32, "num_key_value_heads": 8, "vocab_size": 128256, "rope_scaling": null, "tie_word_embeddings": false}`
	mixtralConfig = `{"model_type": "mixtral", "num_hidden_layers": 32, "hidden_size": 4096, "intermediate_size": 14336, "head_dim": null,
		"num_attention_heads": 32, "num_key_value_heads": 8, "vocab_size": 32000, "num_local_experts": 8, "num_experts_per_tok": 2}`
	// Its head_dim is that of the position alone, as some versions of the library save it.
	deepSeekConfig = `{"model_type": "deepseek_v3", "num_hidden_layers": 61, "hidden_size": 7168, "intermediate_size": 18432, "head_dim": 64,
		"num_attention_heads": 128, "num_key_value_heads": 128, "vocab_size": 129280, "n_routed_experts": 256, "n_shared_experts": 1,
		"num_experts_per_tok": 8, "moe_intermediate_size": 2048, "first_k_dense_replace": 3, "moe_layer_freq": 1, "kv_lora_rank": 512,
		"q_lora_rank": 1536, "qk_nope_head_dim": 128, "qk_rope_head_dim": 64, "v_head_dim": 128}`
	qwen2Config = `{"model_type": "qwen2_moe", "num_hidden_layers": 24, "hidden_size": 2048, "intermediate_size": 5632,
		"num_attention_heads": 16, "num_key_value_heads": 16, "vocab_size": 151936, "num_experts": 60, "num_experts_per_tok": 4,
		"moe_intermediate_size": 1408, "shared_expert_intermediate_size": 5632, "decoder_sparse_step": 1}`
	qwen3Config = `{"model_type": "qwen3_moe", "num_hidden_layers": 48, "hidden_size": 2048, "intermediate_size": 6144, "head_dim": 128,
		"num_attention_heads": 32, "num_key_value_heads": 4, "vocab_size": 151936, "num_experts": 128, "num_experts_per_tok": 8,
		"moe_intermediate_size": 768, "mlp_only_layers": []}`
	tiedConfig = `{"model_type": "llama", "num_hidden_layers": 16, "hidden_size": 2048, "intermediate_size": 8192, "head_dim": 64,
		"num_attention_heads": 32, "num_key_value_heads": 8, "vocab_size": 128256, "tie_word_embeddings": true}`
)

func parse(t *testing.T, text string) Model {
	t.Helper()
	m, err := ParseConfig([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	if p := m.check(); p != nil {
		t.Fatal(p.Message)
	}
	return m
}

func TestConfigsGiveTheBuiltInModelsHoweverTheyAreSaved(t *testing.T) {
	for name, text := range map[string]string{"llama3-8b": llamaConfig, "mixtral": mixtralConfig, "deepseek-v3": deepSeekConfig} {
		wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		for _, saved := range []string{text, "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") + "\r\n\r\n", wide} {
			got := parse(t, saved)
			got.Tied = nil
			if want := builtIn(t, name); got != want {
				t.Errorf("got %+v, want %+v", got, want)
			}
		}
	}
}

func TestConfigsOfOtherModelsHaveTheirPublishedParameters(t *testing.T) {
	for _, c := range []struct {
		name, text  string
		all, active float64
	}{
		{"Qwen1.5-MoE-A2.7B", qwen2Config, 14.3e9, 2.7e9},
		{"Qwen3-30B-A3B", qwen3Config, 30.5e9, 3.3e9},
		{"Llama 3.2 1B", tiedConfig, 1.23e9, 1.23e9},
	} {
		if all, active := count(parse(t, c.text)); math.Abs(float64(all)/c.all-1) > 0.005 || math.Abs(float64(active)/c.active-1) > 0.02 {
			t.Errorf("%s has %d parameters, %d active; want %g and %g", c.name, all, active, c.all, c.active)
		}
	}
}

func TestConfigsThatWouldBeMisreadAreRefused(t *testing.T) {
	change := func(text, from, to string) string { return strings.Replace(text, from, to, 1) }
	for want, text := range map[string]string{
		`"gpt_neox" is none of`:               change(llamaConfig, "llama", "gpt_neox"),
		"there is no model_type":              `{"dim": 4096, "n_layers": 32}`,
		"line 2: this is not JSON":            change(llamaConfig, "null", "None"),
		"line 1: this is not JSON":            "",
		"not a JSON object":                   "[1]",
		"exceeded max depth":                  strings.Repeat("[", 100_000),
		"larger than 1MiB":                    llamaConfig + strings.Repeat(" ", maxConfig),
		"hidden_size must be a whole":         change(llamaConfig, "4096", `"4096"`),
		"vocab_size must be a whole":          change(llamaConfig, "128256", "1e30"),
		"num_hidden_layers must be at least":  change(llamaConfig, "32", "null"),
		"tie_word_embeddings must be true":    change(llamaConfig, "false", `"no"`),
		"a model of type llama has none":      change(mixtralConfig, "mixtral", "llama"),
		"num_key_value_heads is missing":      change(mixtralConfig, "num_key_value_heads", "other"),
		"the number of experts is missing":    change(mixtralConfig, "num_local_experts", "other"),
		"another key says 8 experts":          change(mixtralConfig, "{", `{"num_experts": 4,`),
		"q_lora_rank is missing":              change(deepSeekConfig, "q_lora_rank", "other"),
		"v_head_dim differs":                  change(deepSeekConfig, `"v_head_dim": 128`, `"v_head_dim": 64`),
		"dense layers among those":            change(qwen2Config, `step": 1`, `step": 2`),
		"and here they can only come first; ": change(qwen3Config, "[]", "[5]"),
	} {
		if _, err := ParseConfig([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzParseConfig(f *testing.F) {
	for _, text := range []string{llamaConfig, mixtralConfig, deepSeekConfig, qwen2Config, qwen3Config} {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		m, err := ParseConfig(data)
		if err != nil || m.check() != nil {
			return
		}
		if all, active := count(m); active <= 0 || active > all || all > maxParameters {
			t.Errorf("%+v has %d parameters, %d active", m, all, active)
		}
	})
}

func TestTheTypeOfAModelMayHaveCapitals(t *testing.T) {
	m, err := ParseConfig([]byte(`{"model_type": "Llama", "num_hidden_layers": 2, "hidden_size": 64, "intermediate_size": 256,
		"num_attention_heads": 4, "vocab_size": 100}`))
	if err != nil || m.Layers != 2 {
		t.Errorf("got %+v, %v", m, err)
	}
}
