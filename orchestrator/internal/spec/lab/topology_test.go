package lab

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"gselab/switchd/units"
)

const anyTraffic = "\nschemes: [ecmp]\ntraffic: [{pattern: permutation, size: 1}]\n"

func TestTheManualsTopologiesLoadAndRepeat(t *testing.T) {
	text, err := os.ReadFile("../../../../docs/reference/topologies.md")
	if err != nil {
		t.Fatal(err)
	}
	examples := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllSubmatch(text, -1)
	if len(examples) == 0 {
		t.Fatal("there are no examples")
	}
	for _, example := range examples {
		text := string(example[1])
		if !strings.Contains(text, "traffic:") {
			text += anyTraffic
		}
		if l := checkRepeats(t, mustLoad(t, text, Overrides{})); l.Warnings != nil {
			t.Error(l.Warnings)
		}
	}
}

// drawKeys gives each key, or leaves it out, with one of its values.
func drawKeys(t *rapid.T, choices ...string) string {
	var keys strings.Builder
	for _, choice := range choices {
		key, values, _ := strings.Cut(choice, ": ")
		if rapid.Bool().Draw(t, key) {
			fmt.Fprintf(&keys, "%s: %s, ", key, rapid.SampledFrom(strings.Fields(values)).Draw(t, "value"))
		}
	}
	return keys.String()
}

func drawTopology(t *rapid.T) string {
	cable := func(more ...string) string {
		return drawKeys(t, append(more, "delay: 5ns 2us", "fec: none rs544", "ber: 0 1e-7", "fec_bypass: true false")...)
	}
	const rate, parallel = "rate: 25G 400G", "parallel: 1 2"
	uplink := cable(rate, parallel)
	var shape string
	switch rapid.IntRange(0, 3).Draw(t, "shape") {
	case 0:
		shape = "fat_tree: 4, "
	case 1:
		shape = "pods: 2, leaves: 2, spines: 3, cores: 3, hosts_per_leaf: 2, "
	case 2:
		shape = fmt.Sprintf("tiers: [{%sdown: 2, up: 1}, {%sdown: 2, up: 2}, {%sdown: 1, up: 2}, {%sdown: 2}], ",
			cable(rate, parallel), cable(parallel), cable(rate, parallel), cable(rate, parallel))
	default:
		shape = fmt.Sprintf("links: [Leaf0 - h1, {%slink: h0-leaf0}, h0-null, {%slink: null-leaf0}], ", cable(rate, parallel), cable(rate, parallel))
	}
	if !strings.HasPrefix(shape, "links") {
		shape += drawKeys(t, "rails: 1 2", "leaves_per_host: 1 2") + "core_link: {" + cable(rate, parallel) + "}, "
		if !strings.Contains(uplink, "rate") {
			shape += drawKeys(t, "oversubscription: 2 3:1 0.7 7:3")
		}
	}
	return fmt.Sprintf("topology: {%s%slink: {%s}, uplink: {%s}, overrides: [{%snode: LEAF0, rate: 50G}, {%slink: leaf0-h0.0, rate: 10G}]}",
		shape, drawKeys(t, "gsos: true false leaf0"), cable(rate, parallel), uplink, cable(), cable())
}

func TestAnyTopologyRepeats(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		text := drawTopology(r) + anyTraffic + "faults: [{kind: link-down, link: leaf0-h0.0}]"
		l, err := loadText(text, Overrides{})
		if err != nil {
			r.Fatalf("%v\n%s", err, text)
		}
		if checkRepeats(t, l); t.Failed() {
			r.Fatal(text)
		}
	})
}

func TestAZeroIsNotInherited(t *testing.T) {
	l := mustLoad(t, "topology: {leaves: 2, spines: 1, hosts_per_leaf: 1, link: {fec: rs544, ber: 1e-6, fec_bypass: true}, uplink: {ber: 0}}"+anyTraffic, Overrides{})
	ports := checkRepeats(t, l).graph.Nodes[2].Ports
	if down, up := ports[0].FEC, ports[1].FEC; down.BER != 1e-6 || up.BER != 0 || up.Code != "rs544" || !up.Bypass {
		t.Errorf("the leaf has %+v down and %+v up", down, up)
	}
}

