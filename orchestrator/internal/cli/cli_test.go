package cli

import (
	"context"
	"os"
	"slices"
	"strings"
	"testing"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/engine/virtual"
	"gselab/orchestrator/internal/run/results"
	"gselab/switchd/units"
)

func TestBadInputWritesNothing(t *testing.T) {
	u := newUser(t)
	u.saves("good.yaml", tinyLab)
	u.saves("bad.yaml", strings.NewReplacer("spines", "spins", "100KB", "lots").Replace(tinyLab))
	for line, want := range map[string][]string{
		"run bad.yaml":                     {"bad.yaml:2", "spines", "bad.yaml:5"},
		"run bad.yaml -o out":              {"bad.yaml:2"},
		"validate bad.yaml":                {"bad.yaml:2", "bad.yaml:5"},
		"run absent.yaml":                  {"absent.yaml"},
		"run good.yaml --scheme rocee":     {"rocee"},
		"run good.yaml --capture h0-h9":    {"h0-h9"},
		"run good.yaml --set stop=soon":    {"soon"},
		"run good.yaml --engine docker":    {"containers"},
		"run good.yaml --slowdown 10":      {"--engine containers"},
		"run good.yaml --slowdown NaN":     {"above zero"},
		"run good.yaml --seed -1":          {"--seed"},
		"run good.yaml --output=":          {"-o is empty"},
		"run good.yaml -o good.yaml":       {"not a directory"},
		"run good.yaml --sceme gse":        {"gselab run --help"},
		"run":                              {"give one lab"},
		"rnu good.yaml":                    {"Did you mean", "run"},
		"destroy":                          {"--all"},
		"destroy demo --all":               {"--all"},
		"run good.yaml -o good.yaml/a/b/c": {"not a directory"},
	} {
		u.types(line, statusBadInput)
		u.sees(&u.stderr, want...)
		u.hasOnly("bad.yaml good.yaml")
		if u.stdout.Len() > 0 {
			t.Errorf("%s printed %q", line, &u.stdout)
		}
	}
}

func TestNothingIsOverwrittenUnasked(t *testing.T) {
	u := newUser(t)
	u.saves("lab.yaml", tinyLab)
	for _, dir := range []string{"results/lab", "results/lab-2"} {
		u.types("run lab.yaml", statusDone)
		u.sees(&u.stdout, "Report: "+dir+"/report.html")
	}

	u.saves("results/lab/notes.txt", "mine")
	u.types("run lab.yaml -o results/lab --seed 5", statusBadInput)
	u.sees(&u.stderr, "--force")
	if seed := u.opens("results/lab").Run.Seed; seed != 1 {
		t.Errorf("the seed in the results became %d", seed)
	}
	u.types("run results/lab/lab.yaml -o results/lab --scheme ecmp --force", statusDone)
	if _, err := os.Stat("results/lab/roce"); err == nil || u.opens("results/lab").Run.Schemes[0] != "ecmp" {
		t.Error("--force kept the earlier results")
	}

	u.types("run lab.yaml -o . --force", statusBadInput)
	u.hasOnly("lab.yaml results")
	if read(t, "lab.yaml") != tinyLab || read(t, "results/lab/notes.txt") != "mine" {
		t.Error("--force changed the user's own files")
	}
}

func TestWithoutDocker(t *testing.T) {
	u := newUser(t)
	u.saves("lab.yaml", tinyLab)
	u.types("run lab.yaml --engine containers", statusMissing)
	u.hasOnly("lab.yaml")

	u.types("run lab.yaml --engine auto -o out", statusDone)
	if want := "Running in virtual time, because container labs need Docker\n"; !strings.HasPrefix(u.stderr.String(), want) {
		t.Errorf("standard error is %q", &u.stderr)
	}
	if got := u.opens("out").Schemes[0].Summary.Engine; got != "virtual" {
		t.Errorf("engine %q", got)
	}
}

func TestExpectationsDecideTheExitStatus(t *testing.T) {
	u := newUser(t)
	u.saves("lab.yaml", tinyLab+"expect: [roce.drops == 0, gse.drops == 0, roce.lone.fct_p99_ns < 1000]\n")
	u.types("run lab.yaml", statusFailed)
	u.sees(&u.stdout, "passed   roce.drops == 0", "skipped  gse.drops == 0", "FAILED   roce.lone.fct_p99_ns < 1000")
	u.sees(&u.stderr, "1 expectation failed")
}

