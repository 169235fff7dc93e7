package orchestrator_test

import (
	"context"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"gselab/orchestrator"
	"gselab/orchestrator/internal/cli"
	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/tools/testkit"
	"gselab/switchd/units"
)

// troubled has a flow of each status, and an expectation with each verdict.
const troubled = `
topology: {leaves: 2, spines: 1, hosts_per_leaf: 3}
nic: {ack_timeout: 20us, retry_limit: 1}
schemes: [gse, roce, ecmp]
traffic:
  - {name: short, pattern: flow, from: h0, to: h1, size: 1KB, at: 1234567ps}
  - {name: cut, pattern: flow, from: h2, to: h3, size: 1MB}
  - {name: long, pattern: flow, from: h4, to: h5, size: 1GB}
faults:
  - {at: 10us, kind: link-down, link: leaf0-spine0}
expect: [roce.flows_completed == 1, gse.flows_completed == 3, ecmp.drops == 0]
stop: 203us
`

func parse(t *testing.T, text string, o orchestrator.Overrides) *orchestrator.Lab {
	t.Helper()
	lab, err := orchestrator.Parse("lab.yaml", text, o)
	testkit.Must(t, err)
	return lab
}

func TestResultsEqualTheCommandsFiles(t *testing.T) {
	seen := map[any]bool{}
	for _, text := range []string{incast, troubled} {
		t.Chdir(t.TempDir())
		testkit.Must(t, os.WriteFile("lab.yaml", []byte(text), 0o666))
		app := cli.App{Stdout: io.Discard, Stderr: t.Output()}
		app.Execute(t.Context(), strings.Fields("run lab.yaml -o command --seed 7 --scheme roce,gse --set nic.payload=1024"))
		folder, err := results.Read("command")
		testkit.Must(t, err)

		overrides := orchestrator.Overrides{Seed: new(uint64(7)), Schemes: []string{"roce", "gse"}, Set: []string{"nic.payload=1024"}}
		lab, err := orchestrator.Load("lab.yaml", overrides)
		testkit.Must(t, err)
		got, err := lab.Run(t.Context(), orchestrator.RunOptions{Dir: "api"})
		testkit.Must(t, err)
		sameFiles(t, "command", "api", folder.Run.Files)

		if len(got.Schemes) != len(folder.Schemes) || len(got.Expectations) != len(folder.Run.Verdicts) {
			t.Fatalf("%d schemes and %d expectations, and the folder has %+v", len(got.Schemes), len(got.Expectations), folder.Run)
		}
		for i, stored := range folder.Schemes {
			sameFigures(t, &got.Schemes[i], stored)
			for _, f := range got.Schemes[i].Flows {
				seen[f.Status] = true
			}
		}
		for i, e := range got.Expectations {
			seen[e.Verdict] = true
			want := folder.Run.Verdicts[i]
			if want != (results.Verdict{Expectation: e.Text, Outcome: string(e.Verdict), Detail: e.Detail}) {
				t.Errorf("%+v, want %+v", e, want)
			}
		}
	}
	for _, constant := range []any{
		orchestrator.FlowCompleted, orchestrator.FlowFailed, orchestrator.FlowUnfinished,
		orchestrator.Passed, orchestrator.Failed, orchestrator.Skipped,
	} {
		if !seen[constant] {
			t.Errorf("no result has the %T %q", constant, constant)
		}
	}
}

func sameFiles(t *testing.T, want, got string, names []string) {
	t.Helper()
	for _, name := range names {
		a, noA := os.ReadFile(filepath.Join(want, name))
		b, noB := os.ReadFile(filepath.Join(got, name))
		testkit.Must(t, errors.Join(noA, noB))
		hasWallTime := filepath.Base(name) == results.TimingFile || name == results.ReportFile
		if !hasWallTime && !slices.Equal(a, b) {
			t.Errorf("%s differs from the command's", name)
		}
	}
}

func sameFigures(t *testing.T, got *orchestrator.Scheme, stored *results.Scheme) {
	t.Helper()
	want := &stored.Summary
	if got.Name != want.Scheme || got.Valid != want.Valid || !maps.Equal(got.Counters, want.Counters) {
		t.Errorf("%s differs from %+v", got.Name, want)
	}
	if want.JobTimeNs == nil && got.JobTime != units.Never || want.JobTimeNs != nil && got.JobTime.Nanoseconds() != *want.JobTimeNs {
		t.Errorf("%s was done at %v, unlike %+v", got.Name, got.JobTime, want)
	}
	var rows []results.Flow
	for id, f := range got.Flows {
		row := results.Flow{
			ID: id, Group: f.Group, Src: f.From, Dst: f.To, SizeBytes: int64(f.Size),
			StartNs: f.Start.Nanoseconds(), IdealNs: f.Ideal.Nanoseconds(), Status: string(f.Status), Failure: f.Failure,
		}
		if f.Status == orchestrator.FlowCompleted {
			row.FCTNs = f.Duration.Nanoseconds()
		} else if f.Duration != units.Never {
			t.Errorf("flow %d is %s, and took %v", id, f.Status, f.Duration)
		}
		rows = append(rows, row)
	}
	if !slices.Equal(rows, stored.Flows) {
		t.Errorf("the flows of %s are %+v, want %+v", got.Name, rows, stored.Flows)
	}
}

