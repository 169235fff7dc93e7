package cli

import (
	"encoding/csv"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gselab/orchestrator/internal/study/campaign"
)

// repeatsEveryRun explains each run of the campaign in out by the ID in runs.csv, and holds it to that row's job time.
func (u *user) repeatsEveryRun(runs int) {
	u.Helper()
	rows, err := csv.NewReader(strings.NewReader(read(u, "out", campaign.RunsFile))).ReadAll()
	must(u, err)
	if len(rows) != runs+1 {
		u.Fatalf("runs.csv has %d runs, want %d", len(rows)-1, runs)
	}
	for _, row := range rows[1:] {
		cell := func(column string) string { return row[slices.Index(rows[0], column)] }
		id := cell("run")
		u.types("explain out --run "+id+" -o again/"+id, statusDone)
		u.sees(&u.stderr, "Repeated run "+id, "it gave the stored result")
		schemes := u.opens("again/" + id).Schemes
		again, took := schemes[0].Summary, ""
		if again.JobTimeNs != nil {
			took = strconv.FormatFloat(*again.JobTimeNs, 'f', -1, 64)
		}
		if len(schemes) != 1 || again.Scheme != cell("scheme") || took != cell("job_time_ns") {
			u.Errorf("%s: %s took %s ns, and runs.csv has %s", id, again.Scheme, took, cell("job_time_ns"))
		}
		read(u, "again", id, cell("scheme"), "why.csv")
	}
}

func TestACampaignsRunIsExplainedFromItsFolderAlone(t *testing.T) {
	for name, c := range map[string]struct {
		file string
		runs int
	}{
		"sweep": {`schemes: [gse, {name: small, base: roce, nic: {payload: 1024}}, {name: smaller, base: small, nic: {window: 16KB}}]
seeds: [3, 18446744073709551615]
sweep: {faults: {none: [], drawn: [{kind: delay, link: random, delay: 5us, at: 0ns-2us, for: 20us},
  {kind: loss, link: leaf0-spine0, rate: 0%, at: 0us}]}}`, 12},
		"chaos": {"schemes: [gse, roce]\nchaos: {schedules: 2, kinds: [loss, link-down], longest: 20us, lasting: 0%}", 4},
		"tuned": {"schemes: [roce]\nseeds: 2\ntune: {minimise: job_time_ns, trials: 2, schemes: {roce: {nic.window: [1MB]}}}\n" +
			"set: {nic.window: 8KB}", 2},
	} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t)
			u.saves("sizes.cdf", "10000 0\n100000 100\n")
			u.saves("lab.yaml", "topology: {leaves: 2, spines: 2, hosts_per_leaf: 2}\n"+
				"traffic: [{pattern: poisson, sizes: sizes.cdf, load: 50%, for: 30us}]")
			u.saves("c.yaml", "name: 'a \"b\": #c'\nlab: lab.yaml\n"+c.file)
			u.types("campaign c.yaml -o out", statusDone)
			for _, file := range []string{"sizes.cdf", "lab.yaml", "c.yaml"} {
				must(t, os.Remove(file))
			}
			u.repeatsEveryRun(c.runs)
		})
	}
}

const twoPoints = `lab:
  topology: {leaves: 2, spines: 2, hosts_per_leaf: 2}
  traffic: [{name: burst, pattern: incast, from: h1-h3, to: h0, size: 50KB}]
seeds: 2
sweep: {topology.spines: [1, 2]}`

func TestExplainingARunLeavesItsCampaignAsItWas(t *testing.T) {
	u := newUser(t)
	u.saves("c.yaml", twoPoints)
	u.types("campaign c.yaml -o out", statusDone)
	page := read(t, "out", "report.html")
	u.types("explain out --run 1.gse.2,1.roce.2", statusDone)
	u.sees(&u.stderr, "Repeated run 1.roce.2 (topology.spines=2) in "+filepath.Join("results", "c-run-1-gse-2"))
	if run := u.opens("results/c-run-1-gse-2").Run; !slices.Equal(run.Schemes, []string{"gse", "roce"}) || run.Seed != 2 {
		t.Errorf("the folder has %v on seed %d", run.Schemes, run.Seed)
	}
	u.types("explain out --run 1.gse.2 --format json", statusDone)
	if !strings.HasPrefix(u.stdout.String(), "{") {
		t.Errorf("the output is not only JSON:\n%s", &u.stdout)
	}
	u.types("campaign c.yaml -o out", statusDone)
	u.sees(&u.stderr, "0 to do")
	u.types("report out", statusDone)
	if read(t, "out", "report.html") != page || !strings.Contains(page, `"id":"1.gse.2"`) {
		t.Error("the campaign's report has changed, or lacks the run's ID")
	}
}

func TestACampaignWithFaultsAtEveryPointReportsTheirCost(t *testing.T) {
	u := newUser(t)
	u.saves("c.yaml", twoPoints+"\nset: {faults: [{kind: delay, link: h0-leaf0, delay: 50us, at: 0us}]}\nmeasures: [burst.fct_p50_ns]")
	u.types("campaign c.yaml -o out", statusDone)
	_, page, _ := strings.Cut(read(t, "out", "report.html"), "<body>")
	for _, want := range []string{"Median flow completion time of burst", "Job time added by faults", "What the faults cost", "× as long"} {
		var found bool
		if _, page, found = strings.Cut(page, want); !found {
			t.Fatalf("the report lacks %q in its place", want)
		}
	}
}

func TestARunThatCannotBeRepeatedIsRefused(t *testing.T) {
	u := newUser(t)
	u.saves("c.yaml", twoPoints)
	u.types("campaign c.yaml -o out", statusDone)
	for flags, want := range map[string]string{
		"out":                         "as in --run 0.gse.1",
		"out --run gse":               "give POINT.SCHEME.SEED",
		"out --run 2.gse.1":           "give 0 to 1",
		"out --run -1.gse.1":          "give 0 to 1",
		"out --run 0.rocee.1":         `"roce"`,
		"out --run 0.gse.3":           "no seed",
		"out --run 0.gse.1,0.roce.2":  "one point and seed",
		"out --run 0.gse.1 -o out":    "not empty",
		"out --run 0.gse.1 --output=": "-o is empty",
		"nowhere --run 0.gse.1":       "give a folder that `gselab campaign` wrote",
		"nowhere -o elsewhere":        "add --run",
	} {
		u.types("explain "+flags, statusBadInput)
		u.sees(&u.stderr, want)
	}
	u.hasOnly("c.yaml out")

	lab := filepath.Join("out", campaign.LabsFolder, "0", "lab.yaml")
	u.saves(lab, strings.Replace(read(t, lab), "50KB", "60KB", 1))
	u.types("explain out --run 0.gse.1", statusFailed)
	u.sees(&u.stderr, "did not give the stored result", "_ns was ")

	must(t, os.RemoveAll(filepath.Join("out", campaign.LabsFolder)))
	u.types("explain out --run 0.gse.1", statusBadInput)
	u.sees(&u.stderr, "run the campaign again")
	u.types("report out", statusDone)
	if !strings.Contains(read(t, "out", "report.html"), "does not have the labs of its points") {
		t.Error("the report offers a command that cannot work")
	}
}
