package campaign

import (
	"context"
	"encoding/csv"
	"encoding/xml"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/engine/virtual"
	"gselab/orchestrator/internal/tools/testkit"
)

const sweep = inlineLab + "seeds: 3\nsweep: {traffic.mix.size: [20KB, 100KB]}\nexpect: [gse.drops == 0]\n"

func opened(t *testing.T, dir, text string) *Store {
	t.Helper()
	s, err := OpenStore(dir, parsed(t, text), "virtual")
	testkit.Must(t, err)
	return s
}

// finish makes the missing runs, writes the tables, and returns how many it made.
func finish(t *testing.T, s *Store, e engine.Engine, workers int) (made int) {
	t.Helper()
	runner := Runner{Engine: e, Workers: workers, Progress: func(int, int, Run, Result) { made++ }}
	testkit.Must(t, runner.Run(t.Context(), s, s.Campaign.Runs()))
	testkit.Must(t, s.Write(s.Merge()))
	return made
}

func content(t *testing.T, s *Store, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(s.Dir, name))
	testkit.Must(t, err)
	return string(data)
}

func wantSameTables(t *testing.T, s *Store, text string) {
	t.Helper()
	plain := opened(t, t.TempDir(), text)
	finish(t, plain, virtual.Engine{}, 1)
	for _, name := range []string{RunsFile, SummaryFile, JUnitFile, TablesFile} {
		if got, want := content(t, s, name), content(t, plain, name); got != want {
			t.Errorf("%s is\n%.2000s\nbut one worker, undisturbed, gives\n%.2000s", name, got, want)
		}
	}
}

func TestWorkersChangeNoByte(t *testing.T) {
	s := opened(t, t.TempDir(), sweep)
	finish(t, s, virtual.Engine{}, 4)
	wantSameTables(t, s, sweep)
	values := s.Merge().Points[1].Schemes[1].Figures["job_time_ns"]
	if values.N != 3 || *values.Min == *values.Max {
		t.Errorf("the seeds should differ: %+v", values)
	}
}

func TestOneSeedTenTimes(t *testing.T) {
	const lossy = inlineLab + `seeds: [5]
set: {traffic.mix.size: 300KB, nic.ack_timeout: 100us, faults: [{at: 0us, kind: loss, link: h0-leaf0, rate: 5%}]}
sweep: {description: [a, b, c, d, e, f, g, h, i, j]}`
	for _, workers := range []int{1, 16} {
		s := opened(t, t.TempDir(), lossy)
		finish(t, s, virtual.Engine{}, workers)
		for _, r := range s.Campaign.Runs() {
			first := Run{Point: s.Campaign.Points[0], Scheme: r.Scheme, Seed: 5}
			got, err := os.ReadFile(s.runPath(r))
			testkit.Must(t, err)
			want, err := os.ReadFile(s.runPath(first))
			if testkit.Must(t, err); !slices.Equal(got, want) || s.Get(r).Summary.Drops == 0 {
				t.Errorf("with %d workers, %v differs from %v, or lost nothing", workers, r, first)
			}
		}
		wantSameTables(t, s, lossy)
	}
}

