package campaign

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gselab/orchestrator/internal/engine/memory"
	"gselab/orchestrator/internal/tools/testkit"
	"gselab/switchd/units"
)

const inlineLab = `lab:
  topology: {leaves: 2, spines: 2, hosts_per_leaf: 2}
  traffic: [{name: mix, pattern: permutation, size: 20KB}]
`

func parsed(t *testing.T, text string) *Campaign {
	t.Helper()
	c, err := parse("c.yaml", []byte(text), false)
	testkit.Must(t, err)
	return c
}

func TestPointsFollowTheFile(t *testing.T) {
	c := parsed(t, inlineLab+`schemes: [gse, {name: eager, base: roce}]
seeds: [7, 3]
set: {switch.buffer: 16MiB}
sweep:
  topology.link: [{rate: 25Gbps}, {rate: 400Gbps, delay: 2us}]
  faults:
    none: []
    cut:
      - at: 5us
        kind: link-down
        link: leaf0-spine0
`)
	runs := c.Runs()
	for index, want := range map[int]string{
		0:  "topology.link={rate: 25Gbps}, faults=none, gse, seed 7",
		7:  "topology.link={rate: 25Gbps}, faults=cut, eager, seed 3",
		10: "topology.link={rate: 400Gbps, delay: 2us}, faults=none, eager, seed 7",
	} {
		if got := runs[index].String(); got != want {
			t.Errorf("run %d is %q, want %q", index, got, want)
		}
	}
	l, err := c.Lab(c.Points[3].Settings, 3)
	testkit.Must(t, err)
	plan, err := l.Plan("eager")
	testkit.Must(t, err)
	node := plan.Nodes[0]
	if len(runs) != 16 || plan.Seed != 3 || len(plan.Faults) != 1 || node.Ports[0].Delay != 2*units.Microsecond || node.Settings.Switch.Buffer != 16*units.MiB {
		t.Errorf("%d runs, and the last point is\n%s", len(runs), l.ResolvedYAML())
	}
}

func TestAwkwardTextSurvivesASweep(t *testing.T) {
	c := parsed(t, inlineLab+`sweep: {description: ["null", "a: b, [c] #d", "two\nlines", "'", "*x", "1e3", "-"]}`)
	for i, want := range []string{"null", "a: b, [c] #d", "two\nlines", "'", "*x", "1e3", "-"} {
		l, err := c.Lab(c.Points[i].Settings, 1)
		if testkit.Must(t, err); l.Description != want {
			t.Errorf("%q became %q", want, l.Description)
		}
	}
}

func TestTheLabIsBesideTheFileOrBuiltIn(t *testing.T) {
	dir := t.TempDir()
	file := filepath.Join(dir, "c.yaml")
	testkit.Must(t, os.WriteFile(file, []byte("lab: demo"), 0o666))
	builtIn, err := Load(file)
	testkit.Must(t, err)
	testkit.Must(t, os.WriteFile(filepath.Join(dir, "demo"), []byte(strings.ReplaceAll(inlineLab[4:], "\n  ", "\n")+"expect: [gse.drops == 0]"), 0o666))
	own, err := Load(file)
	testkit.Must(t, err)
	if slices.Contains(builtIn.groups(), "mix") || !slices.Equal(own.groups(), []string{"mix"}) || len(own.Points[0].expectations) != 1 {
		t.Errorf("the groups are %v and %v", builtIn.groups(), own.groups())
	}
}

func TestProblemsComeAtOnceWithTheirLines(t *testing.T) {
	hundred := strings.ReplaceAll(fmt.Sprint(slices.Collect(func(yield func(int) bool) {
		for i := 1; i <= 101 && yield(i); i++ {
			continue
		}
	})), " ", ",")
	for text, wants := range map[string][]string{
		inlineLab + "seeds: [1, 1]\nsweep:\n  traffic.mix.size:\n  - 1KB\n  - 1QB\n  topology.spnes: [2]\nexpect:\n- gse.drps == 0\nsheme: 1": {
			"c.yaml:4: seeds.1: the seed is listed twice", "c.yaml:8: ", "QB", "c.yaml:9: ", `"spines"`, "c.yaml:11: ", `"drops"`, "c.yaml:12: ",
		},
		inlineLab + "measures: [mix.fct_p98_ns]\nbaseline: ecmp":                   {"c.yaml:4: ", "mix.fct_p99_ns", "c.yaml:5: baseline"},
		inlineLab + "seeds: 0\nsweep: {seed: [1], stop: 1s}\nset: [a]":             {"count from 1", "sets the seed", "belongs under set", "c.yaml:6: set"},
		inlineLab + "sweep: {schemes: [[gse], [roce]]}":                            {"different schemes"},
		inlineLab + "sweep: {stop: [1s, 1s]}\nschemes: gse":                        {"listed twice", "must list schemes"},
		inlineLab + "sweep: {name: " + hundred + ", description: " + hundred + "}": {"more than 10000 points"},
		inlineLab + "seeds: 9000\nsweep: {name: " + hundred + "}":                  {"1818000 runs"},
		"lab:\n  topology: {leavs: 2}":                                             {"c.yaml:2: ", `"leaves"`},
		"lab: nowhere.yaml":                                                        {"c.yaml:1: lab: ", "neither a file"},
		"seeds: 3":                                                                 {"no lab"},
		"topology: {leaves: 2}":                                                    {"gselab run"},
		"format: 2\nnew: 1":                                                        {"newer gselab"},
	} {
		_, err := parse("c.yaml", []byte(text), false)
		for _, want := range wants {
			if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "--set") {
				t.Errorf("want %q of\n%.300s\nbut got %v", want, text, err)
			}
		}
	}
}

func TestLargeLabsGetFewerWorkers(t *testing.T) {
	t.Setenv(memory.Variable, "3.5GiB")
	runs := slices.Repeat([]Run{{Point: &Point{}}, {Point: &Point{need: memory.Need{PerRun: units.GiB}}}}, 4)
	if workers, err := (Runner{}).WorkersFor(runs); workers != 1 || err != nil {
		t.Errorf("%d runs of a gibibyte fit in half the memory; %v", workers, err)
	}
	if _, err := (Runner{Workers: 4}).WorkersFor(runs); err == nil || !strings.Contains(err.Error(), "use --workers 3") {
		t.Errorf("four workers give %v", err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(inlineLab + "seeds: [1, 2]\nschemes: [gse]\nset: {stop: 1ms}\nsweep: {faults: {a: []}, nic.payload: [256]}\nexpect: [gse.drops == 0]\nmeasures: [drops]")
	f.Add("lab: demo\nseeds: {}\nsweep: {a: [~]}\nexpect:\nmeasures: x")
	f.Fuzz(func(t *testing.T, text string) {
		if c, err := parse("c.yaml", []byte(text), true); err == nil && len(c.Runs()) == 0 {
			t.Error("a campaign without runs was accepted")
		}
	})
}
