package lab

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gselab/labs"
	"gselab/orchestrator/internal/engine"
	"gselab/switchd/node"
	"gselab/switchd/units"
)

const small = `topology: {leaves: 2, spines: 2, hosts_per_leaf: 2}
traffic:
  - {name: one, pattern: flow, from: h0, to: h2, size: 1MB}
`

func loadText(text string, o Overrides) (*Lab, error) {
	return load(&source{name: "x.yaml", data: []byte(text)}, o)
}

func mustLoad(t *testing.T, text string, o Overrides) *Lab {
	t.Helper()
	l, err := loadText(text, o)
	if err != nil {
		t.Fatal(err)
	}
	return l
}

func mustPlan(t *testing.T, l *Lab, scheme string) *engine.Plan {
	t.Helper()
	plan, err := l.Plan(scheme)
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

func writeFile(t *testing.T, path, text string) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestDefaults(t *testing.T) {
	l := mustLoad(t, small+"  - {pattern: permutation, size: 1}\n  - {pattern: PERMUTATION, size: 1}\n", Overrides{})
	plan := mustPlan(t, l, "roce")
	if !slices.Equal(namesOf(l.Schemes), []string{"gse", "roce"}) || plan.Lab != "x" || plan.Seed != 1 || plan.Stop != units.Second {
		t.Errorf("schemes %v, name %s, seed %d, stop %s", namesOf(l.Schemes), plan.Lab, plan.Seed, plan.Stop)
	}
	if !slices.Equal(plan.Groups, []string{"one", "permutation", "permutation-2"}) || len(plan.Flows) != 9 || len(plan.Scripts) != 4 {
		t.Errorf("groups %v, %d flows, %d scripts", plan.Groups, len(plan.Flows), len(plan.Scripts))
	}
	if port := plan.Nodes[0].Ports[0]; port.Rate != 100*units.Gbps || port.Delay != units.Microsecond {
		t.Errorf("h0's port is %+v", port)
	}
}

const layered = small + `dcqcn: {cnp_gap: 9us}
switch: {buffer: 8MiB}
schemes:
  - GSE
  - {name: roce, dcqcn: {cnp_gap: 0us}, flow_control: None, pfc: {priorities: []}}
  - {name: Child, base: roce, switch: {buffer: 4MiB}}
  - {name: restored, base: roce, dcqcn: {cnp_gap: 9us}}
expect: [Child.drops == 0, ecmp.drops > 0, gse.drops == 0]
`

func TestSettingsGoFromPresetToLabToScheme(t *testing.T) {
	l := mustLoad(t, layered, Overrides{
		Schemes: []string{"child", "ecmp", "gse", "roce", "gse"},
		Set:     []string{"schemes.ecmp.switch.buffer=2MiB", "nic.payload=1024"},
	})
	type picked struct {
		name, flowControl string
		gap               units.Time
		buffer, payload   units.Bytes
	}
	var got []picked
	for _, scheme := range l.Schemes {
		s := mustPlan(t, l, scheme.Name).Nodes[0].Settings
		got = append(got, picked{scheme.Name, s.FlowControl, s.DCQCN.CNPGap, s.Switch.Buffer, s.NIC.Payload})
	}
	want := []picked{
		{"Child", "none", 0, 4 * units.MiB, 1024},
		{"ecmp", "none", 9 * units.Microsecond, 2 * units.MiB, 1024},
		{"gse", "pfc", 9 * units.Microsecond, 8 * units.MiB, 1024},
		{"roce", "none", 0, 8 * units.MiB, 1024},
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestFaultsAndCapturesReachBothEnds(t *testing.T) {
	l := mustLoad(t, small+"faults:\n- {at: 1us, kind: Link_Down, link: spine0-leaf1, for: 2us}\n- {kind: link-down, link: leaf1-spine0}",
		Overrides{Capture: []string{"leaf0-h1", "h1-leaf0"}})
	plan := mustPlan(t, l, "roce")
	want := engine.Fault{
		Kind: "link-down", Target: "leaf1-spine0", At: 1e6, Until: 3e6, Links: plan.Faults[0].Links,
		Met: node.Fault{Kind: node.LinkDown, At: 1e6, Until: 3e6}, Places: []engine.End{plan.Links[plan.Faults[0].Links[0]].A},
	}
	if !reflect.DeepEqual(plan.Faults[0], want) || plan.Links[want.Links[0]].Name != want.Target {
		t.Errorf("got %+v", plan.Faults)
	}
	faultPorts, capturePorts := map[string]int{"leaf1": 2, "spine0": 1}, map[string][]int{"h1": {0}, "leaf0": {1}}
	for _, spec := range plan.Nodes {
		var want []node.Fault
		if port, ok := faultPorts[spec.Name]; ok {
			want = []node.Fault{{Kind: node.LinkDown, Port: port, At: 1e6, Until: 3e6}, {Kind: node.LinkDown, Port: port, Until: units.Never}}
		}
		if !reflect.DeepEqual(spec.Faults, want) || !slices.Equal(spec.Capture, capturePorts[spec.Name]) {
			t.Errorf("%s has the faults %+v and captures %v", spec.Name, spec.Faults, spec.Capture)
		}
	}
}

func TestFlowsDependOnTheSeedAndNotTheScheme(t *testing.T) {
	flows := func(scheme string, seed uint64) any {
		l, err := Load("permutation", Overrides{Schemes: []string{scheme}, Seed: &seed})
		if err != nil {
			t.Fatal(err)
		}
		return mustPlan(t, l, scheme).Flows
	}
	if !reflect.DeepEqual(flows("ecmp", 1), flows("roce", 1)) || reflect.DeepEqual(flows("roce", 1), flows("roce", 2)) {
		t.Error("the flows must change with the seed alone")
	}
}

// checkRepeats holds the resolved lab to giving the same plans, and itself.
func checkRepeats(t *testing.T, l *Lab) *Lab {
	t.Helper()
	dir := t.TempDir()
	if err := l.WriteResolved(dir); err != nil {
		t.Fatal(err)
	}
	again, err := Load(filepath.Join(dir, "lab.yaml"), Overrides{})
	if err != nil {
		t.Fatalf("%v\n%s", err, l.ResolvedYAML())
	}
	if first, second := string(l.ResolvedYAML()), string(again.ResolvedYAML()); first != second {
		t.Errorf("the lab resolves to\n%s\nand that to\n%s", first, second)
	}
	for _, s := range l.Schemes {
		if !reflect.DeepEqual(mustPlan(t, l, s.Name), mustPlan(t, again, s.Name)) {
			t.Errorf("%s has another plan in\n%s", s.Name, l.ResolvedYAML())
		}
	}
	return again
}

func TestResolvedLabRepeatsTheRun(t *testing.T) {
	checkRepeats(t, mustLoad(t, layered+`name: '<b>"Ünï": #1</b>'`, Overrides{}))
	selected := mustLoad(t, layered, Overrides{Schemes: []string{"restored", "roce-pfc", "gse"}, Seed: new(uint64(7)), Set: []string{"traffic.one.size=4097"}})
	if again := checkRepeats(t, selected); len(again.Expectations) != 1 || again.Seed != 7 {
		t.Errorf("seed %d, expectations %v", again.Seed, again.Expectations)
	}
}

func TestResolvedLabHasEverySettingAndTakesChanges(t *testing.T) {
	resolved := string(mustLoad(t, small, Overrides{}).ResolvedYAML())
	for _, want := range []string{"format: 1\n", "ack_timeout: auto", "latency: 0ns", "load_balancing: ecmp", "uplink:", "priority: 3", "stop: 1s"} {
		if !strings.Contains(resolved, want) {
			t.Errorf("%q is not in\n%s", want, resolved)
		}
	}
	for _, s := range mustLoad(t, resolved, Overrides{Set: []string{"switch.buffer=5MB"}}).Schemes {
		if s.Settings.Switch.Buffer != 5*units.MB {
			t.Errorf("%s keeps a buffer of %s", s.Name, s.Settings.Switch.Buffer)
		}
	}
}

func TestInputsAreRelativeToTheLabAndCopied(t *testing.T) {
	dir := t.TempDir()
	writeFile(t, filepath.Join(dir, "a", "lab.yaml"), "1000 0\n2000 100\n")
	writeFile(t, filepath.Join(dir, "b", "lab.yaml"), "50000 0\n60000 100\n")
	l, err := Load(writeFile(t, filepath.Join(dir, "x.yaml"), small+
		"  - {pattern: poisson, sizes: a/lab.yaml, load: 10%, for: 100us}\n"+
		"  - {pattern: poisson, sizes: b\\lab.yaml, load: 10%, for: 100us}\n"), Overrides{})
	if err != nil {
		t.Fatal(err)
	}
	if err := os.RemoveAll(dir); err != nil {
		t.Fatal(err)
	}
	if again := checkRepeats(t, l); len(again.inputs) != 2 {
		t.Errorf("%d inputs were copied", len(again.inputs))
	}
}

// expectedWarnings has words from the warning that a built-in lab rightly gets under some preset.
var expectedWarnings = map[string]string{
	"priorities":      "flow control leaves out",
	"fc-classes":      "flow control leaves out",
	"four-tier":       "hpcc.hops",
	"two-sites":       "from h0 to h8",
	"medley":          "the answer to a READ gets none",
	"scheduled":       "the answer to a READ gets none",
	"message-credits": "whose receivers always have a buffer",
}

func TestBuiltInLabs(t *testing.T) {
	largest := map[string]int{"large-permutation": 10_240, "large-allreduce": 10_240, "llama-405b": 16_384}
	for _, builtIn := range labs.List() {
		t.Run(builtIn.Name, func(t *testing.T) {
			if hosts := largest[builtIn.Name]; hosts > 0 {
				l, err := Load(builtIn.Name, Overrides{})
				if err != nil || l.Name != builtIn.Name || l.Warnings != nil || l.graph.Hosts != hosts || !strings.HasPrefix(l.Description, "Large") {
					t.Errorf("%v; want a sound lab of %d hosts that says that it is large", err, hosts)
				}
				return
			}
			schemes := slices.Clone(presetNames())
			if slices.Contains([]string{"medley", "message-credits", "overtake", "scheduled"}, builtIn.Name) { // they do more than WRITE
				schemes = slices.DeleteFunc(schemes, func(name string) bool { return name == "mrc" })
			}
			l, err := Load(builtIn.Name, Overrides{Schemes: schemes})
			if err != nil {
				t.Fatal(err)
			}
			if expected, warns := expectedWarnings[builtIn.Name]; warns {
				l.Warnings = slices.DeleteFunc(l.Warnings, func(w string) bool { return strings.Contains(w, expected) })
			}
			if l.Name != builtIn.Name || builtIn.Description == "" || len(l.Warnings) > 0 || len(l.Schemes) != len(schemes) {
				t.Errorf("name %q, description %q, warnings %v, schemes %v", l.Name, builtIn.Description, l.Warnings, namesOf(l.Schemes))
			}
			if text, _ := labs.FS.ReadFile(builtIn.Name + ".yaml"); text[0] != '#' {
				t.Error("it does not open with a comment on what it shows")
			}
			checkRepeats(t, l)
		})
	}
}

func TestAFileHidesABuiltInLabAndAFolderDoesNot(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFile(t, "incast", small+"name: mine")
	writeFile(t, "demo/lab.yaml", small)
	for name, want := range map[string]string{"incast": "mine", "demo": "demo"} {
		if l, err := Load(name, Overrides{}); err != nil || l.Name != want {
			t.Errorf("%s: %v; want the lab %s", name, err, want)
		}
	}
	for name, want := range map[string]string{"./demo": "demo/lab.yaml", "websarch": `"websearch"`, "unheard-of.yaml": " demo, "} {
		if _, err := Load(name, Overrides{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v; want %q", name, err, want)
		}
	}
}

func FuzzLoad(f *testing.F) {
	f.Add(layered, "traffic.one.size=2MB")
	f.Add(small+"faults: [{kind: link-down, link: h0-leaf0, for: 1us}]", "topology={fat_tree: 4}")
	f.Fuzz(func(t *testing.T, text, assignment string) {
		// A slash could name a file outside the empty folder.
		if strings.ContainsAny(text+assignment, `/\`) {
			return
		}
		src := &source{name: filepath.Join(t.TempDir(), "x.yaml"), data: []byte(text)}
		if l, err := load(src, Overrides{Set: []string{assignment}}); err == nil {
			checkRepeats(t, l)
		}
	})
}
