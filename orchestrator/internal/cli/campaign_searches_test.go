package cli

import (
	"context"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const twoCases = `
lab:
  topology: {leaves: 2, spines: 2, hosts_per_leaf: 2}
  nic: {window: 16KiB}
  traffic: [{name: mix, pattern: permutation, size: 40KB}]
  stop: 300us
seeds: 3
cases:
  short: {}
  "<b>long": {traffic.mix.size: 200KB}
`

// Only at the long case does the narrowest window fail to finish.
const repeatedTuning = twoCases + `
schemes: [gse, roce]
tune:
  minimise: job_time_ns
  shared: true
  searches: 3
  trials: 4
  seeds: 1
  final_seeds: 1
  schemes:
    roce: {nic.window: [4KiB, 8KiB..1MB], nic.queue_pairs: [1, 4]}
    gse: {nic.window: [4KiB, 1MB]}
`

func figureIn(t *testing.T, row map[string]string, column string) float64 {
	t.Helper()
	value, err := strconv.ParseFloat(row[column], 64)
	must(t, err)
	return value
}

func tuningTables(t *testing.T, dir string) (all string) {
	t.Helper()
	for _, name := range []string{"trials.csv", "tuned.csv", "runs.csv", "summary.csv", "searches.csv", "campaign.json", "report.html"} {
		all += read(t, filepath.Join(dir, name))
	}
	return all
}

func TestRepeatedSearchesMeetTheSameSeedsAndShareEqualRuns(t *testing.T) {
	u := newUser(t)
	u.saves("c.yaml", repeatedTuning)
	u.types("campaign c.yaml -o out", 0)
	u.sees(&u.stdout, "Over 3 searches and 3 seeds", "of 3\n")

	chosen, seeds, distinct := tuningRows(t, "out/tuned.csv", "point=all"), map[string]bool{}, map[string]bool{}
	for _, row := range chosen {
		seeds[row["seeds"]] = true
		distinct[row["scheme"]+row["settings"]] = true
	}
	if len(chosen) != 6 || len(seeds) != 3 || len(tuningRows(t, "out/tuned.csv", "scheme=gse", "settings=nic.window=1MB")) != 3 {
		t.Errorf("the choices are %v", chosen)
	}
	for _, trial := range tuningRows(t, "out/trials.csv", "scheme=gse", "settings=nic.window=4KiB") {
		if !strings.HasPrefix(trial["lost"], "case=<b>long, seed") || trial["mean"] != "" {
			t.Errorf("a trial that fails at one point has %v", trial)
		}
	}
	made, err := filepath.Glob("out/store/final-*/store/*.*.*.json")
	must(t, err)
	if rows := len(tuningRows(t, "out/runs.csv", "status=ok")); rows != 36 || len(made) != len(distinct)*6 {
		t.Errorf("%d rows from %d runs, for %d different choices", rows, len(made), len(distinct))
	}
	// This run is one that was not made, as the first search has the same.
	u.types("explain out --run 5.gse.2 -o again", 0)
	u.sees(&u.stderr, "search=3", "it gave the stored result")

	var means []float64
	for _, row := range tuningRows(t, "out/summary.csv", "case=<b>long", "scheme=roce", "figure=job_time_ns") {
		means = append(means, figureIn(t, row, "mean"))
	}
	pooled := tuningRows(t, "out/searches.csv", "point=1", "scheme=roce")[0]
	if math.Abs(figureIn(t, pooled, "mean")*3/(means[0]+means[1]+means[2])-1) > 1e-8 ||
		math.Abs(figureIn(t, pooled, "spread")-slices.Max(means)/slices.Min(means)) > 1e-8 {
		t.Errorf("the searches' means %v are pooled as %v", means, pooled)
	}
	page := read(t, "out/report.html")
	lead, matrix := strings.Index(page, "Over 3 searches"), strings.Index(page, `id="matrix"`)
	if lead < 0 || lead > matrix || !strings.Contains(page, "<td>nic.window=1MB</td>") || strings.Contains(page, "<b>long") {
		t.Error("the report does not lead with the searches, lacks the settings, or takes a case's name for HTML")
	}
}

func TestTheOrderOfKeysChangesNoTrial(t *testing.T) {
	u := newUser(t)
	u.saves("c.yaml", repeatedTuning)
	u.types("campaign c.yaml -o out", 0)
	const reordered = `
tune:
  schemes:
    gse: {nic.window: [1MB, 4KiB]}
    roce: {nic.queue_pairs: [4, 1], nic.window: [8KiB..1MB, 4KiB]}
  final_seeds: 1
  seeds: 1
  trials: 4
  searches: 3
  shared: true
  minimise: job_time_ns
`
	u.saves("c.yaml", twoCases+"schemes: [gse, roce]"+reordered)
	u.types("campaign c.yaml -o out --dry-run", 0)
	u.sees(&u.stdout, "up to 0 to do")

	u.saves("c.yaml", twoCases+"schemes: [roce, gse]"+reordered)
	u.types("campaign c.yaml -o other", 0)
	for _, name := range []string{"trials.csv", "runs.csv", "searches.csv"} {
		sorted := func(dir string) []string { return slices.Sorted(strings.Lines(read(t, filepath.Join(dir, name)))) }
		if !slices.Equal(sorted("out"), sorted("other")) {
			t.Errorf("with the schemes in another order, %s has\n%v\nin place of\n%v", name, sorted("other"), sorted("out"))
		}
	}
}

// interrupter presses Ctrl-C when a round of trials is announced.
type interrupter struct{ cancel func() }

func (i interrupter) Write(text []byte) (int, error) {
	if strings.Contains(string(text), "round 3 of") {
		i.cancel()
	}
	return len(text), nil
}

func TestAnInterruptedTuningResumesToTheSameBytes(t *testing.T) {
	u := newUser(t)
	u.saves("c.yaml", repeatedTuning)
	u.types("campaign c.yaml -o whole", 0)

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	app := App{Stdout: io.Discard, Stderr: interrupter{cancel}}
	if status := app.Execute(ctx, strings.Fields("campaign c.yaml -o out")); status == 0 {
		t.Fatal("the interrupted campaign succeeded")
	}
	stored, err := filepath.Glob("out/store/round1-*/store/*.roce.*")
	must(t, err)
	must(t, os.Remove(stored[0]))
	u.types("campaign c.yaml -o out --workers 1", 0)
	u.sees(&u.stderr, ": 1 run\n")
	if tuningTables(t, "out") != tuningTables(t, "whole") {
		t.Error("the resumed campaign has other tables")
	}
}

func TestSettingsAreTakenFromAnotherCampaign(t *testing.T) {
	u := newUser(t)
	u.saves("c.yaml", repeatedTuning)
	u.types("campaign c.yaml -o small", 0)
	must(t, os.Mkdir("large", 0o777))
	u.saves("large/c.yaml", twoCases+"schemes: [roce]\ntune: {from: ../small, searches: 2}")
	u.types("campaign large/c.yaml -o out", 0)
	rows := tuningRows(t, "out/runs.csv")
	for _, row := range rows {
		tuned := tuningRows(t, "small/runs.csv", "scheme=roce", "case="+row["case"], "search="+row["search"], "seed="+row["seed"])[0]
		if row["job_time_ns"] != tuned["job_time_ns"] {
			t.Errorf("the run %s takes %s, and took %s where it was tuned", row["run"], row["job_time_ns"], tuned["job_time_ns"])
		}
	}
	if trials, _ := filepath.Glob("out/store/round*"); len(rows) != 12 || trials != nil {
		t.Errorf("%d runs, and the trials %v", len(rows), trials)
	}

	original := read(t, "small/tuned.csv")
	u.saves("small/tuned.csv", "\ufeff"+strings.NewReplacer(",", ";", "\n", "\r\n;;\r\n\r\n").Replace(original))
	u.types("campaign large/c.yaml -o out --dry-run", 0)
	u.sees(&u.stdout, "; 0 to do")
	u.saves("small/tuned.csv", "scheme,search,settings\nroce,1,nic.window=77KB\nroce,2,\n")
	u.types("campaign large/c.yaml -o out", 2)
	u.sees(&u.stderr, "give another folder")
}

func TestBadSettingsOfAnotherCampaignAreRefused(t *testing.T) {
	u := newUser(t)
	const head = "point,scheme,search,seeds,settings\n"
	for _, c := range []struct{ tuning, file, want string }{
		{"{from: nowhere}", "", "there is no nowhere/tuned.csv"},
		{"{from: ''}", "", "give the results folder"},
		{"{from: ., trials: 3}", head + "0,roce,1,,", "no trials"},
		{"{from: ., searches: 2}", head + "0,roce,1,,", "has no search 2"},
		{"{from: .}", "", "names the columns"},
		{"{from: .}", head, "no rows"},
		{"{from: .}", head + "0,roce,1", "line 2 has 3 cells"},
		{"{from: .}", head + `0,roce,1,,"nic`, "damaged"},
		{"{from: .}", head + "0,gse,1,,", "no settings for roce"},
		{"{from: .}", head + "0,roce,1,,\n\n1,roce,1,,", "line 4: the settings were chosen for each point"},
		{"{from: .}", head + "0,roce,1,,\n0,roce,1,,", "keep one"},
		{"{from: .}", head + "0,roce,2,,", "no row for search 1"},
		{"{from: .}", head + "0,roce,first,,", "no search"},
		{"{from: .}", head + "0,roce,1,9 3,", "saw the seed 3"},
		{"{from: .}", head + "0,roce,1,,nic.windwo=1MB", "nic.window"},
		{"{from: .}", head + "0,roce,1,,nic.window=1 MB", "KEY=VALUE"},
		{"{from: .}", head + "0,roce,1,,ecn.kmin=2MB ecn.kmax=1MB", "lab refuses"},
		{"{from: .}\nsweep: {nic.window: [1MB]}", head + "0,roce,1,,nic.window=2MB", "either sweep it or tune it"},
	} {
		u.saves("tuned.csv", c.file)
		u.saves("c.yaml", twoCases+"schemes: [roce]\ntune: "+c.tuning)
		u.types("campaign c.yaml", 2)
		u.sees(&u.stderr, "c.yaml:12: ", c.want)
	}
}
