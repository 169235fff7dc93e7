package campaign

import (
	"context"
	"slices"
	"strings"
	"testing"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/engine/virtual"
	"gselab/orchestrator/internal/run"
	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/spec/lab"
	"gselab/switchd/units"
)

// leakyEngine loses a byte of credit for good once a link has gone down.
type leakyEngine struct{ virtual.Engine }

type leakyFabric struct {
	engine.Fabric
	faults []engine.Fault
}

func (e leakyEngine) Start(ctx context.Context, plan *engine.Plan) (engine.Fabric, error) {
	fabric, err := e.Engine.Start(ctx, plan)
	return leakyFabric{fabric, plan.Faults}, err
}

func (f leakyFabric) Advance(ctx context.Context, to units.Time) (*engine.State, error) {
	state, err := f.Fabric.Advance(ctx, to)
	if err == nil && slices.ContainsFunc(f.faults, func(f engine.Fault) bool { return f.Kind == "link-down" && f.At < to }) {
		state.Nodes[len(state.Nodes)-1].GSE.PendingBytes++
	}
	return state, err
}

func TestChaosLeavesALabThatReproducesAViolation(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	c, err := parse("c.yaml", []byte(`
lab: {topology: {leaves: 2, spines: 2, hosts_per_leaf: 2}, traffic: [{pattern: permutation, size: 200KB}]}
schemes: [gse]
chaos: {schedules: 4, faults: 8, kinds: [Link-Down, delay], lasting: 0%}`), false)
	check(err)
	store, err := OpenStore(t.TempDir(), c, "virtual")
	check(err)
	check(Runner{Engine: leakyEngine{}}.Run(t.Context(), store, c.Runs()))
	var junit strings.Builder
	if check(store.Merge().writeJUnit(&junit)); !strings.Contains(junit.String(), "credit leaked") {
		t.Errorf("junit.xml is silent:\n%s", &junit)
	}

	var found []Reproduction
	check(store.Shrink(t.Context(), leakyEngine{}, func(r Reproduction) { found = append(found, r) }))
	if len(found) != 1 || found[0].Broken != results.CreditLeak || found[0].Faults != 1 {
		t.Fatalf("found %+v", found)
	}
	l, err := lab.Load(found[0].Path, lab.Overrides{})
	check(err)
	plan, err := l.Plan("gse")
	check(err)
	for e, valid := range map[engine.Engine]bool{leakyEngine{}: false, virtual.Engine{}: true} {
		summary, err := run.Plan(t.Context(), e, plan, run.Options{})
		if check(err); summary.Valid != valid {
			t.Errorf("on %T, valid is %v: %s", e, summary.Valid, summary.InvalidReason)
		}
	}
}
