package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/engine/virtual"
	"gselab/orchestrator/internal/run"
	"gselab/orchestrator/internal/spec/lab"
	"gselab/orchestrator/internal/study/chaos"
	"gselab/orchestrator/internal/tools/testkit"
	"gselab/switchd/units"
)

func TestAQuickShareFindsNoViolation(t *testing.T) {
	if code, output := invoke(t, virtual.Engine{}, "-healthy=300", "-chaos=300", "-shrink=false", "-out", t.TempDir()); code != 0 {
		t.Errorf("%s\nFor small labs that show these: make soak SOAK='-healthy 300 -chaos 300'", output)
	}
}

func TestAViolationFailsTheTestAndLeavesALabThatRepeatsIt(t *testing.T) {
	bug := planted{state: func(s *engine.State) { s.Nodes[len(s.Nodes)-1].Delivered += 1e6 }}
	for mode, runs := range map[string][]string{"healthy": {"-healthy=2", "-chaos=0"}, "chaos": {"-healthy=0", "-chaos=2"}} {
		out := t.TempDir()
		code, output := invoke(t, bug, append(runs, "-seed=2", "-schemes= RoCE", "-out", out)...)
		if code != exitViolation || !strings.Contains(output, "VIOLATION books: roce 2\n") {
			t.Fatalf("exit code %d after\n%s", code, output)
		}
		l, err := lab.Load(filepath.Join(out, mode, "books.roce.yaml"), lab.Overrides{})
		testkit.Must(t, err)
		plan, err := l.Plan("roce")
		testkit.Must(t, err)
		summary, err := run.Plan(t.Context(), bug, plan, run.Options{})
		testkit.Must(t, err)
		if summary.Valid || len(plan.Nodes) != 3 || len(plan.Faults) > 0 {
			t.Errorf("%s: valid is %v for\n%.600s", mode, summary.Valid, l.ResolvedYAML())
		}
	}
}

func TestShrinkingKeepsWhatTheFindingNeeds(t *testing.T) {
	s := incast()
	s.gsos, s.tiers[1].parallel = true, 2
	before := try(t, noFlowControl, s, "roce-pfc")
	after, err := worker{noFlowControl, t.TempDir()}.shrink(t.Context(), before, drop)
	testkit.Must(t, err)
	if l := after.lab; !after.has(drop) || l.gsos || l.hosts() >= s.hosts() || l.packets() > s.packets()/2 || l.buffer != s.buffer {
		t.Errorf("%v in\n%s", after.found, l.text(""))
	}
}

func TestAFaultExcusesOnlyWhatItCauses(t *testing.T) {
	s := incast()
	s.faults = chaos.Schedule{{At: 5 * units.Microsecond, Kind: "link-down", Link: "leaf1-spine0", For: 20 * units.Microsecond}}
	if sound := try(t, virtual.Engine{}, s, "roce"); len(sound.found) > 0 {
		t.Errorf("a sound run has %v", sound.found)
	}
	if o := try(t, lostScript, s, "roce"); !o.has(chaos.Completion) {
		t.Errorf("a flow that never began gives %v", o.found)
	}
}

func TestWorkersChangeNoResult(t *testing.T) {
	var outputs []string
	out := t.TempDir()
	for _, workers := range []string{"1", "3"} {
		flags := strings.Fields("-healthy=12 -chaos=6 -seed=2 -schemes=roce,pause -shrink=false -workers=" + workers)
		_, output := invoke(t, spraying, append(flags, "-out", out)...)
		table, err := os.ReadFile(filepath.Join(out, "healthy", findingsFile))
		testkit.Must(t, err)
		outputs = append(outputs, output+string(table))
	}
	if outputs[0] != outputs[1] || !strings.Contains(outputs[0], reordering+",roce,") {
		t.Errorf("one worker gives\n%s\nand three\n%s", outputs[0], outputs[1])
	}
}

func TestARefusedSchemeIsSkippedAndCounted(t *testing.T) {
	s := incast()
	s.buffer = 16 * units.KiB
	outcomes, err := worker{virtual.Engine{}, t.TempDir()}.tryAll(t.Context(), s, []string{"roce"})
	testkit.Must(t, err)
	var sum tally
	sum.add(outcomes)
	if sum.runs != 0 || sum.skipped != 1 || sum.violations() != 0 {
		t.Errorf("%d runs, %d skipped, %d violations", sum.runs, sum.skipped, sum.violations())
	}
}

func TestBadFlagsAreRefused(t *testing.T) {
	out := t.TempDir()
	mine := filepath.Join(out, "healthy", "notes.txt")
	testkit.Must(t, os.Mkdir(filepath.Dir(mine), 0o777))
	testkit.Must(t, os.WriteFile(mine, nil, 0o666))
	for args, want := range map[string]string{
		"-schemes=rocee":      `"roce"`,
		"-workers=0":          "give 1 to",
		"-healthy=-1":         "count runs",
		"-healthy=0 -chaos=0": "count runs",
		"gse":                 "no flag",
		"-healthy=1":          "no soak test wrote",
	} {
		code, output := invoke(t, virtual.Engine{}, slices.Concat([]string{"-out", out}, strings.Fields(args))...)
		if code != exitError || !strings.Contains(output, want) {
			t.Errorf("%s: exit code %d after %q", args, code, output)
		}
	}
	_, err := os.Stat(mine)
	testkit.Must(t, err)
}
