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

func TestPortsAreMatchedByName(t *testing.T) {
	nodes := []results.Node{{Name: "h"}, {Name: "s", Tier: 1}}
	parallel := &results.Folder{
		Fabric: results.Fabric{Nodes: nodes, Links: []results.Link{{B: 1}, {B: 1}}},
		Schemes: []*results.Scheme{{
			Ports: []results.PortTotals{{PeakQueueBytes: 9}, {PeakQueueBytes: 1}, {PausedNs: 7}, {PeakQueueBytes: 2}},
		}},
	}
	reversed := &results.Folder{
		Fabric:  results.Fabric{Nodes: nodes, Links: []results.Link{{A: 1}}},
		Schemes: []*results.Scheme{{Ports: []results.PortTotals{{PeakQueueBytes: 5}, {}}}, {}},
	}
	lists := portLists(parallel, reversed)
	if !slices.Equal(lists[0].Ports, []string{"h → s (2)"}) || !slices.Equal(lists[1].Ports, []string{"s → h (2)", "s → h"}) {
		t.Errorf("paused: %q, fullest: %q", lists[0].Ports, lists[1].Ports)
	}
	if want := [][]*float64{{new(2.0), nil, nil}, {new(1.0), new(5.0), nil}}; !reflect.DeepEqual(lists[1].Values, want) {
		t.Errorf("the queues are %v", lists[1].Values)
	}
}

func TestPortsComeFromTheirFile(t *testing.T) {
	dir := writeFolder(t)
	path := filepath.Join(dir, "roce", results.PortsFile)
	file, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	// The rows change places, as sorting in a spreadsheet would have them.
	readWith := func(pausedAtH1 string) (*results.Folder, error) {
		lines := strings.Split(string(file), "\n")
		cells := strings.Split(lines[2], ",")
		cells[slices.Index(strings.Split(lines[0], ","), "paused_ns")] = pausedAtH1
		if err := os.WriteFile(path, []byte(lines[0]+"\n"+strings.Join(cells, ",")+"\n"+lines[1]+"\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		return read(dir)
	}
	folder, err := readWith("12.5")
	if err != nil {
		t.Fatal(err)
	}
	if list := view(folder).PortLists[0]; !slices.Equal(list.Ports, []string{"h1 → h0"}) || *list.Values[0][1] != 12.5 {
		t.Errorf("the list is %+v", list)
	}
	if _, err := readWith("long"); err == nil || !strings.Contains(err.Error(), `paused_ns is "long"`) {
		t.Errorf("a cell that is no number gives %v", err)
	}
	if err := os.Remove(path); err != nil {
		t.Fatal(err)
	}
	if err := Write(dir); err != nil {
		t.Errorf("without %s: %v", results.PortsFile, err)
	}
}
