// Package document reads and writes YAML files as tagged Go structs.
//
// A file is parsed into a tree of Nodes, changed by Set, and then decoded.
// Nothing stops at the first mistake: each is noted on its node, as are those
// that the caller finds later, and Err lists them all with their lines.
//
// The tags of a field are:
//
//	yaml:"key"            its key; fields without one are left alone
//	yaml:"key,omitempty"  it is not written when it is zero
//	yaml:"key,short"      a plain value in place of the struct's mapping sets this field
//	yaml:"key,flow"       each entry of this list is written on one line
//	yaml:",inline"        the keys of this struct belong to the outer one
//	yaml:",sections"      likewise, but only those that are structs themselves
//	yaml:",zeroed"        a []string: the keys that were given as zero, which are written too
//	yaml:"-"              on a type with Keys, Get and Set, such as device.AddedSettings: its sections belong to the outer struct
//	min:"1us" max:"1s"    bounds, written as the value is
//	oneof:"a b c"         the words that a string may be
//	auto:"true"           zero may be given as the word auto, and is written so
//	help:"A sentence."    what it means
package document

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"gselab/switchd/config/spelling"
)

type kind uint8

const (
	null kind = iota
	scalar
	list
	mapping
)

// Node is a value in a document. Child, Items and Text accept a nil Node,
// which stands for a value that is not there.
type Node struct {
	kind kind
	// key is the node's key, if its parent is a mapping.
	key      string
	text     string
	children []*Node
	parent   *Node
	place    place
	// unreadable says that the value was refused, so that what follows from
	// its absence is not reported as well.
	unreadable bool
	// wasPlain says that the value was all of its parent, until Set gave that keys.
	wasPlain bool
	problems *problems
	retag    func(reflect.Type, reflect.StructTag) reflect.StructTag
}

// place is a line of a file, or a command-line flag, which has no line.
type place struct {
	source string
	line   int
	// inner says that the node lies within a flag's value, so that messages give the way to it.
	inner bool
}

func (p place) String() string {
	if p.line == 0 {
		return p.source
	}
	return p.source + ":" + strconv.Itoa(p.line)
}

// Child returns the value of a key, or nil.
func (n *Node) Child(key string) *Node {
	if n == nil || n.kind != mapping {
		return nil
	}
	folded := spelling.Fold(key)
	for _, child := range n.children {
		if spelling.Fold(child.key) == folded {
			return child
		}
	}
	return nil
}

// Items returns the entries of a list.
func (n *Node) Items() []*Node {
	if n == nil || n.kind != list {
		return nil
	}
	return n.children
}

// Text returns a plain value as it was written.
func (n *Node) Text() string {
	if n == nil {
		return ""
	}
	return n.text
}

// Name returns what a list entry is called: its name key, or its plain value.
func (n *Node) Name() string {
	if n.kind == scalar {
		return n.text
	}
	return n.Child("name").Text()
}

// Find follows a path such as "nic.payload" or "faults.0.at" as far as the
// document has it, and says whether that was to its end.
func (n *Node) Find(path string) (closest *Node, found bool) {
	for key := range strings.SplitSeq(path, ".") {
		child := n.Child(key)
		if index, err := strconv.Atoi(key); err == nil && index >= 0 && index < len(n.Items()) {
			child = n.children[index]
		}
		if child == nil {
			return n, path == ""
		}
		n = child
	}
	return n, true
}

// At returns the node at which to report a problem with path.
func (n *Node) At(path string) *Node {
	closest, _ := n.Find(path)
	return closest
}

// Readable says that neither n nor anything in it was refused by Decode.
func (n *Node) Readable() bool {
	return n == nil || !n.unreadable && !slices.ContainsFunc(n.children, func(child *Node) bool { return !child.Readable() })
}

// FromFlag says that n's value came from Set, not from the file.
func (n *Node) FromFlag() bool { return n.place.line == 0 }

// Flag returns a node at which to report problems with a command-line flag.
func (n *Node) Flag(flag string) *Node {
	return &Node{place: place{source: flag}, problems: n.problems}
}

// path names n as Set does, for a message.
func (n *Node) path() string {
	if n.parent == nil {
		return ""
	}
	return strings.TrimPrefix(n.parent.path()+"."+n.step(), ".")
}

// innerPath continues the key of a flag down to n. Each step begins with a dot.
func (n *Node) innerPath() string {
	if !n.place.inner || n.parent == nil {
		return ""
	}
	return n.parent.innerPath() + "." + n.step()
}

// step names n within its parent.
func (n *Node) step() string {
	step := n.key
	if n.parent.kind == list {
		if step = n.Name(); !isPlainWord(step) || !unicode.IsLetter(rune(step[0])) {
			step = strconv.Itoa(slices.Index(n.parent.children, n))
		}
	} else if !isPlainWord(step) {
		step = spelling.Quote(step)
	}
	return step
}

func isPlainWord(text string) bool {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
	return text != "" && len(text) <= 64 && strings.Trim(text, allowed) == ""
}

// Describe puts n's file, line and key before a message.
func (n *Node) Describe(message string) string {
	if path := n.path(); path != "" && n.place.line > 0 {
		return fmt.Sprintf("%s: %s: %s", n.place, path, message)
	}
	return fmt.Sprintf("%s%s: %s", n.place, n.innerPath(), message)
}

// mostProblems bounds the work and the output for a file of another kind.
const mostProblems = 200

type problem struct {
	line int
	text string
}

type problems struct {
	found   []problem
	tooMany bool
}

// Problemf notes a problem with n, unless its value was refused already.
func (n *Node) Problemf(format string, args ...any) {
	all := n.problems
	if n.unreadable || all.tooMany {
		return
	}
	found := problem{n.place.line, n.Describe(fmt.Sprintf(format, args...))}
	switch {
	case slices.Contains(all.found, found):
	case len(all.found) == mostProblems:
		all.tooMany = true
	default:
		all.found = append(all.found, found)
	}
}

func (n *Node) refuse(format string, args ...any) {
	n.Problemf(format, args...)
	n.unreadable = true
}

// Err returns the problems of n's whole document, one to a line, or nil.
func (n *Node) Err() error {
	all := n.problems
	if len(all.found) == 0 {
		return nil
	}
	slices.SortStableFunc(all.found, func(a, b problem) int { return cmp.Compare(a.line, b.line) })
	var lines []string
	for _, p := range all.found {
		lines = append(lines, p.text)
	}
	if all.tooMany {
		lines = append(lines, fmt.Sprintf("there are more than these %d problems; mend them to see the rest", mostProblems))
	}
	return errors.New(strings.Join(lines, "\n"))
}
