package report

import (
	"slices"
	"strings"

	"gselab/dashboards"
	"gselab/orchestrator/internal/run/results"
)

// Fabric returns a topology as the pages draw it.
func Fabric(from *results.Fabric) (f dashboards.Fabric) {
	for _, node := range from.Nodes {
		// The bound keeps a damaged file from asking for endless rows.
		f.Names, f.Tiers = append(f.Names, node.Name), append(f.Tiers, min(node.Tier, len(from.Nodes)))
	}
	for _, link := range from.Links {
		f.Owners = append(f.Owners, link.A, link.B)
	}
	f.Rails, f.Sites = from.Rails, from.Sites
	return f
}

func replays(folder *results.Folder) (all []dashboards.Replay) {
	faults := placeFaults(folder)
	for _, scheme := range folder.Schemes {
		ports := &scheme.Series.Ports
		replay := dashboards.Replay{
			Ends: ports.EndNs, Faults: faults, Skips: ownSkips(scheme),
			Load: percentages(ports.LoadPercent), Paused: percentages(ports.PausedPercent), Queue: slices.Concat(ports.PeakQueueBytes...),
		}
		all = append(all, replay)
	}
	return all
}

func percentages(table [][]int16) (all []byte) {
	for _, row := range table {
		all = slices.Grow(all, len(table)*len(row)-len(all))
		for _, value := range row {
			all = append(all, byte(min(max(value, 0), 100)))
		}
	}
	return all
}

// placeFaults reads each target, which is a link ("a-b", or "a-b from a") or a list of nodes.
func placeFaults(folder *results.Folder) (placed []dashboards.PlacedFault) {
	if len(folder.Run.Faults) == 0 {
		return nil
	}
	links, nodes := map[string]int{}, map[string]int{}
	for i, link := range folder.Fabric.Links {
		links[link.Name] = i
	}
	for i, node := range folder.Fabric.Nodes {
		nodes[node.Name] = i
	}
	for _, fault := range folder.Run.Faults {
		marker := dashboards.PlacedFault{Fault: faultMarker(fault)}
		for name := range strings.FieldsSeq(fault.Target) {
			if link, ok := links[name]; ok {
				marker.Links = append(marker.Links, link)
			} else if node, ok := nodes[name]; ok && marker.Links == nil {
				marker.Nodes = append(marker.Nodes, node)
			}
		}
		if (marker.Links != nil || marker.Nodes != nil) && len(placed) < maxFaultMarkers {
			placed = append(placed, marker)
		}
	}
	return placed
}
