package difference

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/view/report"
	"gselab/switchd/config/spelling"
)

const (
	mostSettings = 60
	longestValue = 300
)

// Setting is something that the runs were given differently. Before or After is empty if that run had none.
type Setting struct {
	Key, Before, After string
}

func (c *Comparison) addSettings() {
	r := c.runs
	was, now := &r.folders[first], &r.folders[second]
	for _, change := range r.changes {
		c.Settings = append(c.Settings, Setting{change.Key, clipped(change.Before), clipped(change.After)})
	}
	besides := changedInputs(was, now)
	if len(r.changes) == 0 && besides == nil {
		besides = changedFacts(was, now)
	}
	besides = appendIfChanged(besides, "engine", was.Run.Engine, now.Run.Engine)
	besides = appendIfChanged(besides, "--fast", strconv.FormatBool(was.Run.Approximate), strconv.FormatBool(now.Run.Approximate))
	besides = appendIfChanged(besides, "gselab", was.Run.Version, now.Run.Version)
	c.Settings = append(c.Settings, besides...)

	switch {
	case len(r.changes) > 0:
		c.Edit = Line(r.changes)
	case len(besides) > 0:
		var keys []string
		for _, s := range besides {
			keys = append(keys, s.Key)
		}
		c.Edit = "the runs differ in " + spelling.And(keys)
	}
	switch {
	case r.labProblems != nil:
		c.SettingsNote = "Only the outline of the labs is compared, since " + spelling.And(r.labProblems) + "."
	case len(c.Settings) == 0:
		c.SettingsNote = "The runs have the same settings."
	case len(c.Settings) > mostSettings:
		c.SettingsNote = fmt.Sprintf("These are the first %d of %s.", mostSettings, spelling.Count(len(c.Settings), "change"))
		c.Settings = c.Settings[:mostSettings]
	}
}

func clipped(value string) string {
	if runes := []rune(value); len(runes) > longestValue {
		return string(runes[:longestValue]) + "…"
	}
	return unquoted(value)
}

func appendIfChanged(settings []Setting, key, before, after string) []Setting {
	if before == after {
		return settings
	}
	return append(settings, Setting{key, before, after})
}

// changedInputs finds the files of flows or topology that both labs name alike, but that differ.
func changedInputs(was, now *folder) (changed []Setting) {
	for _, name := range now.Run.Files {
		if !strings.HasPrefix(name, "input.") || !filepath.IsLocal(name) || !slices.Contains(was.Run.Files, name) {
			continue
		}
		before, errBefore := os.ReadFile(filepath.Join(was.Dir, name))
		after, errAfter := os.ReadFile(filepath.Join(now.Dir, name))
		if errBefore == nil && errAfter == nil && !bytes.Equal(before, after) {
			other := "other content, " + spelling.Count(len(after), "byte")
			changed = append(changed, Setting{name, spelling.Count(len(before), "byte"), other})
		}
	}
	return changed
}

// changedFacts is what the result files alone say of the two labs.
func changedFacts(was, now *folder) (changed []Setting) {
	outline := func(f *results.Folder) map[string]string {
		facts := map[string]string{"seed": fmt.Sprint(f.Run.Seed), "schemes": strings.Join(f.Run.Schemes, ", ")}
		for _, fact := range report.Setup(f) {
			facts[strings.ToLower(fact.Label)] = strings.Join(fact.Lines, "; ")
		}
		return facts
	}
	before, after := outline(was.Folder), outline(now.Folder)
	for _, key := range []string{"seed", "topology", "schemes", "traffic", "faults"} {
		changed = appendIfChanged(changed, key, before[key], after[key])
	}
	return changed
}
