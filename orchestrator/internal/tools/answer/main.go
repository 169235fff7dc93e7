// Answer runs the campaigns answer-*, and writes from their results the page of
// findings, its figure, and the headline that the README and the guide repeat.
//
// cases.go names the cases, and measure.go has gselab run them. verdict.go
// compares the schemes. prose.go, tables.go and figure.go say what was found,
// and page.md.tmpl puts that in order.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// The files that are written, from the root of the repository.
const (
	pageFile   = "docs/reference/answer.md"
	figureFile = "docs/reference/answer.svg"
	readmeFile = "README.md"
	guideFile  = "docs/findings.md"
)

// The headline stands between these, in the page, the README and the guide.
const (
	beginMarker = "<!-- answer -->"
	endMarker   = "<!-- /answer -->"
)

func main() {
	r := runner{progress: os.Stderr}
	root := flag.String("root", ".", "the `folder` that has README.md and docs")
	flag.StringVar(&r.gselab, "gselab", "bin/gselab", "the `program` that makes the runs")
	flag.StringVar(&r.store, "store", "results/answer", "keep the runs in this `folder`, and go on from those it has")
	flag.UintVar(&r.trials, "trials", 0, "trials of each scheme in each case (default: the campaigns' own)")
	flag.UintVar(&r.seeds, "seeds", 0, "seeds of each comparison, at least 2 (default: the campaigns' own)")
	flag.Parse()
	if flag.NArg() > 0 || r.seeds == 1 {
		flag.Usage()
		os.Exit(2)
	}
	if err := generate(*root, &r, studies); err != nil {
		fmt.Fprintln(os.Stderr, "answer:", err)
		os.Exit(1)
	}
	fmt.Println("Wrote", pageFile+",", figureFile, "and the headline of", readmeFile, "and", guideFile)
}

// generate writes nothing until all is measured.
func generate(root string, r *runner, studies []study) error {
	if _, err := headlined(root, ""); err != nil {
		return err
	}
	var all findings
	for _, s := range studies {
		found, err := r.measure(s)
		if err != nil {
			return err
		}
		all = append(all, found...)
	}
	page, err := all.page()
	if err != nil {
		return err
	}
	// These files are read anew, since they may have been edited in these minutes.
	texts, err := headlined(root, all.Headline())
	if err != nil {
		return err
	}
	texts[pageFile] = page
	texts[figureFile] = all.figure()
	for file, text := range texts {
		err = errors.Join(err, os.WriteFile(filepath.Join(root, file), []byte(text), 0o666))
	}
	return err
}

// headlined returns the new text of each file that repeats the headline.
func headlined(root, headline string) (map[string]string, error) {
	texts := map[string]string{}
	for _, file := range []string{readmeFile, guideFile} {
		text, err := withHeadline(filepath.Join(root, file), headline)
		if err != nil {
			return nil, err
		}
		texts[file] = text
	}
	return texts, nil
}

// withHeadline returns a file's text with headline between its markers.
func withHeadline(path, headline string) (string, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return "", fmt.Errorf("%w; run this from the root of the repository", err)
	}
	before, rest, _ := strings.Cut(string(text), beginMarker)
	_, after, found := strings.Cut(rest, endMarker)
	if !found {
		return "", fmt.Errorf("%s has no place for the headline; add the lines %s and %s", path, beginMarker, endMarker)
	}
	return before + beginMarker + "\n" + headline + "\n" + endMarker + after, nil
}
