package report

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gselab/orchestrator/internal/run/results"
)

func readFolder(t *testing.T) *results.Folder {
	t.Helper()
	folder, err := read(writeFolder(t))
	if err != nil {
		t.Fatal(err)
	}
	return folder
}

func TestLabels(t *testing.T) {
	for want, dirs := range map[string][]string{
		"a|b":           {"/r/a", "/r/b/"},
		"old/x|new/x":   {"/r/old/x", "/r/new/x"},
		"a (1)|a (2)":   {"/r/a", "/r/./a"},
		"/r/a|deep/r/a": {"/r/a", "/deep/r/a"},
	} {
		if got := strings.Join(labels(dirs), "|"); got != want {
			t.Errorf("%q are labelled %q, want %q", dirs, got, want)
		}
	}
}

func TestCompareWritesOnePage(t *testing.T) {
	dirs, file := []string{writeFolder(t), writeFolder(t)}, filepath.Join(t.TempDir(), "both.html")
	if err := Compare(dirs, file); err != nil {
		t.Fatal(err)
	}
	page, err := os.ReadFile(file)
	for _, dir := range dirs {
		if want := filepath.Base(dir) + "/roce"; err != nil || !strings.Contains(string(page), want) {
			t.Errorf("the page lacks %q: %v", want, err)
		}
	}
}

func TestComparisonRanksOnlyLikeWithLike(t *testing.T) {
	a, b := readFolder(t), readFolder(t)
	b.Fabric.Nodes[0].Name = "other"
	lone := b.Schemes[1].Summary.Groups["lone"]
	lone.FCTP99Ns = new(45e3)
	b.Schemes[1].Summary.Groups["lone"] = lone
	pair := b.Schemes[0].Summary.Groups["pair"]
	pair.OfferedBytes++
	b.Schemes[0].Summary.Groups["pair"] = pair
	a.Run.Groups = append(a.Run.Groups, "extra")

	report := comparison([]*results.Folder{a, b}, []string{"a", "b"})
	if len(report.Groups) != 2 || !strings.HasSuffix(strings.Join(report.Setup[0].Lines, ""), "not compared: extra") {
		t.Fatalf("%d groups, and the set-up is %q", len(report.Groups), report.Setup[0].Lines)
	}
	if got := report.Groups[0].Verdict; !strings.HasPrefix(got, "b/roce was quick") {
		t.Errorf("the verdict on equal traffic is %q", got)
	}
	if got := report.Groups[1]; !strings.HasPrefix(got.Verdict, "Not ranked") || got.Results[0].Best {
		t.Errorf("the verdict on unequal traffic is %+v", got)
	}
	if len(report.Replays) != 4 || report.Replays[1].Fabric != 0 || report.Fabrics[report.Replays[2].Fabric].Names[0] != "other" {
		t.Errorf("runs are not drawn on their own fabrics: %+v", report.Replays)
	}
}

func TestReplayPlacesFaultsAndSamples(t *testing.T) {
	folder := readFolder(t)
	folder.Run.Faults = []results.Fault{{Target: "h0-h1 from h1"}, {Target: "nowhere"}, {Target: "h1 h0"}}
	folder.Schemes[0].Series.Ports = results.PortSeries{
		EndNs: []float64{5, 10}, LoadPercent: [][]int16{{1, 2}, {3, 400}},
		PausedPercent: [][]int16{{0, 9}, {-1, 0}}, PeakQueueBytes: [][]int64{{5, 6}, {7, 8}},
	}
	r := replays(folder)[0]
	if !slices.Equal(r.Load, []byte{1, 2, 3, 100}) || !slices.Equal(r.Paused, []byte{0, 9, 0, 0}) || !slices.Equal(r.Queue, []int64{5, 6, 7, 8}) {
		t.Errorf("samples are %+v", r)
	}
	var places [][]int
	for _, fault := range r.Faults {
		places = append(places, fault.Links, fault.Nodes)
	}
	if want := [][]int{{0}, nil, nil, {1, 0}}; !reflect.DeepEqual(places, want) {
		t.Errorf("links and nodes are %v, want %v", places, want)
	}
}

func TestReplayOfAThousandHostsIsUnder10MB(t *testing.T) {
	// The most samples that a run keeps of so many ports, with a deep queue in each.
	const nodes, ports, samples, schemes = 1344, 6144, 16, 7
	folder := results.Folder{Fabric: results.Fabric{
		Nodes: slices.Repeat([]results.Node{{Name: "spine127"}}, nodes),
		Links: slices.Repeat([]results.Link{{A: nodes - 1, B: nodes - 2}}, ports/2),
	}}
	full := slices.Repeat([][]int16{slices.Repeat([]int16{100}, ports)}, samples)
	scheme := &results.Scheme{Series: results.Series{Ports: results.PortSeries{
		EndNs: make([]float64, samples), LoadPercent: full, PausedPercent: full,
		PeakQueueBytes: slices.Repeat([][]int64{slices.Repeat([]int64{9_999_999}, ports)}, samples),
	}}}
	folder.Schemes = slices.Repeat([]*results.Scheme{scheme}, schemes)
	var page strings.Builder
	if err := view(&folder).WriteHTML(&page); err != nil || page.Len() > 10e6 {
		t.Errorf("%v: the page is %d bytes", err, page.Len())
	}
}
