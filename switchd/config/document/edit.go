package document

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"gselab/switchd/config/spelling"
)

// Edit gives the key at Path a value in YAML, or removes it if Value is empty.
// The path has dots. A list's entry goes by its index, and + or the index after the last adds one.
type Edit struct {
	Path  string `json:"path"`
	Value string `json:"value"`
}

var errShared = errors.New("it is shared through an anchor, an alias or a merge; change it in the YAML")

// Apply returns a file's text with the edits made. It keeps the comments, and the order and style of the rest.
func Apply(source string, data []byte, edits []Edit) ([]byte, error) {
	// Parse holds the file to the limits.
	if _, err := Parse(source, data); err != nil {
		return nil, err
	}
	text, err := cleanText(source, data)
	if err != nil {
		return nil, err
	}
	var file yaml.Node
	if err := yaml.Unmarshal([]byte(text), &file); err != nil || len(file.Content) == 0 || file.Content[0].Kind != yaml.MappingNode {
		return nil, fmt.Errorf("%s starts with an empty document; remove its first \"---\"", source)
	}
	root := file.Content[0]
	keepBlankLines(root, strings.Split(text, "\n"))
	for _, edit := range edits {
		if err := edit.apply(root); err != nil {
			return nil, fmt.Errorf("cannot change %s: %w", spelling.Quote(edit.Path), err)
		}
	}
	var edited bytes.Buffer
	encoder := yaml.NewEncoder(&edited)
	encoder.SetIndent(2)
	if err := errors.Join(encoder.Encode(&file), encoder.Close()); err != nil {
		return nil, err
	}
	return escapeNoBreakSpaces(edited.Bytes()), nil
}

// keepBlankLines has the encoder repeat those between the top-level keys, which the parser drops.
func keepBlankLines(root *yaml.Node, lines []string) {
	for i := 2; i < len(root.Content) && root.Style != yaml.FlowStyle; i += 2 {
		key := root.Content[i]
		above := key.Line - 2
		if key.HeadComment != "" {
			above -= strings.Count(key.HeadComment, "\n") + 1
		}
		if above >= 0 && above < len(lines) && lines[above] == "" {
			key.HeadComment = "\n" + key.HeadComment
		}
	}
}

func (e Edit) apply(root *yaml.Node) error {
	steps := strings.Split(e.Path, ".")
	if len(steps) > maxDepth || slices.Contains(steps, "") {
		return errors.New("give a path such as switch.buffer")
	}
	value := &Node{place: place{source: "the value"}, problems: &problems{}}
	if err := errors.Join(value.parse(e.Value), value.Err()); err != nil {
		return err
	}
	if value.kind == null {
		return remove(root, steps)
	}
	return put(root, steps, value.flow())
}

// find returns the index in parent.Content of the value that step names, or -1.
func find(parent *yaml.Node, step string) (int, error) {
	if parent.Kind == yaml.AliasNode || parent.Anchor != "" {
		return -1, errShared
	}
	if parent.Kind == yaml.SequenceNode {
		index, err := strconv.Atoi(step)
		switch {
		case step == "+":
			return -1, nil
		case err != nil || index < 0 || index > len(parent.Content):
			return -1, fmt.Errorf("the list has no entry %s; count from 0", spelling.Quote(step))
		case index == len(parent.Content):
			return -1, nil
		}
		return index, nil
	}
	merges := false
	for i := 0; i+1 < len(parent.Content); i += 2 {
		if spelling.Fold(parent.Content[i].Value) == spelling.Fold(step) {
			return i + 1, nil
		}
		merges = merges || parent.Content[i].Tag == "!!merge"
	}
	if merges {
		return -1, errShared
	}
	return -1, nil
}

func put(parent *yaml.Node, steps []string, value *yaml.Node) error {
	if parent.Tag == "!!null" && parent.Anchor == "" {
		parent.Kind, parent.Tag, parent.Value, parent.Style = yaml.MappingNode, "", "", yaml.FlowStyle
		if _, err := strconv.Atoi(steps[0]); err == nil || steps[0] == "+" {
			parent.Kind, parent.Style = yaml.SequenceNode, 0
		}
	}
	if parent.Kind == yaml.ScalarNode {
		return fmt.Errorf("%s is a single value and has no keys; set it as a whole", spelling.Quote(parent.Value))
	}
	index, err := find(parent, steps[0])
	if err != nil {
		return err
	}
	if index < 0 {
		index = add(parent, steps[0])
	}
	child := parent.Content[index]
	if len(steps) > 1 {
		return put(child, steps[1:], value)
	}
	if hasAnchor(child) {
		return errShared
	}
	value.HeadComment, value.LineComment, value.FootComment = child.HeadComment, child.LineComment, child.FootComment
	parent.Content[index] = value
	return nil
}

// add appends an empty value, and returns its index.
func add(parent *yaml.Node, step string) int {
	if parent.Kind == yaml.MappingNode {
		parent.Content = append(parent.Content, word(step))
	} else if len(parent.Content) == 0 {
		parent.Style = 0 // each entry gets a line
	}
	parent.Content = append(parent.Content, &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null"})
	return len(parent.Content) - 1
}

// remove also removes the keys that are left with nothing under them.
func remove(parent *yaml.Node, steps []string) error {
	index, err := find(parent, steps[0])
	if index < 0 {
		return err
	}
	child := parent.Content[index]
	if len(steps) > 1 {
		hadContent := len(child.Content) > 0
		if err := remove(child, steps[1:]); err != nil {
			return err
		}
		if !hadContent || len(child.Content) > 0 || parent.Kind == yaml.SequenceNode {
			return nil
		}
	}
	if hasAnchor(child) {
		return errShared
	}
	first := index
	if parent.Kind == yaml.MappingNode {
		first--
	}
	comments := commentsOf(parent.Content[first : index+1])
	parent.Content = slices.Delete(parent.Content, first, index+1)
	switch last := len(parent.Content) - (index + 1 - first); {
	case comments == "":
	case first < len(parent.Content):
		parent.Content[first].HeadComment = joinComments(comments, parent.Content[first].HeadComment)
	case last >= 0:
		parent.Content[last].FootComment = joinComments(parent.Content[last].FootComment, comments)
	default:
		parent.FootComment = joinComments(comments, parent.FootComment)
	}
	return nil
}

// commentsOf returns those that have lines of their own, and so outlast the nodes.
func commentsOf(nodes []*yaml.Node) (comments string) {
	for _, n := range nodes {
		comments = joinComments(comments, n.HeadComment, commentsOf(n.Content), n.FootComment)
	}
	return comments
}

func joinComments(comments ...string) string {
	return strings.Join(slices.DeleteFunc(comments, func(c string) bool { return strings.TrimSpace(c) == "" }), "\n")
}

func hasAnchor(n *yaml.Node) bool { return n.Anchor != "" || slices.ContainsFunc(n.Content, hasAnchor) }
