package switchd_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"gselab/switchd"
	"gselab/switchd/device"
	"gselab/switchd/internal/fabrictest"
	"gselab/switchd/units"
)

func TestPresetsAreSoundAndDistinct(t *testing.T) {
	presets := switchd.Presets()
	for i, p := range presets {
		if problems := switchd.Check(&p.Settings); len(problems) > 0 {
			t.Errorf("%s: %v", p.Name, problems)
		}
		for _, other := range presets[:i] {
			if reflect.DeepEqual(p.Settings, other.Settings) {
				t.Errorf("%s differs from %s only in name", p.Name, other.Name)
			}
		}
	}
}

func TestWhatCannotWorkIsRefusedWithItsKey(t *testing.T) {
	for key, spoil := range map[string]func(*device.Settings){
		"flow_control":   func(s *device.Settings) { s.FlowControl = "pcf" },
		"nic.payload":    func(s *device.Settings) { s.NIC.Payload = 1001 },
		"ecn.kmax":       func(s *device.Settings) { s.Marking, s.ECN.Kmax = "ecn", s.ECN.Kmin-1 },
		"pfc.priorities": func(s *device.Settings) { s.PFC.Priorities = []int{3, 3} },
		"queues.strict":  func(s *device.Settings) { s.Queues.Strict = []int{8} },
		"queues.weights": func(s *device.Settings) { s.Queues.Weights = nil },
		"gse.pktc_size":  func(s *device.Settings) { s.GSE.PKTCSize = 4096 },
	} {
		s := fabrictest.Scheme("gse")
		spoil(s)
		if problems := switchd.Check(s); len(problems) != 1 || problems[0].Key != key || problems[0].Warning {
			t.Errorf("%s: got %v", key, problems)
		}
	}
}

func TestMissingHeadroomIsNamedBeforehand(t *testing.T) {
	leaf := fabrictest.Star(8).Specs[8].Config
	leaf.Settings = fabrictest.Scheme("roce")
	// 2 x 12,500 B of cable, three frames of 4,198 B and a pause frame of 84 B.
	const needed = 37_678
	leaf.Settings.PFC.Headroom = needed - 678
	if p := switchd.CheckNode(&leaf); len(p) != 1 || !p[0].Warning || !strings.Contains(p[0].Message, units.Bytes(678).String()+" short") {
		t.Errorf("got %v", p)
	}
	leaf.Settings.PFC.Headroom, leaf.Settings.Switch.Buffer = 0, 8*needed
	if p := switchd.CheckNode(&leaf); len(p) != 1 || p[0].Warning || p[0].Key != "switch.buffer" {
		t.Errorf("got %v", p)
	}
}

func TestWhatWouldRunBadlyGetsAWarning(t *testing.T) {
	for key, spoil := range map[string]func(*device.Settings){
		"loss_recovery": func(s *device.Settings) { s.LossRecovery = "go-back-n" },
		"pfc.threshold": func(s *device.Settings) { s.PFC.Threshold = s.PFC.ResumeOffset },
	} {
		s := fabrictest.Scheme("roce-spray")
		spoil(s)
		if problems := switchd.Check(s); len(problems) != 1 || problems[0].Key != key || !problems[0].Warning {
			t.Errorf("%s: got %v", key, problems)
		}
	}
}

// The DCQCN paper's switch: 12 MB, 32 ports, eight priorities and 22.4 KB of headroom leave 24.47 KB.
func TestStaticThresholdsMustFitTheBuffer(t *testing.T) {
	leaf := fabrictest.Star(32).Specs[32].Config
	s := fabrictest.Scheme("roce")
	leaf.Settings, s.Switch.Buffer, s.PFC.Headroom, s.PFC.Priorities = s, 12*units.MB, 22_400, []int{0, 1, 2, 3, 4, 5, 6, 7}
	for threshold, want := range map[units.Bytes]bool{24_475: false, 24_476: true} {
		s.PFC.Threshold = threshold
		p := switchd.CheckNode(&leaf)
		if slices.ContainsFunc(p, func(p switchd.Problem) bool { return p.Key == "pfc.threshold" && !p.Warning }) != want {
			t.Errorf("%v: got %v", threshold, p)
		}
	}
}
