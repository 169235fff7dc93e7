package document

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"go.yaml.in/yaml/v3"

	"gselab/switchd/config/spelling"
	"gselab/switchd/units"
)

// Limits of a document. Values and text are counted with aliases expanded.
const (
	MaxSize   = 2 * units.MiB
	maxDepth  = 32
	maxValues = 250_000
	maxText   = 4 * MaxSize
)

// Parse reads a file, which messages call source. It returns an error only if
// nothing can be made of the file; lesser problems wait for Err.
func Parse(source string, data []byte) (*Node, error) {
	if units.Bytes(len(data)) > MaxSize {
		return nil, fmt.Errorf("%s:1: the file is larger than %s; give a shorter one", source, MaxSize)
	}
	text, err := cleanText(source, data)
	if err != nil {
		return nil, err
	}
	root := &Node{place: place{source: source, line: 1}, problems: &problems{}}
	if err := root.parse(text); err != nil {
		return nil, err
	}
	if root.kind != mapping {
		return nil, fmt.Errorf("%s: the file has no keys; write YAML with lines of the form \"key: value\"", root.place)
	}
	return root, nil
}

// parse makes n the value that text describes.
func (n *Node) parse(text string) error {
	b := builder{origin: n.place}
	decoder := yaml.NewDecoder(strings.NewReader(text))
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			line, message := explainSyntax(err, text)
			return fmt.Errorf("%s: %s", b.placeOf(line), message)
		}
		if len(document.Content) == 0 || document.Content[0].Tag == "!!null" {
			continue
		}
		if n.kind != null {
			return fmt.Errorf("%s: a second YAML document starts here; remove the \"---\", or split the file", b.placeOf(document.Line))
		}
		n.place = b.placeOf(document.Content[0].Line)
		if err := b.fill(n, document.Content[0], 0); err != nil {
			return err
		}
	}
}

// builder copies the parser's tree, with aliases and merges expanded.
type builder struct {
	origin place
	values int
	text   units.Bytes
}

func (b *builder) placeOf(line int) place {
	if b.origin.line == 0 {
		return b.origin
	}
	return place{source: b.origin.source, line: line}
}

func (b *builder) fill(n *Node, from *yaml.Node, depth int) error {
	b.values++
	b.text += units.Bytes(len(n.key) + len(from.Value))
	switch {
	case depth > maxDepth:
		return fmt.Errorf("%s: values are nested more than %d deep; flatten them, and let no alias contain itself", n.place, maxDepth)
	case b.values > maxValues || b.text > maxText:
		return fmt.Errorf("%s: with its aliases expanded, the file has more than %d values or %s of text; shorten it", n.place, maxValues, maxText)
	}
	switch from.Kind {
	case yaml.AliasNode:
		return b.fill(n, from.Alias, depth+1)
	case yaml.SequenceNode:
		n.kind = list
		for _, item := range from.Content {
			if err := b.fill(n.add("", b.placeOf(item.Line)), item, depth+1); err != nil {
				return err
			}
		}
	case yaml.MappingNode:
		n.kind = mapping
		return b.fillMapping(n, from.Content, depth)
	default:
		if from.Tag != "!!null" {
			n.kind, n.text = scalar, from.Value
		}
	}
	return nil
}

func (b *builder) fillMapping(n *Node, pairs []*yaml.Node, depth int) error {
	seen := map[string]*Node{}
	var merges []*Node
	for i := 0; i+1 < len(pairs); i += 2 {
		key := pairs[i]
		child := n.child(key.Value, b.placeOf(key.Line))
		if err := b.fill(child, pairs[i+1], depth+1); err != nil {
			return err
		}
		folded := spelling.Fold(key.Value)
		switch first := seen[folded]; {
		case key.Kind != yaml.ScalarNode:
			child.refuse("a key must be a word; remove the brackets round it")
		case key.Tag == "!!merge" && child.kind == list:
			merges = append(merges, child.children...)
		case key.Tag == "!!merge":
			merges = append(merges, child)
		case first != nil:
			child.refuse("the key is given twice, first at %s; keep one", first.place)
		default:
			seen[folded] = child
			n.children = append(n.children, child)
		}
	}
	for _, merge := range merges {
		if merge.kind != mapping {
			merge.refuse("only keys can be merged; give an alias of a mapping")
			continue
		}
		for _, child := range merge.children {
			if folded := spelling.Fold(child.key); seen[folded] == nil {
				seen[folded], child.parent = child, n
				n.children = append(n.children, child)
			}
		}
	}
	return nil
}

// child makes a node under n, without adding it.
func (n *Node) child(key string, at place) *Node {
	return &Node{key: key, parent: n, place: at, problems: n.problems}
}

func (n *Node) add(key string, at place) *Node {
	child := n.child(key, at)
	n.children = append(n.children, child)
	return child
}
