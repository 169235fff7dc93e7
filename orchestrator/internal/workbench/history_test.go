package workbench_test

import (
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"gselab/orchestrator/internal/tools/testkit"
	"gselab/orchestrator/internal/workbench/worker"
	"gselab/switchd/config/spelling"
)

func TestAfterAKillTheHistoryIsWholeAndNoRunGoesOn(t *testing.T) {
	u := newUser(t).start()
	u.runs(object{"draft": draft(tinyLab)})
	u.runs(object{"draft": draft(tinyLab + "seed: 2"), "base": "1"})
	u.runs(object{"draft": draft(tinyLab), "sweep": worker.Sweep{Key: "topology.spines", Values: "1, 2", Seeds: 2}})
	before := u.asks("history", nil)
	if len(before.Runs) != 2 || before.Runs[0].Line != "seed 1 → 2" || len(before.Sweeps) != 1 {
		t.Fatalf("the history is %+v", before)
	}
	u.asks("start", object{"draft": draft(endlessLab)})
	u.awaits("the run to write", func() bool {
		files, _ := filepath.Glob(filepath.Join(u.home, "*", ".gselab-unfinished", "*", ".incomplete", "lab.yaml"))
		return len(files) > 0
	})

	testkit.Must(t, u.server.Process.Kill())
	// This waits for the worker too, which shares the server's standard error.
	_ = u.server.Wait()
	after := u.start().asks("history", nil)
	if !reflect.DeepEqual(after.Runs, before.Runs) || !reflect.DeepEqual(after.Sweeps, before.Sweeps) || len(after.Jobs) != 0 {
		t.Errorf("the history was %+v, and is %+v", before, after)
	}
	for _, view := range []string{"runs/1", "runs/2", "compare/1/2", "sweeps/1"} {
		if status, text := u.sends(http.MethodGet, "/view/"+view, nil); status != http.StatusOK {
			t.Errorf("%s: %s", view, text)
		}
	}
	if left, err := os.ReadDir(filepath.Join(u.dir, ".gselab-unfinished")); err != nil || len(left) > 0 {
		t.Errorf("the killed run left %v (%v)", left, err)
	}
	if j := u.runs(object{"draft": draft(tinyLab)}); j.ID != "3" {
		t.Errorf("the next run is %+v", j)
	}
}

func TestASmallRunPassesALongOneWhichCanBeCancelled(t *testing.T) {
	u := newUser(t).start()
	if e := u.asks("check", object{"draft": draft(endlessLab)}).Lab.Estimate; e.Small || e.Seconds < 1000 {
		t.Errorf("an endless lab has the estimate %+v", e)
	}
	long, next := u.asks("start", object{"draft": draft(endlessLab)}).Job, u.asks("start", object{"draft": draft(tinyLab)}).Job
	if j := u.runs(object{"draft": draft(tinyLab), "small": true}); j.ID != "1" {
		t.Errorf("the small run ended as %+v", j)
	}
	u.asks("cancel", object{"job": long})
	if cancelled, waited := u.awaitsJob(long, hasEnded), u.awaitsJob(next, hasEnded); cancelled.State != "cancelled" || waited.ID != "2" {
		t.Errorf("the long run ended as %+v, and the next as %+v", cancelled, waited)
	}
}

func TestARunKeepsTheFilesThatItsLabNames(t *testing.T) {
	u := newUser(t)
	saved, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(
		"# Größe\r\ntopology: {leaves: 2, spines: 2, hosts_per_leaf: 2}\r\ntraffic: [{name: f, pattern: file, file: data/flows.csv}]\r\n")
	testkit.Must(t, err)
	u.writes(filepath.Join(u.dir, "mine/Trace.YML"), saved)
	u.writes(filepath.Join(u.dir, "mine/data/flows.csv"), "src,dst,size_bytes,start_ns\nh0,h2,100000,0\n")
	opened := u.start().asks("open", object{"file": "mine/Trace.YML"})
	if sent := u.asks("open", object{"file": "Trace.YML", "content": []byte(saved)}); sent.Text != opened.Text {
		t.Errorf("from the browser, the file reads %q", sent.Text)
	}
	u.runs(object{"draft": worker.Draft{Path: opened.Path, Text: opened.Text}})
	run := object{"entry": object{"kind": "runs", "id": "1"}}
	if again := u.asks("open", run); again.Path != opened.Path || again.Text != opened.Text {
		t.Errorf("while its files are unchanged, the run's lab is %s: %q", again.Path, again.Text)
	}
	u.writes(filepath.Join(u.dir, "mine/data/flows.csv"), "src,dst,size_bytes,start_ns\nh0,h2,7,0\n")

	kept := u.asks("open", run)
	u.wantText("the run's lab", kept.Text, "# Größe\n", "file: input.flows.csv")
	again := worker.Draft{Path: kept.Path, Text: kept.Text}
	if r := u.asks("check", object{"draft": again}); r.Lab == nil || r.Lab.Digest != u.asks("history", nil).Runs[0].Digest {
		t.Fatalf("the run's lab is not the one that was run: %+v", r.Problems)
	}
	if j := u.runs(object{"draft": again, "sweep": worker.Sweep{Key: "topology.link.rate", Values: "[100Gbps, 400Gbps]", Seeds: 2}}); j.ID != "1" {
		t.Fatalf("the sweep ended as %+v", j)
	}
	u.types(u.asks("repeat", object{"entries": []object{{"kind": "sweeps", "id": "1"}}}).Command)
	u.wantSameBytes(filepath.Join(u.dir, "sweeps/1/results"), filepath.Join(u.home, "results/sweep-1"))
}

