package results

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/tools/testkit"
	"gselab/switchd/device"
	"gselab/switchd/node"
	"gselab/switchd/units"
)

type toyCounters struct {
	Waited          units.Time `json:"waited" help:"Time waited."`
	Drops           [2]int64   `json:"drops" help:"Drops, by lane and not by reason."`
	Depth           int64      `json:"depth" gauge:"true" help:"Depth."`
	RecentPeakDepth int64      `json:"recent_peak_depth" gauge:"true" help:"Greatest depth of late."`
	PeakDepth       int64      `json:"peak_depth" gauge:"true" help:"Greatest depth."`
}

var toy = device.NewCounterGroup[toyCounters]("toy")

func fill(v reflect.Value, next *int64) {
	if added, ok := v.Addr().Interface().(*device.AddedCounters); ok {
		v = reflect.ValueOf(added.Make(toy.Key())).Elem()
	}
	switch v.Kind() {
	case reflect.Struct:
		for _, field := range v.Fields() {
			fill(field, next)
		}
	case reflect.Array, reflect.Slice:
		for i := range v.Len() {
			fill(v.Index(i), next)
		}
	default:
		v.SetInt(*next * *next * *next)
		*next++
	}
}

// savedHistory writes two readings of two nodes, in which no two numbers are the same.
func savedHistory(t testing.TB) (dir string, fabric *Fabric, want History) {
	plan := &engine.Plan{Nodes: make([]node.Spec, 2)}
	for id, name := range []string{"a", "b"} {
		plan.Nodes[id].Name, plan.Nodes[id].Ports = name, []device.Port{{Peer: uint32(1 - id)}}
	}
	want = History{Ends: []units.Time{5, 7}, Peers: [][]string{{"b"}, {"a"}}}
	record := Record{Plan: plan}
	next := int64(-3)
	for _, end := range want.Ends {
		nodes := []device.Counters{{Ports: make([]device.PortCounters, 1)}, {Ports: make([]device.PortCounters, 1)}}
		fill(reflect.ValueOf(&nodes).Elem(), &next)
		reading := Reading{End: end}
		for _, c := range nodes {
			reading.Add(&c)
			reading.Peaks = append(reading.Peaks, int64(c.RecentPeakBufferBytes), int64(c.GSE.RecentPeakDGSQBytes),
				int64(c.Ports[0].RecentPeakQueueBytes), toy.Of(&c).RecentPeakDepth)
		}
		want.Readings, record.Readings = append(want.Readings, nodes), append(record.Readings, reading)
	}
	dir = t.TempDir()
	if err := writeFile(filepath.Join(dir, HistoryFile), record.writeHistory); err != nil {
		t.Fatal(err)
	}
	return dir, &Fabric{Nodes: make([]Node, 2), Links: make([]Link, 1)}, want
}

func TestEveryCounterOfAHistoryReadsBack(t *testing.T) {
	dir, fabric, want := savedHistory(t)
	if got, err := ReadHistory(dir, fabric); err != nil || !reflect.DeepEqual(*got, want) {
		t.Errorf("read %+v (%v), want %+v", got, err, want)
	}
}

func TestAHistoryWithAnotherBuildsCountersIsRefused(t *testing.T) {
	for renamed, refused := range map[string]bool{"gone.depth": true, "toy.height": true, "nic.later": false, "later": false} {
		dir, fabric, _ := savedHistory(t)
		path := filepath.Join(dir, HistoryFile)
		whole, err := os.ReadFile(path)
		testkit.Must(t, err)
		testkit.Must(t, os.WriteFile(path, bytes.ReplaceAll(whole, []byte("toy.depth"), []byte(renamed)), 0o666))
		_, err = ReadHistory(dir, fabric)
		if (err != nil) != refused || refused && !strings.Contains(err.Error(), renamed+`" of a mechanism that this gselab lacks; use`) {
			t.Errorf("with %s: %v", renamed, err)
		}
	}
}

func TestAddedCountersAreTotalledOverTheNodesThatHaveThem(t *testing.T) {
	nodes := make([]device.Counters, 3)
	*toy.Of(&nodes[0]) = toyCounters{Waited: 1500, Drops: [2]int64{0, 2}, PeakDepth: 7}
	*toy.Of(&nodes[2]) = toyCounters{Waited: 1000, Drops: [2]int64{0, 3}, PeakDepth: 4}
	totals := totalCounters(nodes)
	maps.DeleteFunc(totals, func(key string, _ float64) bool { return !strings.HasPrefix(key, "toy.") })
	want := map[string]float64{"toy.waited_ns": 2.5, "toy.drops.0": 0, "toy.drops.1": 5, "toy.depth": 0, "toy.peak_depth": 7}
	if !maps.Equal(totals, want) {
		t.Errorf("got %v, want %v", totals, want)
	}
}

func FuzzReadHistory(f *testing.F) {
	dir, fabric, _ := savedHistory(f)
	path := filepath.Join(dir, HistoryFile)
	whole, err := os.ReadFile(path)
	if err != nil {
		f.Fatal(err)
	}
	f.Add(whole)
	f.Add([]byte(`{"format": 1, "end_ps": [1], "nodes": [{"peers": ["a", "b"], "counters": {"port.1.drops": []}}, {}]}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		if err := os.WriteFile(path, text, 0o666); err != nil {
			t.Fatal(err)
		}
		if h, err := ReadHistory(dir, fabric); err == nil && (len(h.Readings) != len(h.Ends) || len(h.Peers) != len(fabric.Nodes)) {
			t.Errorf("it accepted %+v", h)
		}
	})
}
