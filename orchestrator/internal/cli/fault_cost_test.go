package cli

import (
	"encoding/csv"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gselab/orchestrator/internal/study/campaign"
)

// Half the rate for 100 us costs 50 us.
const slowedLab = `topology: {hosts_per_leaf: 4}
schemes: [roce]
traffic: [{pattern: flow, from: h0, to: h1, size: 4MB}]
faults: [{kind: slow-link, link: h0-leaf0, rate: 50%, at: 50us, for: 100us}]`

// firstRunsCell returns a cell of the first row of a campaign's runs.csv.
func firstRunsCell(t *testing.T, dir, column string) string {
	t.Helper()
	rows, err := csv.NewReader(strings.NewReader(read(t, dir, campaign.RunsFile))).ReadAll()
	must(t, err)
	return rows[1][slices.Index(rows[0], column)]
}

func TestTheCostOfFaultsLeadsInRunsAndCampaigns(t *testing.T) {
	u := newUser(t)
	u.saves("lab.yaml", slowedLab)
	inOrder := func(text string, parts ...string) {
		t.Helper()
		rest := text
		for _, part := range parts {
			var found bool
			if _, rest, found = strings.Cut(rest, part); !found {
				t.Fatalf("%q is missing, or too early, in:\n%.3000s", part, text)
			}
		}
	}
	u.types("run lab.yaml -o one", statusDone)
	inOrder(u.stdout.String(), "the fault cost 50.", "1.15× the 331 µs without it; 1 of 1 flow delayed", "slow-link h0-leaf0", "recovered in 10")
	inOrder(read(t, "one", "report.html"), "What the faults cost", "(1.15×)", "slow-link h0-leaf0", "<h3>Throughput without faults")
	var received int64
	for _, bytes := range u.opens("one").Schemes[0].Series.WithoutFaults.GoodputBytes {
		received += bytes
	}
	if received != 4e6 {
		t.Errorf("the twin's goodput adds up to %d bytes", received)
	}

	u.saves("c.yaml", "lab: lab.yaml\nseeds: 2")
	u.types("campaign c.yaml -o many", statusDone)
	inOrder(u.stdout.String(), "What the faults cost", "roce", "50.", "381", "331", "1.15", "job_time (µs)")
	inOrder(firstRunsCell(t, "many", "fault_slowdown"), "1.15")
}

func TestChaosMakesTwinsOnlyForFiguresThatNeedThem(t *testing.T) {
	u := newUser(t)
	u.saves("lab.yaml", slowedLab)
	// Each campaign finds the runs of the one before.
	for _, c := range []struct {
		more  string
		twins bool
	}{{"", false}, {"measures: [dip]", true}, {"measures: [drops]", false}, {"expect: [roce.flows_delayed <= 1]", true}} {
		u.saves("c.yaml", "lab: lab.yaml\nchaos: {schedules: 1, lasting: 0%}\n"+c.more)
		u.types("campaign c.yaml -o out", statusDone)
		for _, column := range []string{"job_time_without_faults_ns", "dip"} {
			if cell := firstRunsCell(t, "out", column); (cell != "") != c.twins {
				t.Errorf("with %q, %s is %q", c.more, column, cell)
			}
		}
	}
}

func TestTrialsMakeTwinsOnlyForAnObjectiveThatNeedsThem(t *testing.T) {
	u := newUser(t)
	u.saves("lab.yaml", slowedLab)
	for objective, twins := range map[string]bool{"job_time_ns": false, "fault_cost_ns": true} {
		u.saves("c.yaml", "lab: lab.yaml\nseeds: 1\ntune: {trials: 2, seeds: 1, minimise: "+objective+"}")
		u.types("campaign c.yaml -o "+objective, statusDone)
		trials, err := filepath.Glob(filepath.Join(objective, "store", "round1-*", "store", "0.roce.*.json"))
		if err != nil || len(trials) == 0 {
			t.Fatalf("no trial is stored: %v", err)
		}
		if strings.Contains(read(t, trials[0]), `"fault_cost_ns":null`) == twins || firstRunsCell(t, objective, "fault_cost_ns") == "" {
			t.Errorf("tuning for %s stored %s", objective, read(t, trials[0]))
		}
	}
}
