package manual

import (
	"encoding/json"
	"go/format"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"gselab/orchestrator/internal/tools/testkit"
)

// changeSource takes a new Go file or a diff from the page. The checkout stays as it is.
func (r *reader) changeSource(t *testing.T, name string, b block) {
	if name == "" {
		t.Fatalf("line %d: the paragraph before code must end with the name of its file", b.line)
	}
	path, text := filepath.Join(r.root, name), b.text
	if b.language == "diff" {
		if text = r.source[path]; text == "" {
			text = read(t, path)
		}
		for hunk := range strings.SplitSeq(b.text, "@@\n") {
			text = patch(t, text, hunk)
		}
	}
	formatted, err := format.Source([]byte(text))
	testkit.Must(t, err)
	r.source[path] = string(formatted)
}

// patch applies one hunk, whose old lines must stand in text once, however they are aligned.
func patch(t *testing.T, text, hunk string) string {
	var old, replacement string
	for line := range strings.Lines(hunk) {
		if line[0] != '+' {
			old += `[ \t]*` + strings.Join(strings.Fields(regexp.QuoteMeta(line[1:])), `[ \t]+`) + `\n`
		}
		if line[0] != '-' {
			replacement += line[1:]
		}
	}
	places := regexp.MustCompile("(?m)^"+old).FindAllStringIndex(text, -1)
	if len(places) != 1 {
		t.Fatalf("this fits %d places:\n%s", len(places), hunk)
	}
	return text[:places[0][0]] + replacement + text[places[0][1]:]
}

// rebuild gives the reader a gselab with the page's changes, if there are any.
func (r *reader) rebuild(t *testing.T) {
	if len(r.source) == 0 {
		return
	}
	dir, replace := t.TempDir(), map[string]string{}
	for path, text := range r.source {
		replace[path] = filepath.Join(dir, strconv.Itoa(len(replace))+".go")
		testkit.Must(t, os.WriteFile(replace[path], []byte(text), 0o644))
	}
	overlay, err := json.Marshal(map[string]any{"Replace": replace})
	testkit.Must(t, err)
	testkit.Must(t, os.WriteFile(filepath.Join(dir, "overlay.json"), overlay, 0o644))
	bin := filepath.Join(r.dir, "bin")
	testkit.Must(t, os.RemoveAll(bin))
	testkit.Must(t, r.build("-overlay", filepath.Join(dir, "overlay.json"), "-o", bin+"/", "./orchestrator/cmd/gselab"))
}
