package topology

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"gselab/switchd/units"
)

// The switches are nodes 0 and 3, node 4 is dual-homed, and node 5 has no link.
const ns3File = `6 2 6
3 0
0 1 100Gbps 0.001ms 0
2 3 25Gbps 500ns 0.01
4 0 100Gbps 1us 0.000000
4 3 100Gbps 1us 0
0 3 400Gbps 2us 0
3 0 400Gbps 2us 0
0 9 1Gbps 1us 0

First line: nodes, switches, links
`

const htsimText = `# Two pods
Nodes 16
Tiers 3
podsize 8

Tier 0
Downlink_speed_Gbps 100
RADIX_DOWN 4
Radix_Up 2
Oversubscribed 2
Downlink_Latency_ns 1000
Switch_Latency_ns 300

Tier 1
Downlink_speed_Gbps 100
Radix_Down 2
Radix_Up 4
Downlink_Latency_ns 500
Switch_Latency_ns 300

Tier 2
Downlink_speed_Gbps 50
Radix_Down 4
Bundle 2 # to each spine
Downlink_Latency_ns 2000
Switch_Latency_ns 300`

func buildText(text string) (*Graph, string) {
	g, problems := Build(&Spec{File: "f"}, []byte(text))
	var messages []string
	for _, p := range problems {
		messages = append(messages, p.Message)
	}
	return g, strings.Join(messages, "\n")
}

func TestAnNS3FileIsItsListOfLinks(t *testing.T) {
	const us = units.Microsecond
	want := mustBuild(t, Spec{Links: []Link{
		{Name: "h0-sw0"}, {"h1-sw3", Bundle{Cable: Cable{Rate: 25 * units.Gbps, Delay: us / 2}}}, {Name: "h2-sw0"}, {Name: "h2-sw3"},
		{"sw0-sw3", Bundle{Cable{Rate: 400 * units.Gbps, Delay: 2 * us}, 2}},
	}})
	want.Imported = Imported{HostNumbers: []int{1, 2, 4}, Losses: []Loss{{"h1-sw3", 0.01}}}
	for _, text := range []string{ns3File, "\ufeff" + strings.ReplaceAll(ns3File, "\n", " \r\n"), strings.ReplaceAll(ns3File, " ", "\t")} {
		g, warnings := buildText(text)
		if !reflect.DeepEqual(g, want) {
			t.Errorf("%q: built %+v\n%s", text, g, warnings)
		}
		for _, part := range []string{"the 1 from line 9 on are left out", "without a link are left out: 5", "node 1 is h0 and node 4 is h2"} {
			if !strings.Contains(warnings, part) {
				t.Errorf("no %q in %q", part, warnings)
			}
		}
	}
}

// forkBody has hosts 0 to 2, of which two share the switch 3.
const forkBody = `
3 4 5
0 3 800Gbps 25ns 0
1 3 800Gbps 25ns 0
0 4 40Gbps 1us 0
1 4 40Gbps 1us 0
2 5 40Gbps 1us 0
4 5 400Gbps 1us 0
`

// forkFiles have the same graph as with HPCC's header, and these warnings.
var forkFiles = map[string]string{
	"6 3 2 6" + forkBody:                          "",
	"6 3 2 6 40000000000 400000000000" + forkBody: "",
	"6 3 2 6 40Gbps 100Gbps" + forkBody:           "f: line 1: the rate 100Gbps is not used",
	"6 1 0 3 6 H20\r" + forkBody:                  "",
	"6 3 6" + strings.NewReplacer("800Gbps", "8e11", "400Gbps", "400000000000.0", "40Gbps", "40000000000").Replace(forkBody): "",
}

