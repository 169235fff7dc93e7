package topology

import (
	"fmt"
	"slices"

	"gselab/orchestrator/internal/engine"
	"gselab/switchd/config/spelling"
)

// Uplink names the first link from a spine to the n-th of its cores, as htsim counts them.
func (g *Graph) Uplink(spine, n int) (string, error) {
	id, err := g.FindNode(fmt.Sprint("spine", spine))
	if err != nil {
		return "", err
	}
	tiers := g.tiers()
	var cores []int
	for _, port := range g.Nodes[id].Ports {
		if peer := int(port.Peer); tiers[peer] > tiers[id] && !slices.Contains(cores, peer) {
			cores = append(cores, peer)
		}
	}
	if n >= len(cores) {
		return "", fmt.Errorf("spine%d is linked to %s, so it has no link %d up", spine, spelling.Count(len(cores), "core"), n)
	}
	return g.Links[g.between[pair(id, cores[n])].first].Name, nil
}

// Remove takes out the links with these names. The others keep theirs.
func (g *Graph) Remove(names map[string]bool) {
	old := slices.Clone(g.Nodes)
	for id := range g.Nodes {
		g.Nodes[id].Ports = nil
	}
	g.Links = slices.DeleteFunc(g.Links, func(link engine.Link) bool { return names[link.Name] })
	clear(g.between)
	for i := range g.Links {
		link := &g.Links[i]
		port := old[link.A.Node].Ports[link.A.Port]
		cable := Cable{Rate: port.Rate, Delay: port.Delay, FEC: port.FEC}
		link.A.Port, link.B.Port = len(g.Nodes[link.A.Node].Ports), len(g.Nodes[link.B.Node].Ports)
		g.addPort(link.A.Node, link.B, cable)
		g.addPort(link.B.Node, link.A, cable)
		ends := pair(link.A.Node, link.B.Node)
		before := g.between[ends].count
		g.between[ends] = span{i - before, before + 1}
	}
}
