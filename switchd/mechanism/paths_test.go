package mechanism_test

import (
	"strings"
	"testing"

	"gselab/switchd"
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/mechanism"
	"gselab/switchd/mechanism/mechanismtest"
	"gselab/switchd/units"
)

func init() {
	mechanism.Register(mechanism.Description{
		Axis: mechanism.PathChoice, Name: "move-on", Summary: "a flow keeps its entropy until that fares badly",
		Traits: mechanism.MayReorder,
		PathChooser: func(*mechanism.Chassis) func() mechanism.PathChooser {
			return func() mechanism.PathChooser { return new(moveOn) }
		},
	})
}

type moveOn struct{ entropy uint16 }

func (m *moveOn) Start(flow *mechanism.PathFlow)   { m.entropy = flow.Entropy }
func (m *moveOn) Pick(mechanism.PathPacket) uint16 { return m.entropy }

func (m *moveOn) Report(o *mechanism.PathOutcome) {
	if o.Fate != mechanism.Acknowledged && o.Entropy == m.entropy {
		m.entropy++
	}
}

const pathPackets = 2000

// crossing has one flow over four spines, and counts its packets by spine. Lose is asked about those.
func crossing(t *testing.T, s *device.Settings, lose func(spine string, nth int) bool) (*mechanismtest.Fabric, map[string]int) {
	f := mechanismtest.NewFabric(t, s, mechanismtest.Shape{Leaves: 2, Spines: 4, HostsPerLeaf: 1})
	f.Send(0, 1, pathPackets*4096, 0)
	through := map[string]int{}
	f.Watch(func(h mechanismtest.Hop) bool {
		if h.From != "leaf0" || h.Frame.Kind != frame.RoCE || !h.Frame.IsData() {
			return false
		}
		through[h.To]++
		return lose != nil && lose(h.To, through[h.To])
	})
	return f, through
}

// eachPathScheme also gives the test the spine that the flow takes with a fixed entropy.
func eachPathScheme(t *testing.T, test func(t *testing.T, s *device.Settings, first string)) {
	for _, control := range []string{"none", "delay"} {
		eachRecovery(t, "roce", control, func(t *testing.T, s *device.Settings) {
			s.ECN.Kmin, s.ECN.Kmax = 20*units.KB, 20*units.KB
			// At line rate the queue that a move leaves at the last hop would stand, and mark every path.
			s.Injection.StaticRate, s.Injection.Rate = true, mechanismtest.Rate*3/4
			f, through := crossing(t, s, nil)
			f.Finish(units.Second)
			s.PathChoice = "move-on"
			if len(through) != 1 {
				t.Fatalf("a fixed entropy went through %v", through)
			}
			for first := range through {
				test(t, s, first)
			}
		})
	}
}

func TestAPathChooserMovesOffAMarkedPath(t *testing.T) {
	eachPathScheme(t, func(t *testing.T, s *device.Settings, first string) {
		f, through := crossing(t, s, nil)
		f.SetRate("leaf0", first, mechanismtest.Rate/4)
		took, least := f.Finish(units.Second), s.Injection.Rate.TimeFor(pathPackets*4096)
		if through[first] == 0 || through[first] > pathPackets/10 || took > least*5/4 {
			t.Errorf("%s is slow; packets went through %v, in %v of at least %v", first, through, took, least)
		}
	})
}

func TestAPathChooserLearnsOfALossAndOfASilence(t *testing.T) {
	eachPathScheme(t, func(t *testing.T, s *device.Settings, first string) {
		for name, lose := range map[string]func(string, int) bool{
			"one loss":     func(spine string, nth int) bool { return spine == first && nth == 5 },
			"a black hole": func(spine string, _ int) bool { return spine == first },
		} {
			f, through := crossing(t, s, lose)
			f.Finish(2 * units.Millisecond)
			if len(through) == 1 {
				t.Errorf("after %s packets went through %v", name, through)
			}
		}
	})
}

func TestAPathChooserConformsAndNeedsSourcePortsOfItsOwn(t *testing.T) {
	mechanismtest.Conform(t, mechanismtest.Scheme(t, "roce", mechanism.PathChoice, "move-on"))
	for base, want := range map[string]string{"roce-v1": "rocev1 has none", "gsn-st": "nic.striping"} {
		p := switchd.Check(mechanismtest.Scheme(t, base, mechanism.PathChoice, "move-on"))
		if len(p) != 1 || p[0].Key != "path_choice" || p[0].Warning || !strings.Contains(p[0].Message, want) {
			t.Errorf("%s: got %v", base, p)
		}
	}
}
