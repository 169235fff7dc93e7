package manual

import (
	"encoding/xml"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gselab/orchestrator/internal/tools/testkit"
)

var (
	link        = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	punctuation = regexp.MustCompile(`[^\pL\pN _-]`)
	// pageName matches a path from the root or from a test's folder, and not one within a URL.
	pageName = regexp.MustCompile(`(?:[^\w/]|\.\./)(docs/[\w/-]+\.\w+)`)
)

// anchors returns the names that GitHub gives to p's headings.
func (p page) anchors() (names []string) {
	for _, found := range heading.FindAllStringSubmatch(p.prose, -1) {
		names = append(names, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(found[1]), ""), " ", "-"))
	}
	return names
}

// A target is where a link or a picture leads. Its file is relative to the checkout.
type target struct{ file, anchor string }

// targets returns those of p's links and pictures that stay within the checkout.
func (p page) targets() (targets []target) {
	for _, found := range link.FindAllStringSubmatch(codeSpan.ReplaceAllString(p.prose, "code"), -1) {
		if strings.Contains(found[1], "://") {
			continue
		}
		file, anchor, _ := strings.Cut(found[1], "#")
		if file == "" {
			file = path.Base(p.path)
		}
		targets = append(targets, target{path.Join(path.Dir(p.path), file), anchor})
	}
	return targets
}

func exists(t *testing.T, file string) bool {
	_, err := os.Stat(checkout(t, file))
	return err == nil
}

func TestEveryLinkResolves(t *testing.T) {
	all := pages(t)
	anchors := map[string][]string{}
	for _, p := range all {
		anchors[p.path] = p.anchors()
	}
	for _, p := range all {
		for _, to := range p.targets() {
			if !exists(t, to.file) {
				t.Errorf("%s links to %s, which does not exist", p.path, to.file)
			} else if to.anchor != "" && !slices.Contains(anchors[to.file], to.anchor) {
				t.Errorf("%s links to %s#%s, but the anchors are %v", p.path, to.file, to.anchor, anchors[to.file])
			}
		}
	}
}

// A link would always lead to the first of the two.
func TestNoPageHasAHeadingTwice(t *testing.T) {
	for _, p := range pages(t) {
		anchors := p.anchors()
		for i, anchor := range anchors {
			if slices.Contains(anchors[:i], anchor) {
				t.Errorf("%s has two headings with the anchor %s", p.path, anchor)
			}
		}
	}
}

func TestEveryPictureIsShownAndWellFormed(t *testing.T) {
	shown := map[string]bool{}
	for _, p := range pages(t) {
		for _, to := range p.targets() {
			shown[to.file] = true
		}
	}
	for _, file := range filesUnder(t, guideFolder, ".svg", ".png") {
		if !shown[file] {
			t.Errorf("no page shows %s", file)
		}
		if path.Ext(file) != ".svg" {
			continue
		}
		if err := xml.Unmarshal([]byte(read(t, checkout(t, file))), new(struct{})); err != nil {
			t.Errorf("%s: %v", file, err)
		}
	}
}

// filesUnder returns the files with one of these extensions, at any depth, relative to the checkout.
func filesUnder(t *testing.T, folder string, extensions ...string) (files []string) {
	testkit.Must(t, fs.WalkDir(os.DirFS(checkout(t)), folder, func(file string, _ fs.DirEntry, err error) error {
		if slices.Contains(extensions, path.Ext(file)) {
			files = append(files, file)
		}
		return err
	}))
	return files
}

func TestEveryPageThatTheSourceNamesExists(t *testing.T) {
	files := []string{"Makefile"}
	for _, folder := range testkit.SourceFolders {
		files = append(files, filesUnder(t, folder, ".go", ".js", ".lua", ".tmpl", ".yaml")...)
	}
	for _, file := range files {
		for _, found := range pageName.FindAllStringSubmatch(read(t, checkout(t, file)), -1) {
			if !exists(t, found[1]) {
				t.Errorf("%s names %s, which does not exist", file, found[1])
			}
		}
	}
}

func TestEverySourcePathForContributorsExists(t *testing.T) {
	const file = "CONTRIBUTING.md"
	for _, span := range codeSpan.FindAllStringSubmatch(parse(file, read(t, checkout(t, file))).prose, -1) {
		folder, _, _ := strings.Cut(span[1], "/")
		if slices.Contains(testkit.SourceFolders, folder) && !exists(t, span[1]) {
			t.Errorf("%s names %s, which does not exist", file, span[1])
		}
	}
}

func TestTheContentsListEveryPage(t *testing.T) {
	contents := read(t, checkout(t, guideFolder, "README.md"))
	for _, p := range slices.Concat(pagesIn(t, guideFolder), pagesIn(t, referenceFolder)) {
		name := strings.TrimPrefix(p.path, guideFolder+"/")
		if name != "README.md" && !strings.Contains(contents, "]("+name+")") {
			t.Errorf("docs/README.md does not list %s", name)
		}
	}
}
