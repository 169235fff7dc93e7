// Package topology builds the graph of a fabric: named nodes, and links
// between their ports.
//
// A Spec (spec.go) is built as a tree of tiers (tree.go), from explicit links
// (explicit.go) or from another tool's file (file.go). A tree may be copied to
// several sites (sites.go). The servers, the controller and the overrides are then applied to any of them.
package topology

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gselab/orchestrator/internal/engine"
	"gselab/switchd/config/spelling"
	"gselab/switchd/device"
	"gselab/switchd/units"
	"gselab/traffic"
)

// Graph is a fabric of any shape.
type Graph struct {
	// Nodes is indexed by node ID. The first Hosts of them are hosts.
	Nodes []Node
	Hosts int
	Links []engine.Link
	// Rails, if above one, says that a host's rail is its number modulo that.
	Rails int
	// Sites is zero for a fabric in one place. Otherwise the top tier is the sites' borders.
	Sites int
	// Servers is zero if each host stands alone.
	Servers traffic.Servers
	Imported

	// nodeNamed is indexed by names in lower case.
	nodeNamed map[string]int
	// between is indexed by two node IDs, the lower first.
	between map[[2]int]span
}

// span is a run of parallel links in Graph.Links.
type span struct{ first, count int }

// Node is a host, a switch or the controller.
type Node struct {
	Name  string
	Role  device.Role
	Ports []device.Port
	// Buffer is zero but in a switch that does not have switch.buffer. BufferKey is the key of the Spec that gives it.
	Buffer    units.Bytes
	BufferKey string
}

// newGraph returns an empty graph, with room for so many nodes and links.
func newGraph(nodes, links int) *Graph {
	return &Graph{
		Nodes: make([]Node, 0, nodes), Links: make([]engine.Link, 0, links),
		nodeNamed: make(map[string]int, nodes), between: make(map[[2]int]span, links),
	}
}

// addNodes adds a tier, named prefix0 and up, and returns the ID of its first
// node. Hosts are added before switches.
func (g *Graph) addNodes(prefix string, count int, role device.Role) (first int) {
	first = len(g.Nodes)
	for i := range count {
		g.addNode(prefix+strconv.Itoa(i), role)
	}
	return first
}

func (g *Graph) addNode(name string, role device.Role) {
	g.nodeNamed[strings.ToLower(name)] = len(g.Nodes)
	g.Nodes = append(g.Nodes, Node{Name: name, Role: role})
	if role == device.Host {
		g.Hosts++
	}
}

func pair(a, b int) [2]int { return [2]int{min(a, b), max(a, b)} }

// connect links the next free ports of two nodes. Parallel links are named a-b.0 and up.
func (g *Graph) connect(a, b int, bundle Bundle) {
	g.between[pair(a, b)] = span{len(g.Links), bundle.Parallel}
	for i := range bundle.Parallel {
		link := engine.Link{
			Name: g.Nodes[a].Name + "-" + g.Nodes[b].Name,
			A:    engine.End{Node: a, Port: len(g.Nodes[a].Ports)},
			B:    engine.End{Node: b, Port: len(g.Nodes[b].Ports)},
		}
		if bundle.Parallel > 1 {
			link.Name += "." + strconv.Itoa(i)
		}
		g.addPort(a, link.B, bundle.Cable)
		g.addPort(b, link.A, bundle.Cable)
		g.Links = append(g.Links, link)
	}
}

func (g *Graph) addPort(node int, peer engine.End, cable Cable) {
	port := device.Port{Peer: uint32(peer.Node), PeerPort: peer.Port, PeerRole: g.Nodes[peer.Node].Role}
	cable.plug(&port)
	g.Nodes[node].Ports = append(g.Nodes[node].Ports, port)
}

// FindNode returns the ID of a node.
func (g *Graph) FindNode(name string) (int, error) {
	if id, ok := g.nodeNamed[spelling.Fold(name)]; ok {
		return id, nil
	}
	all := make([]int, len(g.Nodes))
	for id := range all {
		all[id] = id
	}
	return 0, fmt.Errorf("there is no node %s; the nodes are %s", spelling.Quote(name), g.names(all))
}

func splitEnds(link string) []string {
	return strings.FieldsFunc(link, func(r rune) bool { return strings.ContainsRune("-\u2013 \t", r) })
}

// FindLink returns the index of a link, whichever end is named first. A link
// without a parallel one also answers to a-b.0.
func (g *Graph) FindLink(name string) (int, error) {
	bare, suffix, numbered := strings.Cut(name, ".")
	links, err := g.findSpan(bare)
	if err != nil {
		return 0, err
	}
	number, err := strconv.Atoi(strings.TrimSpace(suffix))
	var names []string
	for i, link := range g.Links[links.first:][:links.count] {
		_, own, _ := strings.Cut(link.Name, ".")
		if !numbered && links.count == 1 || err == nil && strconv.Itoa(number) == cmp.Or(own, "0") {
			return links.first + i, nil
		}
		names = append(names, link.Name)
	}
	if numbered {
		return 0, fmt.Errorf("unknown link %s: those nodes have only %s", spelling.Quote(name), spelling.List(names))
	}
	return 0, fmt.Errorf("%s is %d parallel links; name one of %s", spelling.Quote(name), links.count, spelling.List(names))
}

func (g *Graph) findSpan(name string) (span, error) {
	ends := splitEnds(name)
	if len(ends) != 2 {
		return span{}, fmt.Errorf("%s is not a link; name its two ends, as in %s", spelling.Quote(name), g.Links[len(g.Links)-1].Name)
	}
	var ids [2]int
	for i, end := range ends {
		var err error
		if ids[i], err = g.FindNode(end); err != nil {
			return span{}, fmt.Errorf("unknown link %s: %w", spelling.Quote(name), err)
		}
	}
	if links, ok := g.between[pair(ids[0], ids[1])]; ok {
		return links, nil
	}
	var peers []int
	for _, port := range g.Nodes[ids[0]].Ports {
		peers = append(peers, int(port.Peer))
	}
	slices.Sort(peers)
	return span{}, fmt.Errorf("unknown link %s: %s has links only to %s", spelling.Quote(name), ends[0], g.names(slices.Compact(peers)))
}

// names lists nodes, with runs of numbers shortened to "h0 to h7".
func (g *Graph) names(ids []int) string {
	follows := func(i int) bool {
		stem, number := splitNumber(g.Nodes[ids[i]].Name)
		nextStem, next := splitNumber(g.Nodes[ids[i+1]].Name)
		return nextStem == stem && next == number+1
	}
	var runs []string
	for first := 0; first < len(ids); {
		last := first
		for last+1 < len(ids) && follows(last) {
			last++
		}
		run := g.Nodes[ids[first]].Name
		if last > first {
			run += " to " + g.Nodes[ids[last]].Name
		}
		runs, first = append(runs, run), last+1
	}
	return spelling.List(runs)
}
