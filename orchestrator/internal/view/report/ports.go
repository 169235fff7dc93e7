package report

import (
	"cmp"
	"fmt"
	"slices"

	"gselab/dashboards"
	"gselab/orchestrator/internal/run/results"
)

// listedPorts is how many ports each run adds to a list. Its ports.csv has them all.
const listedPorts = 30

// portRanking is one list of ports.
type portRanking struct {
	list         dashboards.PortList
	switchesOnly bool
	figure       func(results.PortTotals) float64
}

var portRankings = []portRanking{
	{
		list:   dashboards.PortList{Title: "The most paused ports, by time", Unit: "ns", Measure: "paused"},
		figure: func(p results.PortTotals) float64 { return p.PausedNs },
	},
	{
		list:   dashboards.PortList{Title: "The fullest ports, by peak queue", Unit: "B", Measure: "queue"},
		figure: func(p results.PortTotals) float64 { return p.PeakQueueBytes }, switchesOnly: true,
	},
}

// runPorts is one run's ports, with the names by which they are matched with another's.
type runPorts struct {
	*portIndex
	totals []results.PortTotals
}

// portIndex names a fabric's ports as the page's scripts do.
type portIndex struct {
	names    []string
	onSwitch []bool
	byName   map[string]int
}

func portName(from, to string) string { return from + " → " + to }

func indexPorts(fabric *results.Fabric) *portIndex {
	index, parallel := &portIndex{byName: map[string]int{}}, map[string]int{}
	for _, link := range fabric.Links {
		for _, ends := range [][2]int{{link.A, link.B}, {link.B, link.A}} {
			name := portName(fabric.Nodes[ends[0]].Name, fabric.Nodes[ends[1]].Name)
			parallel[name]++
			if nth := parallel[name]; nth > 1 {
				name = fmt.Sprintf("%s (%d)", name, nth)
			}
			index.byName[name] = len(index.names)
			index.names, index.onSwitch = append(index.names, name), append(index.onSwitch, fabric.Nodes[ends[0]].Tier != 0)
		}
	}
	return index
}

func portLists(folders ...*results.Folder) (lists []dashboards.PortList) {
	var runs []runPorts
	for _, folder := range folders {
		index := indexPorts(&folder.Fabric)
		for _, scheme := range folder.Schemes {
			runs = append(runs, runPorts{index, scheme.Ports})
		}
	}
	for _, ranking := range portRankings {
		lists = append(lists, ranking.fill(runs))
	}
	return lists
}

// fill lists the top ports of every run, each with its figure in all the runs.
func (r portRanking) fill(runs []runPorts) dashboards.PortList {
	list := r.list
	list.Help = fmt.Sprintf("Up to %d of each scheme. Click one for its chart.", listedPorts)
	for _, run := range runs {
		for _, port := range r.top(run) {
			if !slices.Contains(list.Ports, run.names[port]) {
				list.Ports = append(list.Ports, run.names[port])
			}
		}
	}
	for _, name := range list.Ports {
		values := make([]*float64, len(runs))
		for i, run := range runs {
			if port, ok := run.byName[name]; ok && run.totals != nil {
				values[i] = new(r.figure(run.totals[port]))
			}
		}
		list.Values = append(list.Values, values)
	}
	return list
}

func (r portRanking) top(run runPorts) (ports []int) {
	for port, totals := range run.totals {
		if r.figure(totals) > 0 && (run.onSwitch[port] || !r.switchesOnly) {
			ports = append(ports, port)
		}
	}
	slices.SortStableFunc(ports, func(a, b int) int { return cmp.Compare(r.figure(run.totals[b]), r.figure(run.totals[a])) })
	return ports[:min(len(ports), listedPorts)]
}