func TestSharesFillOneStore(t *testing.T) {
	dir, c := t.TempDir(), parsed(t, sweep)
	var shares sync.WaitGroup
	for index := range 5 {
		shares.Go(func() {
			s, err := OpenStore(dir, c, "virtual")
			if err == nil {
				share := slices.DeleteFunc(c.Runs(), func(r Run) bool { return r.Index%5 != index })
				err = Runner{Engine: virtual.Engine{}}.Run(t.Context(), s, share)
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	shares.Wait()
	s := opened(t, dir, sweep)
	if made := finish(t, s, virtual.Engine{}, 1); made != 0 {
		t.Errorf("the shares left %d runs", made)
	}
	wantSameTables(t, s, sweep)
}

// hooked is the virtual engine, with something that happens at each start.
type hooked struct {
	virtual.Engine
	atStart func(*engine.Plan) error
}

func (h hooked) Start(ctx context.Context, plan *engine.Plan) (engine.Fabric, error) {
	if err := h.atStart(plan); err != nil {
		return nil, err
	}
	return h.Engine.Start(ctx, plan)
}

func TestAFailingRunHasItsRowAndIsTriedAgain(t *testing.T) {
	s := opened(t, t.TempDir(), sweep)
	finish(t, s, hooked{atStart: func(plan *engine.Plan) error {
		if plan.Scheme == "gse" && plan.Seed == 2 {
			panic("planted")
		} else if plan.Scheme == "roce" && plan.Seed == 3 {
			return errors.New("engine trouble")
		}
		return nil
	}}, 2)
	tables, rows := s.Merge(), content(t, s, RunsFile)
	runs, expectations := tables.Failures()
	if runs != 4 || expectations != 2 || strings.Count(rows, ",ok,") != 8 || strings.Count(rows, "planted") != 2 || strings.Count(rows, "engine trouble") != 2 {
		t.Errorf("%d runs and %d expectations failed:\n%s", runs, expectations, rows)
	}
	if summary := content(t, s, SummaryFile); !strings.Contains(summary, "gse,job_time_ns,2,1,") || !strings.Contains(summary, "figures missing") {
		t.Errorf("the missing figure is hidden:\n%.500s", summary)
	}
	if made := finish(t, s, virtual.Engine{}, 2); made != 4 {
		t.Errorf("%d runs were made again, want 4", made)
	}
	wantSameTables(t, s, sweep)
}

func TestAnInterruptedOrDamagedRunIsMadeAgain(t *testing.T) {
	s, started := opened(t, t.TempDir(), sweep), 0
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	runs := s.Campaign.Runs()
	err := Runner{Workers: 1, Engine: hooked{atStart: func(*engine.Plan) error {
		if started++; started == 6 {
			interrupt()
		}
		return nil
	}}}.Run(ctx, s, runs)
	if !errors.Is(err, context.Canceled) || s.Get(runs[5]) != nil {
		t.Fatalf("got %v, and the interrupted run is stored as %+v", err, s.Get(runs[5]))
	}
	testkit.Must(t, os.Truncate(s.runPath(runs[0]), 100))
	testkit.Must(t, os.Rename(s.runPath(runs[1]), s.runPath(runs[2])))
	if made := finish(t, s, virtual.Engine{}, 1); made != 7+3 {
		t.Errorf("%d runs were made, want the 7 left and the 3 damaged", made)
	}
	wantSameTables(t, s, sweep)
}

func TestOtherResultsAreNeverMixedIn(t *testing.T) {
	t.Chdir(t.TempDir())
	text := sweep + "set: {traffic.1: {name: table, pattern: file, file: flows.csv}}\n"
	saveFlows := func(size string) {
		testkit.Must(t, os.WriteFile("flows.csv", []byte("src,dst,size\nh0,h1,"+size+"\n"), 0o666))
	}
	wantRefusal := func(dir, text, engineName, reason string) {
		t.Helper()
		_, err := OpenStore(dir, parsed(t, text), engineName)
		if _, refused := errors.AsType[RefusedError](err); !refused || !strings.Contains(err.Error(), reason) || !strings.Contains(err.Error(), "-o") {
			t.Errorf("want a refusal for %q, got %v", reason, err)
		}
	}
	saveFlows("1000")
	s := opened(t, "out", text)
	saveFlows("2000")
	finish(t, s, virtual.Engine{}, 2)
	if got := *s.Merge().Points[0].Schemes[0].Figures["table.offered_bytes"].Max; got != 1000 {
		t.Errorf("an edit during the campaign made the flow %v bytes", got)
	}
	wantRefusal("out", text, "virtual", "input file")
	saveFlows("1000")
	wantRefusal("out", strings.Replace(text, "100KB", "101KB", 1), "virtual", "sweep")
	wantRefusal("out", text+"schemes: [gse]", "virtual", "schemes")
	wantRefusal("out", text, "containers", "engine")
	wantRefusal(".", text, "virtual", "not a campaign's")

	grown := opened(t, "out", strings.NewReplacer("seeds: 3", "seeds: 4", "drops == 0", "naks < 5").Replace(text))
	if made := finish(t, grown, virtual.Engine{}, 2); made != 4 {
		t.Errorf("one more seed and another expectation took %d runs, want 4", made)
	}
	s.identity.Program = "another"
	testkit.Must(t, s.write(s.path(identityFile), encodeJSON(s.identity), os.Rename))
	wantRefusal("out", text, "virtual", "another build")
}

func TestUsersTextStaysText(t *testing.T) {
	const label = "=1+1,\"<b>]]>&\n"
	s := opened(t, t.TempDir(), inlineLab+`name: "<&\x01>"
seeds: 2
sweep: {stop: {"=1+1,\"<b>]]>&\n": 1us}}
expect: [gse.drops < 0, ecmp.drops == 0]`)
	finish(t, s, virtual.Engine{}, 2)
	for _, name := range []string{RunsFile, SummaryFile} {
		rows, err := csv.NewReader(strings.NewReader(content(t, s, name))).ReadAll()
		if testkit.Must(t, err); rows[1][1] != "'"+label {
			t.Errorf("%s has %q", name, rows[1][1])
		}
	}
	var junit junitSuites
	testkit.Must(t, xml.Unmarshal([]byte(content(t, s, JUnitFile)), &junit))
	// No flow ends in a microsecond, so the four runs fail too.
	if suite := junit.Suites[0]; !strings.HasSuffix(suite.Name, label) || suite.Tests != 6 || suite.Failures != 5 || suite.Skipped != 1 {
		t.Errorf("the suite is %+v", suite)
	}
	tables, err := ReadTables(s.Dir)
	if testkit.Must(t, err); tables.Points[0].Values[0] != label || tables.Points[0].Schemes[0].Figures["job_time_ns"].Missing != 2 {
		t.Errorf("read back %+v", tables.Points[0])
	}
}
