package lab

import (
	"reflect"
	"strings"
	"testing"

	"gselab/orchestrator/internal/engine"
)

func loadLinux(text string) (*Lab, error) {
	return load(&source{name: "x.yaml", data: []byte("topology: {leaves: 2, spines: 1, hosts_per_leaf: 2}\n" + text), builtIn: true}, Overrides{})
}

func TestLinuxHostsNeedNoTrafficAndSurviveResolving(t *testing.T) {
	want := map[int]engine.Guest{0: {}, 1: {}, 3: {Image: "debian:12", Command: []string{"echo", "$HOME {{.x}}"}}}
	l, err := loadLinux(`linux: [{hosts: h0-h1}, {hosts: h3, image: "debian:12", command: [echo, "$HOME {{.x}}"]}]`)
	if err != nil {
		t.Fatal(err)
	}
	again, err := load(&source{name: "y.yaml", data: l.ResolvedYAML(), builtIn: true}, Overrides{})
	if err != nil {
		t.Fatal(err)
	}
	for _, l := range []*Lab{l, again} {
		plan, err := l.Plan("gse")
		if err != nil || !reflect.DeepEqual(plan.Linux, want) || !plan.Nodes[3].Linux || plan.Nodes[2].Linux || len(plan.Scripts) != 4 {
			t.Errorf("got %+v, %v", plan, err)
		}
		if len(l.Warnings) != 1 || !strings.Contains(l.Warnings[0], "not comparable") {
			t.Errorf("warnings: %q", l.Warnings)
		}
	}
}

func TestAnInterfaceOrATapMakesAHostForeign(t *testing.T) {
	l, err := loadLinux("linux: [{hosts: h0, interface: enp1s0.7}, {hosts: h1}, {hosts: h3, tap: abcdefghijklmno}]")
	if err == nil {
		l, err = load(&source{name: "y.yaml", data: l.ResolvedYAML(), builtIn: true}, Overrides{})
	}
	if err != nil {
		t.Fatal(err)
	}
	plan, err := l.Plan("gse")
	want := map[int]engine.Guest{0: {Interface: "enp1s0.7"}, 1: {}, 3: {Tap: "abcdefghijklmno"}}
	if err != nil || !reflect.DeepEqual(plan.Linux, want) || !plan.Nodes[0].Foreign || plan.Nodes[1].Foreign || !plan.Nodes[3].Foreign {
		t.Errorf("got %+v, %v", plan, err)
	}
}

func TestLinuxProblemsNameTheirRemedy(t *testing.T) {
	for text, want := range map[string]string{
		"linux: [{hosts: h0, tap: vm0}]\ntraffic: [{pattern: permutation, size: 1KB}]": "send from other hosts",

		"linux: [{hosts: h4}]":                                    "there is no h4",
		"linux: [{image: a}]":                                     "no host is named",
		"linux: [{hosts: h0}, {hosts: all}]":                      "list each host once",
		"linux: [{hosts: h0, command: [ls]}]":                     "needs an image",
		"linux: [{hosts: h0, image: ../a b}]":                     "not the name of an image",
		"linux: [{hosts: h0, tap: a, interface: b}]":              "an interface or a tap",
		"linux: [{hosts: h0, tap: a, image: b}]":                  "remove image and command, or tap",
		"linux: [{hosts: h0, interface: a, command: [b]}]":        "remove image and command, or interface",
		"linux: [{hosts: h0, tap: abcdefghijklmnop}]":             "at most 15 characters",
		"linux: [{hosts: h0, tap: 'vm%d'}]":                       "not the name of an interface",
		"linux: [{hosts: h0, tap: ..}]":                           "not the name of an interface",
		"linux: [{hosts: h0, interface: lo}]":                     "loopback",
		"linux: [{hosts: h0-h1, tap: a}]":                         "only one host",
		"linux: [{hosts: h0, tap: a}, {hosts: h1, interface: a}]": "a is h0 already",
		"linux: [{hosts: h0}]\nschemes: [gse-e2e]":                "use gsp",
		"linux: [{hosts: h0}]\ngse: {header: in-mac}":             "use after-mac or outer",
	} {
		if _, err := loadLinux(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}
