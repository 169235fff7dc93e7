package training

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxConfig = 1 << 20

// modelTypes are those whose layers a Model describes. Others use the same keys for other shapes.
var modelTypes = []string{"llama", "mistral", "mixtral", "qwen2", "qwen2_moe", "qwen3", "qwen3_moe", "deepseek_v2", "deepseek_v3"}

// expertCounts are the names that the number of routed experts goes by.
var expertCounts = []string{"num_local_experts", "num_experts", "n_routed_experts"}

const writeShape = "write the shape in the lab, as in model: {layers: 4, hidden: 1024, ffn: 4096, heads: 8, vocabulary: 32000}"

// ParseConfig reads a Hugging Face config.json. A key whose default depends on the type of model must be there.
func ParseConfig(data []byte) (Model, error) {
	values, err := decodeObject(data)
	if err != nil {
		return Model{}, err
	}
	modelType, _ := values["model_type"].(string)
	if modelType == "" {
		return Model{}, errors.New("there is no model_type; name a model's config.json from Hugging Face, or " + writeShape)
	}
	if modelType = strings.ToLower(modelType); !slices.Contains(modelTypes, modelType) {
		return Model{}, fmt.Errorf("the model_type %.40q is none of %s; %s", modelType, strings.Join(modelTypes, ", "), writeShape)
	}
	c := &config{values: values, modelType: modelType}
	m := Model{
		Layers: c.positive("num_hidden_layers"), Hidden: c.positive("hidden_size"), FFN: c.positive("intermediate_size"),
		Heads: c.positive("num_attention_heads"), Vocabulary: c.positive("vocab_size"), Tied: c.flag("tie_word_embeddings"),
	}
	c.readAttention(&m)
	c.readExperts(&m)
	return m, c.err
}

func decodeObject(data []byte) (values map[string]any, err error) {
	if len(data) > maxConfig {
		return nil, errors.New("the file is larger than 1MiB; name the model's config.json, and not its weights or its tokenizer")
	}
	if data, _, err = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data); err != nil {
		return nil, fmt.Errorf("%w; save the file as UTF-8", err)
	}
	err = json.Unmarshal(data, &values)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		line := 1 + bytes.Count(data[:syntax.Offset], []byte("\n"))
		return nil, fmt.Errorf("line %d: this is not JSON (%w); name a model's config.json from Hugging Face", line, err)
	}
	if err != nil {
		return nil, errors.New("this is not a JSON object of keys and ordinary values; name a model's config.json from Hugging Face")
	}
	return values, nil
}

// config reads the keys of a file, and keeps the first error.
type config struct {
	values    map[string]any
	modelType string
	err       error
}

func (c *config) failf(format string, args ...any) {
	if c.err == nil {
		c.err = fmt.Errorf(format, args...)
	}
}

func (c *config) isDeepSeek() bool { return strings.HasPrefix(c.modelType, "deepseek") }

func (c *config) readAttention(m *Model) {
	switch {
	case c.isDeepSeek():
		m.KVRank, m.QueryRank = c.positive("kv_lora_rank"), c.present("q_lora_rank")
		m.HeadSize, m.RopeSize = c.positive("qk_nope_head_dim"), c.positive("qk_rope_head_dim")
		if c.positive("v_head_dim") != m.HeadSize {
			c.failf("v_head_dim differs from qk_nope_head_dim, and a model here has one head_size; %s", writeShape)
		}
	case c.modelType == "llama":
		m.KVHeads, m.HeadSize = c.optional("num_key_value_heads"), c.optional("head_dim")
	case c.modelType == "qwen3":
		m.KVHeads, m.HeadSize = c.present("num_key_value_heads"), c.positive("head_dim")
	default:
		m.KVHeads, m.HeadSize = c.present("num_key_value_heads"), c.optional("head_dim")
	}
}

func (c *config) readExperts(m *Model) {
	for _, key := range expertCounts {
		if count := c.optional(key); m.Experts == 0 {
			m.Experts = count
		} else if count != 0 && count != m.Experts {
			c.failf("%s is %d, and another key says %d experts; remove the wrong one", key, count, m.Experts)
		}
	}
	switch {
	case c.isDeepSeek():
		m.ExpertFFN, m.DenseLayers = c.positive("moe_intermediate_size"), c.present("first_k_dense_replace")
		m.SharedFFN = c.present("n_shared_experts") * m.ExpertFFN
	case c.modelType == "qwen2_moe":
		m.ExpertFFN, m.SharedFFN = c.positive("moe_intermediate_size"), c.present("shared_expert_intermediate_size")
	case c.modelType == "qwen3_moe":
		m.ExpertFFN = c.positive("moe_intermediate_size")
	case c.modelType != "mixtral":
		if m.Experts > 0 {
			c.failf("the file counts experts, and a model of type %s has none; correct its model_type, or %s", c.modelType, writeShape)
		}
		return
	}
	if m.Experts == 0 {
		c.failf("the number of experts is missing; add one of %s", strings.Join(expertCounts, ", "))
	}
	m.TopK = c.positive("num_experts_per_tok")
	denseLayers, _ := c.values["mlp_only_layers"].([]any)
	if c.optional("decoder_sparse_step") > 1 || c.optional("moe_layer_freq") > 1 || len(denseLayers) > 0 {
		c.failf("decoder_sparse_step, moe_layer_freq or mlp_only_layers puts dense layers among those with experts, "+
			"and here they can only come first; %s, with experts and dense_layers", writeShape)
	}
}

// optional returns zero for a key that is null or absent.
func (c *config) optional(key string) int {
	if c.values[key] == nil {
		return 0
	}
	number, isNumber := c.values[key].(float64)
	if !isNumber || number != math.Trunc(number) || number < 0 || number > math.MaxInt32 {
		c.failf("%s must be a whole number from 0 to %d, without quotes; correct it", key, math.MaxInt32)
		return 0
	}
	return int(number)
}

// present returns zero for a key that is null.
func (c *config) present(key string) int {
	if _, found := c.values[key]; !found {
		c.failf("%s is missing, and a model of type %s needs it; add it", key, c.modelType)
	}
	return c.optional(key)
}

func (c *config) positive(key string) int {
	number := c.present(key)
	if number == 0 {
		c.failf("%s must be at least 1; correct it", key)
	}
	return number
}

func (c *config) flag(key string) *bool {
	value, isBool := c.values[key].(bool)
	if !isBool && c.values[key] != nil {
		c.failf("%s must be true or false, without quotes; correct it", key)
	}
	return &value
}
