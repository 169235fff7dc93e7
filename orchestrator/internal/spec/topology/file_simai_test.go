package topology

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"gselab/switchd/units"
	"gselab/traffic"
)

// simAI is a topology in SimAI's layout, with one spine. With rails it has a group of leaves for each GPU of a server,
// and otherwise for each server.
type simAI struct {
	gpus, servers, nvSwitches, homes int
	rails                            bool
}

func (s simAI) leaves() int {
	if s.rails {
		return s.gpus * s.homes
	}
	return s.servers * s.homes
}

func (s simAI) text() string {
	hosts, inside := s.gpus*s.servers, s.servers*s.nvSwitches
	firstLeaf := hosts + inside
	spine := firstLeaf + s.leaves()
	var switches, links []string
	for number := hosts; number <= spine; number++ {
		switches = append(switches, fmt.Sprint(number))
	}
	for host := range hosts {
		server := host / s.gpus
		for i := range s.nvSwitches {
			links = append(links, fmt.Sprint(host, hosts+server*s.nvSwitches+i, " 900Gbps 0.000025ms 0"))
		}
		group := server
		if s.rails {
			group = host % s.gpus
		}
		for home := range s.homes {
			links = append(links, fmt.Sprint(host, firstLeaf+group*s.homes+home, " 200Gbps 0.0005ms 0"))
		}
	}
	for leaf := firstLeaf; leaf < spine; leaf++ {
		links = append(links, fmt.Sprint(leaf, spine, " 400Gbps 0.0005ms 0"))
	}
	return fmt.Sprintf("%d %d %d %d %d H800\n%s \n%s\n",
		spine+1, s.gpus, inside, s.leaves()+1, len(links), strings.Join(switches, " "), strings.Join(links, "\n"))
}

func TestSimAIsNVSwitchesAreServers(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		count := func(label string, most int) int { return rapid.IntRange(1, most).Draw(t, label) }
		s := simAI{count("gpus", 8), count("servers", 4), count("nvSwitches", 4), count("homes", 2), rapid.Bool().Draw(t, "rails")}
		g, messages := buildText(s.text())
		if g == nil || messages != "" && s.leaves() > 1 {
			t.Fatalf("%s\n%s", messages, s.text())
		}
		var want traffic.Servers
		if s.gpus > 1 {
			want = traffic.Servers{Hosts: s.gpus, Rate: units.Rate(s.nvSwitches) * 900 * units.Gbps, Delay: 50 * units.Nanosecond}
		}
		if s.gpus > 1 && s.rails {
			want.Rails = s.gpus
		}
		if g.Servers != want || g.Rails != want.Rails {
			t.Errorf("the servers are %+v on %d rails, want %+v", g.Servers, g.Rails, want)
		}
		if g.Hosts != s.gpus*s.servers || len(g.Nodes) != g.Hosts+s.leaves()+1 || len(g.Links) != g.Hosts*s.homes+s.leaves() {
			t.Errorf("%d hosts, %d nodes and %d links", g.Hosts, len(g.Nodes), len(g.Links))
		}
	})
}

func TestWhatCannotBeServersIsRefused(t *testing.T) {
	// The GPUs are 0 to 3, the NVSwitches 4 and 5, the leaves 6 and 7, and the spine is 8.
	sound := simAI{gpus: 2, servers: 2, nvSwitches: 1, homes: 1, rails: true}.text()
	for _, c := range []struct{ old, new, want string }{
		{"9 2 2", "9 3 2", "line 1: the 4 GPUs do not make whole servers of 3"},
		{"9 2 2", "9 4 2", "line 3: the NVSwitch 4 joins 2 of its server's 4 GPUs"},
		{"2 5 900", "2 4 900", "line 7: the NVSwitch 4 joins the GPUs 0 and 2"},
		{"6 8 400", "4 8 400", "line 11: this links an NVSwitch to another switch"},
		{"4 5 6 7", "6 7 4 5", "check that the 2 NVSwitches of line 1 are listed first"},
		{"3 5 900", "3 5 800", "the GPU 3 has 800Gbps to its NVSwitches, and the GPU 0 has 900Gbps"},
		{"3 5 900Gbps 0.000025ms", "3 5 900Gbps 1us", "line 9: the delay to the NVSwitch is 1us, and 25ns in line 3"},
		{"3 5 900Gbps 0.000025ms 0", "3 5 900Gbps 25ns 0.1", "line 9: a link to an NVSwitch loses nothing"},
		{"3 7 200", "1 7 200", "the GPU 3 is linked only to NVSwitches"},
	} {
		if g, got := buildText(strings.Replace(sound, c.old, c.new, 1)); g != nil || !strings.Contains(got, c.want) {
			t.Errorf("with %q: %q, want %q", c.new, got, c.want)
		}
	}
}
