package main

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gselab/orchestrator/internal/cli"
	"gselab/orchestrator/internal/study/campaign"
)

// TestMain lets the test's own program stand in for gselab.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == "campaign" {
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

func repository(t *testing.T, readme string) string {
	t.Helper()
	root := t.TempDir()
	if err := os.MkdirAll(filepath.Dir(filepath.Join(root, pageFile)), 0o777); err != nil {
		t.Fatal(err)
	}
	for file, text := range map[string]string{readmeFile: readme, guideFile: beginMarker + endMarker} {
		if err := os.WriteFile(filepath.Join(root, file), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func checkHeadlines(t *testing.T, root string) {
	t.Helper()
	headline := func(file string) string {
		_, rest, _ := strings.Cut(read(t, root, file), beginMarker)
		between, _, _ := strings.Cut(rest, endMarker)
		return strings.TrimSpace(between)
	}
	want := headline(pageFile)
	for _, file := range []string{readmeFile, guideFile} {
		if got := headline(file); want == "" || got != want {
			t.Errorf("the page has the headline\n%s\nand %s has\n%s\nrun `make answer`", want, file, got)
		}
	}
}

func TestTheReadmeAndTheGuideRepeatTheHeadline(t *testing.T) { checkHeadlines(t, "../../../..") }

func TestEveryCampaignOfTheAnswerHasItsCases(t *testing.T) {
	builtIn := slices.DeleteFunc(campaign.BuiltIn(), func(name string) bool { return !strings.HasPrefix(name, "answer-") })
	if named := slices.Sorted(slices.Values(each(studies, func(s study) string { return s.campaign }))); !slices.Equal(named, builtIn) {
		t.Errorf("cases.go names %v; the campaigns are %v", named, builtIn)
	}
	for _, s := range studies {
		c, err := campaign.Load(s.campaign)
		if err != nil {
			t.Fatal(err)
		}
		if err := s.check(c); err != nil {
			t.Error(err)
		}
		if (study{s.campaign, s.cases[1:]}).check(c) == nil {
			t.Errorf("%s passes without its first case", s.campaign)
		}
	}
}

func TestATinyRunWritesEverythingAndResumes(t *testing.T) {
	root := repository(t, "Before\n"+beginMarker+"\nStale\n"+endMarker+"\nAfter\n")
	var progress strings.Builder
	r := &runner{gselab: os.Args[0], store: filepath.Join(root, "store"), trials: 2, seeds: 2, progress: &progress}
	written := func() string {
		progress.Reset()
		if err := generate(root, r, studies[:1]); err != nil {
			t.Fatal(err, progress.String())
		}
		return read(t, root, pageFile) + read(t, root, figureFile) + read(t, root, readmeFile)
	}
	first := written()
	checkHeadlines(t, root)
	says(t, first, "Before\n"+beginMarker, endMarker+"\nAfter\n", "of 2 cases", "2 trials of 2 seeds", "all 40 runs",
		"size: 16KB`", "size: 2MB`", "4 leaves of 8 hosts", ">Large incast<")
	omits(t, first, "Stale", root)
	says(t, progress.String(), "Trials, round")
	if written() != first {
		t.Error("a second run wrote other files")
	}
	omits(t, progress.String(), "Trials, round")
}

func TestNothingIsWrittenAfterAFailure(t *testing.T) {
	const marked = beginMarker + endMarker
	for _, c := range []struct{ readme, gselab, want string }{
		{"No markers", os.Args[0], "no place for the headline"},
		{marked, "./absent", "make build"},
		{marked, "false", "did not finish"},
	} {
		root := repository(t, c.readme)
		err := generate(root, &runner{gselab: c.gselab, store: t.TempDir(), progress: io.Discard}, studies)
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v; want an error with %q", err, c.want)
		}
		if pages, _ := os.ReadDir(filepath.Dir(filepath.Join(root, pageFile))); len(pages) > 0 || read(t, root, readmeFile) != c.readme {
			t.Errorf("files were written after %v", err)
		}
	}
}

func TestAnInvalidRunIsNoFinding(t *testing.T) {
	f := madeUp(t, "Case", steady(1), steady(1), steady(1), steady(1))
	tables := &campaign.Tables{Points: []campaign.PointTable{f.tuned.point}}
	for status, refused := range map[string]bool{campaign.StatusIncomplete: false, campaign.StatusInvalid: true, campaign.StatusError: true} {
		f.tuned.point.Schemes[1].Runs[0].Status = status
		if err := checkRuns(tables); (err != nil) != refused {
			t.Errorf("a run that is %s gives %v", status, err)
		}
	}
}
