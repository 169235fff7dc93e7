package cli

import (
	"context"
	"encoding/csv"
	"encoding/json"
	"math"
	"os"
	"strconv"
	"strings"
	"testing"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/engine/memory"
	"gselab/orchestrator/internal/engine/virtual"
)

func tableOf(t *testing.T, path string) [][]string {
	t.Helper()
	rows, err := csv.NewReader(strings.NewReader(read(t, path))).ReadAll()
	must(t, err)
	return rows
}

func TestASmallRunSaysWhyUnasked(t *testing.T) {
	u := newUser(t)
	u.types("run demo -o out", statusDone)
	u.sees(&u.stdout, "victim: of the 393 µs that roce lost, 230 µs were spent paused, by the incast at h0", "gselab explain out\n")
	if !strings.Contains(read(t, "out/report.html"), "paused, by the incast at h0") {
		t.Error("the report does not say why")
	}

	why, flows := tableOf(t, "out/roce/why.csv"), tableOf(t, "out/roce/flows.csv")
	const columns = "flow,ideal_ns,sharing_ns,paused_ns,rate_limited_ns,grant_wait_ns,queueing_ns,reordering_ns,recovery_ns,bottleneck"
	if got := strings.Join(why[0], ","); got != columns || len(why) != len(flows) {
		t.Fatalf("why.csv has %d rows of %s", len(why), got)
	}
	for i, row := range why[1:] {
		left, err := strconv.ParseFloat(flows[i+1][6], 64)
		must(t, err)
		for _, cell := range row[1:9] {
			time, err := strconv.ParseFloat(cell, 64)
			must(t, err)
			left -= time
		}
		if math.Abs(left) > 1e-3 {
			t.Errorf("%v is %v ns short of %v", row, left, flows[i+1])
		}
	}
}

// otherEngine stands for containers: it is not the virtual engine, and its frames cross their links as bytes.
type otherEngine struct{ virtual.Engine }

func TestAnExplanationIsTheSameWheneverAndWhereverItIsMade(t *testing.T) {
	u := newUser(t)
	u.app.Containers.New = func(context.Context, engine.ContainerOptions) (engine.Engine, error) {
		return otherEngine{virtual.Engine{ThroughCodec: true}}, nil
	}
	u.saves("lab.yaml", busyLab)
	u.types("run lab.yaml -o unasked", statusDone)
	u.types("run lab.yaml -o real --engine containers --capture leaf0-spine0", statusDone)
	u.types("run lab.yaml -o later --engine containers --capture leaf0-spine0 --explain never", statusDone)
	u.sees(&u.stdout, "To see where the time went: gselab explain later")
	if u.opens("later").Schemes[0].Why != nil {
		t.Fatal("it was explained all the same")
	}
	u.types("explain later", statusDone)
	for _, file := range []string{"gse/why.csv", "gse/why.json", "roce/why.csv", "roce/why.json", "roce/flows.csv"} {
		if want := read(t, "unasked", file); read(t, "real", file) != want || read(t, "later", file) != want {
			t.Errorf("%s differs", file)
		}
	}
	if read(t, "later/report.html") != read(t, "real/report.html") {
		t.Error("the reports differ")
	}

	// What explain added is the run's own, so a new run replaces it, and leaves no stale explanation.
	u.types("run lab.yaml -o later --force --explain never --seed 2", statusDone)
	if _, err := os.Stat("later/gse/why.csv"); err == nil {
		t.Error("the old explanation is still there")
	}
}

func TestExplainShowsAFlowAGroupAndJSON(t *testing.T) {
	u := newUser(t)
	u.types("run demo -o out", statusDone)
	u.types("explain out --flow 5", statusDone)
	u.sees(&u.stdout, "flow 5 of victim: 1.0 MB from h7 to h1", "roce: pause victim",
		"leaf0 → h0 carried flows 0, 1, 2, 3 and 4", "4. leaf0 → h1")
	u.types("explain out --group victim", statusDone)
	if u.sees(&u.stdout, "victim: of the", "Where pauses began"); strings.Contains(u.stdout.String(), "burst") {
		t.Errorf("another group is shown:\n%s", &u.stdout)
	}

	u.types("explain out --format json", statusDone)
	var answer struct {
		Schemes map[string]struct {
			With    float64 `json:"job_time_ns"`
			Without float64 `json:"job_time_without_faults_ns"`
		}
	}
	must(t, json.Unmarshal([]byte(u.stdout.String()), &answer))
	u.types("run demo -o twin --set faults=[]", statusDone)
	roce := answer.Schemes["roce"]
	if roce.With != *u.opens("out").Schemes[1].Summary.JobTimeNs || roce.Without != *u.opens("twin").Schemes[1].Summary.JobTimeNs {
		t.Errorf("roce has %+v", roce)
	}
}

