// Validation runs, through gselab's command line, experiments that others have run elsewhere, and rewrites the
// tables of the page that compares the results. It fails if a figure is outside its tolerance.
package main

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
)

// measurements are keyed by the comment that stands above each table in the page. One that returns misses also returns its table.
type measurements map[string]func() (table, error)

var tables = measurements{
	"hardware all-reduce":      func() (table, error) { return ringTable(ringCases) },
	"hardware DeepEP":          func() (table, error) { return deepEPTable(deepEPCases) },
	"hardware Meta incast":     func() (table, error) { return metaTable(metaCases) },
	"hardware MRC permutation": func() (table, error) { return mrcPermutationTable(mrcPermutations) },
	"hardware MRC victim":      func() (table, error) { return mrcVictimTable(mrcVictims) },
	"ns-3 incast":              func() (table, error) { return ns3IncastTable(ns3Incasts) },
	"ns-3 victim":              ns3VictimTable,
	"ns-3 controllers incast":  func() (table, error) { return controllerIncastTable(controllerIncasts) },
	"ns-3 controllers victim":  controllerVictimTable,
	"ns-3 web search":          webSearchTable,
	"paper unfairness":         unfairnessTable,
	"paper victim":             paperVictimTable,
	"paper incast":             paperIncastTable,
	"uet incasts":              func() (table, error) { return uetTable(uetIncasts) },
	"uet permutations":         func() (table, error) { return uetTable(uetPermutations) },
	"uet slowed links":         func() (table, error) { return uetTable(uetSlowed) },
}

func main() {
	if len(os.Args) < 2 {
		fmt.Fprintln(os.Stderr, "usage: validation docs/reference/validation.md [the start of a table's name]...")
		os.Exit(2)
	}
	chosen, err := tables.named(os.Args[2:])
	if err == nil {
		err = chosen.rewrite(os.Args[1])
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "validation:", err)
		os.Exit(1)
	}
}

func (m measurements) names() []string { return slices.Sorted(maps.Keys(m)) }

// named returns those whose names start with one of these, or with none all.
func (m measurements) named(starts []string) (measurements, error) {
	if len(starts) == 0 {
		return m, nil
	}
	chosen := measurements{}
	for _, start := range starts {
		names := slices.DeleteFunc(m.names(), func(name string) bool { return !strings.HasPrefix(name, start) })
		if len(names) == 0 {
			return nil, fmt.Errorf("no table's name starts with %q; there are %s", start, strings.Join(m.names(), ", "))
		}
		for _, name := range names {
			chosen[name] = m[name]
		}
	}
	return chosen, nil
}

func marker(name string) string { return "<!-- make validation: " + name + " -->\n" }

// read returns the page, if it has a place for every table.
func (m measurements) read(path string) (string, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	page := strings.ReplaceAll(string(text), "\r\n", "\n")
	for _, name := range m.names() {
		if !strings.Contains(page, marker(name)) {
			return "", fmt.Errorf("the page has no line %q; add it where that table belongs", strings.TrimSpace(marker(name)))
		}
	}
	return page, nil
}

// rewrite measures the page's tables anew.
func (m measurements) rewrite(path string) error {
	page, err := m.read(path)
	if err != nil {
		return err
	}
	var all misses
	for _, name := range m.names() {
		measured, err := m[name]()
		var missed misses
		if err != nil && !errors.As(err, &missed) {
			return err
		}
		for _, miss := range missed {
			all = append(all, name+": "+miss)
		}
		place := regexp.MustCompile(regexp.QuoteMeta(marker(name)) + `(\|.*\n)*`)
		page = place.ReplaceAllLiteralString(page, marker(name)+measured.markdown())
	}
	return errors.Join(os.WriteFile(path, []byte(page), 0o666), all.err())
}