func TestTheForksOfNS3GiveTheSameGraph(t *testing.T) {
	want, _ := buildText("6 3 6" + forkBody)
	if want == nil || want.Hosts != 3 || len(want.Nodes) != 6 || len(want.Links) != 6 {
		t.Fatalf("built %+v", want)
	}
	for text, warning := range forkFiles {
		g, got := buildText(text)
		if !reflect.DeepEqual(g, want) || !strings.HasPrefix(got, warning) || warning == "" && got != "" {
			t.Errorf("%q: built %+v, and said %q", text, g, got)
		}
	}
}

func TestAnHtsimFileIsItsTree(t *testing.T) {
	tree := func(delays ...units.Time) *Graph {
		g := mustBuild(t, Spec{Tiers: []Tier{
			{4, 2, Bundle{Cable: Cable{Delay: delays[0] * units.Nanosecond}}},
			{2, 2, Bundle{Cable: Cable{Delay: delays[1] * units.Nanosecond}}},
			{2, 0, Bundle{Cable{Rate: 50 * units.Gbps, Delay: delays[2] * units.Nanosecond}, 2}},
		}})
		g.SwitchLatency = 300 * units.Nanosecond
		return g
	}
	if g, warnings := buildText(htsimText); warnings != "" || !reflect.DeepEqual(g, tree(1000, 500, 2000)) {
		t.Errorf("built %+v\n%s", g, warnings)
	}
	g, warnings := buildText(strings.Replace(htsimText, "Switch_Latency_ns 300", "Switch_Latency_ns 500\nQueue_Down 9000", 1))
	if !strings.Contains(warnings, "differ in switch latency") || !strings.Contains(warnings, "line 13: the sizes of queues") || !reflect.DeepEqual(g, tree(1100, 600, 2000)) {
		t.Errorf("with slower leaves, built %+v\n%s", g, warnings)
	}
}

func TestRemovingALinkLeavesTheOthersTheirNames(t *testing.T) {
	g, _ := buildText(htsimText)
	name, err := g.Uplink(3, 1)
	if name != "spine3-core3.0" {
		t.Fatal(name, err)
	}
	before := len(g.Links)
	g.Remove(map[string]bool{name: true})
	if _, err := g.FindLink(name); err == nil || len(g.Links) != before-1 {
		t.Errorf("%s is still there", name)
	}
	for i, link := range g.Links {
		a, b := g.Nodes[link.A.Node].Ports[link.A.Port], g.Nodes[link.B.Node].Ports[link.B.Port]
		if found, err := g.FindLink(link.Name); found != i || int(a.Peer) != link.B.Node || a.PeerPort != link.B.Port || b.PeerPort != link.A.Port {
			t.Errorf("%+v: found at %d (%v), with ports %+v and %+v", link, found, err, a, b)
		}
	}
	if _, err := g.Uplink(3, 2); err == nil {
		t.Error("a spine with two cores has a third")
	}
}