func TestRunsAtOnceAgreeAndWriteNothingUnasked(t *testing.T) {
	t.Chdir(t.TempDir())
	lab := parse(t, incast, orchestrator.Overrides{})
	want, err := lab.Run(t.Context(), orchestrator.RunOptions{Dir: t.TempDir()})
	testkit.Must(t, err)
	var runs sync.WaitGroup
	for range 3 {
		runs.Go(func() {
			if got, err := lab.Run(t.Context(), orchestrator.RunOptions{}); err != nil || !reflect.DeepEqual(got, want) {
				t.Errorf("error %v, results %+v", err, got)
			}
		})
	}
	runs.Wait()
	if left, err := os.ReadDir("."); err != nil || len(left) > 0 {
		t.Errorf("the current folder holds %v (%v)", left, err)
	}
	if want.Scheme("roce") != &want.Schemes[1] || want.Scheme("ecmp") != nil {
		t.Error("Scheme does not find schemes by name")
	}
}

func TestACancelledRunSaysSo(t *testing.T) {
	lab := parse(t, incast, orchestrator.Overrides{Schemes: []string{"gse"}, Set: []string{"traffic.burst.size=10GB"}})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	got, err := lab.Run(ctx, orchestrator.RunOptions{Progress: func(string, float64) { cancel() }})
	if !errors.Is(err, context.Canceled) || got == nil {
		t.Fatalf("error %v, results %+v", err, got)
	}
	if s := got.Schemes[0]; s.Valid || !strings.Contains(s.InvalidReason, "interrupted") || s.JobTime != units.Never {
		t.Errorf("the partial results are %+v", s)
	}
	dir := filepath.Join(t.TempDir(), "out")
	if got, err := lab.Run(ctx, orchestrator.RunOptions{Dir: dir}); !errors.Is(err, context.Canceled) || got != nil {
		t.Errorf("a run that never began gave the error %v and %+v", err, got)
	}
	if _, err := os.Stat(dir); err == nil {
		t.Error("a run that never began left a folder")
	}
}

func TestRunRefusesWhatItCannotDo(t *testing.T) {
	lab, dir := parse(t, incast, orchestrator.Overrides{}), t.TempDir()
	testkit.Must(t, os.WriteFile(filepath.Join(dir, "notes.txt"), nil, 0o666))
	withLinux := parse(t, incast+"linux: [{hosts: h1, image: debian}]", orchestrator.Overrides{})
	for want, lab := range map[string]*orchestrator.Lab{"is not empty": lab, "Load or Parse": {}, "Linux": withLinux} {
		if _, err := lab.Run(t.Context(), orchestrator.RunOptions{Dir: dir}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v, want %q", err, want)
		}
	}
	_, err := lab.Run(t.Context(), orchestrator.RunOptions{Dir: dir, Force: true})
	testkit.Must(t, err)
}

func TestWarningsReachTheCaller(t *testing.T) {
	if got := parse(t, incast, orchestrator.Overrides{}).Warnings(); got != nil {
		t.Errorf("a sound lab has the warnings %q", got)
	}
	if got := parse(t, incast, orchestrator.Overrides{Set: []string{"nic.ack_timeout=1us"}}).Warnings(); got == nil {
		t.Error("a timeout below the round trip gives no warning")
	}
}

func TestTheStepsOfTrainingReachTheCaller(t *testing.T) {
	r, err := parse(t, `
topology: {leaves: 2, spines: 1, hosts_per_leaf: 1}
schemes: [roce]
traffic:
  - {name: llm, pattern: training, model: {layers: 2, hidden: 256, ffn: 512, heads: 8, vocabulary: 500},
     pp: 2, sequence: 256, microbatches: 3}
`, orchestrator.Overrides{}).Run(t.Context(), orchestrator.RunOptions{})
	testkit.Must(t, err)
	s := r.Schemes[0].Steps["llm"]
	// Each micro-batch goes forward and back.
	if want := (orchestrator.ByKind[units.Bytes]{PP: 2 * 3 * 256 * 256 * 2}); s.BytesByKind != want {
		t.Errorf("the bytes are %+v; want %+v", s.BytesByKind, want)
	}
	if s.Time != r.Schemes[0].JobTime || s.Compute+s.ExposedByKind.PP != s.Time || s.IdealTokensPerSecond <= s.TokensPerSecond {
		t.Errorf("a job of %v has the steps %+v", r.Schemes[0].JobTime, s)
	}
}
