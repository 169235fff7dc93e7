package lab

import (
	"bytes"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gselab/switchd"
	"gselab/switchd/config/document"
	"gselab/switchd/device"
)

// twoSites has h0 to h3 in one pod and h4 to h7 in the other, 100 us of cable apart.
const twoSites = `
topology: {pods: 2, leaves: 2, spines: 1, cores: 1, hosts_per_leaf: 2, core_link: {delay: 50us}}
traffic: [{name: f, pattern: flow, from: h0, to: h4, size: 1MB}]
`

func set(assignments ...string) Overrides { return Overrides{Set: assignments} }

func automaticKeys() (keys []string) {
	for _, key := range document.Keys(reflect.TypeFor[device.Settings]()) {
		if key.TakesAuto() {
			keys = append(keys, key.Path)
		}
	}
	return keys
}

func TestAutoIsZeroInAnyLetterCase(t *testing.T) {
	var zeros, words []string
	for _, key := range automaticKeys() {
		zeros, words = append(zeros, key+"=0"), append(words, key+"="+[]string{"auto", "AUTO", `" Auto "`}[len(words)%3])
	}
	want, got := mustLoad(t, twoSites, set(zeros...)).Schemes[0].Settings, mustLoad(t, twoSites, set(words...)).Schemes[0].Settings
	if !reflect.DeepEqual(got, want) || got.TCP.InitialWindow != 0 {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if _, err := loadText(twoSites, set("nic.window=auto")); err == nil {
		t.Error("a key without an automatic value takes auto")
	}
	if _, err := loadText(twoSites, set("pfc.headroom=automatic")); err == nil || !strings.Contains(err.Error(), "or write auto") {
		t.Errorf("got %v", err)
	}
}

func TestEveryAutomaticKeyResolvesUnderSomeSchemeUnlessItIsGiven(t *testing.T) {
	o := set("manager.admission=true", "tcp.min_timeout=auto")
	o.Schemes = presetNames()
	l := mustLoad(t, twoSites, o)
	resolved := map[string]bool{}
	for _, s := range l.Schemes {
		all := l.survey.Automatic(&s.Settings)
		for i, a := range all {
			resolved[a.Key] = true
			// A ratio's second entry is the size or time that it stands for, which is not a value of the key.
			if !slices.Contains(automaticKeys(), a.Key) || i > 0 && all[i-1].Key == a.Key {
				continue
			}
			given, root := sharedSections{s.Settings}, mustParse(t, "{}")
			root.Set(fmt.Sprintf("%s=%v", a.Key, a.Most))
			root.Decode(&given)
			stillListed := slices.ContainsFunc(l.survey.Automatic(&given.Settings), func(b switchd.Automatic) bool {
				return b.Key == a.Key && reflect.TypeOf(b.Most) == reflect.TypeOf(a.Most)
			})
			if root.Err() != nil || stillListed != reflect.ValueOf(a.Most).IsZero() {
				t.Errorf("%s: with %s set to %v: %v, listed %v", s.Name, a.Key, a.Most, root.Err(), stillListed)
			}
		}
	}
	for _, key := range automaticKeys() {
		if !resolved[key] {
			t.Errorf("%s is never resolved", key)
		}
	}
	if again := mustLoad(t, string(l.CommentedYAML()), Overrides{}); !bytes.Equal(again.CommentedYAML(), l.CommentedYAML()) {
		t.Error("the commented lab does not load to itself")
	}
}

func mustParse(t *testing.T, text string) *document.Node {
	t.Helper()
	root, err := document.Parse("x.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return root
}

func TestCommentsFollowTheUsedPathsAndNameTheSchemes(t *testing.T) {
	// A link's round trip is twice its delay and 338 ns for two frames. A grant's timeout is 4 of its path, and at least 100 us.
	for _, c := range []struct {
		set  []string
		want string
	}{
		{nil, "grant_timeout: auto # gse: 821us\n"},
		{[]string{"traffic.f.to=h2"}, "grant_timeout: auto # gse: 100us\n"},
		{[]string{"traffic=[{pattern: incast, from: h1-h7, to: h0, size: 1MB}]"}, "grant_timeout: auto # gse: 100us to 821us\n"},
		{[]string{"traffic.f.to=h1"}, "ack_timeout: auto # 4ms\n"},
		{[]string{"schemes=[roce]"}, "headroom: auto # 37.7KB to 1.26MB\n"},
		{[]string{"schemes=[roce]"}, "grant_timeout: auto # not used\n"},
		{[]string{"schemes=[gse, {name: fixed, base: gse, gse: {grant_timeout: 1ms}}]"}, "grant_timeout: auto # gse: 821us\n"},
		{[]string{"gse.grant_timeout=1ms", "schemes.gse.gse.grant_timeout=auto"}, "      grant_timeout: auto # 821us\n"},
		{[]string{"schemes=[infiniband]", "topology.core_link.rate=25G"}, "rate: auto # 25Gbps\n"},
	} {
		if text := string(mustLoad(t, twoSites, set(c.set...)).CommentedYAML()); !strings.Contains(text, c.want) {
			t.Errorf("%v: no %q among %q", c.set, c.want, regexp.MustCompile(`.*auto.*`).FindAllString(text, -1))
		}
	}
}

func TestATimeoutIsHeldAgainstTheUsedPaths(t *testing.T) {
	// The round trip is 210 us between the hosts, and 205 us between their leaves.
	for _, c := range []struct{ scheme, set, to, want string }{
		{"roce", "nic.ack_timeout=200us", "h4", "below the round trip from h0 to h4, 210us, so"},
		{"roce", "nic.ack_timeout=220us", "h4", "too near"},
		{"roce", "nic.ack_timeout=300us", "h4", ""},
		{"roce", "nic.ack_timeout=200us", "h2", ""},
		{"gse", "nic.ack_timeout=300us", "h4", "415us with the wait for a grant"},
		{"gse-e2e", "nic.ack_timeout=300us", "h4", "420us with the wait for a grant"},
		{"gsn-st", "nic.ack_timeout=300us", "h4", "420us with the wait for a CTS"},
		{"gse", "gse.grant_timeout=200us", "h4", "below a grant's round trip from h0 to h4, 205us"},
		{"gse", "gse.grant_timeout=200us", "h2", ""},
		{"roce", "gse.grant_timeout=200us", "h4", ""},
	} {
		o := set("schemes=["+c.scheme+"]", "traffic.f.to="+c.to, c.set)
		got := strings.Join(mustLoad(t, twoSites, o).Warnings, "\n")
		if !strings.Contains(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("%+v: got %q", c, got)
		}
		if advice := regexp.MustCompile(`at least (\S+)`).FindStringSubmatch(got); advice != nil {
			key, _, _ := strings.Cut(c.set, "=")
			o.Set[2] = key + "=" + advice[1]
			if again := mustLoad(t, twoSites, o).Warnings; again != nil {
				t.Errorf("%+v: then %v", c, again)
			}
		}
	}
}

func complaints(text string, o Overrides) string {
	l, err := loadText(text, o)
	if err != nil {
		return err.Error()
	}
	return strings.Join(l.Warnings, "\n")
}

func TestGSEIsToldWhenNoBufferWouldDo(t *testing.T) {
	if got := complaints(twoSites, set("schemes=[gse]", "pfc.threshold=100KB")); !strings.Contains(got, "with any switch.buffer") {
		t.Errorf("got %q", got)
	}
}

func TestAdviceAboutASizeLeavesNothingToAdd(t *testing.T) {
	// Each tier needs more than the one before.
	const rising = `
topology: {pods: 3, leaves: 1, spines: 1, cores: 1, hosts_per_leaf: 2, uplink: {delay: 4us}, core_link: {rate: 200G, delay: 20us}}
traffic: [{pattern: flow, from: h0, to: h5, size: 1MB}]
`
	remedies := map[string]*regexp.Regexp{
		"switch.buffer":     regexp.MustCompile(`(?:raise it to|switch.buffer of) ([\w.]*B)`),
		"pfc.headroom":      regexp.MustCompile(`drop frames; set it to ([\w.]+)`),
		"pfc.threshold":     regexp.MustCompile(`use at most ([\w.]*B)`),
		"gse.ingress_limit": regexp.MustCompile(`each grant; set it to (?:auto, or to at least )?([\w.]+)`),
	}
	for _, c := range []string{
		"infiniband switch.buffer=100KB", "infiniband switch.buffer=1MB", "infiniband switch.buffer=2MB credits.buffer=100KB",
		"fibre-channel switch.buffer=300KB", "fibre-channel switch.buffer=100KB credits.frames=50", "asi switch.buffer=1MB", "gsn-st switch.buffer=50KB",
		"roce switch.buffer=100KB", "pause switch.buffer=100KB", "roce switch.buffer=100KB pfc.threshold=1MB",
		"roce switch.buffer=4MB pfc.threshold=2MB", "roce pfc.headroom=20KB",
		"roce pfc.headroom=20KB switch.buffer=50KB", "roce pfc.headroom=20KB switch.buffer=1MB",
		"roce schemes.roce.link_recovery=retry", "roce schemes.roce.link_recovery=retry switch.buffer=3.1MB", "roce schemes.roce.link_recovery=retry pfc.headroom=20KB",
		"gse switch.buffer=100KB", "gse switch.buffer=100KB gse.ingress_limit=20KB", "gse switch.buffer=1MB schemes.gse.flow_control=none",
		"gse-feedback switch.buffer=3.1MB traffic.0.operation=send topology.link.rate=200G topology.uplink.rate=200G",
	} {
		words := strings.Fields(c)
		o := set(append([]string{"schemes=[" + words[0] + "]"}, words[1:]...)...)
		first := complaints(rising, o)
		for key, remedy := range remedies {
			if advice := remedy.FindStringSubmatch(first); advice != nil {
				o.Set = append(o.Set, key+"="+advice[1])
			}
		}
		if second := complaints(rising, o); first == "" || second != "" {
			t.Errorf("%s:\nfirst %q\nthen %q", c, first, second)
		}
	}
}
