package difference

import (
	"cmp"
	"slices"
	"strings"

	"gselab/switchd/config/document"
)

// Change is one edit of a lab. Key is spelled as for --set, and the values are YAML on one line.
// Before is empty for what was added, and After for what was removed.
type Change struct {
	Key, Before, After string
}

// The keys of a lab file that are not sections of settings, in the order in which their changes are listed.
// The seed is first, since the places and times of random faults follow from it.
var (
	keysBeforeSettings = []string{"seed", "topology"}
	keysAfterSettings  = []string{"traffic", "faults", "linux", "mirror", "stop", "audit", "expect", "name", "description", "format"}
)

// Changes returns the edits that make one resolved lab file of another.
// An entry without a name has its index in the first lab, or if it was added, one past that list's end.
func Changes(before, after []byte) ([]Change, error) {
	was, err := document.Parse("the first lab", before)
	if err != nil {
		return nil, err
	}
	now, err := document.Parse("the second lab", after)
	if err != nil {
		return nil, err
	}
	var changes []Change
	for _, key := range keysBeforeSettings {
		changes = append(changes, compareValues(key, was.Child(key), now.Child(key))...)
	}
	changes = append(changes, compareSchemes(was, now)...)
	for _, key := range keysAfterSettings {
		changes = append(changes, compareValues(key, was.Child(key), now.Child(key))...)
	}
	return slices.DeleteFunc(changes, func(c Change) bool { return followsLink(c, was, now) || followsSchemes(c, was, now) }), nil
}

func compareValues(key string, was, now *document.Node) []Change {
	switch {
	case was.IsMapping() && now.IsMapping():
		return compareKeys(key, was, now)
	case hasEntries(key, was) || hasEntries(key, now):
		return compareEntries(key, was.Items(), now.Items())
	case valueOf(was) != valueOf(now):
		return []Change{{key, valueOf(was), valueOf(now)}}
	}
	return nil
}

func compareKeys(path string, was, now *document.Node) (changes []Change) {
	var keys []string
	for _, entry := range slices.Concat(now.Entries(), was.Entries()) {
		if !slices.Contains(keys, entry.Key()) {
			keys = append(keys, entry.Key())
		}
	}
	// An entry's other keys follow from its kind. Its name is last, since their paths have the old one.
	rank := map[string]int{"kind": -1, "pattern": -1, "name": 1}
	slices.SortStableFunc(keys, func(a, b string) int { return cmp.Compare(rank[a], rank[b]) })
	for _, key := range keys {
		changes = append(changes, compareValues(path+"."+key, was.Child(key), now.Child(key))...)
	}
	return changes
}

// hasEntries tells a list whose entries change one by one from a value such as [6, 7].
func hasEntries(key string, n *document.Node) bool {
	return key == "expect" || key == "topology.links" || slices.ContainsFunc(n.Items(), (*document.Node).IsMapping)
}

func valueOf(n *document.Node) string {
	if n.IsEmpty() {
		return ""
	}
	return n.YAML()
}

func valueAt(root *document.Node, path string) string {
	if n, found := root.Find(path); found {
		return valueOf(n)
	}
	return ""
}

// followsLink says that a key of the uplinks has only the value that it inherits, in both labs.
func followsLink(c Change, was, now *document.Node) bool {
	key, isOfUplink := strings.CutPrefix(c.Key, "topology.uplink.")
	if !isOfUplink || key == "parallel" {
		return false
	}
	inherited := func(lab *document.Node) string {
		if key == "rate" && valueAt(lab, "topology.oversubscription") != "" {
			return ""
		}
		return valueAt(lab, "topology.link."+key)
	}
	return c.Before == inherited(was) && c.After == inherited(now)
}

// followsSchemes says that an expectation came or went with a scheme that it speaks of.
func followsSchemes(c Change, was, now *document.Node) bool {
	if !strings.HasPrefix(c.Key, "expect.") {
		return false
	}
	with, without := was, now
	if c.Before == "" {
		with, without = now, was
	}
	words := strings.FieldsFunc(c.Before+c.After, func(r rune) bool { return strings.ContainsRune(` '"*=!<>`, r) })
	return slices.ContainsFunc(words, func(word string) bool {
		scheme, _, _ := strings.Cut(word, ".")
		return listsScheme(with, scheme) && !listsScheme(without, scheme)
	})
}

func listsScheme(lab *document.Node, name string) bool {
	return slices.ContainsFunc(lab.Child("schemes").Items(), func(entry *document.Node) bool { return entry.Name() == name })
}
