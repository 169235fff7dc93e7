package main

import (
	"context"
	"encoding/xml"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"gselab/orchestrator/internal/cli"
)

const projectRoot = "../../../.."

// TestMain lets the test's own program stand in for gselab.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && !strings.HasPrefix(os.Args[1], "-") {
		app := cli.App{Stdout: os.Stdout, Stderr: os.Stderr}
		os.Exit(app.Execute(context.Background(), os.Args[1:]))
	}
	os.Exit(m.Run())
}

func read(t *testing.T, root, file string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(root, file))
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

func write(t *testing.T, root, file, text string) {
	t.Helper()
	path := filepath.Join(root, file)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}

func says(t *testing.T, text string, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(text) {
			t.Errorf("%q is not in:\n%s", pattern, text)
		}
	}
}

// repository has tiny campaigns in the place of the answer's.
func repository(t *testing.T) string {
	t.Helper()
	root := t.TempDir()
	if err := os.CopyFS(filepath.Join(root, labsFolder), os.DirFS("testdata")); err != nil {
		t.Fatal(err)
	}
	write(t, root, readmeFile, "Before\n"+beginMarker+"\nStale\n"+endMarker+"\nAfter\n")
	write(t, root, pageFile, "Old")
	write(t, root, labsFolder+"/tuning/runs.csv", "Of a run by hand")
	return root
}

func TestThePageIsShortAndTheReadmeRepeatsIt(t *testing.T) {
	page := read(t, projectRoot, pageFile)
	if words := len(strings.Fields(strings.ReplaceAll(page, "|", " "))); words >= 1500 {
		t.Errorf("the page has %d words", words)
	}
	_, rest, _ := strings.Cut(read(t, projectRoot, readmeFile), beginMarker)
	headline, _, _ := strings.Cut(rest, endMarker)
	choices := regexp.MustCompile(`(?m)^- (\*\*.*?\.)(?: |$)`).FindAllStringSubmatch(headline, -1)
	if len(choices) == 0 {
		t.Error("the README has no headline")
	}
	for _, choice := range choices {
		if !strings.Contains(page, choice[1]) {
			t.Errorf("the page does not say %q; run `make answer`", choice[1])
		}
	}
}

func TestTheAnswersOwnFilesAreValid(t *testing.T) {
	r := &runner{dir: filepath.Join(projectRoot, labsFolder)}
	var comparisons []*comparison
	for name, tuning := range map[string]string{"comparison": "tuning", "sites": "sites-tuning"} {
		c, err := loadComparison(r, name, tuning)
		if err != nil {
			t.Fatal(err)
		}
		comparisons = append(comparisons, c)
	}
	guide, err := readGuide(r.path("guide.yaml"), comparisons)
	if err != nil {
		t.Fatal(err)
	}
	if err := checkSchemes(r, guide); err != nil {
		t.Error(err)
	}
}

func TestATinyRunWritesEverythingAndResumes(t *testing.T) {
	root := repository(t)
	var progress strings.Builder
	written := func() string {
		progress.Reset()
		r := &runner{gselab: os.Args[0], flags: []string{"--workers", "1"}, progress: &progress}
		if err := generate(t.Context(), root, filepath.Join(root, "store"), r); err != nil {
			t.Fatal(err, progress.String())
		}
		return read(t, root, pageFile) + read(t, root, figureFile) + read(t, root, readmeFile)
	}
	first := written()
	// A link at a tenth of its rate takes up to ten times as long for the flows that are hashed onto it.
	const choice = "\\*\\*A link is slow:\\*\\* choose `gse` over `roce`, by [2-9]\\.\\d\\d×\\."
	says(t, first, `\n1\. `+choice+" `roce` spends \\d+ µs more [a-z ]+ \\(slow link\\)\\. With no fault, the ratio is [01]\\.\\d\\d×",
		"Before\n"+beginMarker+"\n- "+choice+"\n\nAgainst `roce`, GSE's widest lead in any case is [2-9]\\.\\d\\d×\\.\n"+endMarker+"\nAfter\n",
		"Slow link", "Whole \\(`--fast`\\)", ">Two sites<",
		"`gse` \\| [^|]+ \\| (≤1|8)MB \\| (≤1|8)MB \\|")
	if strings.Contains(first, root) {
		t.Error("the files name the folder of the runs")
	}
	if err := xml.Unmarshal([]byte(read(t, root, figureFile)), new(struct{})); err != nil {
		t.Error(err)
	}
	says(t, progress.String(), "Trials, round")
	if written() != first {
		t.Error("a second run wrote other files")
	}
	if again := regexp.MustCompile(`(?m)Trials, round|Repeated run|[1-9]\d* to do|: \d+ runs?$`).FindString(progress.String()); again != "" {
		t.Errorf("a second run said %q", again)
	}
}

func TestNothingIsWrittenAfterAFailure(t *testing.T) {
	for _, c := range []struct{ file, text, gselab, want string }{
		{readmeFile, "No markers", os.Args[0], "no place for the headline"},
		{pageFile, "Old", "./absent", "make build"},
		{pageFile, "Old", "false", "exit status 1"},
		{labsFolder + "/models.yaml", "{lab: fabric.yaml, schemes: [gse]}", os.Args[0], "largest.yaml has the scheme roce; give it to models"},
		{labsFolder + "/guide.yaml", "questions: [{when: Now}]", os.Args[0], "a question needs"},
		{labsFolder + "/guide.yaml", "questions: [{when: a, with: b, ablation: {faults: []}, between: [gse, rose], cases: [slo link]}]",
			os.Args[0], `(?s)"roce".*"slow link"`},
	} {
		root := repository(t)
		write(t, root, c.file, c.text)
		readme := read(t, root, readmeFile)
		err := generate(t.Context(), root, t.TempDir(), &runner{gselab: c.gselab, progress: io.Discard})
		if err == nil {
			t.Fatalf("no error, where %q was due", c.want)
		}
		says(t, err.Error(), c.want)
		if read(t, root, pageFile) != "Old" || read(t, root, readmeFile) != readme {
			t.Errorf("files were written after %v", err)
		}
	}
}
