package nodefile

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"gselab/switchd"
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/node"
	"gselab/switchd/units"
)

type toySettings struct {
	Step  int64      `yaml:"step" min:"1" max:"9" help:"What each frame adds."`
	Every units.Time `yaml:"every" max:"1ms" help:"How often."`
}

var toySection = device.NewSection("toy", toySettings{Step: 1})

const fabric = `format: 1
lab: by hand
scheme: gse
settings:
  switch: {keepalive: 200ms}
  toy: {step: 7}
hosts: [h0, h1]
switches: [leaf0, leaf1, {name: spine0, buffer: 64MiB}]
links:
  - {a: h0:eth1, b: leaf0:eth1, rate: 1Gbps, delay: 1us}
  - {a: h1:eth1, b: leaf1:eth1, rate: 1Gbps, delay: 1us}
  - {a: leaf0:eth2, b: spine0:eth1, rate: 2Gbps, delay: 5us, fec: rs544}
  - {a: spine0:eth2, b: leaf1:eth2, rate: 2Gbps, delay: 5us}
`

const leaf0 = "format: 1\ninclude: fabric.yaml\nnode: leaf0\n"

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// read saves the two files in the current folder.
func read(tb testing.TB, own, included string) (*Node, error) {
	must(tb, os.WriteFile("node.yaml", []byte(own), 0o600))
	must(tb, os.WriteFile("fabric.yaml", []byte(included), 0o600))
	return Read("node.yaml")
}

func TestAFileWrittenByHandGivesPortsRoutesAndSettings(t *testing.T) {
	t.Chdir(t.TempDir())
	n, err := read(t, leaf0+"lateness: 3ms\nsettings: {switch: {latency: 1us}}\n", fabric)
	must(t, err)
	uplink := device.Port{
		Rate: 2 * units.Gbps, Delay: 3005 * units.Microsecond, Peer: 4, PeerRole: device.Switch, FEC: device.FEC{Code: "rs544"},
	}
	spec := &n.Spec
	if n.Lab != "by hand" || spec.ID != 2 || spec.Ports[1] != uplink || !slices.Equal(n.Peers, []string{"h0", "spine0"}) {
		t.Errorf("%s, node %d has the ports %+v to %q", n.Lab, spec.ID, spec.Ports, n.Peers)
	}
	if way := spec.Routes.Groups[spec.Routes.GroupOf[spec.Directory.Hosts[1].Prefix]]; !slices.Equal(way, []uint16{1}) {
		t.Errorf("the way to h1 is by the ports %v", way)
	}
	// One setting each is the preset's, the included file's, its mechanism's and the node's own.
	s := spec.Settings
	if s.LoadBalancing != "pktc" || s.Switch.Keepalive != 200*units.Millisecond || toySection.Of(s).Step != 7 || s.Switch.Latency != 1e6 {
		t.Errorf("the settings are %s, %+v and %+v", s.LoadBalancing, s.Switch, toySection.Of(s))
	}
	if spec.BufferSizeOf(4) != 64*units.MiB {
		t.Errorf("spine0 has %v", spec.BufferSizeOf(4))
	}
}

func TestFilesAsPeopleSaveThemReadTheSame(t *testing.T) {
	t.Chdir(t.TempDir())
	want, err := read(t, leaf0, fabric)
	must(t, err)
	windows := func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") }
	for name, files := range map[string][2]string{
		"on Windows":  {windows(leaf0), windows(fabric)},
		"in one file": {fabric + "node: leaf0\n", ""},
	} {
		if got, err := read(t, files[0], files[1]); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: %v, %+v", name, err, got)
		}
	}
}

func TestAnAddedSectionIsWrittenAndReadBack(t *testing.T) {
	t.Chdir(t.TempDir())
	var specs []node.Spec
	for _, name := range []string{"h0", "h1", "leaf0", "leaf1", "spine0"} {
		n, err := read(t, fabric+"node: "+name, "")
		must(t, err)
		specs = append(specs, n.Spec)
	}
	slowed := toySettings{Step: 3, Every: 50 * units.Millisecond}
	toySection.Set(specs[0].Settings, slowed)
	n, err := read(t, string(Member{Name: "leaf1", Fabric: "fabric.yaml"}.Encode()), string(Fabric{"lab", "mine", 50, specs}.Encode()))
	must(t, err)
	if got := toySection.Of(n.Spec.Settings); got != slowed || n.Scheme != "mine" || n.Spec.Settings.LoadBalancing != "pktc" {
		t.Errorf("the scheme %s has %+v and %s", n.Scheme, got, n.Spec.Settings.LoadBalancing)
	}
}

