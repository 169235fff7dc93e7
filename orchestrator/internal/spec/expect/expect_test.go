package expect

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"gselab/orchestrator/internal/run/results"
)

var names = Names{Schemes: []string{"gse", "roce-pfc", "ecmp"}, Groups: []string{"victim", "burst"}}

func lookup(scheme string) *results.Summary {
	return map[string]*results.Summary{
		"gse":      {Valid: true, PeakBufferBytes: 2048, JobTimeNs: new(1500.5), Groups: map[string]results.GroupSummary{"victim": {FCTP99Ns: new(300.0)}}},
		"roce-pfc": {Drops: 3, DropsByReason: map[string]int64{"link_down": 2}, Counters: map[string]float64{"nic.np_cnp_sent": 7}, Groups: map[string]results.GroupSummary{"victim": {FCTP99Ns: new(100.0)}}},
	}[scheme]
}

func TestVerdicts(t *testing.T) {
	for text, want := range map[string]string{
		"gse.drops == 0":                 "passed: 0 == 0",
		"gse.drops != 0":                 "failed: 0 is not != 0",
		"roce-pfc.drops>3":               "failed: 3 is not > 3",
		"3 >= Roce-PFC.Drops":            "passed: 3 >= 3",
		"roce-pfc.drops < 3":             "failed: 3 is not < 3",
		"gse.valid == true":              "passed: 1 == 1",
		"gse.job_time_ns < 1.6us":        "passed: 1500.5 < 1600",
		"gse.peak_buffer_bytes ≤ 2KiB":   "passed: 2048 <= 2048",
		"gse.drops < ecmp.drops":         "skipped: ecmp was not run",
		"roce-pfc.job_time_ns != 0":      "failed: roce-pfc.job_time_ns has no value",
		"gse.drops < roce-pfc.drops * 2": "passed: 0 < 2 * 3",

		"roce-pfc.counters.nic.np_cnp_sent > 2 * roce-pfc.drops_by_reason.link_down": "passed: 7 > 2 * 2",
		"gse.Drops_By_Reason.link-down > 0":                                          "failed: 0 is not > 0",

		"gse.victim.fct_p99_ns <= 2 * roce-pfc.victim.fct_p99_ns": "failed: 300 is not <= 2 * 100",
		"gse.victim.fct_p99_ns <= 3 * roce-pfc.victim.fct_p99_ns": "passed: 300 <= 3 * 100",
	} {
		e, errs := Parse(text, names)
		if errs != nil {
			t.Fatalf("%s: %v", text, errs)
		}
		if v := e.Evaluate(lookup); !strings.HasPrefix(v.Outcome+": "+v.Detail, want) || v.Expectation != text {
			t.Errorf("%s gives %+v; want %s", text, v, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for text, wants := range map[string][]string{
		"gze.victem.fct_p98_ns < 1":        {`"gse"`, `"victim"`, `"fct_p99_ns"`},
		"gse.drops = 0":                    {"use =="},
		"gse.drops":                        {"one comparison"},
		"0 < gse.drops < 5":                {"one comparison"},
		"1 < 2":                            {"neither side"},
		"drops == 0":                       {"SCHEME.FIELD"},
		"gse.drops <":                      {"not a number"},
		"gse.drops < 1us":                  {"no unit"},
		"gse.drops < nan":                  {"not a field"},
		"gse.job_time_ns < 1MB":            {"unit of time"},
		"gse.fct_p99_ns < 1":               {"SCHEME.GROUP.fct_p99_ns"},
		"gse.victim.drops < 1":             {"SCHEME.drops"},
		"gse.counters.nic.np_cnp_snet > 0": {`"nic.np_cnp_sent"`},
		"gse.drops_by_reason > 0":          {"use one of"},
		"gse.victim.a.b > 0":               {"not a field"},
		"gse.groups == 1":                  {"unknown field"},
		"gse.drops + gse.naks < 1":         {"not a field"},
		"gse.drops * gse.naks < 100":       {"multiple of a field"},
	} {
		_, errs := Parse(text, names)
		if len(errs) != len(wants) {
			t.Errorf("%s gives %v; want %q", text, errs, wants)
			continue
		}
		for i, want := range wants {
			if !strings.Contains(errs[i].Error(), want) {
				t.Errorf("%s gives %v; want %q", text, errs[i], want)
			}
		}
	}
}

func TestAGroupNamedCountersKeepsItsFields(t *testing.T) {
	for text, want := range map[string]term{
		"gse.counters.flows > 0":           {factor: 1, scheme: "gse", group: "counters", field: "flows"},
		"gse.counters.nic.np_cnp_sent > 0": {factor: 1, scheme: "gse", table: "counters", field: "nic.np_cnp_sent"},
	} {
		if e, errs := Parse(text, Names{Schemes: names.Schemes, Groups: []string{"counters"}}); errs != nil || e.sides[0] != want {
			t.Errorf("%s gives %+v, %v", text, e.sides[0], errs)
		}
	}
}

func TestCountsFlowsOf(t *testing.T) {
	for text, want := range map[string]bool{
		"gse.flows_failed == 1": true, "gse.victim.flows_completed == 0": true,
		"gse.burst.flows_failed == 1": false, "ecmp.flows_failed == 1": false, "gse.drops > 0": false,
	} {
		if e, errs := Parse(text, names); errs != nil || e.CountsFlowsOf("gse", "victim") != want {
			t.Errorf("%s: %v; want %v", text, errs, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("gse.victim.fct_p99_ns <= 2 * roce-pfc.victim.fct_p99_ns")
	f.Add("1ms > gse.job_time_ns")
	f.Fuzz(func(t *testing.T, text string) {
		e, errs := Parse(text, names)
		if errors.Join(errs...) == nil && (len(e.Schemes()) == 0 || e.Evaluate(lookup).Outcome == "") {
			t.Errorf("%q is accepted, but judges nothing", text)
		}
	})
}

func TestTheFiguresOfSteps(t *testing.T) {
	summary := &results.Summary{Groups: map[string]results.GroupSummary{"burst": {}, "victim": {StepSummary: &results.StepSummary{
		StepTimeNs: new(2e9), IdealStepTimeNs: 1.5e9,
		ExposedByKindNs: map[string]float64{"dp": 5e8}, BytesByKind: map[string]int64{"tp": 2048},
	}}}}
	for text, want := range map[string]string{
		"gse.victim.step_time_ns < 1.5 * gse.victim.ideal_step_time_ns": "passed: 2000000000 < 1.5 * 1500000000",

		"gse.victim.bytes_by_kind.TP == 2KiB":      "passed: 2048 == 2048",
		"gse.victim.exposed_by_kind_ns.dp < 400ms": "failed: 500000000 is not < 400000000",
		"gse.victim.tokens_per_s > 0":              "the tokens of a trace are not known",
		"gse.burst.step_time_ns > 0":               "only training and traces have steps",
		"gse.bytes_by_kind.tp > 0":                 "SCHEME.GROUP.bytes_by_kind.tp",
		"gse.victim.bytes_by_kind.tq > 0":          "bytes_by_kind.tp",
	} {
		e, errs := Parse(text, names)
		got := fmt.Sprint(errs)
		if errs == nil {
			v := e.Evaluate(func(string) *results.Summary { return summary })
			got = v.Outcome + ": " + v.Detail
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s gives %s; want %s", text, got, want)
		}
	}
}
