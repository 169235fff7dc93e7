package lab

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gselab/switchd/device"
	"gselab/switchd/node"
	"gselab/switchd/units"
)

func TestEachFaultReachesTheNodesThatMeetIt(t *testing.T) {
	const never = units.Never
	for entry, want := range map[string]map[string][]node.Fault{
		"{kind: black-hole, link: leaf1-spine0}": {
			"leaf1": {{Kind: node.BlackHole, Port: 2, Until: never}}, "spine0": {{Kind: node.BlackHole, Port: 1, Until: never}},
		},
		"{kind: loss, link: leaf1-spine0, from: Spine0, rate: 50%}": {"spine0": {{Kind: node.Loss, Port: 1, Until: never, Rate: 0.5}}},
		"{kind: node-down, node: spine0, for: 1ns}": {
			"spine0": {{Kind: node.NodeDown, Until: 1000}},
			"leaf0":  {{Kind: node.LinkDown, Port: 2, Until: 1000}}, "leaf1": {{Kind: node.LinkDown, Port: 2, Until: 1000}},
		},
	} {
		for _, spec := range mustPlan(t, mustLoad(t, small+"faults: ["+entry+"]", Overrides{}), "roce").Nodes {
			if !reflect.DeepEqual(spec.Faults, want[spec.Name]) {
				t.Errorf("%s gives %s %+v", entry, spec.Name, spec.Faults)
			}
		}
	}
}

const managed = "topology: {leaves: 2, spines: 2, hosts_per_leaf: 2, gsos: true}\ntraffic: [{pattern: permutation, size: 1KB}]\n"

func TestEveryKindIsDrawnOnceAndItsResolvedLabGivesTheSamePlan(t *testing.T) {
	text := managed + "faults:\n- {kind: delay, link: random, delay: 0us}\n"
	for _, kind := range FaultKinds() {
		text += "- {at: 1e-6s-500us, for: 1us - 2us, kind: " + kind.Name
		for _, key := range slices.Concat(kind.Needs, kind.Takes) {
			value := kind.Example(key)
			switch key {
			case "link", "node", "from":
				value = "random"
			case "rate":
				value = "25%"
			}
			text += ", " + key + ": " + value
		}
		text += "}\n"
	}
	l := mustLoad(t, text, Overrides{})
	plan, resolved := mustPlan(t, l, "roce"), string(l.ResolvedYAML())
	if !reflect.DeepEqual(plan.Faults, mustPlan(t, l, "gse").Faults) || len(plan.Faults) != len(faultKinds)+1 {
		t.Errorf("the schemes differ, or a fault is missing: %+v", plan.Faults)
	}
	if strings.Contains(resolved, "random") || !reflect.DeepEqual(plan, mustPlan(t, mustLoad(t, resolved, Overrides{}), "roce")) {
		t.Errorf("another plan follows from\n%s", resolved)
	}
	if _, err := node.NewMesh(plan.Nodes, []device.Application{idle{}, idle{}, idle{}, idle{}}, false); err != nil {
		t.Error(err)
	}
}

type idle struct{ device.Application }

func (idle) Start(device.NIC) {}

func TestDrawsCoverTheirRangeAndGroup(t *testing.T) {
	drawn := map[string]bool{}
	for seed := range uint64(60) {
		text := managed + "faults: [{at: 7ns-9ns, kind: link-down, link: random-uplink}, {kind: node-down, node: Random_Spine}, {kind: pause-storm, node: random}]"
		for _, f := range mustPlan(t, mustLoad(t, text, Overrides{Seed: &seed}), "roce").Faults {
			drawn[f.Target], drawn[f.At.String()] = true, true
		}
	}
	want := units.Time(0).String() + " 7ns 8ns 9ns h0 h1 h2 h3 leaf0-spine0 leaf0-spine1 leaf1-spine0 leaf1-spine1 spine0 spine1"
	if got := strings.Join(slices.Sorted(maps.Keys(drawn)), " "); got != want {
		t.Errorf("drew %s", got)
	}
}

func TestABadFaultIsRefusedWithItsRemedy(t *testing.T) {
	for entry, want := range map[string]string{
		"kind: node-down, node: h0, at: 5us-1us":           "write 1us-5us",
		"kind: node-down, node: h0, at: 1us-300s":          "at most 240s",
		"kind: node-down, node: h0, for: 0us-1us":          "at least 1ns",
		"kind: node-down, node: random-core":               "random-spine",
		"kind: pause-storm, node: leaf0":                   "random-host",
		"kind: pause-storm, node: h0, priorities: [8]":     "at most 7",
		"kind: gsos-down":                                  "gsos: true",
		"kind: flap, link: h0-leaf0, period: 1us":          "lengthen the period",
		"kind: flap, link: h0-leaf0, period: 1s, down: 1s": "shorter than the period",
		"kind: flap, link: h0-leaf0, period: 0us":          "at least 2ns",
		"kind: delay, link: h0-leaf0":                      "as in delay: 5us",
		"kind: loss, link: h0-leaf0, rate: 0.1":            "write 10% or 0.1%",
		"kind: loss, link: h0-leaf0, rate: 101%":           "at most 100%",
		"kind: slow-link, link: h0-leaf0, rate: 0%":        "give from 10Mbps",
		"kind: slow-link, link: h0-leaf0, rate: 9Tbps":     "give from 10Mbps",
		"kind: drop-nth, link: h0-leaf0, frame: grnt":      `did you mean "grant"`,
		"kind: link-down, link: h0-leaf0, priorities: [3]": "no use for priorities",
	} {
		_, err := load(&source{name: "lab.yaml", data: []byte(small + "faults: [{" + entry + "}]")}, Overrides{})
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("{%s} gives %v, want one problem with %q", entry, err, want)
		}
	}
}
