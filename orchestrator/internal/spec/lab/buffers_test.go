package lab

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
)

const deepBorders = `topology:
  leaves: 2
  spines: 1
  hosts_per_leaf: 2
  link: {rate: 400Gbps}
  sites: {borders: 1, link: {delay: 500us}}
  overrides:
    - {node: leaf1, buffer: 1GB}
    - {node: leaf0, buffer: 1GB}
traffic: [{pattern: flow, from: h0, to: h4, size: 1MB}]
`

var advisedSize = regexp.MustCompile(`raise it to (\S+)`)

func TestAdviceOnAnOwnBufferIsAtItsKeyAndIsEnough(t *testing.T) {
	for _, c := range []struct{ scheme, key, size, want string }{
		{"roce", "topology.sites.buffer", "32MiB", "32MiB is too small for border0"},
		{"infiniband", "topology.sites.buffer", "32MiB", "32MiB leaves border0 too few credits"},
		{"gse", "topology.overrides.1.buffer", "32MiB", "32MiB is too small for a flow from h0 to h4"},
	} {
		problems := func(size string) string {
			l, err := loadText(deepBorders, Overrides{Schemes: []string{c.scheme}, Set: []string{c.key + "=" + size}})
			if err != nil {
				return err.Error()
			}
			return strings.Join(l.Warnings, "\n")
		}
		got := problems(c.size)
		if want := fmt.Sprintf("--set %s=%s: %s", c.key, c.size, c.want); !strings.HasPrefix(got, want) || strings.Contains(got, "\n") {
			t.Fatalf("got %q, want only %q", got, want)
		}
		if left := problems(advisedSize.FindStringSubmatch(got)[1]); left != "" {
			t.Errorf("after %q there is %q", got, left)
		}
	}
}

func TestOfEqualBuffersTheOneThatIsShortIsNamed(t *testing.T) {
	const text = "topology:\n  links: [h0-a, h1-c, a-b, {link: b-c, delay: 1ms}]\n  overrides:\n" +
		"    - {node: a, buffer: 1MB}\n    - {node: b, buffer: 1MB}\nschemes: [roce]\ntraffic: [{pattern: permutation, size: 1}]"
	if _, err := loadText(text, Overrides{}); err == nil || !regexp.MustCompile(`:5: .*1MB is too small for b,`).MatchString(err.Error()) {
		t.Error(err)
	}
}

func TestOnlyTheTimeoutsOfPathsThroughADeepBufferOutlastIt(t *testing.T) {
	// At 400 Gb/s, the borders' 16 GB take 320 ms, leaf0's 20 ms, three others' 2 ms, and four round trips 4 ms.
	for to, want := range map[string]string{"h4": "346ms", "h1": "20ms"} {
		l := mustLoad(t, deepBorders, Overrides{Schemes: []string{"roce"}, Set: []string{"traffic.0.to=" + to}})
		if got := checkRepeats(t, l).Automatic(&l.Schemes[0])["nic.ack_timeout"]; got != want {
			t.Errorf("to %s the timeout is %s, want %s", to, got, want)
		}
	}
}
