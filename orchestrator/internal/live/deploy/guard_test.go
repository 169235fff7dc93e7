package deploy

import (
	"context"
	"strings"
	"testing"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/tools/testkit"
	"gselab/switchd/units"
)

// panicking is an engine and its fabric.
type panicking struct{ engine.Changeable }

func (p panicking) Start(context.Context, *engine.Plan) (engine.Fabric, error) { return p, nil }
func (panicking) Advance(context.Context, units.Time) (*engine.State, error)   { panic("no such port") }
func (panicking) Close() error                                                 { return nil }

func TestAPanicIsTheFailureOfAStep(t *testing.T) {
	fabric, err := guardedEngine{panicking{}, newRoom()}.Start(t.Context(), &engine.Plan{Scheme: "mine"})
	testkit.Must(t, err)
	if _, err := fabric.Advance(t.Context(), 1); err == nil || !strings.HasSuffix(err.Error(), "no such port") {
		t.Errorf("got %v, want the panic in one line", err)
	}
	testkit.Must(t, fabric.Close())
}
