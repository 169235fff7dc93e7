package topology

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"gselab/switchd/config/spelling"
	"gselab/switchd/device"
	"gselab/switchd/units"
)

// distances returns each node's distance, over switches, from the nearest of
// the nodes first to end-1. It is -1 for a node that they do not reach.
func (g *Graph) distances(first, end int) []int {
	distances := slices.Repeat([]int{-1}, len(g.Nodes))
	var reached []int
	for id := first; id < end; id++ {
		distances[id], reached = 0, append(reached, id)
	}
	for i := 0; i < len(reached); i++ {
		for _, port := range g.Nodes[reached[i]].Ports {
			if distances[port.Peer] < 0 && port.PeerRole == device.Switch {
				distances[port.Peer], reached = distances[reached[i]]+1, append(reached, int(port.Peer))
			}
		}
	}
	return distances
}

// tiers is 0 for a host, 1 for a leaf, and -1 for a controller.
func (g *Graph) tiers() []int { return g.distances(0, g.Hosts) }

// Summary has a line for each tier, with its switches, the links below them,
// and the oversubscription of the switch that has the most. Lines on
// the sites, the servers and the switches' own buffers follow.
func (g *Graph) Summary() []string {
	type figures struct {
		switches []int
		links    int
		worst    float64
	}
	tiers := g.tiers()
	byTier := make([]figures, slices.Max(tiers))
	for id, tier := range tiers {
		if tier < 1 {
			continue
		}
		f := &byTier[tier-1]
		var down, up float64
		for _, port := range g.Nodes[id].Ports {
			switch {
			case tiers[port.Peer] == tier-1:
				down += float64(port.Rate)
				f.links++
			case tiers[port.Peer] >= tier:
				up += float64(port.Rate)
			}
		}
		if f.switches = append(f.switches, id); up > 0 {
			f.worst = max(f.worst, down/up)
		}
	}
	lines := make([]string, len(byTier))
	for i, f := range byTier {
		parts := []string{
			fmt.Sprintf("tier %d: %s (%s)", i+1, spelling.Count(len(f.switches), "switch"), g.names(f.switches)),
			spelling.Count(f.links, "link") + " down",
		}
		if f.worst > 0 {
			parts = append(parts, "oversubscription "+RatioText(f.worst))
		}
		lines[i] = strings.Join(parts, ", ")
	}
	return slices.Concat(lines, g.describeSites(), g.describeServers(), g.describeBuffers())
}

// mostBufferLines leaves the rest to the lab file.
const mostBufferLines = 8

func (g *Graph) describeBuffers() (lines []string) {
	bySize := map[units.Bytes][]int{}
	for id, n := range g.Nodes {
		if n.Buffer > 0 {
			bySize[n.Buffer] = append(bySize[n.Buffer], id)
		}
	}
	for _, size := range slices.Backward(slices.Sorted(maps.Keys(bySize))) {
		if len(lines) == mostBufferLines {
			return append(lines, "buffers of "+spelling.Count(len(bySize)-len(lines), "smaller size"))
		}
		lines = append(lines, fmt.Sprintf("a buffer of %s in %s", size, g.names(bySize[size])))
	}
	return lines
}

// RatioText writes an oversubscription, such as 2:1.
func RatioText(value float64) string {
	rounded := func(x float64) float64 { return math.Round(x*100) / 100 }
	if value < 1 {
		return fmt.Sprintf("1:%.12g", rounded(1/value))
	}
	return fmt.Sprintf("%.12g:1", rounded(value))
}
