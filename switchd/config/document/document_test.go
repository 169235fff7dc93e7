package document

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"gselab/switchd/units"
)

type part struct {
	Name  string     `yaml:"name,short"`
	Delay units.Time `yaml:"delay" min:"1ns" max:"1s"`
}

type sample struct {
	Title    string   `yaml:"title"`
	Mode     string   `yaml:"mode" oneof:"fast go-slow"`
	Count    int      `yaml:"max_count" min:"0" max:"100"`
	Seed     uint64   `yaml:"seed"`
	Gain     float64  `yaml:"gain"`
	On       bool     `yaml:"enabled"`
	Priority *int     `yaml:"priority"`
	Hosts    wordList `yaml:"hosts"`
	Main     part     `yaml:"main"`
	Parts    []part   `yaml:"parts"`
	Levels   []int    `yaml:"levels" max:"7"`
}

func read(text string, assignments ...string) (s sample, err error) {
	root, err := Parse("f.yaml", []byte(text))
	if err != nil {
		return s, err
	}
	for _, assignment := range assignments {
		root.Set(assignment)
	}
	root.Decode(&s)
	return s, root.Err()
}

const clean = `title: Café
mode: go-slow
max_count: 10
seed: 18446744073709551615
enabled: true
priority: 0
hosts: h1,h3
main:
  delay: 1µs
parts:
  - a
  - name: b
    delay: 1us
`

var cleanValue = sample{
	Title: "Café", Mode: "go-slow", Count: 10, Seed: 1<<64 - 1, On: true, Priority: new(0), Hosts: "h1,h3",
	Main: part{Delay: units.Microsecond}, Parts: []part{{Name: "a"}, {"b", units.Microsecond}},
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	encoded := func(e encoding.Encoding) string {
		text, err := e.NewEncoder().String(clean)
		if err != nil {
			t.Fatal(err)
		}
		return text
	}
	swap := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	for name, text := range map[string]string{
		"clean":            clean,
		"BOM":              "\ufeff" + clean,
		"CRLF":             swap("\n", "\r\n"),
		"CR":               swap("\n", "\r"),
		"UTF-16":           encoded(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)),
		"UTF-16BE":         encoded(unicode.UTF16(unicode.BigEndian, unicode.UseBOM)),
		"UTF-16, no mark":  encoded(unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)),
		"Windows-1252":     encoded(charmap.Windows1252),
		"tabs":             swap("  ", "\t"),
		"no-break spaces":  swap(" ", "\u00a0"),
		"blank lines":      swap("\n", " \n\t\n"),
		"letter case":      swap("mode: go-slow", "MODE: Go_Slow", "max_count", "Max-Count", "true", "Yes"),
		"numbers":          swap("10", "010", "priority: 0", "priority: '0.0'"),
		"document markers": "---\n" + clean + "---\n",
		"Markdown fence":   "```yaml\n" + clean + "```\n",
		"list of hosts":    swap("h1,h3", "[h1, h3]"),
		"merge":            swap("main:", "main: &m", "    delay: 1us", "    <<: *m"),
	} {
		if got, err := read(text); err != nil || !reflect.DeepEqual(got, cleanValue) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func aliasBomb() string {
	text := "a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 12; i++ {
		text += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d,", i-1), 9))
	}
	return text
}

