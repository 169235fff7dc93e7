package training

import (
	"cmp"
	"reflect"
	"strconv"
	"strings"
)

// Model is the shape of a transformer. The tags are those of traffic.Workload. A field at its zero value counts as not given.
type Model struct {
	Name        string `yaml:"name,short,omitempty" help:"A built-in model, such as llama3-70b, or a Hugging Face config.json. The other keys change it."`
	Layers      int    `yaml:"layers,omitempty" min:"1" max:"1024" help:"Transformer layers."`
	Hidden      int    `yaml:"hidden,omitempty" min:"1" max:"1048576" help:"Hidden size."`
	FFN         int    `yaml:"ffn,omitempty" min:"1" max:"1048576" help:"Inner size of a feed-forward network, which has three matrices."`
	Heads       int    `yaml:"heads,omitempty" min:"1" max:"4096" help:"Attention heads."`
	KVHeads     int    `yaml:"kv_heads,omitempty" min:"1" max:"4096" help:"Heads of keys and values; as many as heads by default."`
	HeadSize    int    `yaml:"head_size,omitempty" min:"1" max:"65536" help:"Size of a head; hidden divided by heads by default."`
	Vocabulary  int    `yaml:"vocabulary,omitempty" min:"1" max:"16777216" help:"Tokens in the vocabulary."`
	Tied        *bool  `yaml:"tied_embeddings,omitempty" help:"Whether the output layer shares the embedding's weights."`
	Experts     int    `yaml:"experts,omitempty" min:"1" max:"4096" help:"Routed experts in a layer."`
	TopK        int    `yaml:"top_k,omitempty" min:"1" max:"4096" help:"Routed experts that each token goes to."`
	ExpertFFN   int    `yaml:"expert_ffn,omitempty" min:"1" max:"1048576" help:"Inner size of a routed expert; ffn by default."`
	SharedFFN   int    `yaml:"shared_ffn,omitempty" min:"0" max:"1048576" help:"Inner size of the experts that every token goes to, added up."`
	DenseLayers int    `yaml:"dense_layers,omitempty" min:"0" max:"1024" help:"Layers without experts, which come first."`
	KVRank      int    `yaml:"kv_rank,omitempty" min:"1" max:"65536" help:"Size to which latent attention compresses keys and values."`
	QueryRank   int    `yaml:"query_rank,omitempty" min:"1" max:"65536" help:"Size to which latent attention compresses queries, if it does."`
	RopeSize    int    `yaml:"rope_size,omitempty" min:"1" max:"65536" help:"What latent attention adds to a head's query and key for the position."`
}

// maxParameters keeps every count of bytes far from overflow.
const maxParameters = 1e14

// With returns m with the fields that changes gives.
func (m Model) With(changes Model) Model {
	fields := reflect.ValueOf(&m).Elem()
	for field, value := range reflect.ValueOf(changes).Fields() {
		if !value.IsZero() {
			fields.FieldByIndex(field.Index).Set(value)
		}
	}
	return m
}

// check returns what keeps m from being a model.
func (m *Model) check() *Problem {
	if p := m.checkBounds(); p != nil {
		return p
	}
	switch {
	case m.Layers == 0 || m.Hidden == 0 || m.Heads == 0 || m.Vocabulary == 0 || m.FFN == 0 && (m.ExpertFFN == 0 || m.DenseLayers > 0):
		return problemf("model", "a model needs layers, hidden, ffn, heads and vocabulary, as in "+
			"{layers: 4, hidden: 1024, ffn: 4096, heads: 8, vocabulary: 32000}; give them all, or a name to start from")
	case m.HeadSize == 0 && m.Hidden%m.Heads != 0:
		return problemf("model", "%d heads do not divide the hidden size %d; change either, or give head_size", m.Heads, m.Hidden)
	case m.Heads%m.kvHeads() != 0:
		return problemf("model", "%d kv_heads do not divide the %d heads; change either", m.KVHeads, m.Heads)
	case m.Experts == 0 && m.TopK+m.ExpertFFN+m.SharedFFN+m.DenseLayers > 0:
		return problemf("model", "top_k, expert_ffn, shared_ffn and dense_layers are for a model with experts; give experts, or remove them")
	case m.Experts > 0 && (m.TopK == 0 || m.TopK > m.Experts):
		return problemf("model", "each token goes to some of the %d experts; give top_k, from 1 to %[1]d", m.Experts)
	case m.KVRank == 0 && m.QueryRank+m.RopeSize > 0:
		return problemf("model", "query_rank and rope_size are for latent attention; give kv_rank, or remove them")
	}
	total := 0.0
	for layer := range m.Layers {
		total += float64(m.replicated(layer) + m.routed(layer, m.Experts))
	}
	if total > maxParameters {
		return problemf("model", "the model has %.3g parameters, and the most is %.0g; make it smaller", total, maxParameters)
	}
	return nil
}