func TestAFlowThatIsNotAmongTheSlowestIsTracedWhenAskedFor(t *testing.T) {
	u := newUser(t)
	u.saves("lab.yaml", `
topology: {hosts_per_leaf: 2}
schemes: [roce]
traffic: [{name: many, pattern: incast, from: h1, to: h0, size: 1KB, repeat: 400, every: 1ns}]`)
	u.types("run lab.yaml -o out", statusDone)
	if first := u.opens("out").Schemes[0].Why.Flows[0].ID; first == 0 {
		t.Fatal("the quickest flow is kept unasked")
	}
	u.types("explain out --flow 0", statusDone)
	u.sees(&u.stdout, "flow 0 of many", "it lost next to nothing", "1. h1 → leaf0")
}

func TestExplainSaysWhatKeptFlowsFromEnding(t *testing.T) {
	u := newUser(t)
	u.saves("lab.yaml", tinyLab+"faults: [{at: 2us, kind: black-hole, link: leaf0-spine0}]\nnic: {ack_timeout: 50us}\n")
	u.types("run lab.yaml -o out", statusFailed)
	u.sees(&u.stdout, "lone: it did not complete under roce", "lost on leaf0-spine0 (fault black-hole)")
	if row := strings.Join(tableOf(t, "out/roce/why.csv")[1], ","); row != "0,,,,,,,,,leaf0-spine0" {
		t.Errorf("its row is %s", row)
	}
	u.types("explain out --flow 0", statusDone)
	u.sees(&u.stdout, "roce: failed; lost packet")
}

func TestExplainRefusesWithTheRemedy(t *testing.T) {
	u := newUser(t)
	u.saves("lab.yaml", tinyLab)
	u.types("run lab.yaml -o out --explain never", statusDone)
	for line, want := range map[string]string{
		"explain":                    "give one folder",
		"explain nowhere":            "is not a result folder",
		"explain out --flow 1":       "the run has 1 flow, numbered from 0",
		"explain out --flow -1":      "numbered from 0",
		"explain out --group lne":    `did you mean "lone"`,
		"explain out --format yaml":  "choose text or json",
		"run lab.yaml --explain yes": "choose one of auto, always, never",
	} {
		u.types(line, statusBadInput)
		u.sees(&u.stderr, want)
	}

	u.saves("out/roce/why.csv", "my own")
	u.types("explain out", statusBadInput)
	if u.sees(&u.stderr, "why.csv is in the way"); read(t, "out/roce/why.csv") != "my own" {
		t.Error("the user's file was replaced")
	}
	must(t, os.Remove("out/roce/why.csv"))

	stored, report := read(t, "out/lab.yaml"), read(t, "out/report.html")
	u.saves("out/lab.yaml", strings.Replace(stored, "100KB", "200KB", 1))
	u.types("explain out", statusBadInput)
	u.sees(&u.stderr, "does not repeat the stored run of roce: flow 0", "gselab run out/lab.yaml")
	must(t, os.Remove("out/lab.yaml"))
	u.types("explain out", statusBadInput)
	u.sees(&u.stderr, "repeating it from its lab.yaml")
	if _, err := os.Stat("out/.incomplete"); err == nil || read(t, "out/report.html") != report {
		t.Error("a refusal changed the folder")
	}

	u.saves("out/lab.yaml", stored)
	u.types("explain out", statusDone)
	u.saves("out/roce/why.json", read(t, "out/roce/why.json")[:50])
	u.types("report out", statusBadInput)
	u.sees(&u.stderr, "why.json")
}

func TestARunIsNotExplainedUnaskedIfItIsLargeOrMemoryIsShort(t *testing.T) {
	u := newUser(t)
	u.saves("lab.yaml", tinyLab)
	u.types("run lab.yaml -o large --set traffic.lone.size=80MB --set nic.payload=256", statusDone)
	u.sees(&u.stdout, "To see where the time went")
	t.Setenv(memory.Variable, "100MiB")
	u.types("run lab.yaml -o short", statusDone)
	u.sees(&u.stdout, "To see where the time went")
}
