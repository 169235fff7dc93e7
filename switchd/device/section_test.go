package device

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"gselab/switchd/units"
)

type toySettings struct {
	Gain  float64            `yaml:"gain" min:"0.5" max:"2" help:"Gain."`
	Wait  units.Time         `yaml:"wait" min:"1us" max:"1s" auto:"true" help:"Wait."`
	Mode  string             `yaml:"mode" oneof:"slow fast" help:"Mode."`
	Steps []int              `yaml:"steps" min:"0" max:"9" help:"Steps."`
	Turns []ArbitrationEntry `yaml:"turns" help:"Turns."`
}

func toyDefaults() toySettings { return toySettings{Gain: 1, Mode: "slow", Steps: []int{1, 2}} }

var (
	toy = NewSection("toy", toyDefaults())
	// Two mechanisms share a released section.
	lanes   = NewSection("credits", CreditSettings{Lanes: []int{0, 1}, Block: 64})
	bypass  = NewSection("credits", CreditSettings{Block: 64, Bypass: 3})
	credits = CreditSettings{Lanes: []int{0, 1}, Block: 64, Bypass: 3}
)

func wantEqual[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func TestAChangeToACopyStaysInTheCopy(t *testing.T) {
	var original Settings
	wantEqual(t, "never set", toy.Of(&original), toyDefaults())
	SectionDefaults(&original)

	changed, v := original, toySettings{Gain: 2, Mode: "fast", Steps: []int{7}}
	toy.Set(&changed, v)
	v.Steps[0] = 8
	wantEqual(t, "the original", toy.Of(&original), toyDefaults())
	wantEqual(t, "the copy", toy.Of(&changed), toySettings{Gain: 2, Mode: "fast", Steps: []int{7}})
	wantEqual(t, "the key", toy.Key(), "toy")
}

func TestAReleasedSectionIsItsFieldWithEveryonesDefaults(t *testing.T) {
	s := Settings{Credits: CreditSettings{Frames: 5}}
	SectionDefaults(&s)
	want := credits
	want.Frames = 5
	wantEqual(t, "the field", s.Credits, want)
	wantEqual(t, "as one reads it", lanes.Of(&s), want)
	bypass.Set(&s, CreditSettings{Bypass: 9})
	wantEqual(t, "as the other set it", s.Credits, CreditSettings{Bypass: 9})
	wantEqual(t, "the added keys", s.Added.Keys(), []string{"toy"})
}

func TestDefaultsComeWithListsOfTheirOwn(t *testing.T) {
	var first, second Settings
	SectionDefaults(&first)
	first.Credits.Lanes[0], toy.Of(&first).Steps[0] = 7, 7
	SectionDefaults(&second)
	wantEqual(t, "released", second.Credits, credits)
	wantEqual(t, "added", toy.Of(&second), toyDefaults())
}

func TestReadingASectionAllocatesNothing(t *testing.T) {
	set, unset := new(Settings), new(Settings)
	SectionDefaults(set)
	read := func() { _, _, _ = toy.Of(set), toy.Of(unset), lanes.Of(set) }
	wantEqual(t, "allocations", testing.AllocsPerRun(10, read), 0)
}

// declared returns a struct with one field, X.
func declared(value any, tag string) reflect.Value {
	field := reflect.StructField{Name: "X", Type: reflect.TypeOf(value), Tag: reflect.StructTag(tag)}
	v := reflect.New(reflect.StructOf([]reflect.StructField{field})).Elem()
	v.Field(0).Set(reflect.ValueOf(value))
	return v
}

func wantRefusal(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "; ") {
		t.Errorf("got %v, want %q and a remedy", err, want)
	}
}

func TestMistakesInASectionAreRefused(t *testing.T) {
	const x = `yaml:"x" help:"X." `
	type hidden struct{ x int }
	type twice struct {
		A int `yaml:"x" help:"A."`
		B int `yaml:"x" help:"B."`
	}
	good := declared(1, x)
	for _, c := range []struct {
		key      string
		defaults reflect.Value
		want     string
	}{
		{"toy", good, "toy is taken"},
		{"nic", good, "taken by device.Settings.NIC"},
		{"marking", good, "taken by device.Settings.Marking"},
		{"", good, "not a plain name"},
		{"My-Toy", good, "not a plain name"},
		{"a.b", good, "not a plain name"},
		{"2x", good, "not a plain name"},
		{"new", reflect.ValueOf(3), "not a struct"},
		{"new", reflect.ValueOf(struct{}{}), "not a struct with fields"},
		{"new", reflect.ValueOf(hidden{x: 1}), "not exported"},
		{"new", reflect.ValueOf(twice{}), "field B: the name x is taken"},
		{"new", declared(1, `help:"X."`), "no yaml tag"},
		{"new", declared(1, `yaml:"x"`), "no help tag"},
		{"new", declared(1, `yaml:"x,omitempty" help:"X."`), "not a plain name"},
		{"new", declared(time.Second, x), "cannot hold a time.Duration"},
		{"new", declared(map[int]int{}, x), "cannot hold a map"},
		{"new", declared([][]int{}, x), "cannot hold a []int"},
		{"new", declared([]toySettings{}, x), "field Steps: a lab file cannot hold"},
		{"new", declared([]int{}, x+`auto:"true"`), "a list cannot be auto"},
		{"new", declared("a", x), "has choices"},
		{"new", declared(true, x+`min:"0"`), "only a number"},
		{"new", declared(1, x+`auto:"yes"`), `auto tag is "yes"`},
		{"new", declared(1, x+`max:"1.5"`), "its max is no int"},
		{"new", declared(1.0, x+`max:"inf"`), "not finite"},
		{"new", declared(units.Second, x+`min:"1KB"`), "its min is no units.Time"},
		{"new", declared("c", x+`oneof:"a b"`), `"c" is not among its choices`},
		{"new", declared(0, x+`min:"1"`), "default 0 is outside"},
		{"new", declared(units.Second, x+`max:"1ms"`), "default 1s is outside"},
		{"new", declared([]int{1, 3}, x+`max:"2"`), "default 3 is outside"},
		{"new", declared([]ArbitrationEntry{{Priority: 8}}, x), "default 8 is outside"},
		{"credits", reflect.ValueOf(CreditSettings{Block: 32}), "block has the default 64"},
		{"st", reflect.ValueOf(STSettings{Block: 1}), "block: its default"},
	} {
		_, err := registerSection(c.key, c.defaults)
		wantRefusal(t, err, c.want)
	}
	wantEqual(t, "the added keys", AddedSettings{}.Keys(), []string{"toy"})
}

func TestAMistakePanicsWithItsKey(t *testing.T) {
	for want, register := range map[string]func(){
		`the section of settings "toy": `: func() { NewSection("toy", toyDefaults()) },
		`the group of counters "toy": `:   func() { NewCounterGroup[toyCounters]("toy") },
	} {
		func() {
			defer func() { wantRefusal(t, fmt.Errorf("%v", recover()), want) }()
			register()
		}()
	}
}
