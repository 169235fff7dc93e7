package traffic

import (
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"gselab/switchd/units"
)

func labWithFiles(texts map[string]string) Environment {
	files, env := fstest.MapFS{}, lab(4)
	for name, text := range texts {
		files[name] = &fstest.MapFile{Data: []byte(text)}
	}
	env.ReadFile = files.ReadFile
	env.ParseOnce()
	return env
}

func TestFilesOfNS3ShareAnOrigin(t *testing.T) {
	const us = units.Microsecond
	env := labWithFiles(map[string]string{
		"late":  "2\n0 1 3 100 900 3.0007\n0 1 3 100 900 3.0005\n",
		"early": "1\n2 1 3 900 3.0001\n",
		"table": "src,dst,size,start_us\n0,1,900,30\n",
		"far":   "1\n2 1 3 900 500\n",
	})
	file := func(name string, at units.Time) Workload { return Workload{Pattern: "file", File: name, At: at} }
	for _, c := range []struct {
		workloads []Workload
		want      []units.Time
	}{
		{[]Workload{file("late", 0), file("table", 0), file("early", 0)}, []units.Time{400 * us, 600 * us, 30 * us, 0}},
		{[]Workload{file("late", 5*us), file("early", 7*us)}, []units.Time{405 * us, 605 * us, 7 * us}},
		{[]Workload{file("late", 0), file("table", 0)}, []units.Time{0, 200 * us, 30 * us}},
	} {
		var starts []units.Time
		for _, f := range generate(t, env, 1, c.workloads...) {
			starts = append(starts, f.Start)
		}
		if !slices.Equal(starts, c.want) {
			t.Errorf("the flows start at %v, want %v", starts, c.want)
		}
	}
	if _, err := Generate([]Workload{file("far", 0), file("early", 0)}, env, 1); err == nil || !strings.Contains(err.Error(), "far begins 496.9") {
		t.Errorf("files that are further apart than a run lasts: %v", err)
	}
}

func TestEachEntryHasItsOwnSizeUnit(t *testing.T) {
	env := labWithFiles(map[string]string{"flows": "1\n0 1 3 8 1.5 9.0\n", "cdf": "6 1 1\n"})
	var warned []string
	env.Warn = func(key, _ string) { warned = append(warned, key) }
	flows := generate(t, env, 1, Workload{Pattern: "file", File: "flows"}, Workload{Pattern: "file", File: "flows", SizeUnit: 4096},
		Workload{Pattern: "poisson", Sizes: "cdf", SizeUnit: 1460, Load: 0.5, For: 10 * units.Microsecond})
	if len(flows) < 3 || flows[0].Size != 8000 || flows[1].Size != 8*4096 || flows[2].Size != 6*1460 || slices.Contains(warned, "sizes") {
		t.Errorf("got %+v, with warnings at %v", flows, warned)
	}
	if Check(&Workload{Pattern: "poisson", Sizes: "cdf", Load: 0.5, For: units.Nanosecond}, env); !slices.Contains(warned, "sizes") {
		t.Error("sizes that look like packets pass in silence")
	}
}

func TestMessagesOfAFileArePostedOnTheirConnection(t *testing.T) {
	env := labWithFiles(map[string]string{"m": "Nodes 4\n1->3 id 5 msg start 0 size 90\n1->3 id 5 msg start 0 size 20\n1->3 id 6 start 0 size 7\n"})
	steps := Scripts(generate(t, env, 1, Workload{Pattern: "file", File: "m"}), 4)[1].Timed.steps()
	if len(steps) != 3 || steps[0].Size != 90 || steps[0].Connection == 0 || steps[1].Connection != steps[0].Connection || steps[2].Connection != 0 {
		t.Errorf("got %+v", steps)
	}
}