func TestEachMistakeGetsOneMessage(t *testing.T) {
	for _, c := range [][2]string{
		{"title: x\nmain: {dealy: 1us}", `f.yaml:2: main.dealy: unknown key "dealy"; did you mean "delay"?`},
		{"colour: red", "use one of title, mode"},
		{"delay: 1us", "move it to main.delay"},
		{"main: {delay:1us}", "space after the colon"},
		{"{hosts: h1,h3}", "put that value in quotes"},
		{"mode: fsat", `did you mean "fast"?`},
		{"seed: 1\n\nSeed: 2", "f.yaml:3: Seed: the key is given twice, first at f.yaml:1"},
		{"seed: -1", "use 0 to 18446744073709551615"},
		{"seed:", "value is missing"},
		{"max_count: 101", "at most 100"},
		{"max_count: 1.5", "whole number"},
		{"max_count: 1e30", "out of range"},
		{"gain: nan", "not a number"},
		{"enabled: maybe", "neither true nor false"},
		{"levels: [1, 8]", "levels.1: 8 is too large"},
		{"levels: 1", "must be a list"},
		{"main: [1]", "must hold keys"},
		{"title: {a: b}", "single value"},
		{"parts:\n- {name: b, delay: 0}", "f.yaml:2: parts.b.delay: 0ns is too small; use at least 1ns"},
		{"parts:\n- a\n-", "f.yaml:3: parts.1: the entry is empty"},
		{"", "no keys"},
		{"title: x\nmain: a: b", "f.yaml:2: not valid YAML"},
		{"title: x\nparts:\n  - name: a\n    delay: 1us\n  - name: b\n   delay: 1us\nseed: 1", "f.yaml:6: not valid YAML"},
		{"title: x\nparts:\n  - {name: a}\n  - {name: b\nseed: 1", "f.yaml:4: not valid YAML"},
		{"title: x\nmain: *m", "f.yaml:2: not valid YAML: unknown anchor"},
		{"title: x\n---\ntitle: y", "f.yaml:2: a second YAML document"},
		{"main:\n  name: a\n\tdelay: 1us", "f.yaml:3: this line is indented with a tab"},
		{"title: x\n\x01", "f.yaml:2: the control character"},
		{"main: &m {name: *m}", "more than 32 deep"},
		{"main: " + strings.Repeat("[", 40) + strings.Repeat("]", 40), "more than 32 deep"},
		{"main: " + strings.Repeat("[", 100_000), "at most 32 deep"},
		{aliasBomb(), "aliases expanded"},
		{"a: &a " + strings.Repeat("x", 1<<20) + "\nb: [" + strings.Repeat("*a,", 20) + "]", "aliases expanded"},
		{strings.Repeat("#", int(MaxSize)+1), "larger than 2MiB"},
	} {
		if _, err := read(c[0]); err == nil || !strings.Contains(err.Error(), c[1]) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%.60q gives %v; want only %q", c[0], err, c[1])
		}
	}
}

func TestEndlessProblemsAreCutShort(t *testing.T) {
	_, err := read("levels: [" + strings.Repeat("8,", 50_000) + "]")
	if lines := strings.Split(err.Error(), "\n"); len(lines) != mostProblems+1 || !strings.Contains(lines[mostProblems], "more than") {
		t.Errorf("got %d lines, the last %q", len(lines), lines[len(lines)-1])
	}
}

func TestSet(t *testing.T) {
	for assignment, change := range map[string]func(*sample){
		"gain=0.5":               func(s *sample) { s.Gain = 0.5 },
		"Max-Count=3":            func(s *sample) { s.Count = 3 },
		"title=a=b":              func(s *sample) { s.Title = "a=b" },
		"main={name: m}":         func(s *sample) { s.Main = part{Name: "m"} },
		"parts.a.delay=2ns":      func(s *sample) { s.Parts[0].Delay = 2000 },
		"parts.1.delay=2ns":      func(s *sample) { s.Parts[1].Delay = 2000 },
		"parts[1].delay=2ns":     func(s *sample) { s.Parts[1].Delay = 2000 },
		"parts.2=c":              func(s *sample) { s.Parts = append(s.Parts, part{Name: "c"}) },
		"parts.a=":               func(s *sample) { s.Parts = s.Parts[1:] },
		"parts=[]":               func(s *sample) { s.Parts = nil },
		"levels.0=4":             func(s *sample) { s.Levels = []int{4} },
		"priority=":              func(s *sample) { s.Priority = nil },
		"hosts=h4,h5":            func(s *sample) { s.Hosts = "h4,h5" },
		"parts.b={name: 'x: y'}": func(s *sample) { s.Parts[1] = part{Name: "x: y"} },
	} {
		want, _ := read(clean)
		change(&want)
		if got, err := read(clean, assignment); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", assignment, got, err)
		}
	}
	for assignment, want := range map[string]string{
		"gain": "KEY=VALUE", "gian=1": `did you mean "gain"`, "gian=": "not there to remove", "main.delay=5": "5us", "parts.bb.delay=1us": `did you mean "b"`,
		"parts.3=c": "use 2 to add one", "title.x=1": "single value", "parts=[": "not valid YAML",
	} {
		if _, err := read(clean, assignment); err == nil || !strings.HasPrefix(err.Error(), "--set "+assignment+": ") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v; want %q", assignment, err, want)
		}
	}
}

