package topology

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"gselab/switchd/units"
)

func TestSitesAreCopiesJoinedAtTheirBorders(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		count := func(label string) int { return rapid.IntRange(1, 3).Draw(t, label) }
		rails, spines, planes := count("rails"), count("spines"), count("planes")
		s := Spec{Leaves: 2 * rails, Spines: spines, HostsPerLeaf: count("hosts"), Rails: rails, Planes: planes}
		one := mustBuild(t, s)
		sites, borders, parallel := 1+count("sites"), count("borders"), count("parallel")
		s.Sites = &Sites{Count: sites, Borders: borders, Link: Bundle{Parallel: parallel}}
		g := mustBuild(t, s)

		nodes := sites * (len(one.Nodes) + planes*borders)
		links := sites*(len(one.Links)+planes*spines*borders) + sites*(sites-1)/2*planes*borders*parallel
		// The capacities are the counts that the limits were checked against.
		if g.Hosts != sites*one.Hosts || len(g.Nodes) != nodes || len(g.Links) != links || cap(g.Nodes) != nodes || cap(g.Links) != links {
			t.Fatalf("%d hosts, %d of %d nodes, %d of %d links", g.Hosts, len(g.Nodes), nodes, len(g.Links), links)
		}
		if paths, hops := shortestPaths(g, g.Hosts-one.Hosts, g.Hosts-1); paths != planes*spines || hops != 4 {
			t.Errorf("%d paths of %d hops within a site", paths, hops)
		}
		if paths, hops := shortestPaths(g, 0, g.Hosts-1); paths != planes*spines*borders*parallel*spines || hops != 7 {
			t.Errorf("%d paths of %d hops between sites", paths, hops)
		}
		for _, n := range g.Nodes {
			if isBorder := strings.HasPrefix(n.Name, "border"); isBorder != (n.Buffer == 8*units.GB) {
				t.Errorf("%s has a buffer of %v", n.Name, n.Buffer)
			}
		}
	})
}

func TestTheLinksOfSitesInherit(t *testing.T) {
	const us = units.Microsecond
	g := mustBuild(t, Spec{
		FatTree: 2, CoreLink: Bundle{Cable{Rate: 400 * units.Gbps, Delay: 2 * us}, 2}, Sites: &Sites{Borders: 1},
		Overrides: []Override{{Node: "Border1", Buffer: units.GB}},
	})
	for name, delay := range map[string]units.Time{"core1-border1": 2 * us, "border0-border1": 100 * us} {
		index, err := g.FindLink(name)
		if err != nil {
			t.Fatal(err)
		}
		end := g.Links[index].A
		if port := g.Nodes[end.Node].Ports[end.Port]; port.Rate != 400*units.Gbps || port.Delay != delay {
			t.Errorf("%s is %+v", name, port)
		}
	}
	const want = "2 sites of 2 hosts, joined by 1 link of 400Gbps in all, with a delay of up to 100us\n" +
		"a buffer of 8GB in border0\na buffer of 1GB in border1"
	if got := strings.Join(g.Summary(), "\n"); !strings.HasSuffix(got, want) {
		t.Errorf("the summary is\n%s", got)
	}
}

func TestServersSitesAndBuffersAreChecked(t *testing.T) {
	for want, s := range map[string]Spec{
		"give the hosts of a server":            {HostsPerLeaf: 4, Servers: &Servers{}},
		"the 6 hosts of the fabric do not":      {HostsPerLeaf: 6, Servers: &Servers{Hosts: 4}},
		"the 6 hosts of a site do not":          {HostsPerLeaf: 6, Servers: &Servers{Hosts: 4}, Sites: &Sites{}},
		"servers of 3 hosts do not fit 2 rails": {Leaves: 2, Spines: 1, HostsPerLeaf: 3, Rails: 2, Servers: &Servers{Hosts: 3}},
		"so PXN moves no message":               {Leaves: 4, Spines: 1, HostsPerLeaf: 1, Rails: 4, Servers: &Servers{Hosts: 2}},
		"this shapes a generated topology":      {Links: []Link{{Name: "h0-a"}}, Sites: &Sites{}},
		"hosts and switches, and the most is":   {FatTree: 32, Sites: &Sites{Count: 64}},
		"has a buffer, and h0 is none":          {HostsPerLeaf: 2, Overrides: []Override{{Node: "h0", Buffer: units.GB}}},
		"has a buffer, and h0-leaf0 is none":    {HostsPerLeaf: 2, Overrides: []Override{{Link: "leaf0-h0", Buffer: units.GB}}},
	} {
		if _, problems := Build(&s, nil); len(problems) != 1 || !strings.Contains(problems[0].Message, want) {
			t.Errorf("got %v, want %q", problems, want)
		}
	}
}
