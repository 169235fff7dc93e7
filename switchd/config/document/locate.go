package document

import (
	"slices"
	"strconv"
	"strings"

	"gselab/switchd/config/spelling"
)

// Located is a message with its place in a file, for a form to show it there.
type Located struct {
	// Line is zero if the message names none.
	Line int `json:"line,omitempty"`
	// Path is as in Edit, with its keys folded. It is empty if no one key is meant.
	Path    string `json:"path,omitempty"`
	Message string `json:"message"`
}

// Locate undoes Describe for the file called source. root is nil if that file could not be parsed.
func Locate(source string, root *Node, described string) Located {
	rest, named := strings.CutPrefix(described, source+":")
	number, message, _ := strings.Cut(rest, ": ")
	line, err := strconv.Atoi(number)
	if !named || err != nil {
		return Located{Message: described}
	}
	path, after, hasPath := strings.Cut(message, ": ")
	if !hasPath || root == nil {
		return Located{Line: line, Message: message}
	}
	var steps []string
	n := root
	for step := range strings.SplitSeq(path, ".") {
		index := n.indexOf(step, line)
		if index < 0 {
			return Located{Line: line, Message: message}
		}
		if n.kind == list {
			step = strconv.Itoa(index)
		}
		steps = append(steps, spelling.Fold(step))
		n = n.children[index]
	}
	return Located{Line: line, Path: strings.Join(steps, "."), Message: after}
}

// indexOf finds the child that a step of a message names, or returns -1. Entries with one name differ in their lines.
func (n *Node) indexOf(step string, line int) int {
	if n.kind != list {
		return slices.Index(n.children, n.Child(step))
	}
	if index, err := strconv.Atoi(step); err == nil && index >= 0 && index < len(n.children) {
		return index
	}
	found := -1
	for index, child := range n.children {
		if child.Name() == step && (found < 0 || child.place.line <= line) {
			found = index
		}
	}
	return found
}

// Tree returns n as maps with folded keys, slices and strings, for JSON.
func (n *Node) Tree() any {
	switch {
	case n.IsEmpty():
		return nil
	case n.kind == scalar:
		return n.text
	case n.kind == list:
		items := make([]any, len(n.children))
		for i, child := range n.children {
			items[i] = child.Tree()
		}
		return items
	}
	entries := map[string]any{}
	for _, child := range n.children {
		entries[spelling.Fold(child.key)] = child.Tree()
	}
	return entries
}
