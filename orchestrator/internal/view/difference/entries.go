package difference

import (
	"slices"
	"strconv"
	"strings"

	"gselab/switchd/config/document"
)

const unpaired = -1

// pairing says which entries of two lists are the same entry.
type pairing struct {
	// later has the index in the second list of each entry of the first, and earlier the reverse.
	later, earlier []int
}

// pair tries each way of telling entries apart on those that the ways before it left over. An empty identity matches nothing.
func pair[E any](was, now []E, identities ...func(E) string) pairing {
	p := pairing{slices.Repeat([]int{unpaired}, len(was)), slices.Repeat([]int{unpaired}, len(now))}
	for _, identity := range identities {
		waiting := map[string][]int{}
		for j, entry := range now {
			if p.earlier[j] == unpaired {
				id := identity(entry)
				waiting[id] = append(waiting[id], j)
			}
		}
		delete(waiting, "")
		for i, entry := range was {
			if p.later[i] != unpaired {
				continue
			}
			if id := identity(entry); len(waiting[id]) > 0 {
				j := waiting[id][0]
				waiting[id] = waiting[id][1:]
				p.later[i], p.earlier[j] = j, i
			}
		}
	}
	return p
}

func (p pairing) isReordered() bool {
	return !slices.IsSorted(slices.DeleteFunc(slices.Clone(p.later), func(j int) bool { return j == unpaired }))
}

// compareEntries lists what was changed, added and removed, in an order in which each index is still right when its turn comes.
func compareEntries(list string, was, now []*document.Node) (changes []Change) {
	p := pair(was, now, identitiesIn(list)...)
	for i, j := range p.later {
		if j != unpaired {
			changes = append(changes, compareValues(entryKey(list, was[i], i), was[i], now[j])...)
		}
	}
	end := len(was)
	for j, i := range p.earlier {
		if i == unpaired {
			changes = append(changes, Change{Key: entryKey(list, now[j], end), After: valueOf(now[j])})
			end++
		}
	}
	for i, j := range slices.Backward(p.later) {
		if j == unpaired {
			changes = append(changes, Change{Key: entryKey(list, was[i], i), Before: valueOf(was[i])})
		}
	}
	if p.isReordered() {
		changes = append(changes, Change{list, listOf(was, valueOf), listOf(now, valueOf)})
	}
	return changes
}

func identitiesIn(list string) []func(*document.Node) string {
	switch list {
	case "traffic":
		return []func(*document.Node) string{(*document.Node).Name, allBut("name")}
	case "faults":
		return []func(*document.Node) string{valueOf, only("kind", "link", "node"), allBut("link", "node", "from"), only("link", "node")}
	case "topology.links", "topology.overrides":
		return []func(*document.Node) string{valueOf, only("link", "node")}
	case "expect":
		return []func(*document.Node) string{valueOf}
	}
	return []func(*document.Node) string{valueOf, func(*document.Node) string { return "the next that is left" }}
}

func only(keys ...string) func(*document.Node) string {
	return func(entry *document.Node) string {
		return textOf(entry, func(key string) bool { return slices.Contains(keys, key) })
	}
}

func allBut(keys ...string) func(*document.Node) string {
	return func(entry *document.Node) string {
		return textOf(entry, func(key string) bool { return !slices.Contains(keys, key) })
	}
}

func textOf(entry *document.Node, wanted func(key string) bool) string {
	// A link without keys of its own is written as its name alone.
	if entry.IsPlain() {
		return "link: " + valueOf(entry)
	}
	var parts []string
	for _, value := range entry.Entries() {
		if wanted(value.Key()) {
			parts = append(parts, value.Key()+": "+valueOf(value))
		}
	}
	return strings.Join(parts, ", ")
}

func entryKey(list string, entry *document.Node, index int) string {
	if name := entry.Name(); name != "" && !strings.ContainsAny(name, ". =[") {
		return list + "." + name
	}
	return list + "." + strconv.Itoa(index)
}

func listOf[E any](entries []E, text func(E) string) string {
	texts := make([]string, len(entries))
	for i, entry := range entries {
		texts[i] = text(entry)
	}
	return "[" + strings.Join(texts, ", ") + "]"
}
