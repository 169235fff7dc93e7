package campaign

import (
	"slices"
	"testing"

	"gselab/orchestrator/internal/run/results"
)

func TestOnlyAGroupWithStepsHasTheirFigures(t *testing.T) {
	figures := Figures(&results.Summary{Groups: map[string]results.GroupSummary{
		"plain": {}, "old": {StepSummary: &results.StepSummary{BytesByKind: map[string]int64{"tp": 7}}},
	}})
	for name, want := range map[string]bool{
		"old.step_time_ns": true, "old.bytes_by_kind.tp": true, "old.tokens_per_s": false,
		"plain.step_time_ns": false, "plain.sketched": false,
	} {
		if _, has := figures[name]; has != want || !slices.Contains(measureNames([]string{"plain", "old"}), name) {
			t.Errorf("%s applies: %v; want %v, and that it can be named", name, has, want)
		}
	}
	if got := figures["old.bytes_by_kind.tp"]; *got != 7 || figures["old.exposed_by_kind_ns.tp"] != nil {
		t.Errorf("a step that did not end has %v bytes, and %v exposed", *got, figures["old.exposed_by_kind_ns.tp"])
	}
}