var refusedFiles = func() map[string]string {
	ns3 := func(old, changed string) string { return strings.Replace(ns3File, old, changed, 1) }
	htsim := func(old, changed string) string { return strings.Replace(htsimText, old, changed, 1) }
	return map[string]string{
		"":                          "not a topology of ns-3",
		"PK\x03\x04\x00":            "not text",
		"1\n0 1 3 100 5 2\n":        "line 2: \"0 1 3 100 5 2\" is not the counts",
		"Nodes 4\nConnections 1\n":  "line 2: this is a file of flows",
		"3 2 1\n0 1\n0 1 1G 1us 0":  "no link reaches a host",
		"2 0 1\n\n0 1 10Gbps 1us 0": "line 1: the file has no switches, and links between hosts are not supported",
		"2 0 0 1\n0 1 10Gbps 1us 0": "links between hosts are not supported",
		"3 2 2\n2\n0 2 25000000000 1us 0\n1 2 25000000000 1us 0": "line 1: 2 switches are declared, and 1 are listed",
		"6 2 1 2 6" + forkBody:             `line 1: "6 2 1 2 6" is not the counts with which a topology of ns-3 starts; write HPCC's`,
		"6 3 4 6" + forkBody:               `line 1: the number of ToRs is "4"`,
		"6 3 2 6 40 400" + forkBody:        `line 1: in ns3-datacenter's header, the last two numbers are rates, and "40" has no unit`,
		"6 2 1 3 6 A100" + forkBody:        "line 1: 4 switches are declared, and 3 are listed",
		"6 2 5 3 6 A100" + forkBody:        `line 1: the number of other switches is "3"`,
		ns3("6 2 6", "999999 2 6"):         "line 1: the number of nodes",
		ns3("6 2 6", "6 3 6"):              "line 1: 3 switches are declared, and 2 are listed",
		ns3("6 2 6", "6 2 60"):             "line 1: 60 links are declared, and 7 follow",
		ns3("6 2 6", "6 2 7"):              `line 9: the second node is "9"`,
		ns3("3 0\n", "3 3\n"):              "line 2: the switch 3 is listed twice",
		ns3("0 1 100", "2 1 100"):          "line 3: the nodes 2 and 1 are both hosts, and links between hosts are not supported",
		ns3("0 1 100", "0 0 100"):          "line 3: this links node 0 to itself",
		ns3("25Gbps", "25"):                `line 4: "25" has no unit`,
		ns3("500ns", "0ns"):                "line 4: the delay is 0ns",
		ns3("0.01", "2"):                   `line 4: the error rate is "2"`,
		ns3(" 0.01", ""):                   "line 4: \"2 3 25Gbps 500ns\" stands where",
		ns3("3 0 400", "3 0 200"):          "line 8: line 7 links the same nodes with other values",
		htsim("Nodes 16", "Nodes 8"):       `line 2: Nodes is "8", and the tiers' radices, bundles and speeds make it 16`,
		htsim("size 8", "size 4"):          "line 4: podsize",
		htsim("bed 2", "bed 4"):            "line 10: Oversubscribed",
		htsim("Tiers 3", "Tiers 2"):        "line 3: 2 tiers are declared",
		htsim("Tier 2", "Tier 1"):          "line 21: line 14 starts tier 1 too",
		htsim("Bundle 2", "Bundle 3"):      "line 23: 4 links cannot form bundles of 3",
		htsim("Radix_Up 2", "Radix_Upp 2"): `line 9: unknown key "Radix_Upp"; did you mean`,
		htsim("Radix_Up 2\n", ""):          "line 6: radix_up is missing",
		htsim("Gbps 50", "Gbps 5,5"):       `line 22: Downlink_speed_Gbps is "5,5"`,
	}
}()

func TestRefusedFilesNameTheLineAndTheCause(t *testing.T) {
	for text, want := range refusedFiles {
		if g, got := buildText(text); g != nil || !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	_, problems := Build(&Spec{File: "f", Link: Bundle{Cable: Cable{Rate: units.Gbps}}}, []byte(ns3File))
	if !slices.ContainsFunc(problems, func(p Problem) bool { return p.Key == "link" && !p.Warning }) {
		t.Errorf("a rate beside a file: %v", problems)
	}
}

func FuzzFile(f *testing.F) {
	f.Add(ns3File)
	f.Add(htsimText)
	f.Add(simAI{gpus: 2, servers: 2, nvSwitches: 2, homes: 2, rails: true}.text())
	for text := range forkFiles {
		f.Add(text)
	}
	for text := range refusedFiles {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		g, messages := buildText(text)
		if g == nil && messages == "" || g != nil && (g.Hosts == 0 || len(g.Summary()) == 0) {
			t.Fatalf("built %+v, and said %q", g, messages)
		}
		if g != nil && g.Servers.Hosts > 0 && (g.Hosts%g.Servers.Hosts != 0 || g.Servers.Rate <= 0 || g.Servers.Delay <= 0) {
			t.Fatalf("%d hosts are in the servers %+v", g.Hosts, g.Servers)
		}
	})
}
