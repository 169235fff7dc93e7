package cli

import (
	"context"
	"encoding/csv"
	"encoding/json"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/engine/virtual"
	"gselab/orchestrator/internal/run/comparison"
	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/spec/lab"
	"gselab/orchestrator/internal/view/terminal"
	"gselab/switchd/units"
)

// everyFileLab has the tables of faults and of a program too.
const everyFileLab = `
topology: {leaves: 2, spines: 2, hosts_per_leaf: 2}
schemes: [gse, roce]
traffic:
  - {name: lone, pattern: flow, from: h0, to: h3, size: 300KB}
  - {name: ring, pattern: allreduce, size: 100KB, library: nccl}
faults:
  - {at: 5us, kind: delay, link: leaf0-spine0, delay: 1us, for: 5us}
`

// findsMarks holds every file under dir to saying that it is approximate, or to not saying so.
func (u *user) findsMarks(dir string, approximate bool) {
	u.Helper()
	files := 0
	must(u, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || entry.Name() == "lock" {
			return err
		}
		files++
		if marked := isMarked(u, path); marked != approximate {
			u.Errorf("%s is marked approximate: %v", path, marked)
		}
		return nil
	}))
	if files < 5 {
		u.Errorf("%s has only %d files", dir, files)
	}
}

func isMarked(t testing.TB, path string) bool {
	text := read(t, path)
	switch filepath.Ext(path) {
	case ".json":
		var file struct {
			Approximate bool
			Summary     struct{ Approximate bool }
		}
		must(t, json.Unmarshal([]byte(text), &file))
		return file.Approximate || file.Summary.Approximate
	case ".csv":
		rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
		must(t, err)
		column := slices.Index(rows[0], results.ApproximateColumn)
		lacksMark := func(row []string) bool { return row[column] != "true" }
		if column >= 0 && (column != len(rows[0])-1 || slices.ContainsFunc(rows[1:], lacksMark)) {
			t.Errorf("the mark of %s is not the last cell of each row", path)
		}
		return column >= 0
	case ".html":
		return strings.Contains(text, `id="approximate"`)
	}
	return strings.Contains(text, "approximate")
}

func TestEveryFileOfAFastRunIsMarkedAndNoneOfAnExactOne(t *testing.T) {
	u := newUser(t)
	u.saves("lab.yaml", everyFileLab)
	u.types("run lab.yaml --fast --engine auto -o fast", statusDone)
	u.sees(&u.stdout, "engine virtual", "APPROXIMATE", "gse skipped")
	if said := u.stdout.String() + u.stderr.String(); strings.Contains(said, "gselab explain") || strings.Contains(said, "Docker") {
		t.Errorf("it speaks of what a fast run cannot have:\n%s", said)
	}
	u.types("report fast", statusDone)
	u.findsMarks("fast", true)
	u.types("run fast/lab.yaml -o exact", statusDone)
	u.findsMarks("exact", false)

	u.types("compare exact fast -o difference.html", statusDone)
	u.sees(&u.stdout, "fast is approximate and exact is not", "fast cannot be explained")
	u.types("report exact fast -o both.html", statusDone)
	if page := read(t, "both.html"); !strings.Contains(page, "exact/gse is exact") || !strings.Contains(page, "fast/gse skipped") {
		t.Error("the page of both does not say which is which")
	}
	u.types("export ns3 fast --scheme gse", statusDone)
	u.sees(&u.stderr, "approximate")
	u.types("explain fast", statusBadInput)
	u.sees(&u.stderr, "cannot be explained", "gselab run fast/lab.yaml --explain always")

	u.saves("fast/run.json", strings.Replace(read(t, "fast/run.json"), `"approximate": true,`, "", 1))
	u.types("report fast", statusBadInput)
	u.sees(&u.stderr, "whether the run is approximate")
}

// claimsSkips runs every packet, and says that it skipped a quarter of the bytes, and half of the time from 10 to 20 µs.
type claimsSkips struct{ virtual.Engine }

type claimingFabric struct{ engine.Fabric }

func (e claimsSkips) Start(ctx context.Context, plan *engine.Plan) (engine.Fabric, error) {
	exact := *plan
	exact.Fast = false
	fabric, err := e.Engine.Start(ctx, &exact)
	return claimingFabric{fabric}, err
}

func (f claimingFabric) Advance(ctx context.Context, to units.Time) (*engine.State, error) {
	const us = units.Microsecond
	state, err := f.Fabric.Advance(ctx, to)
	if err == nil {
		state.Skips = &engine.Skips{
			Stretches: []engine.Stretch{{From: 10 * us, Until: 20 * us, Skipped: 5 * us}}, Bytes: 1, AllBytes: 4, Hindrance: "it rained",
		}
	}
	return state, err
}

