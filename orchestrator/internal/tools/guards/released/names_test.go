package released

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gselab/orchestrator/internal/tools/testkit"
)

func (tr *tree) keepsTheNames(t *testing.T) {
	names := tr.names(t, servedMetrics(t))
	for line := range strings.Lines(read(t, namesFile)) {
		if name := strings.TrimSpace(line); !slices.Contains(names, name) {
			t.Errorf("%s is gone", name)
		}
	}
}

// names returns all that a user may have typed into a script, a file or a query. Each begins with what it is.
func (tr *tree) names(t *testing.T, metrics []string) []string {
	names := tr.commands(t, nil)
	for _, file := range []string{"lab", "campaign"} {
		var s schema
		testkit.Must(t, json.Unmarshal([]byte(tr.gselab(t, "export", "schema", file)), &s))
		names = append(names, s.keys("key "+file)...)
	}
	names = append(names, prefixed("scheme ", tr.listed(t, "schemes"))...)
	names = append(names, prefixed("built-in ", tr.listed(t, "labs"))...)
	names = append(names, prefixed("metric ", metrics)...)
	names = append(names, prefixed("rule ", matches(ruleName, read(t, tr.root, "dashboards", "gselab.rules.yml")))...)
	slices.Sort(names)
	return slices.Compact(names)
}

var (
	subcommand = regexp.MustCompile(`(?m)^([a-z][\w-]*)\t`)
	longFlag   = regexp.MustCompile(`(?m)^  (?:-\w,|   ) (--[\w-]+)`)
	shortFlag  = regexp.MustCompile(`(?m)^  (-\w, --[\w-]+)`)
	listedName = regexp.MustCompile(`(?m)^([a-z][\w-]*)  `)
	ruleName   = regexp.MustCompile(`(?m)- (?:record|alert): (\S+)`)
)

// commands returns a command, the flags in its help, and the same for those below it, which completion lists.
func (tr *tree) commands(t *testing.T, path []string) []string {
	command := strings.Join(append([]string{"gselab"}, path...), " ")
	help := tr.gselab(t, slices.Concat([]string{"help"}, path)...)
	names := prefixed("flag "+command+" ", append(matches(longFlag, help), matches(shortFlag, help)...))
	for _, below := range matches(subcommand, tr.gselab(t, slices.Concat([]string{"__complete", "help"}, path, []string{""})...)) {
		names = append(names, tr.commands(t, append(slices.Clip(path), below))...)
	}
	return append(names, "command "+command)
}

// listed returns the first column of a command's table.
func (tr *tree) listed(t *testing.T, command string) []string {
	return matches(listedName, tr.gselab(t, command))
}

// schema is the part of a JSON Schema that names things.
type schema struct {
	Properties map[string]schema
	Items      *schema
	Enum       []any
}

// keys returns the path of each key below path, and each keyword that it takes, such as a mechanism.
func (s schema) keys(path string) (keys []string) {
	for _, keyword := range s.Enum {
		keys = append(keys, fmt.Sprint(path, ": ", keyword))
	}
	if s.Items != nil {
		keys = append(keys, s.Items.keys(path)...)
	}
	for key, inner := range s.Properties {
		keys = append(keys, path+"."+key)
		if !inheritsKeys(path + "." + key) {
			keys = append(keys, inner.keys(path+"."+key)...)
		}
	}
	return keys
}

// inheritsKeys says whether a campaign's key takes those of a lab, which need not be listed twice.
func inheritsKeys(path string) bool {
	return path == "key campaign.lab" || path == "key campaign.schemes"
}

func matches(pattern *regexp.Regexp, text string) (found []string) {
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

func prefixed(prefix string, names []string) (all []string) {
	for _, name := range names {
		all = append(all, prefix+name)
	}
	return all
}
