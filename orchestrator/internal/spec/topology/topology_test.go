package topology

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"gselab/switchd/device"
	"gselab/switchd/units"
)

func mustBuild(t rapid.TB, s Spec) *Graph {
	g, problems := Build(&s, nil)
	if problems != nil {
		t.Fatalf("%+v: %v", s, problems)
	}
	return g
}

// shortestPaths counts the shortest paths between two nodes.
func shortestPaths(g *Graph, from, to int) (count, hops int) {
	paths, seen := map[int]int{from: 1}, map[int]bool{}
	for ; len(paths) > 0 && paths[to] == 0; hops++ {
		next := map[int]int{}
		for node := range paths {
			seen[node] = true
		}
		for node, ways := range paths {
			for _, port := range g.Nodes[node].Ports {
				if !seen[int(port.Peer)] {
					next[int(port.Peer)] += ways
				}
			}
		}
		paths = next
	}
	return paths[to], hops
}

func TestFatTreeHasItsKnownShape(t *testing.T) {
	for _, k := range []int{2, 4, 16} {
		g := mustBuild(t, Spec{FatTree: k})
		if g.Hosts != k*k*k/4 || len(g.Nodes)-g.Hosts != 5*k*k/4 || len(g.Links) != 3*k*k*k/4 {
			t.Errorf("k=%d: %d hosts, %d nodes, %d links", k, g.Hosts, len(g.Nodes), len(g.Links))
		}
		for _, n := range g.Nodes[g.Hosts:] {
			if len(n.Ports) != k || n.Role != device.Switch {
				t.Errorf("k=%d: %s has %d ports", k, n.Name, len(n.Ports))
			}
		}
		if count, hops := shortestPaths(g, 0, g.Hosts-1); count != k*k/4 || hops != 6 {
			t.Errorf("k=%d: %d paths of %d hops between pods", k, count, hops)
		}
	}
}

func TestLinksAreMutualAndPodsUseEveryCore(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		count := func(label string) int { return rapid.IntRange(1, 4).Draw(t, label) }
		s := Spec{Pods: 1 + count("pods"), Leaves: count("leaves"), Spines: count("spines"), HostsPerLeaf: count("hosts")}
		s.Cores, s.Link.Delay, s.Uplink.Rate = s.Spines*count("share"), 5*units.Nanosecond, 400*units.Gbps
		g := mustBuild(t, s)
		for _, link := range g.Links {
			a, b := g.Nodes[link.A.Node].Ports[link.A.Port], g.Nodes[link.B.Node].Ports[link.B.Port]
			rate := 400 * units.Gbps
			if link.A.Node < g.Hosts {
				rate = 100 * units.Gbps
			}
			wantA := device.Port{Rate: rate, Delay: s.Link.Delay, Peer: uint32(link.B.Node), PeerPort: link.B.Port, PeerRole: device.Switch}
			wantB := device.Port{Rate: rate, Delay: s.Link.Delay, Peer: uint32(link.A.Node), PeerPort: link.A.Port, PeerRole: g.Nodes[link.A.Node].Role}
			if a != wantA || b != wantB {
				t.Fatalf("%s has the ends %+v and %+v", link.Name, a, b)
			}
		}
		if paths, _ := shortestPaths(g, 0, g.Hosts-1); paths != s.Cores {
			t.Fatalf("%d paths over %d cores", paths, s.Cores)
		}
	})
}

func TestFindLink(t *testing.T) {
	g := mustBuild(t, Spec{FatTree: 4})
	for name, want := range map[string]string{
		"h1-leaf0": "h1-leaf0", "Spine2 - Leaf3": "leaf3-spine2", "core2-spine3": "spine3-core2",
		"leaf0-spine2": "leaf0 has links only to h0 to h1, spine0 to spine1",
		"leaf0-spin1":  `no node "spin1"; the nodes are h0 to h15, leaf0 to leaf7, spine0 to spine7, core0 to core3`,
		"leaf0":        "name its two ends",
	} {
		index, err := g.FindLink(name)
		if err == nil && g.Links[index].Name != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %s, %v; want %s", name, g.Links[index].Name, err, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for spec, want := range map[*Spec]string{
		{}:                                    "no hosts",
		{FatTree: 5}:                          "4 or 6",
		{FatTree: 4, Spines: 2}:               "either",
		{Leaves: 2, HostsPerLeaf: 1}:          "give spines",
		{Pods: 2, Spines: 1, HostsPerLeaf: 1}: "give cores",
		{Pods: 2, Spines: 2, Cores: 3, HostsPerLeaf: 1}: "such as 4",
		{FatTree: 4, Planes: 2, GSOS: "true"}:           "remove gsos, or planes",
		{FatTree: 32, Planes: 8}:                        "destinations of routes",
		{FatTree: 65000}:                                "hosts and switches",
		{HostsPerLeaf: 9000}:                            "9000 ports",
		{Leaves: 9000, Spines: 1, HostsPerLeaf: 1}:      "9000 leaves",
		{Leaves: 4000, Spines: 4000, HostsPerLeaf: 1}:   "links",
	} {
		if g, problems := Build(spec, nil); g != nil || len(problems) != 1 || !strings.Contains(problems[0].Message, want) {
			t.Errorf("%+v gives %v; want %q", spec, problems, want)
		}
	}
}
