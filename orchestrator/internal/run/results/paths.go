package results

import (
	"cmp"
	"slices"
	"strings"

	"gselab/orchestrator/internal/engine"
	"gselab/switchd/device"
)

var pathColumns = []string{"at_ns", "recorded_ns", "node", "event", "first_prefix", "last_prefix", "to", "links"}

// pathRows puts the controller's records in order of time, and the lab's names to its numbers.
func (r *Record) pathRows(yield func([]string) bool) {
	linkAt := map[engine.End]string{}
	for _, link := range r.Plan.Links {
		linkAt[link.A], linkAt[link.B] = link.Name, link.Name
	}
	prefixName := func(number uint16) string {
		prefix := r.Plan.Nodes[0].Directory.Prefixes[number]
		if prefix.Port >= 0 {
			return linkAt[engine.End{Node: int(prefix.Node), Port: prefix.Port}]
		}
		return r.Plan.Nodes[prefix.Node].Name
	}
	byTime := func(a, b device.PathRecord) int { return cmp.Or(cmp.Compare(a.At, b.At), cmp.Compare(a.Node, b.Node)) }
	for _, p := range slices.SortedStableFunc(slices.Values(r.Paths), byTime) {
		var first, last, to string
		if p.Event == device.NextHopsSet {
			first, last, to = numberCell(float64(p.First)), numberCell(float64(p.Last)), prefixName(p.First)
			if p.Last > p.First {
				to += " to " + prefixName(p.Last)
			}
		}
		var links []string
		for _, port := range p.Ports {
			links = append(links, linkAt[engine.End{Node: int(p.Node), Port: int(port)}])
		}
		if !yield([]string{
			numberCell(p.At.Nanoseconds()), numberCell(p.RecordedAt.Nanoseconds()), TextCell(r.Plan.Nodes[p.Node].Name),
			string(p.Event), first, last, TextCell(to), TextCell(strings.Join(links, " ")),
		}) {
			return
		}
	}
}
