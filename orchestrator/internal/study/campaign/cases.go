package campaign

import (
	"slices"
	"strings"

	"gselab/switchd/config/document"
	"gselab/switchd/config/spelling"
)

// CaseAxis is the axis that the key cases forms.
const CaseAxis = "case"

// readCases returns the settings of each case, or one case without any. A case changes several keys at once, which a swept value cannot.
func (c *Campaign) readCases() [][]Setting {
	const example = "{small: {topology.leaves: 4, traffic.mix.size: 1MB}, large: {topology.leaves: 32}}"
	node := c.File.Cases.Node
	if node.IsEmpty() {
		return [][]Setting{nil}
	}
	entries := node.Entries()
	if len(entries) == 0 || len(entries) > MaxPoints {
		node.Problemf("this must hold from 1 to %d names, each with keys of the lab, as in %s", MaxPoints, example)
		return [][]Setting{nil}
	}
	var cases [][]Setting
	for _, entry := range entries {
		if strings.TrimSpace(entry.Key()) == "" {
			entry.Problemf("give the case a name, as in %s", example)
		}
		settings := []Setting{{Key: CaseAxis, Label: entry.Key(), LabelOnly: true}}
		for _, key := range labKeys(entry, "{topology.leaves: 4}") {
			if c.sweeps(key.Key()) {
				key.Problemf("the sweep sets this too, and would override the case; keep one")
			}
			settings = append(settings, Setting{Key: key.Key(), Value: key.YAML(), At: key, Hidden: true})
		}
		cases = append(cases, settings)
	}
	return cases
}

// sweeps says that the sweep has a key, or the section that holds it.
func (c *Campaign) sweeps(key string) bool {
	return slices.ContainsFunc(c.File.Sweep.Node.Entries(), func(swept *document.Node) bool {
		return strings.HasPrefix(spelling.Fold(key)+".", spelling.Fold(swept.Key())+".")
	})
}