func TestSetReachesAPlainLink(t *testing.T) {
	l := mustLoad(t, "topology: {links: [h0-a, h1-a]}"+anyTraffic, Overrides{Set: []string{"topology.links.h1-a.rate=25G"}})
	if rate := checkRepeats(t, l).graph.Nodes[1].Ports[0].Rate; rate != 25*units.Gbps {
		t.Errorf("the rate is %s", rate)
	}
}

func TestTopologyProblemsHaveTheirLines(t *testing.T) {
	const clos = "topology:\n  leaves: 2\n  spines: 1\n  hosts_per_leaf: 2\n"
	for _, text := range []string{
		`topology:
  rails: 2                       # say the same in links
  links:
    - h0-a
    - A-h0                       # parallel: 2
    - a-a                        # to itself
    - h0-h1                      # both hosts
    - h1-tor-1                   # no hyphen
    - h1-../a                    # cannot name a node
    - h01-a                      # leading zeros
    - h99999999999999999999-a    # at most
    - gsos0-a                    # the key gsos
    - {rate: 1G}                 # name its two ends
    - {link: h2-a, rate: 5}      # no unit`,
		"topology:\n  links:\n  - h0-a\n  - h2-a  # h1 has no link",
		"topology:\n  links: [a-b]  # no hosts",
		"topology:\n  links: h0-a  # must be a list",
		"topology:\n  links:\n  - h0-a\n  - h1-a\n  - b-c  # the switch b",
		"topology:\n  links: [h0-a, h1-a, h0-b]\n  gsos: a  # from a to b",
		"topology:\n  fat_tree: 4\n  links: [h0-a]  # under overrides",
		"topology:\n  tiers:\n  - {down: 2}  # give up\n  - {up: 2}  # give down\n  - {down: 2, up: 2}  # remove up",
		"topology:\n  tiers: [" + strings.Repeat("{down: 1, up: 1}, ", 9) + "]  # the most is 8",
		"topology: {tiers: [" + strings.Repeat("{down: 65000, up: 65000}, ", 7) + "{down: 65000}]}  # hosts and switches",
		"topology: {leaves: 1000, spines: 1, hosts_per_leaf: 16, leaves_per_host: 2}  # destinations",
		clos + "  rails: 3  # such as 3",
		clos + "  core_link: {rate: 1G}  # add cores",
		clos + "  uplink: {rate: 1G}\n  oversubscription: 2:1  # one of the two",
		clos + "  oversubscription: 0.001  # outside",
		clos + "  oversubscription: 2:0  # not a ratio",
		clos + "  gsos: h0  # such as spine0",
		clos + `  uplink: {parallel: 2}
  overrides:
    - {link: leaf0-spine0, rate: 1G}   # leaf0-spine0.0, leaf0-spine0.1
    - {node: spine1, rate: 1G}         # no node
    - {rate: 1G}                       # either a link or a node
    - {node: h0}                       # changes nothing
    - {node: h1, rate: 1G}
    - {node: H1, delay: 2us}           # merge the two`,
	} {
		if _, err := loadText(text+anyTraffic, Overrides{}); err == nil {
			t.Errorf("accepted:\n%s", text)
		} else {
			checkMarked(t, text, strings.Split(err.Error(), "\n"))
		}
	}
}

func TestAMisspeltSwitchIsWarnedOf(t *testing.T) {
	const text = "topology:\n  links:\n  - h0-a\n  - h1-b\n  - a-spine\n  - b-spine\n  - b-spin  # check its spelling"
	checkMarked(t, text, mustLoad(t, text+anyTraffic, Overrides{}).Warnings)
}

func TestLinksThatWouldNotFitTheResolvedLabAreRefused(t *testing.T) {
	var text strings.Builder
	text.WriteString("topology:\n links:\n")
	for host := range 30_000 {
		fmt.Fprintf(&text, " - {link: h%d-s%d, rate: 1G, delay: 1us}\n", host, host/5000)
	}
	_, err := loadText(strings.ReplaceAll(text.String(), "-s", "-a_switch_with_a_long_name")+
		"schemes: [ecmp]\ntraffic: [{pattern: flow, from: h0, to: h1, size: 1}]", Overrides{})
	if err == nil || !strings.Contains(err.Error(), "written out in full") {
		t.Errorf("got %.300v", err)
	}
}