// mistakes change the first place in leaf0 or, failing that, in fabric.
var mistakes = []struct{ from, to, want string }{
	{"format: 1\n", "", `node.yaml:1: the key format is missing; if this is a node's file, begin it with "format: 1"`},
	{"format: 1", "format: 2", "node.yaml:1: format: this program reads format 1; write the file with"},
	{"node: leaf0", "id: 2\nports: []", "only describes a node; give the node.yaml beside it"},
	{"fabric.yaml", "none.yaml", "node.yaml:2: include: open none.yaml: no such file or directory; name a node's YAML file"},
	{"fabric.yaml", ".", "is a directory; name a node's YAML file"},
	{"fabric.yaml", "node.yaml", "an included file cannot include another"},
	{"include: fabric.yaml\n", "", "no scheme is named; add one"},
	{"node: leaf0", "", `no node is named; say which this is, as in "node: h0"`},
	{"node: leaf0", "node: laef0", `node.yaml:3: node: unknown node "laef0"; did you mean "leaf0"?`},
	{"node: leaf0", "node: leaf0\ntraffic: t.gz", "only hosts have traffic; remove the key"},
	{"node: leaf0", "node: h0\ntraffic: t.gz", "traffic: open t.gz: no such file or directory; export the lab again, or remove the key"},
	{"node: leaf0", "node: h0\ntraffic: fabric.yaml", "fabric.yaml is not a host's traffic"},
	{"node: leaf0", "node: h0\nwait: 5000s", "wait: 5000s is too large; use at most 3600s"},
	{"node: leaf0", "node: leaf0\nmirror: {to: leaf1}", `mirror.to: "leaf1" is not a host; name one, such as h0`},
	{"node: leaf0", "node: leaf0\nmirror: {to: h0, nodes: [h1]}", "only switches mirror"},
	{"node: leaf0", "node: leaf0\nkeepalive: 1s", `the key "keepalive" does not belong here; move it to settings.switch.keepalive`},
	{"scheme: gse", "scheme: gsee", `fabric.yaml:3: scheme: unknown scheme "gsee"; did you mean "gse"?`},
	{"scheme: gse", "scheme: mine\npreset: rocee", `preset: unknown preset "rocee"; did you mean "roce"?`},
	{"scheme: gse", "scheme: gse\nlateness: 0s", "lateness: 0ns is too small; use at least 100us"},
	{"keepalive: 200ms", "latency: 1us", "switch.keepalive: 50us is less than the lateness"},
	{"keepalive: 200ms", "keepalive: 11s", "fabric.yaml:5: settings.switch.keepalive: 11s is too large; use at most 10s"},
	{"settings:\n", "divisor: 2\nsettings:\n  nic: {latency: 21ms}\n", "21ms is too large; use at most 20ms"},
	{"settings:\n", "divisor: 2\nsettings:\n  nic: {payload: 8192}\n", "is too large; use at most 4096"},
	{"keepalive: 200ms", "keepalive: 200ms, buffer: 16KiB", "fabric.yaml:5: settings.switch.buffer: "},
	{"toy: {step: 7}", "marking: red", `settings.marking: there is no mechanism "red"; choose one of`},
	{"step: 7", "step: 10", "settings.toy.step: 10 is too large; use at most 9"},
	{"toy:", "congestion_wizard:", "if it is the section of an added mechanism, use the gselab that was built with that"},
	{"[h0, h1]", "[]", "there are no hosts; list those of the whole fabric"},
	{"[h0, h1]", "[h0, h1, leaf0]", `"leaf0" is listed twice`},
	{"[h0, h1]", "[h0, h1, h2]", `no link ends at "h2:eth1"; link every node`},
	{"a: leaf0:eth2", "a: leaf0:eth3", `no link ends at "leaf0:eth2"`},
	{"a: leaf0:eth2", "a: leaf0:eth1", `fabric.yaml:12: links.2.a: "leaf0:eth1" is in an earlier link too`},
	{"a: leaf0:eth2", "a: leaf0:eth0", "write a node and an interface from eth1 to eth8192"},
	{"a: leaf0:eth2", "a: leaf0", `"leaf0" is not the end of a link`},
	{"a: leaf0:eth2", "a: spine0:eth3", `both ends are on "spine0"`},
	{"b: leaf0:eth1", "b: h1:eth2", "neither end is a switch"},
	{"rate: 1Gbps, ", "", "fabric.yaml:10: links.0: a link needs all four keys"},
	{"rate: 1Gbps", "rate: 1Kbps", "links.0.rate: 1Kbps is too small; use at least 1Mbps"},
	{"links:", "# " + strings.Repeat("x", int(MaxSize)) + "\nlinks:", "fabric.yaml:1: the file is larger than 2MiB"},
}

func withMistake(from, to string) (own, included string) {
	if strings.Contains(leaf0, from) {
		return strings.Replace(leaf0, from, to, 1), fabric
	}
	return leaf0, strings.Replace(fabric, from, to, 1)
}

