package explain

import (
	"testing"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/run"
	"gselab/orchestrator/internal/spec/lab"
)

func planOf(t testing.TB, text string, schemes ...string) *engine.Plan {
	t.Helper()
	l, err := lab.LoadText("test.yaml", []byte(text), lab.Overrides{Schemes: schemes})
	if err != nil {
		t.Fatal(err)
	}
	plan, err := l.Plan(l.Schemes[0].Name)
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

func explainText(t *testing.T, text string, schemes ...string) *Explanation {
	t.Helper()
	x, err := Again(t.Context(), planOf(t, text, schemes...), run.Options{}, []int{0})
	if err != nil {
		t.Fatal(err)
	}
	return x
}
