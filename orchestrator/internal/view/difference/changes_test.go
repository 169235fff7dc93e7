package difference

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"gselab/orchestrator/internal/spec/lab"
	"gselab/orchestrator/internal/tools/testkit"
	"gselab/switchd/config/document"
)

const releasedRun = "../../tools/guards/released/testdata/recorded/run"

type failer interface {
	Helper()
	Fatal(...any)
}

func resolvedDemo(t failer, sets ...string) []byte {
	t.Helper()
	l, err := lab.Load("demo", lab.Overrides{Set: sets})
	if err != nil {
		t.Fatal(err)
	}
	return l.CommentedYAML()
}

func changesOf(t failer, before, after []byte) []Change {
	t.Helper()
	changes, err := Changes(before, after)
	if err != nil {
		t.Fatal(err)
	}
	return changes
}

func TestOneEditReadsAsOneChange(t *testing.T) {
	const (
		down  = "{kind: link-down, link: leaf0-spine1, at: 0}"
		own   = "{at: 200us, kind: link-down, link: leaf1-spine1, for: 300us}"
		eager = "schemes.2={name: eager, base: roce, ecn: {kmin: 10KB}}"
	)
	for _, c := range []struct{ both, edit, want string }{
		{"", "seed=1", "nothing changed"},
		{"", "ecn.kmin=50KB", "ecn.kmin 400KB → 50KB"},
		{eager, "ecn.kmin=50KB", "ecn.kmin 400KB → 50KB"},
		{"schemes.2=roce-dcqcn-paper", "ecn.kmin=50KB", "ecn.kmin 400KB → 50KB"},
		{"", "schemes.gse.switch.buffer=1MiB", "schemes.gse.switch.buffer 3MiB → 1MiB"},
		{"", "schemes.roce.flow_control=none", "schemes.roce.flow_control pfc → none"},
		{eager, "schemes.eager.base=roce-multiqp", "schemes.eager.base roce → roce-multiqp"},
		{eager, "schemes.eager.name=keen", "schemes.eager.name eager → keen"},
		{"", "pfc.watchdog=drop", "pfc.watchdog off → drop"},
		{"", "pfc.priorities=[3, 4]", "pfc.priorities [3] → [3, 4]"},
		{"", "nic.ack_timeout=auto", "nic.ack_timeout 1ms → auto"},
		{"", "topology.link.rate=50G", "topology.link.rate 100Gbps → 50Gbps"},
		{"", "topology.uplink.rate=50G", "topology.uplink.rate 100Gbps → 50Gbps"},
		{"", "topology.oversubscription=2", "set topology.oversubscription to 2:1"},
		{"", "topology.overrides=[{link: leaf0-spine0, rate: 25G}]", "added override leaf0-spine0"},
		{"", "faults=[" + down + ", " + own + "]", "added fault link-down leaf0-spine1 at 0s"},
		{"faults.1=" + down, "faults.0=", "removed fault link-down leaf1-spine1 at 200us"},
		{"", "faults.0.link=leaf2-spine0", "faults.0.link leaf1-spine1 → leaf2-spine0"},
		{"", "faults.0.for=", "removed faults.0.for"},
		{"", "traffic.victim=", "removed traffic victim"},
		{"", "traffic.victim.name=prey", "traffic.victim.name victim → prey"},
		{"", "traffic.cross.size=1MB", "traffic.cross.size 4MB → 1MB"},
		{"", "schemes=[roce-multiqp, gse, roce]", "added scheme roce-multiqp"},
		{"", "schemes=[roce]", "removed scheme gse"},
		{"", "schemes=[roce, gse]", "reordered schemes"},
		{"schemes=[gse]", "schemes=[roce-multiqp]", "added scheme roce-multiqp, and 1 more"},
		{"", "expect.0=", "removed expectation gse.flows_completed == 8"},
		{"", "topology={leaves: 5, spines: 4, hosts_per_leaf: 3}", "topology.leaves 4 → 5, and 2 more"},
		{"", `description="a\nb"`, `description An incast, a victim flow, cross-leaf traffic an… → "a\nb"`},
	} {
		both := slices.DeleteFunc([]string{c.both}, func(set string) bool { return set == "" })
		changes := changesOf(t, resolvedDemo(t, both...), resolvedDemo(t, append(both, c.edit)...))
		if got := Line(changes); got != c.want {
			t.Errorf("--set %s reads %q, want %q; the changes are %q", c.edit, got, c.want, changes)
		}
	}
}

