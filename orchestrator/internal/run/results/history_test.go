package results

import (
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"gselab/orchestrator/internal/engine"
	"gselab/switchd/device"
	"gselab/switchd/node"
	"gselab/switchd/units"
)

func fill(v reflect.Value, next *int64) {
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
		fill(reflect.ValueOf(nodes), &next)
		reading := Reading{End: end}
		for _, c := range nodes {
			reading.Add(&c)
			reading.Peaks = append(reading.Peaks,
				int64(c.RecentPeakBufferBytes), int64(c.GSE.RecentPeakDGSQBytes), int64(c.Ports[0].RecentPeakQueueBytes))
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
