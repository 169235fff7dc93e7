package cli

import (
	"os"
	"strings"
	"testing"
)

func TestSensitivityStartsFromEachPointsFirstSearch(t *testing.T) {
	u := newUser(t)
	u.saves("tuned.csv", "scheme,search,settings\nroce,1,nic.window=1MB\nroce,2,nic.window=32KiB\ngse,1,\ngse,2,\n")
	u.saves("c.yaml", twoCases+`schemes: [gse, roce]
tune: {from: .}
sensitivity: {draws: 2, seeds: 1, vary: {switch.latency: 0ns..10ns}}`)
	u.types("campaign c.yaml -o out", 0)
	unvaried := tuningRows(t, "out/draws.csv", "draw=0")
	for _, row := range unvaried {
		compared := tuningRows(t, "out/runs.csv", row["label"], "search=1", "scheme="+row["scheme"], "seed=1")[0]
		if row["mean"] != compared["job_time_ns"] {
			t.Errorf("the unvaried row is %v, and the comparison has %s", row, compared["job_time_ns"])
		}
	}
	if len(unvaried) != 4 {
		t.Errorf("the unvaried rows are %v", unvaried)
	}
}

func TestAnAnalysisThatIsRemovedLeavesOnlyItsRuns(t *testing.T) {
	const plain, sized = twoCases + "schemes: [gse, roce]\n", "sizing: {key: topology.spines, values: 1..2, seeds: 1}\n"
	const varied = "sensitivity: {draws: 2, seeds: 1, vary: {switch.latency: 0ns..10ns}}\n"
	u := newUser(t)
	for i, keys := range []string{sized + varied, sized, varied, "", sized + varied} {
		u.saves("c.yaml", plain+keys)
		u.types("campaign c.yaml -o out", 0)
		for name, key := range map[string]string{"sizing": sized, "sizing-values": sized, "sensitivity": varied, "draws": varied} {
			if _, err := os.Stat("out/" + name + ".csv"); (err == nil) != strings.Contains(keys, key) {
				t.Errorf("with the keys %q, looking for %s.csv gives %v", keys, name, err)
			}
		}
		if madeRuns := strings.Contains(u.stderr.String(), "Sizing, batch"); madeRuns != (i == 0) {
			t.Errorf("command %d says %s", i, &u.stderr)
		}
	}
}

func TestADryRunsTimeIncludesTheAnalyses(t *testing.T) {
	u := newUser(t)
	timeOf := func(keys string) string {
		u.saves("c.yaml", `lab:
  topology: {leaves: 2, spines: 2, hosts_per_leaf: 2}
  traffic: [{name: mix, pattern: permutation, size: 4GB}]
schemes: [roce]
`+keys)
		u.types("campaign c.yaml --dry-run --workers 1", 0)
		u.sees(&u.stderr, "time on one core: about")
		return u.stderr.String()
	}
	sized := timeOf("seeds: 1\nsizing: {key: topology.spines, values: 1..4, exhaustive: true}")
	if five := timeOf("seeds: 5"); sized != five || sized == timeOf("seeds: 1") {
		t.Errorf("one run and four of a sizing have the %s, and five runs the %s", sized, five)
	}
}
