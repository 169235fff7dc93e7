package difference

import (
	"cmp"
	"fmt"
	"strings"

	"gselab/switchd/config/document"
	"gselab/switchd/config/spelling"
)

// longestInLine is the most characters of a value in a Line.
const longestInLine = 48

// entryNouns has what an entry of each list is called.
var entryNouns = map[string]string{
	"schemes": "scheme", "traffic": "traffic", "faults": "fault", "expect": "expectation", "linux": "Linux hosts",
	"topology.links": "link", "topology.overrides": "override", "topology.tiers": "tier",
}

// Line sums changes up for a list of runs, as in "topology.spines 2 → 4, and 3 more".
func Line(changes []Change) string {
	switch len(changes) {
	case 0:
		return "nothing changed"
	case 1:
		return changes[0].phrase()
	}
	return fmt.Sprintf("%s, and %d more", changes[0].phrase(), len(changes)-1)
}

func (c Change) phrase() string {
	list, noun := c.list()
	switch {
	case entryNouns[c.Key] != "":
		return "reordered " + c.Key
	case noun != "" && c.Before == "":
		return "added " + noun + " " + shorten(entryTitle(list, c.After))
	case noun != "" && c.After == "":
		return "removed " + noun + " " + shorten(entryTitle(list, c.Before))
	case c.Before == "":
		return "set " + c.Key + " to " + shorten(unquoted(c.After))
	case c.After == "":
		return "removed " + c.Key
	}
	return c.Key + " " + shorten(unquoted(c.Before)) + " → " + shorten(unquoted(c.After))
}

// list returns the list of which the change is a whole entry, and what such an entry is called.
func (c Change) list() (key, noun string) {
	key = c.Key[:max(0, strings.LastIndex(c.Key, "."))]
	return key, entryNouns[key]
}

func parseValue(value string) *document.Node {
	root, err := document.Parse("a value", []byte("value: "+value))
	if err != nil {
		return nil
	}
	return root.Child("value")
}

func unquoted(value string) string {
	if n := parseValue(value); n.IsPlain() {
		return n.Text()
	}
	return value
}

func entryTitle(list, value string) string {
	entry := parseValue(value)
	text := func(key string) string { return entry.Child(key).Text() }
	if list != "faults" {
		return cmp.Or(entry.Text(), text("name"), text("link"), text("node"), text("hosts"), value)
	}
	at := text("at")
	if at == "" || zero.MatchString(at) {
		at = "0s"
	}
	return strings.Join(strings.Fields(text("kind")+" "+text("link")+" "+text("node")+" at "+at), " ")
}

func shorten(text string) string {
	if runes := []rune(text); len(runes) > longestInLine {
		text = string(runes[:longestInLine-1]) + "…"
	}
	return spelling.Printable(text)
}