func TestEachMistakeHasItsPlaceCauseAndRemedy(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, m := range mistakes {
		own, included := withMistake(m.from, m.to)
		if _, err := read(t, own, included); err == nil || !strings.Contains(err.Error(), m.want) {
			t.Errorf("%.60q gives %v, want %s", m.to, err, m.want)
		}
	}
}

func TestAScriptIsReadFromBesideItsFileAndRefusedIfDamaged(t *testing.T) {
	t.Chdir(t.TempDir())
	script := bytes.Repeat([]byte("flows"), 100)
	packed, err := EncodeScript(script)
	must(t, err)
	path := filepath.Join("h0", "node.yaml")
	must(t, os.Mkdir("h0", 0o700))
	must(t, os.WriteFile("fabric.yaml", []byte(fabric), 0o600))
	must(t, os.WriteFile(path, Member{Name: "h0", Fabric: "../fabric.yaml", Script: "t.gz", Wait: units.Second}.Encode(), 0o600))
	must(t, os.WriteFile("h0/t.gz", packed, 0o600))
	if n, err := Read(path); err != nil || !bytes.Equal(n.Script, script) || n.Wait != units.Second {
		t.Fatalf("%+v, %v", n, err)
	}
	packed[len(packed)-6] ^= 1
	must(t, os.WriteFile("h0/t.gz", packed, 0o600))
	if _, err := Read(path); err == nil || !strings.Contains(err.Error(), "h0/t.gz is damaged") {
		t.Errorf("with a bit changed: %v", err)
	}
}

// Whatever is read can be built, or is refused, without a panic.
func FuzzRead(f *testing.F) {
	f.Add(fabric + "node: leaf0\n")
	f.Add(fabric + "  - {a: h0:eth2, b: leaf1:eth3, rate: 1Gbps, delay: 1us}\nnode: h0\nmirror: {to: h0, match: [cnp]}\n")
	f.Add(fabric + "  - {a: gsos0:eth1, b: spine0:eth3, rate: 1Gbps, delay: 1us}\nnode: gsos0\ncontrollers: [gsos0]\n")
	for _, m := range mistakes {
		if len(m.to) < 100 {
			f.Add(strings.Replace(fabric+"node: leaf0\n", m.from, m.to, 1))
		}
	}
	path := filepath.Join(f.TempDir(), "node.yaml")
	f.Fuzz(func(t *testing.T, text string) {
		if folded := strings.ToLower(text); strings.Contains(folded, "include") || strings.Contains(folded, "traffic") {
			return // it could name any file of the machine
		}
		must(t, os.WriteFile(path, []byte(text), 0o600))
		n, err := Read(path)
		if err != nil {
			if !strings.HasPrefix(err.Error(), path+":") {
				t.Errorf("the error names no place: %v", err)
			}
			return
		}
		if _, err := switchd.New(&n.Spec.Config, nowhere{}, new(frame.Pool), nil); err != nil {
			t.Errorf("it was read, and cannot be built: %v", err)
		}
	})
}

func TestAnyWiringIsRefusedOrCanBeBuilt(t *testing.T) {
	path := filepath.Join(t.TempDir(), "node.yaml")
	built := 0
	rapid.Check(t, func(r *rapid.T) {
		text := "format: 1\nsettings: {switch: {keepalive: 0ns}}\nhosts: [h0, h1]\nswitches: [a, b, c]\n"
		text += "scheme: " + rapid.SampledFrom([]string{"gse", "gse-e2e", "roce-weighted", "uet", "asi"}).Draw(r, "scheme") + "\n"
		names := []string{"a", "b", "c", "h0", "h1"}
		if rapid.Bool().Draw(r, "managed") {
			text, names = text+"controllers: [gsos0]\n", append(names, "gsos0")
		}
		text += "node: " + rapid.SampledFrom(names).Draw(r, "node") + "\nlinks:\n"
		ports := map[string]int{}
		for _, name := range append(names, rapid.SliceOfN(rapid.SampledFrom(names[:5]), 0, 3).Draw(r, "more")...) {
			peer := rapid.SampledFrom(slices.DeleteFunc([]string{"a", "b", "c"}, func(s string) bool { return s == name })).Draw(r, "peer")
			ports[name]++
			ports[peer]++
			text += fmt.Sprintf("- {a: %s:eth%d, b: %s:eth%d, rate: 1Gbps, delay: 1us}\n", name, ports[name], peer, ports[peer])
		}
		must(t, os.WriteFile(path, []byte(text), 0o600))
		if n, err := Read(path); err == nil {
			built++
			if _, err := switchd.New(&n.Spec.Config, nowhere{}, new(frame.Pool), nil); err != nil {
				r.Fatalf("%s was read, and cannot be built: %v", text, err)
			}
		}
	})
	if built == 0 {
		t.Error("every wiring was refused")
	}
}

type nowhere struct{}

func (nowhere) Send(int, *frame.Frame, units.Time) {}
func (nowhere) WakeAt(device.Timer, units.Time)    {}
