package document

import (
	"reflect"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

const commented = `# The head.
name: one # its name
topology:
  leaves: 4
  link: {rate: 100Gbps, delay: 1us}

# About the buffer.
switch: {buffer: 3MiB}

traffic:
  - {name: a, from: "h0,h1"}
  - {name: b, size: 1MB}
`

func TestAnEditChangesItsOwnLineAndKeepsTheRest(t *testing.T) {
	for _, c := range []struct{ path, value, old, fresh string }{
		{"name", `"two"`, "name: one", "name: two"},
		{"name", `"null"`, "name: one", `name: "null"`},
		{"name", `"a: b # c"`, "name: one", `name: 'a: b # c'`},
		{"Topology.LINK.rate", `"400Gbps"`, "100Gbps", "400Gbps"},
		{"topology.spines", `"2"`, "1us}\n", "1us}\n  spines: 2\n"},
		{"topology.leaves", "", "  leaves: 4\n", ""},
		{"ecn.kmin", "5KB", "1MB}\n", "1MB}\necn: {kmin: 5KB}\n"},
		{"ecn.kmin", "", "", ""},
		{"traffic.1.to", `"h2,h3"`, "1MB}", "1MB, to: 'h2,h3'}"},
		{"traffic.2", `{"name": "c"}`, "1MB}\n", "1MB}\n  - {name: c}\n"},
		{"traffic.0", "", "  - {name: a, from: \"h0,h1\"}\n", ""},
		{"faults.0", `{"at": "0s"}`, "1MB}\n", "1MB}\nfaults:\n  - {at: 0s}\n"},
		{"faults.+", `{"at": "0s"}`, "1MB}\n", "1MB}\nfaults:\n  - {at: 0s}\n"},
		{"traffic.+", "c", "1MB}\n", "1MB}\n  - c\n"},
		{"switch.buffer", "", "switch: {buffer: 3MiB}\n\n", ""},
	} {
		want := strings.Replace(commented, c.old, c.fresh, 1)
		for _, saved := range []string{commented, "\ufeff" + strings.ReplaceAll(commented, "\n", "\r\n")} {
			if got, err := Apply("lab.yaml", []byte(saved), []Edit{{c.path, c.value}}); err != nil || string(got) != want {
				t.Errorf("%s=%s gives %v:\n%s", c.path, c.value, err, got)
			}
		}
	}
}

func TestARemovedKeyLeavesTheCommentsAroundIt(t *testing.T) {
	const text = "a: 1\necn:\n  # kmin: 5KB\n  kmin: 9KB\n  # kmax: 1MB\nlist:\n  # first\n  - x\n  # second\n  - y\n# last\nz: 1\n"
	for _, paths := range []string{"ecn.kmin", "list.0", "list.1", "list.0 list.0", "z", "z list ecn"} {
		var edits []Edit
		for path := range strings.FieldsSeq(paths) {
			edits = append(edits, Edit{Path: path})
		}
		if got, err := Apply("lab.yaml", []byte(text), edits); err != nil || strings.Count(string(got), "#") != 5 {
			t.Errorf("without %s, got %v:\n%s", paths, err, got)
		}
	}
}

func TestAnEditThatWouldChangeMoreThanItsKeyIsRefused(t *testing.T) {
	const shared = "link: &cable {rate: 1Gbps}\nuplink: *cable\ncore: {<<: *cable}\nseed: 1\nlist: [a]\n"
	for path, want := range map[string]string{
		"link.rate": "shared", "link": "shared", "uplink.rate": "shared", "core.rate": "shared",
		"seed.x": "single value", "list.2": "no entry", "list.a": "no entry", "a..b": "give a path",
	} {
		if _, err := Apply("lab.yaml", []byte(shared), []Edit{{path, "2"}}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", path, err, want)
		}
	}
	got, err := Apply("lab.yaml", []byte(shared), []Edit{{"seed", "2"}})
	if want := strings.Replace(shared, "seed: 1", "seed: 2", 1); err != nil || string(got) != want {
		t.Errorf("beside anchors, got %v:\n%s", err, got)
	}
}

func TestAnEditMeansWhatSetDoes(t *testing.T) {
	paths := []string{"name", "topology.leaves", "topology.link.rate", "topology.uplink.rate", "traffic.0.from", "traffic.2", "a.0.b"}
	rapid.Check(t, func(t *rapid.T) {
		want, _ := Parse("lab.yaml", []byte(commented))
		var edits []Edit
		for range rapid.IntRange(1, 4).Draw(t, "edits") {
			e := Edit{rapid.SampledFrom(paths).Draw(t, "path"), strconv.QuoteToASCII(rapid.String().Draw(t, "value"))}
			edits = append(edits, e)
			want.Set(e.Path + "=" + e.Value)
		}
		text, err := Apply("lab.yaml", []byte(commented), edits)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := Parse("lab.yaml", text); err != nil || !reflect.DeepEqual(got.Tree(), want.Tree()) {
			t.Fatalf("got %v:\n%s\nwant %s", err, text, want.YAML())
		}
	})
}

func FuzzApply(f *testing.F) {
	f.Add(commented, "traffic.1.size", "2MB")
	f.Add("a: &x [1]\nb: *x\nc: |\n  text\n\n  more\n", "d.0", "{e: [1, 2]}")
	f.Add("---\n---\na: 1\n", "a", "")
	f.Fuzz(func(t *testing.T, text, path, value string) {
		edited, err := Apply("lab.yaml", []byte(text), []Edit{{path, value}})
		if err != nil || len(text)+len(path)+len(value) > 200 || strings.Count(path, ".")+strings.Count(value, "[") > maxDepth/2 {
			return
		}
		if _, err := Parse("lab.yaml", edited); err != nil {
			t.Errorf("the edited file cannot be read: %v\n%s", err, edited)
		}
	})
}

func TestAMessageIsLocatedWhereItWasDescribed(t *testing.T) {
	root, err := Parse("my: lab.yaml", []byte(commented+"  - {name: b, Size-Unit: 1}\n"))
	if err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]Located{
		"":                    {2, "", "odd: very"},
		"topology.link.rate":  {5, "topology.link.rate", "odd: very"},
		"traffic.1.size":      {12, "traffic.1.size", "odd: very"},
		"traffic.1.absent":    {12, "traffic.1", "odd: very"},
		"traffic.2.size_unit": {13, "traffic.2.size_unit", "odd: very"},
	} {
		if got := Locate("my: lab.yaml", root, root.At(path).Describe("odd: very")); got != want {
			t.Errorf("%q: got %+v, want %+v", path, got, want)
		}
	}
	if got := Locate("lab.yaml", nil, "the lab needs: more"); got != (Located{Message: "the lab needs: more"}) {
		t.Errorf("a message without a place gives %+v", got)
	}
}