// checkBounds holds a config.json, and a caller in Go, to the bounds of a lab file.
func (m *Model) checkBounds() *Problem {
	for field, value := range reflect.ValueOf(*m).Fields() {
		if most, err := strconv.ParseInt(field.Tag.Get("max"), 10, 64); err == nil && (value.Int() < 0 || value.Int() > most) {
			key, _, _ := strings.Cut(field.Tag.Get("yaml"), ",")
			return problemf("model", "the model's %s is %d; it cannot be negative or above %d", key, value.Int(), most)
		}
	}
	return nil
}

func (m *Model) kvHeads() int { return cmp.Or(m.KVHeads, m.Heads) }

func (m *Model) headSize() int { return cmp.Or(m.HeadSize, m.Hidden/m.Heads) }

func (m *Model) hasExperts(layer int) bool { return m.Experts > 0 && layer >= m.DenseLayers }

// keysAndValues counts the elements that attention needs of each token, in one layer.
func (m *Model) keysAndValues() int64 {
	if m.KVRank > 0 {
		return int64(m.Heads) * int64(2*m.headSize()+m.RopeSize)
	}
	return 2 * int64(m.kvHeads()) * int64(m.headSize())
}

// The methods below count parameters.

// attention includes the norm before it.
func (m *Model) attention() int64 {
	hidden, heads, size := int64(m.Hidden), int64(m.Heads), int64(m.headSize())
	rope, kvRank, queryRank := int64(m.RopeSize), int64(m.KVRank), int64(m.QueryRank)
	queries, keysAndValues := hidden*heads*(size+rope), hidden*m.keysAndValues()
	if queryRank > 0 {
		queries = queryRank * (hidden + 1 + heads*(size+rope))
	}
	if kvRank > 0 {
		keysAndValues = kvRank*(hidden+1+2*heads*size) + hidden*rope
	}
	return hidden + queries + keysAndValues + heads*size*hidden
}

// feedForward includes the norm before it. With experts it is the router and the shared ones.
func (m *Model) feedForward(layer int) int64 {
	if m.hasExperts(layer) {
		return int64(m.Hidden) * int64(1+m.Experts+3*m.SharedFFN)
	}
	return int64(m.Hidden) * int64(1+3*m.FFN)
}

// routed is so many of a layer's routed experts.
func (m *Model) routed(layer, experts int) int64 {
	if !m.hasExperts(layer) {
		return 0
	}
	return 3 * int64(m.Hidden) * int64(cmp.Or(m.ExpertFFN, m.FFN)) * int64(experts)
}

// embeddings is a layer's even share of the embedding, the output layer and the last norm.
func (m *Model) embeddings(layer int) int64 {
	tables := int64(2)
	if m.Tied != nil && *m.Tied {
		tables = 1
	}
	all := (tables*int64(m.Vocabulary) + 1) * int64(m.Hidden)
	return all*int64(layer+1)/int64(m.Layers) - all*int64(layer)/int64(m.Layers)
}

// replicated is all of a layer but its routed experts.
func (m *Model) replicated(layer int) int64 {
	return m.attention() + m.feedForward(layer) + m.embeddings(layer)
}
