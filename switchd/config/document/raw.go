package document

import (
	"reflect"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Raw is a field that Decode accepts whatever it holds, and leaves to the
// caller. Node is nil if the key is not given.
type Raw struct{ Node *Node }

var rawType = reflect.TypeFor[Raw]()

// IsPlain says that n is a single value.
func (n *Node) IsPlain() bool { return n != nil && n.kind == scalar }

// IsEmpty says that n is absent, or is a key without a value.
func (n *Node) IsEmpty() bool { return n == nil || n.kind == null }

// IsMapping says that n holds keys, or is {}.
func (n *Node) IsMapping() bool { return n != nil && n.kind == mapping }

// Entries returns the values of a mapping in the file's order.
func (n *Node) Entries() []*Node {
	if !n.IsMapping() {
		return nil
	}
	return n.children
}

// Key returns the key under which n stands.
func (n *Node) Key() string { return n.key }

// Copy returns n as a document of its own, which keeps its lines.
func (n *Node) Copy() *Node {
	return n.copyUnder(nil, &problems{})
}

// Fork is Copy for a whole document, with the problems found so far.
func (n *Node) Fork() *Node {
	return n.copyUnder(nil, &problems{append([]problem{}, n.problems.found...), n.problems.tooMany})
}

func (n *Node) copyUnder(parent *Node, all *problems) *Node {
	c := *n
	c.parent, c.problems, c.children = parent, all, nil
	for _, child := range n.children {
		c.children = append(c.children, child.copyUnder(&c, all))
	}
	return &c
}

// YAML returns n on one line, as Set reads a value.
func (n *Node) YAML() string {
	text, err := yaml.Marshal(n.flow())
	if err != nil {
		panic("document: " + err.Error())
	}
	return strings.TrimSpace(string(text))
}

func (n *Node) flow() *yaml.Node {
	out := &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}
	switch n.kind {
	case null:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: "null"}
	case scalar:
		// Numbers are text to Decode, and need no quotes.
		if out = word(n.text); n.text != "" && n.text != "~" && !strings.EqualFold(n.text, "null") {
			out.Tag = ""
		}
	case mapping:
		out.Kind = yaml.MappingNode
	}
	for _, child := range n.children {
		if n.kind == mapping {
			out.Content = append(out.Content, word(child.key))
		}
		out.Content = append(out.Content, child.flow())
	}
	return out
}