func TestAnAddedSchemeHasOnlyWhatIsItsOwn(t *testing.T) {
	const entry = "{name: eager, base: roce, flow_control: none, ecn: {kmin: 10KB}}"
	got := changesOf(t, resolvedDemo(t), resolvedDemo(t, "schemes.2="+entry))
	if want := []Change{{Key: "schemes.eager", After: entry}}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAReleasedLabEqualsItselfResolvedToday(t *testing.T) {
	stored, err := os.ReadFile(releasedRun + "/lab.yaml")
	testkit.Must(t, err)
	today, err := lab.Load(releasedRun+"/lab.yaml", lab.Overrides{})
	testkit.Must(t, err)
	if changes := changesOf(t, stored, today.ResolvedYAML()); len(changes) > 0 {
		t.Errorf("the changes are %q", changes)
	}
}

func TestChangesNamesTheLabThatItCannotRead(t *testing.T) {
	if _, err := Changes(resolvedDemo(t), []byte("a: [")); err == nil || !strings.Contains(err.Error(), "the second lab") {
		t.Errorf("the error is %v", err)
	}
}

func drawEdits(t *rapid.T, label string) (sets []string) {
	for _, choices := range [][]string{
		{"seed=2", "stop=10ms"},
		{"topology.spines=3", "topology.spines=4", "topology.hosts_per_leaf=3"},
		{"topology.link.rate=400G", "topology.link.delay=2us"},
		{"topology.overrides=[{node: spine0, rate: 25G}]", "topology.overrides=[{node: spine1, delay: 3us}, {node: spine0, rate: 50G}]"},
		{"ecn.kmin=50KB", "ecn.kmin=100KB", "switch.buffer=8MiB", "queues.strict=[7]"},
		{"schemes.roce.dcqcn.cnp_gap=0us", "schemes.gse.dcqcn.cnp_gap=8us", "schemes.gse.loss_recovery=selective-repeat"},
		{"schemes.2=roce-multiqp", "schemes.2={name: mine, base: roce-spray, nic: {payload: 1KiB}}"},
		{"traffic.burst=", "traffic.victim.size=2MB", "traffic.cross.at=5us"},
		{"faults.1={kind: link-down, link: leaf0-spine0, at: 10us}", "faults.0.for=", "faults.0.at=1us", "faults.0.link=leaf3-spine0"},
		{"faults.0="},
	} {
		if rapid.Bool().Draw(t, label) {
			sets = append(sets, rapid.SampledFrom(choices).Draw(t, label))
		}
	}
	return sets
}

func TestChangesAsSetsMakeTheSecondLabOfTheFirst(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		sets := drawEdits(t, "first")
		before, after := resolvedDemo(t, sets...), resolvedDemo(t, drawEdits(t, "second")...)
		if changes := changesOf(t, before, before); len(changes) > 0 {
			t.Fatalf("a lab differs from itself by %q", changes)
		}
		for _, c := range changesOf(t, before, after) {
			key := c.Key
			// --set adds an entry by the index after the last. Where it stood in the list is not compared.
			if list, _ := c.list(); c.Before == "" && (list == "traffic" || list == "schemes") {
				key = fmt.Sprint(list, ".", len(parseLab(t, resolvedDemo(t, sets...)).Child(list).Items()))
			}
			sets = append(sets, key+"="+c.After)
		}
		left := slices.DeleteFunc(changesOf(t, resolvedDemo(t, sets...), after), func(c Change) bool { return entryNouns[c.Key] != "" })
		if len(left) > 0 {
			t.Fatalf("after %q, these changes are left: %q", sets, left)
		}
		if got, want := sortedLines(resolvedDemo(t, sets...)), sortedLines(after); !slices.Equal(got, want) {
			t.Fatalf("after %q the lab is\n%s\nwant\n%s", sets, resolvedDemo(t, sets...), after)
		}
	})
}

func sortedLines(text []byte) []string { return slices.Sorted(strings.Lines(string(text))) }

func parseLab(t failer, text []byte) *document.Node {
	root, err := document.Parse("lab", text)
	if err != nil {
		t.Fatal(err)
	}
	return root
}

func BenchmarkChanges(b *testing.B) {
	before, after := resolvedDemo(b), resolvedDemo(b, "ecn.kmin=50KB")
	b.ReportAllocs()
	for b.Loop() {
		changesOf(b, before, after)
	}
}
