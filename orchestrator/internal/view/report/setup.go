package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"gselab/dashboards"
	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/spec/topology"
	"gselab/switchd/config/spelling"
)

const (
	maxFaultLines   = 4
	maxFaultMarkers = 1000
)

func setup(folder *results.Folder) []dashboards.Fact {
	run := &folder.Run
	var flows, offered int64
	for _, group := range folder.Schemes[0].Summary.Groups {
		flows, offered = flows+group.Flows, offered+group.OfferedBytes
	}
	engine := run.Engine
	if run.Approximate {
		engine += ", fast-forwarded"
	}
	return []dashboards.Fact{
		{Label: "Topology", Lines: describeFabric(folder)},
		{Label: "Traffic", Lines: []string{
			spelling.Count(flows, "flow") + " in " + spelling.Count(len(run.Groups), "group"),
			size(offered) + " offered",
		}},
		{Label: "Faults", Lines: describeFaults(run.Faults)},
		{Label: "Engine", Lines: []string{fmt.Sprintf("%s, seed %d", engine, run.Seed), "gselab " + run.Version}},
	}
}

func describeFabric(folder *results.Folder) []string {
	fabric := &folder.Fabric
	lines := []string{describeNodes(fabric), describeLinks(fabric.Links)}
	if fabric.Rails > 1 {
		lines[0] += ", " + spelling.Count(fabric.Rails, "rail")
	}
	if fabric.Sites > 1 {
		lines[0] += ", in " + spelling.Count(fabric.Sites, "site")
	}
	if s := fabric.Servers; s != nil {
		lines = append(lines, fmt.Sprintf("servers of %d hosts, linked inside at %s, delay %s",
			s.Hosts, rate(s.RateBps), duration(s.DelayNs)))
	}
	if parts := slices.Concat(describeBuffers(folder), describeOwnBuffers(fabric.Nodes), describeOversubscription(fabric)); len(parts) > 0 {
		lines = append(lines, strings.Join(parts, ", "))
	}
	return lines
}

// describeBuffers names the schemes whose switches have another size than the first's.
func describeBuffers(folder *results.Folder) []string {
	buffers := folder.Fabric.BufferBytes
	var first int64
	var others []string
	for _, scheme := range folder.Run.Schemes {
		first = cmp.Or(first, buffers[scheme])
		if buffers[scheme] != first {
			others = append(others, memory(buffers[scheme])+" under "+scheme)
		}
	}
	if first <= 0 {
		return nil
	}
	text := memory(first) + " of buffer per switch"
	if others != nil {
		text += " (" + strings.Join(abridged(others, maxFaultLines), ", ") + ")"
	}
	return []string{text}
}

// describeOwnBuffers has the largest first, and names the switches of a size if they are few.
func describeOwnBuffers(nodes []results.Node) (parts []string) {
	const mostNamed = 2
	names := map[int64][]string{}
	for _, node := range nodes {
		if node.BufferBytes > 0 {
			names[node.BufferBytes] = append(names[node.BufferBytes], node.Name)
		}
	}
	for _, bytes := range slices.Backward(slices.Sorted(maps.Keys(names))) {
		where := spelling.Count(len(names[bytes]), "switch")
		if len(names[bytes]) <= mostNamed {
			where = spelling.And(names[bytes])
		}
		parts = append(parts, memory(bytes)+" in "+where)
	}
	if parts != nil {
		parts[0] = "but " + parts[0]
	}
	return abridged(parts, maxFaultLines)
}

// borderTier returns the tier of the sites' borders, or zero.
func borderTier(fabric *results.Fabric) (top int) {
	for _, node := range fabric.Nodes {
		if fabric.Sites > 1 && !node.Controller {
			top = max(top, node.Tier)
		}
	}
	return top
}

// memory keeps a size that was given in MiB as it was given.
func memory(bytes int64) string {
	const mebibyte = 1 << 20
	if bytes%mebibyte == 0 {
		return humanize.Comma(bytes/mebibyte) + "\u00a0MiB"
	}
	return size(bytes)
}

// describeOversubscription gives, for each tier with uplinks, the most that one of its switches has.
func describeOversubscription(fabric *results.Fabric) []string {
	down, up := make([]float64, len(fabric.Nodes)), make([]float64, len(fabric.Nodes))
	for _, link := range fabric.Links {
		for _, ends := range [][2]int{{link.A, link.B}, {link.B, link.A}} {
			switch here, there := fabric.Nodes[ends[0]], fabric.Nodes[ends[1]]; {
			case here.Controller || there.Controller:
			case there.Tier < here.Tier:
				down[ends[0]] += float64(link.RateBps)
			default:
				up[ends[0]] += float64(link.RateBps)
			}
		}
	}
	worst := map[int]float64{}
	for id, node := range fabric.Nodes {
		if down[id] > 0 && up[id] > 0 {
			worst[node.Tier] = max(worst[node.Tier], down[id]/up[id])
		}
	}
	var ratios, byTier []string
	for _, tier := range slices.Sorted(maps.Keys(worst)) {
		ratio, name := topology.RatioText(worst[tier]), map[int]string{1: "leaves", 2: "spines", 3: "cores"}[tier]
		if tier == borderTier(fabric) {
			name = "borders"
		}
		ratios, byTier = append(ratios, ratio), append(byTier, ratio+" at "+cmp.Or(name, fmt.Sprint("tier ", tier)))
	}
	switch len(slices.Compact(ratios)) {
	case 0:
		return nil
	case 1:
		return []string{"oversubscription " + ratios[0]}
	}
	return []string{"oversubscription " + spelling.And(byTier)}
}

// describeNodes names switches by their tier, since GSP and GSF are one scheme's words.
func describeNodes(fabric *results.Fabric) string {
	names := []string{"host", "leaf", "spine", "core", "higher switch", "border", "controller"}
	const higher, border, controller = 4, 5, 6
	borders := borderTier(fabric)
	counts := make([]int, len(names))
	for _, node := range fabric.Nodes {
		tier := node.Tier
		switch {
		case node.Controller:
			tier = controller
		case borders > 0 && tier == borders:
			tier = border
		case tier < 0 || tier > higher:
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
