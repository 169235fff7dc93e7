package device

import (
	"reflect"
	"testing"

	"gselab/switchd/units"
)

type toyCounters struct {
	Marks           int64       `json:"marks" help:"Marks."`
	ByLane          [2]int64    `json:"by_lane" help:"Marks by lane."`
	HeldBytes       units.Bytes `json:"held_bytes" gauge:"true" help:"Held."`
	RecentPeakBytes units.Bytes `json:"recent_peak_held_bytes" gauge:"true" help:"Most held of late."`
	PeakBytes       units.Bytes `json:"peak_held_bytes" gauge:"true" help:"Most ever held."`
}

var (
	toyGroup = NewCounterGroup[toyCounters]("toy")
	tcpGroup = NewCounterGroup[TCPCounters]("tcp")
)

func TestAReleasedGroupIsItsField(t *testing.T) {
	var c Counters
	if again := NewCounterGroup[TCPCounters]("tcp"); tcpGroup.Of(&c) != &c.TCP || again.Of(&c) != &c.TCP {
		t.Error("the group is not the field")
	}
	wantEqual(t, "the added keys", c.Added.Keys(), []string{toyGroup.Key()})
}

func TestASampleSharesNothingAndRestartsTheRecentPeaks(t *testing.T) {
	var live, first, second Counters
	kept := toyGroup.Of(&live)
	*kept = toyCounters{Marks: 1, HeldBytes: 10, RecentPeakBytes: 30}
	SampleCounters(&first, &live)
	kept.Marks++
	SampleCounters(&second, &live)
	wantEqual(t, "first", *toyGroup.Of(&first), toyCounters{Marks: 1, HeldBytes: 10, RecentPeakBytes: 30, PeakBytes: 30})
	wantEqual(t, "second", *toyGroup.Of(&second), toyCounters{Marks: 2, HeldBytes: 10, RecentPeakBytes: 10, PeakBytes: 30})
	wantEqual(t, "allocations", testing.AllocsPerRun(10, func() { SampleCounters(&first, &live) }), 0)

	CopyCounters(&first, new(Counters))
	wantEqual(t, "from a node without the group", first.Added.Find("toy"), nil)
}

func TestMistakesInAGroupAreRefused(t *testing.T) {
	const help = ` help:"X."`
	type alike struct {
		A units.Time `json:"wait" help:"A."`
		B int64      `json:"wait_ns" help:"B."`
	}
	count := func(tag string) reflect.Type { return declared(int64(0), tag).Type() }
	for _, c := range []struct {
		key  string
		t    reflect.Type
		want string
	}{
		{"toy", count(`json:"x"` + help), "toy is taken"},
		{"port", count(`json:"x"` + help), "taken by device.Counters.Ports"},
		{"gse", reflect.TypeFor[TCPCounters](), "taken by device.Counters.GSE"},
		{"New", count(`json:"x"` + help), "not a plain name"},
		{"new", count(help), "no json tag"},
		{"new", count(`json:"x"`), "no help tag"},
		{"new", count(`json:"x" gauge:"yes"` + help), `gauge tag is "yes"`},
		{"new", declared(0, `json:"x"`+help).Type(), "int is no counter"},
		{"new", declared([]int64{}, `json:"x"`+help).Type(), "[]int64 is no counter"},
		{"new", count(`json:"peak_x"` + help), "a peak is a gauge"},
		{"new", count(`json:"recent_peak_x" gauge:"true"` + help), "beside a single gauge X"},
		{"frames", count(`json:"delivered"` + help), "exported as frames_delivered"},
		{"toy_by", count(`json:"lane"` + help), "exported as toy_by_lane"},
		{"new", reflect.TypeFor[alike](), "exported as new_wait_ns"},
	} {
		_, err := registerGroup(c.key, c.t)
		wantRefusal(t, err, c.want)
	}
}