func TestProblemsWithinAValueOfSetNameTheirEntry(t *testing.T) {
	_, err := read(clean, "parts=[{name: first, delay: 1ns}, {name: Second, delay: 5}, {delay: 5}, {dealy: 1ns}]", "gain="+strings.Repeat("x", 50))
	lines := strings.Split(err.Error(), "\n")
	for _, want := range []string{"--set parts.Second.delay: ", "--set parts.2.delay: ", "--set parts.3.dealy: ", "--set gain: "} {
		if !slices.ContainsFunc(lines, func(line string) bool { return strings.HasPrefix(line, want) }) {
			t.Errorf("no line begins with %q in:\n%v", want, err)
		}
	}
}

func TestALongListIsWrittenAsAShortOneIs(t *testing.T) {
	long, _ := read(clean)
	for i := range 2*entriesAtOnce + 1 {
		long.Parts = append(long.Parts, part{Name: strings.Repeat("a b\n", i%30)})
	}
	if root := encode(reflect.ValueOf(long), reflect.Value{}); string(emitInParts(root)) != string(emit(root)) {
		t.Errorf("in parts it is\n%s", emitInParts(root))
	}
}

func TestSetChangesOneUseOfAnAlias(t *testing.T) {
	got, err := read("main: &m {name: a, delay: 1ns}\nparts: [*m]", "parts.a.delay=2ns")
	if err != nil || got.Main.Delay != 1000 || got.Parts[0].Delay != 2000 {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestDecodeLeavesSharedValuesAlone(t *testing.T) {
	preset := sample{Priority: new(1), Levels: []int{1}}
	root, err := Parse("f.yaml", []byte("priority: 2\nlevels: [2]"))
	if err != nil {
		t.Fatal(err)
	}
	changed := preset
	root.Decode(&changed)
	if *preset.Priority != 1 || preset.Levels[0] != 1 || *changed.Priority != 2 || changed.Levels[0] != 2 {
		t.Errorf("preset %+v, changed %+v", preset, changed)
	}
}

func checkRoundTrip(t rapid.TB, s sample) {
	text := Encode(s)
	if back, err := read(string(text)); err != nil || !reflect.DeepEqual(back, s) {
		t.Fatalf("%+v is written\n%s\nand read as %+v, %v", s, text, back, err)
	}
}

func TestEncodeReadsBack(t *testing.T) {
	awkward := rapid.SampledFrom([]string{"null", "~", "1", "a: b", "- a", "#a", "a\n\tb", "<<", "*a", "a\u00a0b", "a\ufeffb", "a\u2028 b"})
	rapid.Check(t, func(t *rapid.T) {
		checkRoundTrip(t, sample{
			Title: strings.TrimSpace(rapid.OneOf(rapid.String(), awkward).Draw(t, "title")),
			Seed:  rapid.Uint64().Draw(t, "seed"), Gain: rapid.Float64().Draw(t, "gain"), On: rapid.Bool().Draw(t, "on"),
			Priority: rapid.Ptr(rapid.Int(), true).Draw(t, "priority"),
			Parts:    []part{{Delay: units.Time(rapid.Int64Range(1000, 1e12).Draw(t, "delay"))}},
		})
	})
}

func TestEncodeQuotesWhatYAML11TakesForABoolean(t *testing.T) {
	if got := string(Encode(sample{Title: "off"})); !strings.Contains(got, `title: "off"`) {
		t.Errorf("encoded as %s", got)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(clean, "parts.a.delay=2ns")
	f.Add("main: &m {name: a}\nparts: [{<<: [*m], delay: 1us}]", "levels=[1]")
	f.Fuzz(func(t *testing.T, text, assignment string) {
		if s, err := read(text, assignment); err == nil {
			checkRoundTrip(t, s)
		}
	})
}

// wordList reads itself from text, as a lab's list of hosts does.
type wordList string

func (w *wordList) UnmarshalText(text []byte) error {
	*w = wordList(strings.Join(strings.Fields(strings.ReplaceAll(string(text), ",", " ")), ","))
	return nil
}

func (w wordList) MarshalText() ([]byte, error) { return []byte(w), nil }
