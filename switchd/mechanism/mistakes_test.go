package mechanism_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"gselab/switchd"
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/fabrictest"
	"gselab/switchd/mechanism"
	"gselab/switchd/units"
)

// mistaken is a scheme whose mechanisms break a rule, and words of what their author must be told.
type mistaken struct {
	told       string
	mechanisms []mechanism.Description
	// late says that it shows only once packets flow.
	late bool
}

func alone(told string, d mechanism.Description) mistaken {
	return mistaken{told: told, mechanisms: []mechanism.Description{d}}
}

func lateAlone(told string, d mechanism.Description) mistaken {
	return mistaken{told: told, mechanisms: []mechanism.Description{d}, late: true}
}

func together(told string, first, second mechanism.Description) mistaken {
	first.Axis, second.Axis = mechanism.LinkRecovery, mechanism.Marking
	return mistaken{told: told, mechanisms: []mechanism.Description{first, second}}
}

func handling(kind frame.Kind) mechanism.Description {
	ignore := func(units.Time, *mechanism.Port, *frame.Frame) {}
	return mechanism.Description{Axis: mechanism.Marking, Link: func(c *mechanism.Chassis) { c.Handle(kind, ignore) }}
}

func extending(length int) mechanism.Description {
	return mechanism.Description{Axis: mechanism.Marking, Fit: func(_ *device.Settings, h *mechanism.Hardware) { h.ExtensionBytes = length }}
}

func controlling(control mechanism.Congestion) mechanism.Description {
	build := func(*mechanism.Chassis) mechanism.Congestion { return control }
	return mechanism.Description{Axis: mechanism.CongestionControl, Congestion: build}
}

func balancing(b mechanism.Balancer) mechanism.Description {
	build := func(*mechanism.Chassis, *mechanism.Routes) mechanism.Balancer { return b }
	return mechanism.Description{Axis: mechanism.LoadBalancing, Balancer: build}
}

type picksAnIndex struct{}

func (picksAnIndex) Pick(units.Time, *frame.Frame, uint16, []uint16) uint16 { return 0 }

type setsAWindow struct{ mechanism.Controller }

func (setsAWindow) Start(_ *mechanism.Flow, limits *mechanism.Limits) { limits.Window = 4 }

type consumesTwice struct{ *mechanism.Switch }

func (s consumesTwice) Take(_ units.Time, _ *mechanism.Port, f *frame.Frame) bool {
	s.Consume(f)
	s.Consume(f)
	return true
}

type someLink struct{ mechanism.LinkLayer }

var (
	overflowing = mechanism.Description{Overflow: func(*mechanism.Chassis) mechanism.Overflow { return nil }}
	linking     = mechanism.Description{Link: func(c *mechanism.Chassis) { c.SetLink(someLink{}) }}

	mistakes = []mistaken{
		together("both decide what a full queue does", overflowing, overflowing),
		together("a packet has one", extending(4), extending(8)),
		together("one link layer", linking, linking),
		alone("ask for 1 to 128", extending(frame.MaxExtension+1)),
		alone("have a handler already", handling(frame.Probe)),
		alone("Handle cannot claim", handling(frame.RoCE)),
		alone("unknown frame kind 99", handling(99)),
		alone("Balancer has returned nil", balancing(nil)),
		alone("has no Congestion.New", controlling(mechanism.Congestion{})),
		alone("Arbiter has returned nil", mechanism.Description{
			Axis: mechanism.PortScheduling, Arbiter: func(*mechanism.Chassis) mechanism.Arbiter { return nil },
		}),
		alone("Admission has returned nil", mechanism.Description{
			Axis: mechanism.Marking, Admission: func(*mechanism.NIC) mechanism.Admission { return nil },
		}),
		lateAlone("Congestion.New has returned nil", controlling(mechanism.Congestion{New: func() mechanism.Controller { return nil }})),
		lateAlone("not among the live next hops", balancing(picksAnIndex{})),
		lateAlone("set Needs.Window", controlling(mechanism.Congestion{New: func() mechanism.Controller { return setsAWindow{} }})),
		lateAlone("a roce frame was ended twice", mechanism.Description{
			Axis: mechanism.Marking, Stage: func(s *mechanism.Switch) mechanism.Stage { return consumesTwice{s} },
		}),
	}
)

func mistakeName(i int) string { return fmt.Sprint("mistake-", i) }

func init() {
	for i, m := range mistakes {
		for _, d := range m.mechanisms {
			d.Name, d.Summary = mistakeName(i), "breaks a rule"
			mechanism.Register(d)
		}
	}
	mechanism.Register(mechanism.Description{
		Axis: mechanism.Marking, Name: "plain-numbers", Summary: "has automatic values without a unit",
		Automatic: func(_ mechanism.Fabric, report func(string, any)) {
			report("own.gain", 0.5)
			report("own.gain", units.Fraction(0.25))
			report("own.slots", int64(7))
			report("own.slots", uint8(9))
		},
	})
}

// refused is what a fabric fails with when a node cannot be built.
type refused string

type refusing struct{ *testing.T }

func (refusing) Fatalf(format string, args ...any) { panic(refused(fmt.Sprintf(format, args...))) }

func failureOf(t *testing.T, s *device.Settings) (cause any) {
	defer func() { cause = recover() }()
	f := fabrictest.New(refusing{t}, fabrictest.LeafSpine(2, 2, 2), s, 1)
	f.Flow(0, 3, units.KB)
	f.Finish(units.Millisecond)
	return nil
}

func TestAnAuthorsMistakeIsNamedWithItsRemedy(t *testing.T) {
	for i, m := range mistakes {
		s := fabrictest.Scheme("roce")
		for _, d := range m.mechanisms {
			*d.Axis.In(s) = mistakeName(i)
		}
		cause := failureOf(t, s)
		if _, isError := cause.(refused); isError == m.late || !strings.Contains(fmt.Sprint(cause), m.told) {
			t.Errorf("want %q, got the %T %v", m.told, cause, cause)
		}
	}
}

func TestSettingsThatAreLeftEmptyAreRefused(t *testing.T) {
	if cause, _ := failureOf(t, &device.Settings{}).(refused); !strings.Contains(string(cause), "choose one of") {
		t.Errorf("got %q", cause)
	}
}

func TestAnAutomaticValueMayBeAnyNumber(t *testing.T) {
	s := fabrictest.Scheme("roce")
	s.Marking = "plain-numbers"
	got := switchd.NewSurvey(nil, 0, nil).Automatic(s)
	want := []switchd.Automatic{{Key: "own.gain", Least: 0.25, Most: 0.5}, {Key: "own.slots", Least: 7, Most: 9}}
	if !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}
