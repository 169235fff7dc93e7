package sensitivity

import (
	"math"
	"slices"
	"testing"

	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/spec/lab"
	"gselab/orchestrator/internal/study/campaign"
	"gselab/orchestrator/internal/tools/testkit"
	"gselab/switchd"
)

func TestEachPartOfARangeGetsOneDraw(t *testing.T) {
	column := shares("switch.latency", 20, 1, 0)
	if slices.IsSorted(column) || slices.Equal(column, shares("switch.keepalive", 20, 1, 0)) {
		t.Errorf("keys would go together: %v", column)
	}
	for part, share := range slices.Sorted(slices.Values(column)) {
		if int(share*20) != part {
			t.Errorf("part %d has %v", part, share)
		}
	}
}

func TestTheMiddleOfARange(t *testing.T) {
	for _, c := range []struct{ key, span, want string }{
		{"switch.keepalive", "10us..1ms", "100us"},
		{"switch.keepalive", "0.25x..4x", "1x"},
		{"switch.latency", "0ns..1us", "500ns"},
		{"switch.latency", "1000ns..1010ns", "1.005us"},
		{"nic.ack_every", "1..8", "3"},
		{"gse.window", "1..8", "2.8"},
		{"gse.push", "0..128KB", "64KB"},
		{"topology.link.rate", "100Gbps..400Gbps", "200Gbps"},
		{"faults.0.rate", "0.1%..10%", "1%"},
		{"traffic.web.load", "20%..80%", "40%"},
	} {
		v, err := newVariable(c.key, []string{c.span})
		testkit.Must(t, err)
		if got := v.span.at(0.5).text; got != c.want {
			t.Errorf("%+v, got %s", c, got)
		}
	}
}

func TestEveryAssumedValueIsAcceptedByEveryPresetThatUsesIt(t *testing.T) {
	variables, err := assumedVariables()
	testkit.Must(t, err)
	const text = "{topology: {leaves: 2, spines: 2, hosts_per_leaf: 1}, traffic: [{pattern: permutation, size: 1MB}]}"
	used := map[string]bool{}
	for _, preset := range switchd.Presets() {
		overrides := lab.Overrides{Schemes: []string{preset.Name}}
		l, err := lab.LoadText("l", []byte(text), overrides)
		testkit.Must(t, err)
		for end := range 2 {
			overrides.Set = nil
			for _, v := range variables {
				if given := newLoaded(l).given(v, v.span.at(float64(end)), &l.Schemes[0]); given != "" && v.isUsedBy(&preset.Settings) {
					overrides.Set, used[v.key] = append(overrides.Set, v.key+"="+given), true
				}
			}
			if _, err := lab.LoadText("l", []byte(text), overrides); err != nil {
				t.Errorf("%s: %v", preset.Name, err)
			}
		}
	}
	if len(used) != len(variables) || len(used) == 0 {
		t.Errorf("of %d assumed values, presets use only %v", len(variables), used)
	}
}

func TestAPairAndItsReverseAgree(t *testing.T) {
	reverse := map[string]string{Lower: Higher, Tie: Tie, Higher: Lower}
	r := rule{margin: 0.02}
	for _, c := range []struct {
		a, b    []float64
		outcome string
		ratio   float64
	}{
		{[]float64{1, 4}, []float64{2, 2}, Tie, 1},
		{[]float64{101.9}, []float64{100}, Tie, 1.019},
		{[]float64{102.02}, []float64{100}, Higher, 1.0202},
		{[]float64{0, 0}, []float64{0, 0}, Tie, math.NaN()},
		{[]float64{0, 1}, []float64{0, 0}, Higher, math.NaN()},
		{[]float64{-5}, []float64{-1}, Lower, math.NaN()},
	} {
		j := r.compare(c.a, c.b)
		if j.Outcome != c.outcome || numberCell(j.Ratio) != numberCell(c.ratio) || r.compare(c.b, c.a).Outcome != reverse[c.outcome] {
			t.Errorf("%+v gives %v, and reversed %v", c, j, r.compare(c.b, c.a))
		}
	}
}

func TestAMissingRunLosesAlsoWhereHigherIsBetter(t *testing.T) {
	made := &campaign.Result{Summary: &results.Summary{Valid: true}}
	j, failed := rule{figure: "drops", higherIsBetter: true}.judge(pair("a", "b"), [][]*campaign.Result{{made, nil}, {made, made}})
	if j.Outcome != Lower || !slices.Equal(failed, []string{"a"}) {
		t.Errorf("%v, and %v failed", j, failed)
	}
}