func TestAnyResultFolderJoinsTheHistoryAndNoNumberIsUsedTwice(t *testing.T) {
	u := newUser(t).start()
	u.runs(object{"draft": draft(tinyLab)})
	u.runs(object{"draft": draft(tinyLab)})
	u.types(spelling.Command(program, "run", "demo", "-o", filepath.Join(u.dir, "runs", "by hand")))
	u.writes(filepath.Join(u.dir, "runs/1/workbench.json"), `{"format": 1, "li`)
	u.writes(filepath.Join(u.dir, "runs/notes/ideas.txt"), "no result")
	u.asks("remove", object{"kind": "runs", "id": "2"})
	if u.asks("remove", object{"kind": "runs", "id": "notes"}).Refused == "" {
		t.Error("a folder that has no results was removed")
	}
	u.runs(object{"draft": draft(u.asks("open", object{"builtIn": "demo"}).Text + "seed: 5"), "base": "by hand"})

	var lines []string
	for _, run := range u.asks("history", nil).Runs {
		lines = append(lines, run.ID+": "+run.Line)
	}
	if got, want := strings.Join(lines, "; "), "3: seed 1 → 5; by hand: no record of what changed; 1: no record of what changed"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAFastRunInTheHistoryIsMarkedAndRepeatedAsOne(t *testing.T) {
	u := newUser(t).start()
	u.types(spelling.Command(program, "run", "demo", "--fast", "-o", filepath.Join(u.dir, "runs", "quick")))
	if runs := u.asks("history", nil).Runs; len(runs) != 1 || !runs[0].Approximate {
		t.Errorf("the history has %+v", runs)
	}
	u.wantText("the command", u.asks("repeat", object{"entries": []object{{"kind": "runs", "id": "quick"}}}).Command, " --fast")
}

func TestABadSweepSaysWhatToGive(t *testing.T) {
	u := newUser(t).start()
	for want, sweep := range map[string]worker.Sweep{
		"name the key":          {Key: "a: b", Values: "1, 2", Seeds: 2},
		"give 2 to 50 values":   {Key: "seed", Values: "1]\nlab: [x", Seeds: 2},
		"give 1 to 1000 seeds":  {Key: "topology.spines", Values: "1, 2"},
		"is not a unit of size": {Key: "switch.buffer", Values: "1MiB, 2 furlongs", Seeds: 2},
		`"buffer"`:              {Key: "switch.bufer", Values: "1MiB, 2MiB", Seeds: 2},
	} {
		failure := u.runs(object{"draft": draft(tinyLab), "sweep": sweep}).Error
		if u.wantText(sweep.Key, failure, want); strings.Contains(failure, "unfinished") {
			t.Errorf("%q names a passing folder", failure)
		}
	}
}

func TestASweepSaysWhichSchemesKeepTheirOwnValue(t *testing.T) {
	u := newUser(t).start()
	const own = "{name: roce, switch: {buffer: 9MiB}}, {name: heir, base: roce}]"
	sweep := worker.Sweep{Key: "switch.buffer", Values: "4MiB, 8MiB", Seeds: 1}
	u.wantText("the refusal", u.runs(object{"draft": draft(tinyLab + "schemes: [" + own), "sweep": sweep}).Error, "schemes.roce.switch.buffer")
	u.runs(object{"draft": draft(tinyLab + "schemes: [gse, " + own), "sweep": sweep})
	_, report := u.sends(http.MethodGet, "/view/sweeps/1", nil)
	u.wantText("the report", report, "Not swept for roce and heir")
	u.wantText("the history", u.asks("history", nil).Sweeps[0].Shortfall, "Not swept for roce and heir")
}
