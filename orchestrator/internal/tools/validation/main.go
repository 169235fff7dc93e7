// Validation runs, through gselab's command line, experiments that others have
// run elsewhere, and rewrites the tables of the page that compares the results.
package main

import (
	"fmt"
	"os"
	"regexp"
	"strings"
)

// tables are keyed by the comment that stands above each in the page.
var tables = map[string]func() (table, error){
	"ns-3 incast":      ns3IncastTable,
	"ns-3 victim":      ns3VictimTable,
	"paper unfairness": unfairnessTable,
	"paper victim":     paperVictimTable,
	"paper incast":     paperIncastTable,
}

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: validation docs/reference/validation.md")
		os.Exit(2)
	}
	if err := rewrite(os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, "validation:", err)
		os.Exit(1)
	}
}

func rewrite(path string) error {
	page, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	fresh, err := refresh(string(page))
	if err != nil {
		return err
	}
	return os.WriteFile(path, []byte(fresh), 0o666)
}

// refresh returns the page with its tables measured anew.
func refresh(page string) (string, error) {
	page = strings.ReplaceAll(page, "\r\n", "\n")
	for name, measure := range tables {
		marker := "<!-- make validation: " + name + " -->\n"
		place := regexp.MustCompile(regexp.QuoteMeta(marker) + `(\|.*\n)*`)
		if !place.MatchString(page) {
			return "", fmt.Errorf("the page has no line %q; add it where that table belongs", strings.TrimSpace(marker))
		}
		measured, err := measure()
		if err != nil {
			return "", err
		}
		page = place.ReplaceAllLiteralString(page, marker+measured.markdown())
	}
	return page, nil
}
