package benchmark

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gselab/orchestrator/internal/engine/virtual"
	"gselab/orchestrator/internal/spec/input"
)

// sectionsOfTheDraft counts the tests in each of its categories, as its table of contents has them.
func sectionsOfTheDraft() (all []string) {
	for category, count := range []int{5: 3, 7, 4, 4, 4, 3, 3, 2} {
		for i := range count {
			all = append(all, fmt.Sprintf("%d.%d", category, i+1))
		}
	}
	return all
}

func TestEachTestIsRunOrLeftOutOnEveryKindOfFabric(t *testing.T) {
	const never = "6.7 10.2 12.2"
	all := []string{"gse", "roce", "roce-flowlet", "uet"}
	for _, c := range []struct {
		lab, topology string
		schemes       []string
		leftOut       string
	}{
		{"demo", "", []string{"ecmp"}, "6.1 6.2 6.3 6.4 6.5 6.6 6.7 7.1 7.2 7.3 7.4 8.2 8.3 10.2 12.2"},
		{"demo", "{leaves: 1, spines: 0, hosts_per_leaf: 2}", all,
			"5.3 6.3 6.4 6.5 6.7 7.1 7.2 7.3 7.4 8.1 8.2 8.3 8.4 10.2 10.3 11.2 11.3 12.2"},
		{"demo", "{leaves: 4, spines: 1, hosts_per_leaf: 2}", all, "6.3 6.7 8.1 8.2 8.3 8.4 10.2 11.2 11.3 12.2"},
		{"demo", "{fat_tree: 4}", all, never},
		{"demo", "{leaves: 4, spines: 2, hosts_per_leaf: 2, planes: 2}", all, never},
		{"two-sites", "", all, never},
	} {
		var set []string
		if c.topology != "" {
			set = []string{"topology=" + c.topology}
		}
		// The files of the throughput test are slow to read, and arithmetic_test.go has that test.
		o := Options{Seeds: 1, Scale: small, Tests: slices.DeleteFunc(sectionsOfTheDraft(), func(s string) bool {
			return testing.Short() && (s == "5.1" || s == "6.1" && len(c.schemes) > 1)
		})}
		r := prepare(t, o, c.lab, c.schemes, set...).Outline()
		var listed, leftOut []string
		for _, test := range r.Tests {
			listed = append(listed, test.Section)
		}
		for _, test := range r.LeftOut {
			listed = append(listed, test.Section)
			if test.Reason != NotChosen {
				leftOut = append(leftOut, test.Section)
			}
		}
		if want := sectionsOfTheDraft(); !slices.Equal(slices.Sorted(slices.Values(listed)), slices.Sorted(slices.Values(want))) {
			t.Errorf("%s %s lists %v, want each of %v once", c.lab, c.topology, listed, want)
		}
		if got := strings.Join(leftOut, " "); got != c.leftOut {
			t.Errorf("%s %s leaves out %s, want %s: %v", c.lab, c.topology, got, c.leftOut, r.LeftOut)
		}
	}
}

func TestASchemeThatRefusesATestDoesNotStopTheOthers(t *testing.T) {
	b := prepare(t, Options{Tests: []string{"9.1"}, Seeds: 1, Scale: small}, "demo", []string{"roce", "uet"})
	// No built-in scheme refuses a test as it is, but a mechanism of someone's own may.
	b.experiment("allreduce").points[0].settings = []string{"congestion_control: rccc"}
	must(t, b.loadCampaigns())
	r := finish(t, b)
	if notes := strings.Join(r.Tests[0].Notes, "\n"); !strings.Contains(notes, "Not run on roce, which refuses it") ||
		strings.Contains(notes, ".yaml") {
		t.Errorf("the notes are:\n%s", notes)
	}
	if rows := lines(t, r, "9.1"); len(rows) != 1 || rows[0]["Scheme"] != "uet" {
		t.Errorf("the rows are %v", rows)
	}
}

func TestAnInterruptedBenchmarkGoesOnToTheSameTables(t *testing.T) {
	o := Options{Tests: []string{"11.2"}, Seeds: 2, Scale: small}
	whole := finish(t, prepare(t, o, "demo", nil))

	o.Dir = t.TempDir()
	ctx, interrupt := context.WithCancel(context.Background())
	machine := Machine{Engine: virtual.Engine{Threads: 2, AlwaysThreads: true}, Workers: 1, Messages: io.Discard,
		Progress: quiet{interrupt}}
	if _, err := prepare(t, o, "demo", nil).Run(ctx, machine); err == nil || !strings.Contains(err.Error(), "interrupted") {
		t.Fatalf("the error is %v", err)
	}
	b := prepare(t, o, "demo", nil)
	if work := b.Work(); !strings.Contains(work, "12 runs in 1 campaign; 11 to do") {
		t.Errorf("what is left is %q", work)
	}
	machine.Progress = quiet{}
	resumed, err := b.Run(context.Background(), machine)
	must(t, err)
	if !reflect.DeepEqual(resumed, whole) {
		t.Errorf("the tables differ:\n%v\n%v", resumed.Tests[0].Tables[0], whole.Tests[0].Tables[0])
	}

	o.Scale.Iterations++
	if _, err := Prepare(b.bench.lab, o); !input.IsBad(err) {
		t.Errorf("another scale in the same folder gave %v", err)
	}
}

func TestATrialWithoutFiguresIsNamedAndSpoilsItsRow(t *testing.T) {
	o := Options{Dir: t.TempDir(), Tests: []string{"9.1"}, Seeds: 2, Scale: small}
	finish(t, prepare(t, o, "demo", nil))
	must(t, os.Remove(filepath.Join(o.Dir, CampaignsFolder, "allreduce", figuresFile(0, "gse", 2))))
	r := finish(t, prepare(t, o, "demo", nil))
	if excluded := r.Tests[0].Excluded; len(excluded) != 1 || excluded[0].Run != "0.gse.2" {
		t.Errorf("the excluded trials are %v", excluded)
	}
	lines(t, r, "9.1", "gse")[0].is(t, "BusBW (Gbps)", nil)
	lines(t, r, "9.1", "roce")[0].between(t, "BusBW (Gbps)", 1, 100)
}
