package orchestrator_test

import (
	"io"
	"os"
	"regexp"
	"strings"
	"testing"

	"gselab/orchestrator"
	"gselab/orchestrator/internal/cli"
	"gselab/orchestrator/internal/tools/testkit"
	"gselab/switchd/frame"
	"gselab/switchd/mechanism"
	"gselab/switchd/units"
)

func init() {
	mechanism.Register(mechanism.Description{
		Axis: mechanism.LinkRecovery, Name: "careless", Summary: "Panics at the first frame.",
		Link: func(c *mechanism.Chassis) { c.OnArrive(indexBeyondTheEnd) },
	})
}

func indexBeyondTheEnd(_ units.Time, _ *mechanism.Port, f *frame.Frame) { make([]int, 1)[f.Size]++ }

const carelessLab = `{topology: {leaves: 2, spines: 1, hosts_per_leaf: 1}, traffic: [{pattern: flow, from: h0, to: h1, size: 100KB}],
  schemes: [roce, {name: mine, base: roce, link_recovery: careless}]}`

const carelessPlace = `the run panicked at \S*panic_test\.go:\d+: runtime error: index out of range`

var carelessStack = regexp.MustCompile(`(?s)mine: ` + carelessPlace + `.*\ngoroutine .*indexBeyondTheEnd`)

// failing runs a command line that must end with the status of a failed run, and returns its standard error.
func failing(t *testing.T, line string) string {
	t.Helper()
	var stderr strings.Builder
	app := cli.App{Stdout: io.Discard, Stderr: &stderr}
	if status := app.Execute(t.Context(), strings.Fields(line)); status != 1 {
		t.Fatalf("gselab %s: status %d\n%s", line, status, &stderr)
	}
	return stderr.String()
}

func TestAPanicIsAnErrorWithItsStackAndLeavesNoFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	got, err := parse(t, carelessLab, orchestrator.Overrides{}).Run(t.Context(), orchestrator.RunOptions{Dir: "api"})
	if got != nil || err == nil || !carelessStack.MatchString(err.Error()) {
		t.Errorf("results %v, error %v", got, err)
	}
	testkit.Must(t, os.WriteFile("lab.yaml", []byte(carelessLab), 0o666))
	if printed := failing(t, "run lab.yaml --capture leaf0-spine0"); !carelessStack.MatchString(printed) {
		t.Errorf("gselab run printed:\n%s", printed)
	}
	if left, err := os.ReadDir("."); err != nil || len(left) != 1 {
		t.Errorf("the current folder holds %v (%v)", left, err)
	}
}

func TestACampaignPlacesAPanicAndItsCommandShowsTheStack(t *testing.T) {
	row := regexp.MustCompile("mine, seed 1: " + carelessPlace + ".*; `gselab (.*)` shows the whole stack")
	for _, kind := range []string{"seeds: 1", "chaos: {schedules: 1, faults: 1, kinds: [delay]}"} {
		t.Chdir(t.TempDir())
		testkit.Must(t, os.WriteFile("c.yaml", []byte("lab: "+carelessLab+"\n"+kind), 0o666))
		printed := failing(t, "campaign c.yaml -o out")
		found := row.FindStringSubmatch(printed)
		if found == nil || strings.Contains(printed, "roce, seed 1") {
			t.Fatalf("with %s, the campaign printed:\n%s", kind, printed)
		}
		if printed := failing(t, strings.ReplaceAll(found[1], "'", "")); !carelessStack.MatchString(printed) {
			t.Errorf("gselab %s printed:\n%s", found[1], printed)
		}
	}
}
