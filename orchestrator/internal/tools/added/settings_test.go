package added

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gselab/orchestrator/internal/spec/lab"
	"gselab/orchestrator/internal/tools/testkit"
	"gselab/switchd/config/document"
	"gselab/switchd/device"
)

const (
	done     = 0
	failed   = 1
	badInput = 2
)

const smallLab = `topology: {leaves: 2, spines: 1, hosts_per_leaf: 1}
traffic: [{name: lone, pattern: flow, from: h0, to: h1, size: 100KB}]
`

const toyLab = smallLab + `toy: {step: 5}
schemes:
  - roce
  - {name: top, base: roce, link_recovery: tally}
  - {name: own, base: top, toy: {step: 7, mode: FAST, turns: []}}
  - {name: heir, base: own, toy: {wait: 2us}}
  - {name: zero, base: heir, toy: {step: 0, wait: auto}}
`

func TestASectionIsSetAtTheTopInASchemeAndByFlag(t *testing.T) {
	saves(t, "lab.yaml", toyLab+`expect:
  - roce.counters.toy.steps == 0
  - top.counters.toy.steps == 5 * top.counters.port.rx_frames
  - own.counters.toy.steps == 7 * own.counters.port.rx_frames
  - heir.counters.toy.steps == 7 * heir.counters.port.rx_frames
  - zero.counters.toy.steps == 0
  - zero.counters.toy.peak_frame_bytes > 4KB
  - zero.counters.toy.peak_frame_bytes < 5KB
`)
	custom.types(t, "run lab.yaml -o out", done)
	unmet := custom.types(t, "run lab.yaml -o flag --set toy.step=6 --set schemes.heir.toy.step=8", failed)
	sees(t, unmet, "top.counters.toy", "heir.counters.toy")
	for scheme, step := range map[string]float64{"roce": 0, "top": 6, "own": 7, "heir": 8, "zero": 0} {
		counters := countersOf(t, "flag", scheme)
		if got, has := counters["toy.steps"]; has == (scheme == "roce") || got != step*counters["port.rx_frames"] {
			t.Errorf("%s has %v steps for %v frames, want %v each", scheme, got, counters["port.rx_frames"], step)
		}
	}
	sees(t, custom.types(t, "validate lab.yaml --scheme own --set toy.step=9", done), "changes nothing")
}

func TestTheResolvedLabRunsToTheSameFiles(t *testing.T) {
	saves(t, "lab.yaml", toyLab)
	custom.types(t, "run lab.yaml -o first", done)
	sees(t, read(t, "first/lab.yaml"), "\ntoy:\n  step: 5\n  wait: auto\n  mode: slow\n  turns:\n", "mode: fast", "turns: []", "wait: 2us")
	custom.types(t, "run first/lab.yaml -o second", done)
	for _, file := range []string{"lab.yaml", "top/summary.json", "heir/summary.json", "zero/summary.json", "own/counters.json"} {
		if read(t, "first", file) != read(t, "second", file) {
			t.Errorf("%s differs", file)
		}
	}
}

// A released section is all zero, whatever its bounds, in a build that lacks its mechanism.
func TestSectionsThatNoMechanismClaimsAreWrittenAsTheyAreRead(t *testing.T) {
	root, err := document.Parse("lab.yaml", document.Encode(device.Settings{}))
	testkit.Must(t, err)
	var got device.Settings
	root.Decode(&got)
	testkit.Must(t, root.Err())
	got.Added = device.AddedSettings{}
	if !reflect.ValueOf(got).IsZero() {
		t.Errorf("read back as %+v", got)
	}
}

func TestMistakesInASectionAreReportedWithTheirLines(t *testing.T) {
	saves(t, "lab.yaml", smallLab+`toy:
  stepp: 1
  wait: 2s
schemes:
  - {name: a, base: roce, toy: {mode: fats, turns: [{priority: 8}]}}
  - {name: b, base: roce, tooy: {}}
  - {name: c, base: roce, turns: []}
expect: [a.counters.toy.stesp == 0]
`)
	sees(t, custom.types(t, "validate lab.yaml --set toy.mode=3", badInput),
		`lab.yaml:4: toy.stepp: unknown key "stepp"; did you mean "step"?`, "lab.yaml:5: toy.wait: 2s is too large; use at most 1s",
		"lab.yaml:7:", `did you mean "fast"?`, "8 is too large", `did you mean "toy"?`, "move it to toy.turns",
		`did you mean "toy.steps"?`, "--set toy.mode")
}

func TestASectionIsCompletedAndDescribed(t *testing.T) {
	saves(t, "lab.yaml", toyLab)
	const complete = "__complete run lab.yaml --set "
	sees(t, custom.types(t, complete+"to", done), "toy.")
	sees(t, custom.types(t, complete+"schemes.own.toy.", done), "schemes.own.toy.step=\tWhat each frame adds.")
	sees(t, custom.types(t, complete+"toy.mode=", done), "toy.mode=fast")

	var schema struct {
		Properties map[string]struct {
			Properties map[string]struct{ Maximum float64 }
		}
	}
	testkit.Must(t, json.Unmarshal([]byte(custom.types(t, "export schema lab", done)), &schema))
	if most := schema.Properties["toy"].Properties["step"].Maximum; most != 100 {
		t.Errorf("the schema bounds toy.step by %v", most)
	}
	// The reference table is made of these.
	if !slices.ContainsFunc(lab.Keys(), func(k document.Key) bool { return k.Path == "toy.wait" && k.TakesAuto() }) {
		t.Error("toy.wait is not among the lab's keys")
	}
}

func TestASectionCannotHaveTheNameOfALabsOwnKey(t *testing.T) {
	saves(t, "lab.yaml", smallLab)
	for _, key := range []build{"traffic", "base"} {
		sees(t, key.types(t, "validate lab.yaml", badInput), `calls its settings "`+string(key), "another key")
	}
}

func TestAnotherBuildOpensAFolderWholeOrSaysWhatItLacks(t *testing.T) {
	saves(t, "lab.yaml", toyLab)
	custom.types(t, "run lab.yaml -o out", done)
	custom.types(t, "report out -o custom.html", done)
	stock.types(t, "report out -o stock.html", done)
	if read(t, "custom.html") != read(t, "stock.html") {
		t.Error("the reports differ")
	}
	refusal := stock.types(t, "run out/lab.yaml -o again", badInput)
	sees(t, refusal, `unknown key "toy"`, `unknown mechanism "tally"`)
	if !strings.Contains(refusal, "use the gselab that was built with") {
		t.Errorf("no remedy in:\n%s", refusal)
	}
}