func TestWhatWasSkippedReachesTheSummaryTheTerminalAndThePage(t *testing.T) {
	u := newUser(t)
	l, err := lab.LoadText("lab", []byte(strings.Replace(tinyLab, "100KB", "500KB", 1)), lab.Overrides{Fast: true})
	must(t, err)
	plan, err := l.Plan("roce")
	must(t, err)
	outcome, err := comparison.Run(t.Context(), l, plan, comparison.Options{
		Engine: engine.Choice{Virtual: claimsSkips{}}, Dir: "out", Progress: terminal.NewProgress(io.Discard, 1),
	})
	must(t, err)
	// 500 KB take 40 µs and their headers and delays 5 more, so the step that ends at 50 µs is the last.
	f := u.opens("out").Schemes[0].Summary.FastForward
	want := []results.Stretch{{FromNs: 10_000, UntilNs: 20_000, SkippedNs: 5_000}}
	if f.SkippedBytesShare != 0.25 || f.SkippedTimeShare != 0.1 || !slices.Equal(f.Stretches, want) {
		t.Errorf("got %+v", f)
	}
	const sentence = "roce skipped only 25% of the bytes and 10% of the lab time: it rained"
	terminal.PrintRun(&u.stdout, plan, &outcome.Run, outcome.Summaries)
	u.stderr.WriteString(read(t, outcome.Report))
	u.sees(&u.stdout, sentence)
	u.sees(&u.stderr, sentence, `"skips":[[{"from":10000,"until":20000,"skipped":5000}]]`)
}

func TestFastRefusesWhatNeedsEveryPacket(t *testing.T) {
	u := newUser(t)
	for _, flag := range []string{"--fast", "--fast-check"} {
		for _, other := range []string{"--engine containers", "--capture leaf0-spine0", "--explain always", "--engine auto --slowdown 9"} {
			u.types("run demo "+flag+" "+other, statusBadInput)
			u.sees(&u.stderr, flag+" ", "leave out")
		}
	}
	u.types("campaign incast --fast --engine containers", statusBadInput)
	u.types("collective allreduce --fast --engine containers", statusBadInput)
	u.hasOnly("")
}

func TestAFastCheckKeepsBothRunsApart(t *testing.T) {
	u := newUser(t)
	u.saves("lab.yaml", everyFileLab)
	u.types("run lab.yaml --fast-check", statusDone)
	u.sees(&u.stdout, "(all)", "ring", "p99", "%", "of wall time exactly", "gselab compare results/lab-check/exact results/lab-check/fast")
	u.findsMarks("results/lab-check/fast", true)
	u.findsMarks("results/lab-check/exact", false)
	u.types("run lab.yaml --fast-check -o results/lab-check", statusBadInput)
	u.types("run lab.yaml --fast-check -o results/lab-check --force --set stop=10us", statusFailed)
	u.sees(&u.stderr, "in the exact run", "in the fast run")
	u.sees(&u.stdout, "–")
}

func TestACampaignNeverMixesFastAndExactRuns(t *testing.T) {
	for name, more := range map[string]string{
		"sweep": "seeds: 2",
		"chaos": "chaos: {schedules: 2, kinds: [loss], longest: 20us, lasting: 0%}",
		"tuned": "seeds: 2\ntune: {minimise: job_time_ns, trials: 2, schemes: {roce: {nic.window: [1MB]}}}",
	} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t)
			u.saves("lab.yaml", tinyLab)
			u.saves("c.yaml", "lab: lab.yaml\n"+more)
			const fast, exact = "results/campaign-c-fast", "results/campaign-c"
			u.types("campaign c.yaml --fast", statusDone)
			u.sees(&u.stdout, "APPROXIMATE", "roce skipped")
			u.findsMarks(fast, true)
			u.types("campaign c.yaml", statusDone)
			u.findsMarks(exact, false)

			u.types("campaign c.yaml -o "+fast, statusBadInput)
			u.sees(&u.stderr, "has approximate results", "add --fast")
			u.types("campaign c.yaml --fast --dry-run -o "+exact, statusBadInput)
			u.sees(&u.stderr, "has exact results", "leave out --fast")
			u.types("campaign c.yaml --fast --dry-run", statusDone)
			u.sees(&u.stdout, " 0 to do")

			u.types("explain "+fast+" --run 0.roce.2 -o again", statusDone)
			u.sees(&u.stderr, "it gave the stored result", "cannot be explained")
			u.findsMarks("again", true)
		})
	}
}

func TestAFastCollectiveSaysSoInComments(t *testing.T) {
	u := newUser(t)
	u.types("collective allreduce -b 1K -e 1K -n 1 --scheme roce --fast", statusDone)
	u.sees(&u.stdout, "\n# APPROXIMATE", "\n# Approximate          : skipped 0%")
}