func TestFlowsThatDoNotCompleteHaveRows(t *testing.T) {
	const troubled = `
topology: {leaves: 2, spines: 1, hosts_per_leaf: 3}
nic: {ack_timeout: 20us, retry_limit: 1}
schemes: [roce]
traffic:
  - {name: short, pattern: flow, from: h0, to: h1, size: 1KB}
  - {name: cut, pattern: flow, from: h2, to: h3, size: 1MB}
  - {name: long, pattern: flow, from: h4, to: h5, size: 1GB}
faults:
  - {at: 10us, kind: link-down, link: leaf0-spine0}
stop: 203us
`
	u := newUser(t)
	u.saves("lab.yaml", troubled)
	u.types("run lab.yaml -o out", statusFailed)
	u.sees(&u.stdout, "1 flow completed, 1 failed, 1 unfinished", "– falls on a flow")
	u.sees(&u.stderr, "out/roce/failures.csv", "203us")
	got := u.opens("out").Schemes[0]
	statuses := map[string]string{}
	for _, flow := range got.Flows {
		statuses[flow.Group] = flow.Status
		if (flow.Failure != "") != (flow.Status == results.Failed) {
			t.Errorf("flow %+v", flow)
		}
	}
	if statuses["short"] != results.Completed || statuses["cut"] != results.Failed || statuses["long"] != results.Unfinished {
		t.Errorf("statuses %v", statuses)
	}
	if s := got.Summary; !s.Valid || s.FramesInFlight == 0 || s.LabTimeNs != 203_000 || s.JobTimeNs != nil {
		t.Errorf("summary %+v", s)
	}

	u.saves("lab.yaml", troubled+"expect: [roce.cut.flows_failed == 1]\n")
	u.types("run lab.yaml", statusFailed)
	u.saves("lab.yaml", troubled+"expect: [roce.flows_completed == 1]\n")
	u.types("run lab.yaml", statusDone)
}

// interrupting is the virtual engine, with a Ctrl-C after 20 µs of lab time.
type interrupting struct {
	virtual.Engine
	engine.Fabric
	interrupt func()
	closed    int
}

func (e *interrupting) Start(ctx context.Context, plan *engine.Plan) (_ engine.Fabric, err error) {
	e.Fabric, err = e.Engine.Start(ctx, plan)
	return e, err
}

func (e *interrupting) Advance(ctx context.Context, to units.Time) (*engine.State, error) {
	if to > 20*units.Microsecond {
		e.interrupt()
	}
	return e.Fabric.Advance(ctx, to)
}

func (e *interrupting) Close() error { e.closed++; return nil }

func TestAnInterruptedRunLeavesPartialResults(t *testing.T) {
	u := newUser(t)
	e := &interrupting{}
	u.ctx, e.interrupt = context.WithCancel(u.ctx)
	u.app.Containers.New = func(context.Context, engine.ContainerOptions) (engine.Engine, error) { return e, nil }
	u.saves("lab.yaml", busyLab+"expect: [gse.drops == 0]\n")
	u.types("run lab.yaml --engine containers -o out", statusFailed)
	u.sees(&u.stdout, "INVALID: interrupted", "skipped  gse.drops == 0", "Report: out/report.html")
	u.sees(&u.stderr, "1 scheme not run")
	folder := u.opens("out")
	if s := folder.Schemes[0].Summary; len(folder.Schemes) != 1 || !s.Partial || s.LabTimeNs != 20_000 || s.FlowsUnfinished == 0 {
		t.Errorf("%d schemes, the first with %+v", len(folder.Schemes), s)
	}
	if e.closed != 2 {
		t.Errorf("%d of the fabric and the engine were closed", e.closed)
	}
}

func TestDestroySaysWhatItRemoved(t *testing.T) {
	u := newUser(t)
	left := []string{"one", "two"}
	u.app.Containers.Destroy = func(_ context.Context, name string) (int, error) {
		before := len(left)
		left = slices.DeleteFunc(left, func(lab string) bool { return lab == name })
		return before - len(left), nil
	}
	u.app.Containers.DestroyAll = func(context.Context) ([]string, error) { return left, nil }
	for _, step := range [][2]string{{"one", "Removed one"}, {"one", "Nothing to remove"}, {"--all", "Removed two"}} {
		u.types("destroy "+step[0], statusDone)
		u.sees(&u.stdout, step[1])
	}
}

func TestListsList(t *testing.T) {
	u := newUser(t)
	for command, want := range map[string]string{"labs": "demo ", "schemes": "roce-pfc ", "version": "gselab ", "validate demo": "buffer:"} {
		u.types(command, statusDone)
		u.sees(&u.stdout, want)
	}
	u.hasOnly("")
}
