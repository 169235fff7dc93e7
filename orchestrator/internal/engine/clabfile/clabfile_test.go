package clabfile

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"syscall"
	"testing"

	"gselab/orchestrator/internal/engine/virtual"
	"gselab/orchestrator/internal/spec/lab"
	"gselab/orchestrator/internal/tools/testkit"
	"gselab/switchd"
	"gselab/switchd/config/document"
	"gselab/switchd/config/nodefile"
	"gselab/switchd/device"
	"gselab/switchd/units"
	"gselab/traffic"
)

const small = `
topology: {leaves: 2, spines: 2, hosts_per_leaf: 2, link: {rate: 800Gbps}}
traffic:
  - {name: across, pattern: flow, from: h0, to: h2, size: 100KB}
  - {name: lone, pattern: flow, from: h1, to: h3, size: 4096}
`

func load(t *testing.T, text string, overrides lab.Overrides) *lab.Lab {
	t.Helper()
	l, err := lab.LoadText("lab", []byte(text), overrides)
	if !strings.Contains(text, "\n") {
		l, err = lab.Load(text, overrides)
	}
	testkit.Must(t, err)
	return l
}

func export(t *testing.T, l *lab.Lab) (e *Export, warnings string) {
	t.Helper()
	alone, err := l.Alone()
	testkit.Must(t, err)
	plan, err := alone.Plan(l.Schemes[0].Name)
	testkit.Must(t, err)
	e, err = New(plan)
	testkit.Must(t, err)
	return e, strings.Join(append(alone.Warnings, e.Warnings...), "\n")
}

// wantReadBack compares the nodes that the daemons would read with the plan's: all of a small fabric, and some of a large one.
func wantReadBack(t *testing.T, e *Export) {
	t.Helper()
	dir := t.TempDir()
	testkit.Must(t, e.Write(dir))
	for id := len(e.plan.Nodes) - 1; id >= 0; id -= 1 + len(e.plan.Nodes)/10 {
		got, err := nodefile.Read(filepath.Join(dir, e.folder(id), nodeFile))
		testkit.Must(t, err)
		want := e.plan.Nodes[id]
		if a, b := document.Encode(got.Spec.Settings), document.Encode(want.Settings); !bytes.Equal(a, b) {
			t.Fatalf("%s has the settings\n%s\nwant\n%s", want.Name, a, b)
		}
		got.Spec.Settings = want.Settings // an empty list may be nil in only one of them
		if !reflect.DeepEqual(got.Spec, want) || got.Lab != e.plan.Lab || got.Scheme != e.plan.Scheme {
			t.Fatalf("%s, %s has\n%+v\nwant\n%+v", got.Lab, got.Scheme, got.Spec, want)
		}
		if want.Role == device.Host && e.plays() {
			var script traffic.Script
			testkit.Must(t, gob.NewDecoder(bytes.NewReader(got.Script)).Decode(&script))
			if own := e.plan.Scripts[id]; !bytes.Equal(script.Timed, own.Timed) || len(script.Ranks) != len(own.Ranks) {
				t.Errorf("%s has another script", want.Name)
			}
		}
	}
}

func TestEveryPresetIsReadBackAsItWasPlanned(t *testing.T) {
	for _, preset := range switchd.Presets() {
		t.Run(preset.Name, func(t *testing.T) {
			e, _ := export(t, load(t, small, lab.Overrides{Schemes: []string{preset.Name}}))
			wantReadBack(t, e)
		})
	}
}

func TestEveryKindOfFabricIsReadBackAsItWasPlanned(t *testing.T) {
	for name, set := range map[string][]string{
		"gsos": nil, "fec": nil, "planes": nil, "two-sites": nil, "mixed-rates": nil, "arbitration": nil, "three-tier": nil, "training": nil,
		"demo": {"mirror={to: h3, match: [nak], nodes: [leaf0], session: 7}", "real_time={rate: 1Mbps, lateness: 100ms}", "seed=99"},
	} {
		t.Run(name, func(t *testing.T) {
			e, _ := export(t, load(t, name, lab.Overrides{Set: set}))
			wantReadBack(t, e)
		})
	}
}

