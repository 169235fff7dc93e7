package cli

import (
	"encoding/csv"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gselab/labs"
	"gselab/orchestrator/internal/run/results"
	"gselab/switchd"
)

func TestUnitsAreReadRightlyOrRefusedWithASuggestion(t *testing.T) {
	const rate, size, loss = "topology.link.rate=", "traffic.lone.size=", "faults.0.rate="
	u := newUser(t)
	u.saves("lab.yaml", tinyLab+"faults: [{kind: loss, link: h0-leaf0, rate: 1%}]")
	for value, resolved := range map[string]string{
		rate + "400G": "rate: 400Gbps", rate + "400Gbps": "rate: 400Gbps", rate + "50GB/s": "rate: 400Gbps",
		size + "1MB": "size: 1MB", size + "1MiB": "size: 1MiB", size + "2e6": "size: 2MB", size + "3000000000": "size: 3GB",
		loss + "0.1%": "rate: 0.1%",
	} {
		u.types("validate lab.yaml --set "+value, statusDone)
		u.sees(&u.stdout, resolved+"\n")
	}
	for value, suggestion := range map[string]string{
		rate + "400": "write 400Gbps", size + "1M": "1MB for powers of 1000, or 1MiB", loss + "0.1": "write 10% or 0.1%",
	} {
		u.types("validate lab.yaml --set "+value, statusBadInput)
		u.sees(&u.stderr, suggestion)
	}
	for value, bytes := range map[string]int64{"1MB": 1_000_000, "1MiB": 1 << 20, "2e6": 2_000_000, "3000000000": 3_000_000_000} {
		u.types("run lab.yaml --force -o out --set stop=10us --set "+rate+"50GB/s --set "+size+value, statusFailed)
		if folder := u.opens("out"); folder.Schemes[0].Flows[0].SizeBytes != bytes || folder.Fabric.Links[0].RateBps != 400e9 {
			t.Errorf("%s ran as %+v over %+v", value, folder.Schemes[0].Flows[0], folder.Fabric.Links[0])
		}
	}
}

func TestUnitsAreNamedByEveryColumnOfAQuantity(t *testing.T) {
	quantity := regexp.MustCompile(`size|start|fct|ideal|time|_at|rate|delay|paused|busy|queue|buffer|peak`)
	unit := regexp.MustCompile(`(^|_)(ns|seconds|bytes|bps|percent|frames|packets|timeouts|drops?)(_|$)`)
	u := newUser(t)
	u.saves("lab.yaml", tinyLab)
	u.types("run lab.yaml -o out", statusDone)
	for _, file := range []string{results.FlowsFile, results.FailuresFile, results.PortsFile} {
		columns, err := csv.NewReader(strings.NewReader(read(t, "out", "roce", file))).Read()
		must(t, err)
		for _, column := range columns {
			if quantity.MatchString(column) && !unit.MatchString(column) {
				t.Errorf("%s: the column %s has no unit", file, column)
			}
		}
	}
}

func everyScheme() string {
	var names []string
	for _, preset := range switchd.Presets() {
		names = append(names, preset.Name)
	}
	return strings.Join(names, ",")
}

// schemesOfLab returns every preset. A short test takes them three at a time, so that each still meets several labs.
func schemesOfLab(number int) []string {
	all := strings.Split(everyScheme(), ",")
	if !testing.Short() {
		return all
	}
	const each = 3
	return slices.Concat(all, all)[number*each%len(all):][:each]
}

