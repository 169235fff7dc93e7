package chaos

import (
	"testing"

	"gselab/orchestrator/internal/engine/virtual"
	"gselab/orchestrator/internal/run"
)

// A deaf source repeats its request, which must not win it the receiver's whole window.
func TestASourceThatHearsNoGrantStarvesNoOther(t *testing.T) {
	for length, completed := range map[string]int64{"": 1, ", for: 10ms": 2} {
		l := medley(nil, "topology={leaves: 3, spines: 2, hosts_per_leaf: 1}", "schemes=[gse-e2e]", "audit=true", "stop=50ms",
			"traffic=[{name: deaf, pattern: flow, from: h0, to: h2, size: 1MB}, {name: other, pattern: flow, from: h1, to: h2, size: 1MB, at: 200us}]",
			"faults=[{at: 0us, kind: black-hole, link: h0-leaf0, from: leaf0"+length+"}]")
		s := must(run.Plan(t.Context(), virtual.Engine{}, must(l.Plan("gse-e2e")), run.Options{}))
		if fct := s.Groups["other"].FCTMaxNs; fct == nil || *fct > 2e6 || s.FlowsCompleted != completed || !s.Valid {
			t.Errorf("with a black hole%s, %d flows completed, and the other took 2 ms or more, or: %s", length, s.FlowsCompleted, s.InvalidReason)
		}
	}
}