func TestAThousandHostsShareOneFileThatTheyCanRead(t *testing.T) {
	e, warnings := export(t, load(t, small, lab.Overrides{Set: []string{"topology={leaves: 32, spines: 32, hosts_per_leaf: 32}"}}))
	if size := len(e.Files[fabricFile]); size > 200_000 || len(e.Files["nodes/h1000/"+nodeFile]) > 200 || warnings != "" {
		t.Errorf("the fabric takes %d bytes, with the warnings %q", size, warnings)
	}
}

func TestAHostsLinkHasRoomForItsNICsFramesUnderEveryPreset(t *testing.T) {
	narrowed := 0
	for _, preset := range switchd.Presets() {
		l := load(t, small, lab.Overrides{Schemes: []string{preset.Name}, Capture: []string{"h0-leaf0", "h1-leaf0", "h2-leaf1"}})
		e, _ := export(t, l)
		if !bytes.Contains(e.Files[Topology], fmt.Appendf(nil, "\"leaf0:eth1\"]\n      mtu: %d\n", e.strangersMTU())) {
			continue
		}
		narrowed++
		if longest := longestFrame(t, l) - ethernetHeader; longest > e.strangersMTU() || longest < 4096 {
			t.Errorf("%s sends %d bytes on a link with the MTU %d", preset.Name, longest, e.strangersMTU())
		}
	}
	if narrowed < 10 {
		t.Errorf("only %d presets have the MTU of other stacks", narrowed)
	}
}

func longestFrame(t *testing.T, l *lab.Lab) (longest int) {
	plan, err := l.Plan(l.Schemes[0].Name)
	testkit.Must(t, err)
	fabric, err := virtual.Engine{}.Start(t.Context(), plan)
	testkit.Must(t, err)
	defer fabric.Close()
	state, err := fabric.Advance(t.Context(), 200*units.Microsecond)
	testkit.Must(t, err)
	for _, status := range state.Nodes {
		for _, frame := range status.Captured {
			longest = max(longest, len(frame.Bytes))
		}
	}
	return longest
}

func TestWhatIsLeftOutIsSaid(t *testing.T) {
	for _, c := range []struct {
		set, want string
		plays     bool
	}{
		{"seed=2", "", true},
		{"faults=[{kind: link-down, link: leaf0-spine0}]", "the faults are left out", true},
		{"topology.servers=2", "the links inside servers are left out", true},
		{"linux=[{hosts: h2}]", "flows from or to them do not complete, such as h0 to h2", true},
		{"linux=[{hosts: h2, tap: vm0}]", "h2 is a veth called vm0; bridge a tap to it, and give the guest 10.0.0.3/16", true},
		{"linux=[{hosts: h2, interface: nic0}]", "h2 is a macvlan link, which takes all that arrives on nic0", true},
		{"topology={links: [h0-a, h1-b, h2-a, h3-b], servers: 2}|traffic.0.to=h1", "the traffic is left out", false},
	} {
		e, warnings := export(t, load(t, small, lab.Overrides{Set: strings.Split(c.set, "|")}))
		_, plays := e.Files["nodes/h0/"+scriptFile]
		if !strings.Contains(warnings, c.want) || (warnings == "") != (c.want == "") || plays != c.plays {
			t.Errorf("with %s, h0 plays (%t), and the warnings are %q", c.set, plays, warnings)
		}
	}
}

func TestTheServersCanReadTheirFilesWhateverTheUmask(t *testing.T) {
	e, _ := export(t, load(t, small, lab.Overrides{}))
	dir := t.TempDir()
	defer syscall.Umask(syscall.Umask(0o077))
	testkit.Must(t, e.Write(dir))
	for name, want := range map[string]os.FileMode{
		"prometheus": 0o755, "prometheus/prometheus.yml": 0o644,
		"grafana/json": 0o755, "grafana/json/gselab-gse.json": 0o644, fabricFile: 0o600,
	} {
		if info, err := os.Stat(filepath.Join(dir, name)); err != nil || info.Mode().Perm() != want {
			t.Errorf("%s: %v, %v", name, info, err)
		}
	}
}
