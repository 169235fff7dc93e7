// Answer runs the campaigns in labs/answer, and writes from their results the answer's page,
// its figure, and the headline that the README repeats.
//
// questions.go reads what the guide asks, and measure.go has gselab (runner.go) run it all.
// verdict.go judges a pair of schemes, and reason.go says why they differ. guide.go, tables.go
// and figure.go put that into words and a picture, and page.md.tmpl puts them in order.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
)

// The files that are read and written, from the root of the repository.
const (
	labsFolder = "labs/answer"
	pageFile   = "docs/reference/answer.md"
	figureFile = "docs/reference/answer.svg"
	readmeFile = "README.md"
)

// The README's headline stands between these.
const (
	beginMarker = "<!-- answer -->"
	endMarker   = "<!-- /answer -->"
)

func main() {
	r := runner{progress: os.Stderr}
	root := flag.String("root", ".", "the `folder` that has README.md, docs and labs")
	store := flag.String("store", "results/answer", "keep the runs in this `folder`, and go on from those it has")
	flag.StringVar(&r.gselab, "gselab", "bin/gselab", "the `program` that makes the runs")
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "usage: answer [flags] [-- FLAGS OF gselab campaign]")
		flag.PrintDefaults()
	}
	flag.Parse()
	r.flags = flag.Args()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := generate(ctx, *root, *store, &r)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "answer:", err)
		os.Exit(1)
	}
	fmt.Printf("Wrote %s, %s and the headline of %s.\nEach campaign's report is under %s.\n", pageFile, figureFile, readmeFile, r.dir)
}

// generate writes nothing until all is measured.
func generate(ctx context.Context, root, store string, r *runner) error {
	readme := filepath.Join(root, readmeFile)
	if _, err := withHeadline(readme, ""); err != nil {
		return err
	}
	if err := r.open(filepath.Join(root, labsFolder), store); err != nil {
		return err
	}
	a, err := measure(ctx, r)
	if err != nil {
		return err
	}
	page, err := a.page()
	if err != nil {
		return err
	}
	// The README is read anew, since it may have been edited meanwhile.
	headlined, err := withHeadline(readme, a.headline())
	if err != nil {
		return err
	}
	for file, text := range map[string]string{pageFile: page, figureFile: a.figure(), readmeFile: headlined} {
		err = errors.Join(err, os.WriteFile(filepath.Join(root, file), []byte(text), 0o666))
	}
	return err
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
