package benchmark

import (
	"context"
	"io"
	"math"
	"slices"
	"testing"

	"gselab/orchestrator/internal/engine/virtual"
	"gselab/orchestrator/internal/spec/lab"
	"gselab/orchestrator/internal/study/campaign"
	"gselab/switchd/units"
)

// The arithmetic of the tests, for links of 100 Gb/s and 1 µs.
const (
	payloadShare = 4096.0 / 4178
	nsPerByte    = 0.08
)

const (
	star       = "topology={leaves: 1, spines: 0, hosts_per_leaf: 4}"
	twoLeaves  = "topology={leaves: 2, spines: 2, hosts_per_leaf: 2}"
	fourLeaves = "topology={leaves: 4, spines: 2, hosts_per_leaf: 2}"
)

var small = Scale{MaxSize: units.MiB, MaxRanks: 128, Iterations: 2, Duration: units.Microsecond}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// quiet is a study.Progress that calls ran, if set, after each run.
type quiet struct{ ran func() }

func (q quiet) Ran(int, int, campaign.Run, campaign.Result) {
	if q.ran != nil {
		q.ran()
	}
}
func (quiet) Log(string) {}
func (quiet) Clear()     {}

func prepare(t *testing.T, o Options, name string, schemes []string, set ...string) *Benchmark {
	t.Helper()
	l, err := Load(name, lab.Overrides{Schemes: schemes, Set: set})
	must(t, err)
	if o.Dir == "" {
		o.Dir = t.TempDir()
	}
	b, err := Prepare(l, o)
	must(t, err)
	return b
}

func finish(t *testing.T, b *Benchmark) *Report {
	t.Helper()
	r, err := b.Run(context.Background(), Machine{Engine: virtual.Engine{Threads: 1}, Messages: io.Discard, Progress: quiet{}})
	must(t, err)
	return r
}

// measure runs tests on one seed, and wants every trial to count.
func measure(t *testing.T, sections, schemes []string, set ...string) *Report {
	t.Helper()
	r := finish(t, prepare(t, Options{Tests: sections, Seeds: 1, Scale: small}, "permutation", schemes, set...))
	if r.ExcludedTrials() > 0 {
		t.Fatalf("trials were excluded: %+v", r.Tests[0].Excluded)
	}
	return r
}

// A line is a row of a table, by its columns.
type line map[string]any

// lines returns the rows of a table that have all of some cells, of which there must be one at least.
func lines(t *testing.T, r *Report, name string, cells ...any) (found []line) {
	t.Helper()
	for _, test := range r.Tests {
		for _, table := range test.Tables {
			for _, row := range table.Rows {
				if len(row) != len(table.Columns) {
					t.Fatalf("table %s has a row of %d cells under %d columns", table.Name, len(row), len(table.Columns))
				}
				if table.Name != name || slices.ContainsFunc(cells, func(cell any) bool { return !slices.Contains(row, cell) }) {
					continue
				}
				l := line{}
				for i, column := range table.Columns {
					l[column] = row[i]
				}
				found = append(found, l)
			}
		}
	}
	if len(found) == 0 {
		t.Fatalf("table %s has no row with %v; left out: %v", name, cells, r.LeftOut)
	}
	return found
}

func (l line) number(column string) float64 {
	if value, isNumber := l[column].(float64); isNumber {
		return value
	}
	return math.NaN()
}

func (l line) between(t *testing.T, column string, least, most float64) {
	t.Helper()
	if got := l.number(column); !(got >= least && got <= most) {
		t.Errorf("%s is %v, want %v to %v, in %v", column, l[column], least, most, l)
	}
}

func (l line) near(t *testing.T, column string, want, share float64) {
	t.Helper()
	l.between(t, column, want*(1-share), want*(1+share))
}

func (l line) is(t *testing.T, column string, want any) {
	t.Helper()
	if got, has := l[column]; !has || got != want {
		t.Errorf("%s is %v, want %v, in %v", column, got, want, l)
	}
}
