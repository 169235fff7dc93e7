package impact_test

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/engine/virtual"
	"gselab/orchestrator/internal/run"
	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/spec/lab"
	"gselab/switchd/units"
)

const ms = units.Millisecond

func load(t *testing.T, text string) *lab.Lab {
	t.Helper()
	path := filepath.Join(t.TempDir(), "lab.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	l, err := lab.Load(path, lab.Overrides{})
	if err != nil {
		t.Fatal(err)
	}
	return l
}

func audited(t *testing.T, e engine.Engine, l *lab.Lab, scheme string) *results.Summary {
	t.Helper()
	plan, err := l.Plan(scheme)
	if err != nil {
		t.Fatal(err)
	}
	s, err := run.Plan(t.Context(), e, plan, run.Options{Audit: true})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// play runs a lab's first scheme, which must keep the invariants.
func play(t *testing.T, text string) *results.Summary {
	t.Helper()
	l := load(t, text)
	s := audited(t, virtual.Engine{}, l, l.Schemes[0].Name)
	if !s.Valid {
		t.Fatal(s.InvalidReason)
	}
	return s
}

// tampered is the virtual engine with its counters falsified.
type tampered struct {
	virtual.Engine
	change func(*engine.State)
	// until, unless zero, is when they are true again.
	until units.Time
}

type tamperedFabric struct {
	engine.Fabric
	plant tampered
}

func (e tampered) Start(ctx context.Context, plan *engine.Plan) (engine.Fabric, error) {
	fabric, err := e.Engine.Start(ctx, plan)
	return tamperedFabric{fabric, e}, err
}

func (f tamperedFabric) Advance(ctx context.Context, to units.Time) (*engine.State, error) {
	state, err := f.Fabric.Advance(ctx, to)
	if err == nil && (f.plant.until == 0 || to < f.plant.until) {
		f.plant.change(state)
	}
	return state, err
}

func between(t *testing.T, what string, got, least, most float64) {
	t.Helper()
	if got < least || got > most {
		t.Errorf("%s is %v, want %v to %v", what, got, least, most)
	}
}

func recoveryMicroseconds(t *testing.T, f results.FaultImpact) float64 {
	t.Helper()
	if f.RecoveryNs == nil {
		t.Fatalf("no recovery: %+v", f)
	}
	return *f.RecoveryNs / 1e3
}