func TestTopologiesOfEveryBuiltInLabRunWithEveryScheme(t *testing.T) {
	for i, builtIn := range labs.List() {
		t.Run(builtIn.Name, func(t *testing.T) {
			u, schemes := newUser(t), schemesOfLab(i)
			if slices.Contains([]string{"medley", "message-credits", "overtake", "scheduled"}, builtIn.Name) { // they do more than WRITE
				schemes = slices.DeleteFunc(schemes, func(name string) bool { return name == "mrc" })
			}
			// The run is cut short, so flows may be unfinished.
			stop := "stop=120us"
			if builtIn.Name == "two-sites" { // ST sends no data before a round trip, which takes 200 us here
				stop = "stop=300us"
			}
			args := []string{"run", builtIn.Name, "-o", "out", "--set", stop, "--set", "expect=[]"}
			args = append(args, "--scheme", strings.Join(schemes, ","))
			if strings.HasPrefix(builtIn.Name, "large-") {
				args = append(args, "--set", "topology={pods: 4, leaves: 2, spines: 4, cores: 8, hosts_per_leaf: 4}")
			}
			if builtIn.Name == "llama-70b" {
				args = append(args, "--set", "topology.leaves=8", "--set", "topology.spines=4", "--set", "topology.hosts_per_leaf=4", "--set", "traffic.llm.dp=1")
			}
			if builtIn.Name == "llama-405b" {
				args = append(args, "--set", "topology.pods=2", "--set", "topology.leaves=8", "--set", "topology.spines=2", "--set", "topology.cores=4")
				args = append(args, "--set", "topology.hosts_per_leaf=2", "--set", "traffic.llm.pp=4", "--set", "traffic.llm.dp=1")
			}
			if builtIn.Name == "large-allreduce" {
				args = append(args, "--set", "traffic.rings.jobs=1")
			}
			status := u.app.Execute(u.ctx, args)
			if status != statusDone && status != statusFailed {
				t.Fatalf("exit status %d\n%s", status, &u.stderr)
			}
			folder := u.opens("out")
			if len(folder.Schemes) != len(schemes) {
				t.Errorf("ran %v", folder.Run.Schemes)
			}
			for _, scheme := range folder.Schemes {
				if s := scheme.Summary; !s.Valid || s.FlowsFailed > 0 || s.DataPacketHops == 0 {
					t.Errorf("%s: %q, %d flows failed, %d hops", s.Scheme, s.InvalidReason, s.FlowsFailed, s.DataPacketHops)
				}
			}
		})
	}
}

// With thresholds made for one rate and delay, the fast or long links would overflow.
func TestTopologiesOfOddShapesLoseNothingWhereTheSchemeIsLossless(t *testing.T) {
	const clos = "leaves: 2, spines: 2, hosts_per_leaf: 4, "
	for name, topology := range map[string]string{
		"100, 400 and 800 Gbps": clos + "uplink: {rate: 400G}, overrides: [{node: h1, rate: 800G, delay: 5us}, {node: spine1, rate: 800G}]",
		"one spine":             "leaves: 4, spines: 1, hosts_per_leaf: 2",
		"parallel links":        clos + "uplink: {parallel: 3}",
		"a dual-homed host":     "links: [h0-a, h0-b, h1-a, h2-a, h3-a, h4-b, h5-b, h6-b, h7-b, a-top, b-top]",
	} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t)
			u.saves("lab.yaml", "topology: {"+topology+`}
switch: {buffer: 4MiB}
traffic: [{pattern: incast, from: h1-h7, to: h0, size: 2MB}, {pattern: permutation, size: 100KB}]`)
			u.types("run lab.yaml -o out --scheme "+everyScheme(), statusDone)
			for _, scheme := range u.opens("out").Schemes {
				s := scheme.Summary
				if lossy := slices.Contains([]string{"ecmp", "roce-ecn", "iwarp"}, s.Scheme); !lossy && s.Drops > 0 || s.Scheme == "roce-pfc" && s.PauseFrames == 0 {
					t.Errorf("%s: %d drops, %d pauses", s.Scheme, s.Drops, s.PauseFrames)
				}
				checkFilesAgree(t, scheme, 0)
			}
		})
	}
}

func TestTopologiesThatCannotWorkAreRefusedWithFileLineAndRemedy(t *testing.T) {
	const lab = "topology: {%s}\ntraffic: [{pattern: flow, from: h0, to: h2, size: 1}]\n"
	u := newUser(t)
	u.saves("cut.txt", "3 1 2\n2\n0 2 100Gbps 1us 0\n1 3 100Gbps 1us 0\n")
	for text, parts := range map[string][]string{
		fmt.Sprintf(lab, "links: [h0-a, h2-a]"):       {"lab.yaml:1:", "h1 has no link", "link it to a switch"},
		fmt.Sprintf(lab, "links: [h0-a, h1-a, h2-b]"): {"lab.yaml:2:", "no path leads from h0 to h2", "link them"},
		fmt.Sprintf(lab, "file: cut.txt"):             {"lab.yaml:1:", "cut.txt: line 4:", "from 0 to 2"},
		fmt.Sprintf(lab, "leaves: 2, spines: 1, hosts_per_leaf: 2") + "faults: [{kind: link-down, link: leaf0-leaf1}]": {
			"lab.yaml:3:", `unknown link "leaf0-leaf1"`, "leaf0 has links only to h0 to h1, spine0",
		},
	} {
		u.saves("lab.yaml", text)
		u.types("run lab.yaml -o out", statusBadInput)
		u.sees(&u.stderr, parts...)
		u.hasOnly("cut.txt lab.yaml")
	}
}
