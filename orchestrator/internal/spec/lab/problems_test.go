package lab

import (
	"fmt"
	"strings"
	"testing"
)

// checkMarked holds the messages to the lines of text: one for each line with
// a comment, which has a part of it, and no others.
func checkMarked(t *testing.T, text string, messages []string) {
	t.Helper()
	next := 0
	for i, line := range strings.Split(text, "\n") {
		_, want, marked := strings.Cut(line, "# ")
		if !marked {
			continue
		}
		if next == len(messages) || !strings.HasPrefix(messages[next], fmt.Sprintf("x.yaml:%d: ", i+1)) || !strings.Contains(messages[next], want) {
			t.Fatalf("want %q for line %d; got\n%s", want, i+1, strings.Join(messages, "\n"))
		}
		next++
	}
	if next < len(messages) {
		t.Errorf("these are too many:\n%s", strings.Join(messages[next:], "\n"))
	}
}

func TestAllProblemsComeAtOnce(t *testing.T) {
	for name, text := range map[string]string{
		"every section": `name: "two\nlines"                      # one line
topology:
  leafs: 2                                # did you mean "leaves"
  spines: 2
  hosts_per_leaf: 2
  link:
    rate: 100                             # 100Gbps
    delay: 0                              # at least 1ns
buffer: 1MB                               # move it to switch.buffer
nic: {payload: 1001}                      # multiple of 4
schemes:
  - roce
  - ecmp
  - rocee                                 # did you mean "roce"
  - mine                                  # as its base
  - {name: a, base: roce, marking: enc}   # did you mean "ecn"
  - {name: b, base: c}                    # preset or earlier scheme
  - {name: c, base: b}
  - {name: ../d, base: roce}              # cannot be a name
  - {name: A, base: roce}                 # also named
  - {base: roce}                          # no name
traffic:
  - {name: w, pattern: flow, from: h0, to: h9, size: 1MB}    # no h9
  - {name: x, pattern: incats, from: h1, to: h0, size: 1MB}  # did you mean "incast"
  - {name: y, pattern: permutation, size: 1M}                # 1MiB
  - {name: z, pattern: permutation, siez: 1MB}               # did you mean "size"
  - {name: z, pattern: permutation, size: 1MB}               # also named
  - {pattern: poisson, sizes: none.txt, load: 3%, for: 1ms}  # neither a file
  - {pattern: poisson, sizes: ., load: 3%, for: 1ms}         # plain file
  - {pattern: permutation}                                   # needs "size"
  - permutation                                              # must hold keys
faults:
  - {kind: link-down, link: leaf0-spine2}  # no node "spine2"
  - {kind: link-dwon, link: leaf0-spine1}  # did you mean "link-down"
  - {kind: link-down}                      # needs a link
  - {link: leaf0-spine1}                   # no kind
  - {kind: loss, link: leaf0-spine1}       # loss needs a rate, as in rate: 0.1%
  - {kind: node-down, node: spine2}        # no node "spine2"
  - {kind: node-down, node: h0, from: h0}  # has no use for from
  - {kind: black-hole, link: leaf0-spine1, from: h0}  # give leaf0 or spine1
expect:
  - c.w.fct_p99_ns < 1ms
  - roce.dorps == 0                        # did you mean "drops"
  - roce.nobody.fct_p99_ns > 0             # unknown group
stop: 1                                    # 1us`,

		"no graph": `topology:
  leaves: many                             # whole number
traffic:
  - {pattern: flow, from: h0, to: h70, size: 1MB}
  - {pattern: flow, from: h0, to: h70}     # needs "size"
faults:
  - {kind: link-down, link: leaf9-spine9}`,

		"oversize": `topology: {fat_tree: 1000}  # smaller fabric
traffic: []                                # no traffic
schemes: []                                # list 1 to 64`,

		"headroom": small + `schemes: [roce, ecmp]
switch: {buffer: 16KiB}                    # PFC headroom`,

		"later format": small + `new_key: 1
format: 2                                  # install a newer gselab`,
	} {
		t.Run(name, func(t *testing.T) {
			_, err := loadText(text, Overrides{})
			if err == nil {
				t.Fatal("the lab is accepted")
			}
			checkMarked(t, text, strings.Split(err.Error(), "\n"))
		})
	}
}

func TestWarnings(t *testing.T) {
	text := small + `  - {pattern: permutation, size: 1, at: 2s}                       # 4 of its 4 flows
  - {pattern: poisson, sizes: websearch, load: 0.001%, for: 1ns}  # no flow
faults: [{at: 1s, kind: link-down, link: h0-leaf0}]               # before this fault
schemes: [roce]
pfc: {headroom: 1KB}                                              # may drop frames`
	checkMarked(t, text, mustLoad(t, text, Overrides{}).Warnings)
}

func TestASetThatEverySchemeOverridesIsWarnedOf(t *testing.T) {
	l := mustLoad(t, small+"schemes: [{name: roce, nic: {payload: 512}}]", Overrides{Set: []string{"nic.payload=1024"}})
	if len(l.Warnings) != 1 || !strings.Contains(l.Warnings[0], "--set nic.payload=1024: ") || !strings.Contains(l.Warnings[0], "schemes.roce.nic.payload") {
		t.Errorf("got %q", l.Warnings)
	}
}

func TestFlagsAreNamedInTheirProblems(t *testing.T) {
	_, err := loadText(small, Overrides{Set: []string{"traffic.one.to=h7"}, Schemes: []string{"roce-pcf"}, Capture: []string{"h0-leaf1"}})
	for _, want := range []string{"--set traffic.one.to=h7: there is no h7", `--scheme: unknown scheme "roce-pcf"; did you mean "roce-`, "--capture: unknown link"} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v; want %q", err, want)
		}
	}
}

func TestAPairWithoutAPathIsRefused(t *testing.T) {
	// h1 is on both switches, but hosts do not forward.
	_, err := loadText(`topology: {links: [h0-a, h1-a, h1-b, h2-b]}
traffic:
  - {name: one, pattern: flow, from: h0, to: h2, size: 1}
  - {name: two, pattern: incast, from: [h0, h2], to: h1, size: 1}`, Overrides{})
	if err == nil || err.Error() != "x.yaml:3: traffic.one: no path leads from h0 to h2; link them in the topology, or choose other hosts" {
		t.Errorf("got %v", err)
	}
}
