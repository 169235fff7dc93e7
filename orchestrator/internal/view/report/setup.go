package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gselab/dashboards"
	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/spec/spelling"
)

const (
	maxFaultLines   = 4
	maxFaultMarkers = 1000
)

func setup(folder *results.Folder) []dashboards.Fact {
	run := &folder.Run
	flows, offered := 0, int64(0)
	for _, group := range folder.Schemes[0].Digests {
		flows, offered = flows+group.Flows, offered+group.OfferedBytes
	}
	return []dashboards.Fact{
		{Label: "Topology", Lines: []string{describeNodes(folder.Fabric.Nodes), describeLinks(folder.Fabric.Links)}},
		{Label: "Traffic", Lines: []string{
			spelling.Count(flows, "flow") + " in " + spelling.Count(len(run.Groups), "group"),
			size(offered) + " offered",
		}},
		{Label: "Faults", Lines: describeFaults(run.Faults)},
		{Label: "Engine", Lines: []string{fmt.Sprintf("%s, seed %d", run.Engine, run.Seed), "gselab " + run.Version}},
	}
}

// describeNodes names switches by their tier, since GSP and GSF are one scheme's words.
func describeNodes(nodes []results.Node) string {
	names := []string{"host", "leaf", "spine", "core", "higher switch", "controller"}
	counts := make([]int, len(names))
	for _, node := range nodes {
		tier := node.Tier
		if higher := len(names) - 2; node.Controller {
			tier = higher + 1
		} else if tier < 0 || tier > higher {
			tier = higher
		}
		counts[tier]++
	}
	var parts []string
	for tier, n := range counts {
		if n > 0 {
			parts = append(parts, spelling.Count(n, names[tier]))
		}
	}
	return strings.Join(parts, ", ")
}

func describeLinks(links []results.Link) string {
	if len(links) == 0 {
		return "no links"
	}
	slowest, fastest, shortest, longest := links[0].RateBps, links[0].RateBps, links[0].DelayNs, links[0].DelayNs
	for _, link := range links {
		slowest, fastest = min(slowest, link.RateBps), max(fastest, link.RateBps)
		shortest, longest = min(shortest, link.DelayNs), max(longest, link.DelayNs)
	}
	return fmt.Sprintf("%s of %s, delay %s", spelling.Count(len(links), "link"),
		between(slowest, fastest, rate), between(shortest, longest, duration))
}

func describeFaults(faults []results.Fault) []string {
	if len(faults) == 0 {
		return []string{"none"}
	}
	var lines []string
	for _, fault := range faults {
		when := "from " + duration(fault.AtNs) + " on"
		if fault.UntilNs != nil {
			when = between(fault.AtNs, *fault.UntilNs, duration)
		}
		lines = append(lines, fmt.Sprintf("%s %s, %s", fault.Kind, fault.Target, when))
	}
	lines = abridged(lines, maxFaultLines)
	if len(faults) > maxFaultMarkers {
		lines = append(lines, fmt.Sprintf("(charts mark the first %d)", maxFaultMarkers))
	}
	return lines
}

func faultMarker(fault results.Fault) dashboards.Fault {
	return dashboards.Fault{Label: fault.Kind + " " + fault.Target, At: fault.AtNs, Until: fault.UntilNs}
}

func faultMarkers(faults []results.Fault) []dashboards.Fault {
	var markers []dashboards.Fault
	for _, fault := range faults {
		markers = append(markers, faultMarker(fault))
	}
	slices.SortStableFunc(markers, func(a, b dashboards.Fault) int { return cmp.Compare(a.At, b.At) })
	return markers[:min(len(markers), maxFaultMarkers)]
}
