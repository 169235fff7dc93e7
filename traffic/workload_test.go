package traffic

import (
	"math"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"gselab/switchd/units"
)

func lab(hosts int) Environment {
	return Environment{
		HostRates: slices.Repeat([]units.Rate{100 * units.Gbps}, hosts),
		ReadFile: fstest.MapFS{
			"even.csv":   {Data: []byte("size,cdf\n1000,0\n3000,1\n")},
			"broken.csv": {Data: []byte("size,cdf\n1000,0\n3000,0.5\n")},
		}.ReadFile,
	}
}

func TestCheckNamesTheKeyAndTheCause(t *testing.T) {
	const ms = units.Millisecond
	for _, c := range []struct {
		workload  Workload
		key, want string
	}{
		{Workload{}, "pattern", "missing; choose one of flow, incast"},
		{Workload{Pattern: "burst"}, "pattern", `no pattern "burst"`},
		{Workload{Pattern: "flow", To: "h1", Size: 1}, "from", `needs "from"`},
		{Workload{Pattern: "flow", From: "h0", To: "h1"}, "size", `needs "size"`},
		{Workload{Pattern: "flow", From: "h0", To: "h1", Size: 1, Load: 0.3}, "load", `does not use "load"`},
		{Workload{Pattern: "flow", From: "h0", To: "h1", Size: 1, Hosts: "all"}, "hosts", `does not use "hosts"`},
		{Workload{Pattern: "flow", From: "h1", To: "h1", Size: 1}, "to", "itself"},
		{Workload{Pattern: "flow", From: "h2-h3", To: "h1", Size: 1}, "from", "one host"},
		{Workload{Pattern: "flow", From: "h0", To: "h8", Size: 1}, "to", "no h8; the lab's hosts are h0-h7"},
		{Workload{Pattern: "incast", From: "h0-h7", To: "h0", Size: 1}, "from", "h0 is the receiver"},
		{Workload{Pattern: "incast", From: "h1-h3,h2", To: "h0", Size: 1}, "from", "h2 is listed twice"},
		{Workload{Pattern: "incast", From: "h1-h999999999", To: "h0", Size: 1}, "from", "no h999999999"},
		{Workload{Pattern: "permutation", Hosts: "h1", Size: 1}, "hosts", "at least two"},
		{Workload{Pattern: "permutation", Size: -1}, "size", "from 1 byte"},
		{Workload{Pattern: "permutation", Size: 1, At: -1}, "at", "longest run"},
		{Workload{Pattern: "permutation", Size: 1, Priority: new(-1)}, "priority", "0 to 7"},
		{Workload{Pattern: "permutation", Size: 1, Priority: new(8)}, "priority", "0 to 7"},
		{Workload{Pattern: "poisson", Sizes: "hadoop", Load: 0.3, For: ms, Size: 1}, "size", `does not use "size"`},
		{Workload{Pattern: "poisson", Sizes: "hadoop", Load: 30, For: ms}, "load", "at most 100%"},
		{Workload{Pattern: "poisson", Sizes: "hadoop", Load: units.Fraction(math.NaN()), For: ms}, "load", "at most 100%"},
		{Workload{Pattern: "poisson", Sizes: "hadoop", Load: 0.3, For: ms, At: units.MaxTime}, "for", "longest run"},
		{Workload{Pattern: "poisson", Sizes: "hadoop", SizeUnit: 1460, Load: 0.3, For: ms}, "size_unit", "are in bytes"},
		{Workload{Pattern: "poisson", Sizes: "even.csv", SizeUnit: -1, Load: 0.3, For: ms}, "size_unit", "negative"},
		{Workload{Pattern: "poisson", Sizes: "web", Load: 0.3, For: ms}, "sizes", "hadoop, websearch"},
		{Workload{Pattern: "poisson", Sizes: "broken.csv", Load: 0.3, For: ms}, "sizes", "broken.csv: line 3"},
		{Workload{Pattern: "poisson", Sizes: "even.csv", Load: 1, For: units.Second}, "pattern", "about 50000000 flows"},
	} {
		problems := Check(&c.workload, lab(8))
		if len(problems) != 1 || problems[0].Key != c.key || !strings.Contains(problems[0].Message, c.want) {
			t.Errorf("%+v: got %q, want %s: %s", c.workload, problems, c.key, c.want)
		}
	}
}

func TestCheckReportsAllProblemsAtOnce(t *testing.T) {
	var keys []string
	for _, p := range Check(&Workload{Pattern: "poisson", From: "h0", Hosts: "h9", Priority: new(9)}, lab(8)) {
		keys = append(keys, p.Key)
	}
	slices.Sort(keys)
	if want := []string{"for", "from", "hosts", "load", "priority", "sizes"}; !slices.Equal(keys, want) {
		t.Errorf("got problems with %v, want %v", keys, want)
	}
}

func TestFilesAreThoseThatAreNotBuiltIn(t *testing.T) {
	for _, sizes := range []string{"", "WebSearch"} {
		if files := (&Workload{Sizes: sizes}).Files(); files != nil {
			t.Errorf("%q is taken for a file", sizes)
		}
	}
	w := Workload{Sizes: "data/even.csv"}
	if files := w.Files(); len(files) != 1 || files[0] != &w.Sizes {
		t.Errorf("got %v", files)
	}
}
