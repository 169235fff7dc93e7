package cli

import (
	"encoding/csv"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// A lone flow is faster the wider its window, so the best window is known. The
// narrowest cannot finish before the stop.
const windowCampaign = `
lab:
  topology: {leaves: 2, spines: 1, hosts_per_leaf: 1}
  nic: {window: 16KiB}
  traffic: [{name: lone, pattern: flow, from: h0, to: h1, size: 200KB}]
  stop: 400us
schemes: [roce, {name: heir, base: roce}, gse]
seeds: [1, 1000001]
`

const windowTuning = windowCampaign + `
sweep: {topology.link.delay: [1us, 1100ns]}
tune:
  trials: 5
  minimise: lone.fct_p99_ns
  schemes:
    roce: {nic.window: [4KiB, 12KiB, 1MB, 32KiB]}
    heir: {}
`

// tuningRows returns the rows of a table that have the values given as COLUMN=VALUE.
func tuningRows(t *testing.T, path string, having ...string) (found []map[string]string) {
	t.Helper()
	rows, err := csv.NewReader(strings.NewReader(read(t, path))).ReadAll()
	must(t, err)
	for _, cells := range rows[1:] {
		row, matches := map[string]string{}, 0
		for i, column := range rows[0] {
			if row[column] = cells[i]; slices.Contains(having, column+"="+cells[i]) {
				matches++
			}
		}
		if matches == len(having) {
			found = append(found, row)
		}
	}
	return found
}

func TestTuningFindsThePlantedWindowAndComparesOnFreshSeeds(t *testing.T) {
	u := newUser(t)
	u.saves("c.yaml", windowTuning)
	u.types("campaign c.yaml -o out --dry-run", 0)
	u.sees(&u.stdout, "108 runs in trials", "120 to do")
	u.hasOnly("c.yaml")
	u.types("campaign c.yaml -o out", 0)
	u.sees(&u.stdout, "nic.window=1MB")

	for _, c := range []struct {
		file, having string
		want         int
	}{
		{"tuned.csv", "scheme=roce settings=nic.window=1MB", 2},
		{"trials.csv", "scheme=roce point=1", 5},
		{"trials.csv", "scheme=gse point=1", 5},
		{"trials.csv", "trial=0 settings=", 6},
		{"trials.csv", "settings=nic.window=4KiB mean=", 2},
		{"runs.csv", "status=ok", 12},
	} {
		if got := len(tuningRows(t, "out/"+c.file, strings.Fields(c.having)...)); got != c.want {
			t.Errorf("%s has %d rows with %s, want %d", c.file, got, c.having, c.want)
		}
	}
	for _, trial := range tuningRows(t, "out/trials.csv") {
		if seeds := trial["seeds"]; seeds != "1000002 1000003" && seeds != "1000002 1000003 1000004 1000005 1000006 1000007" {
			t.Fatalf("a trial has the seeds %s, and the campaign 1 and 1000001", trial["seeds"])
		}
	}
	// A lone flow's time does not depend on the seed. So roce must have kept its
	// best trial's, and heir must not have inherited it.
	for _, scheme := range []string{"scheme=roce", "scheme=heir"} {
		trial, run := tuningRows(t, "out/tuned.csv", scheme)[0], tuningRows(t, "out/runs.csv", scheme, "seed=1000001")[0]
		if run["lone.fct_p99_ns"] != trial["mean"] {
			t.Errorf("%s takes %s, and took %s in its trial", scheme, run["lone.fct_p99_ns"], trial["mean"])
		}
	}

	before := read(t, "out/runs.csv") + read(t, "out/trials.csv")
	u.types("campaign c.yaml -o out --dry-run", 0)
	u.sees(&u.stdout, "up to 0 to do")
	stored, err := filepath.Glob("out/store/round2-*/store/0.gse.*")
	must(t, err)
	must(t, os.Remove(stored[0]))
	u.types("campaign c.yaml -o out --workers 1", 0)
	if u.sees(&u.stderr, "round 2 of 5: 1 run\n"); strings.Count(u.stderr.String(), "round") != 1 || read(t, "out/runs.csv")+read(t, "out/trials.csv") != before {
		t.Errorf("resuming did other work or changed the tables:\n%s", &u.stderr)
	}

	u.saves("c.yaml", strings.Replace(windowTuning, "minimise", "maximise", 1))
	u.types("campaign c.yaml -o out", 2)
	u.types("campaign c.yaml -o slowest", 0)
	if got := tuningRows(t, "slowest/tuned.csv", "scheme=roce")[0]["settings"]; got != "nic.window=12KiB" {
		t.Errorf("the slowest window that finishes is %q", got)
	}
}

func TestBadTuningIsRefused(t *testing.T) {
	u := newUser(t)
	for tuning, want := range map[string]string{
		"":                                                         "either minimise or maximise",
		"{minimise: drops, maximise: cnps}":                        "either minimise or maximise",
		"{minimise: lone.fct_p98_ns}":                              "unknown figure",
		"{minimise: drops, trials: 0}":                             "at least 1",
		"{minimise: drops, searches: 31}":                          "at most 30",
		"{minimise: drops, final_seeds: -1}":                       "at least 0",
		"{minimise: drops, seeds: 0}":                              "a count from 1",
		"{minimise: drops, seeds: [7, 1]}":                         "in use already",
		"{minimise: drops, trials: 1000, seeds: 100}":              "300000 runs",
		"{minimise: drops, schemes: [roce]}":                       "must hold schemes",
		"{minimise: drops, schemes: {rocee: {}}}":                  "unknown scheme",
		"{minimise: drops, schemes: {roce: {nic: {window: 1MB}}}}": "with dots",
		"{minimise: drops, schemes: {roce: {nic.window: []}}}":     "nothing to try",
		"{minimise: drops}\nchaos: {}":                             "either tunes or draws",
		"{minimise: drops, schemes: {gse: {gse.push: 1KB}}}\nsweep: {schemes.gse.gse.push: [0, 9]}": "either sweep it or tune it",
	} {
		u.saves("c.yaml", windowCampaign+"tune: "+tuning)
		u.types("campaign c.yaml", 2)
		u.sees(&u.stderr, "c.yaml:9: ", want)
	}
	u.hasOnly("c.yaml")
}

func TestSlurmFlagsWithoutACluster(t *testing.T) {
	u := newUser(t)
	t.Setenv("PATH", t.TempDir())
	u.saves("c.yaml", windowCampaign)
	u.types("campaign c.yaml --slurm", 3)
	u.sees(&u.stderr, "needs sbatch")
	u.types("campaign c.yaml --sbatch=--time=5", 2)
	u.types("campaign c.yaml --slurm --sbatch=--array=1", 2)
	u.types("campaign c.yaml --slurm --engine containers", 2)
	u.hasOnly("c.yaml")
}
