package document

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gselab/switchd/config/spelling"
)

// longestRepeated is the longest value that a message about it repeats.
const longestRepeated = 40

// Set applies the flag --set KEY=VALUE. KEY is a path with dots, in which a
// list's entry goes by its name or its index; the index after the last adds
// one. VALUE is YAML and replaces what was there; an empty one removes it.
func (n *Node) Set(assignment string) { n.SetAs(assignment, "") }

// SetAs is Set for an assignment that the user gave in another way, which messages call source unless that is empty.
func (n *Node) SetAs(assignment, source string) {
	path, text, ok := strings.Cut(assignment, "=")
	key := fmt.Sprintf("--set %.100s", path)
	whole := key
	if ok && len(text) <= longestRepeated && !strings.Contains(text, "\n") {
		whole += "=" + text
	}
	flag := n.Flag(cmp.Or(source, whole))
	steps := strings.Split(strings.NewReplacer("[", ".", "]", "").Replace(path), ".")
	if !ok || path == "" || len(steps) > maxDepth {
		flag.Problemf("write KEY=VALUE, such as switch.buffer=16MiB")
		return
	}
	value := n.Flag(cmp.Or(source, key))
	value.place.inner = true
	if err := value.parse(text); err != nil {
		flag.Problemf("%s", strings.TrimPrefix(err.Error(), value.place.source+": "))
		return
	}
	for _, step := range steps {
		next, err := n.enter(strings.TrimSpace(step), flag.place)
		if err != nil {
			flag.Problemf("%v", err)
			return
		}
		n = next
	}
	if value.kind == null && n.kind == null && n.place == flag.place {
		flag.Problemf("the key is not there to remove; check its spelling, or give a value")
	}
	n.kind, n.text, n.children, n.place = value.kind, value.text, value.children, flag.place
	for _, child := range n.children {
		child.parent = n
	}
	if n.kind == null {
		n.parent.children = slices.DeleteFunc(n.parent.children, func(sibling *Node) bool { return sibling == n })
	}
}

// enter returns the child that step names, and makes it if need be.
func (n *Node) enter(step string, at place) (*Node, error) {
	index, err := strconv.Atoi(step)
	isIndex := err == nil
	switch {
	case n.kind == list, n.kind == null && isIndex:
		n.kind = list
		if !isIndex {
			return n.entryNamed(step)
		}
		if index < 0 || index > len(n.children) {
			return nil, fmt.Errorf("%s has no entry %d; count from 0, and use %d to add one", n.path(), index, len(n.children))
		}
		if index == len(n.children) {
			n.add("", at)
		}
		return n.children[index], nil
	case n.kind == scalar && n.parent != nil:
		name := n.add("name", n.place)
		name.kind, name.text, name.wasPlain, n.text = scalar, n.text, true, ""
	case n.kind == scalar:
		return nil, fmt.Errorf("%s is a single value and has no keys; set it as a whole", n.path())
	}
	n.kind = mapping
	if child := n.Child(step); child != nil {
		return child, nil
	}
	return n.add(step, at), nil
}

func (n *Node) entryNamed(name string) (*Node, error) {
	var names []string
	for _, item := range n.children {
		if spelling.Fold(item.Name()) == spelling.Fold(name) {
			return item, nil
		}
		if item.Name() != "" {
			names = append(names, item.Name())
		}
	}
	if len(names) == 0 {
		return nil, fmt.Errorf("no entry of %s has a name; use an index, counted from 0", n.path())
	}
	return nil, spelling.Unknown("entry of "+n.path(), name, names)
}

// DefaultList returns the value of key, which it first makes a list of words if
// the file leaves it out.
func (n *Node) DefaultList(key string, words ...string) *Node {
	child := n.Child(key)
	if child == nil {
		child = n.add(key, n.place)
	}
	if child.kind == null {
		child.kind = list
		for _, word := range words {
			child.Append(word)
		}
	}
	return child
}

// Append adds a plain value to a list.
func (n *Node) Append(text string) {
	if n.kind == list {
		item := n.add("", n.place)
		item.kind, item.text = scalar, text
	}
}
