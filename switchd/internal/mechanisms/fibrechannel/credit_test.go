package fibrechannel_test

import (
	"math"
	"strings"
	"testing"

	"gselab/switchd"
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/fabrictest"
	"gselab/switchd/units"
)

const (
	us        = units.Microsecond
	fullFrame = 4096 + 82
	// smallFrame is an ACK, with preamble and gap.
	smallFrame = 84
)

// scheme gives each of the priorities 1, 2, 3 and 4 the class of its number, and priority 5 class 6.
func scheme() *device.Settings {
	s := fabrictest.Scheme("fibre-channel")
	s.FibreChannel.Classes = []int{2, 1, 2, 3, 4, 6, 2, 2}
	return s
}

const multicastPriority = 5

func flow(f *fabrictest.Fabric, src, dst int, size units.Bytes, priority uint8) *fabrictest.Flow {
	flow := f.Flow(src, dst, size)
	flow.Priority = priority
	return flow
}

func near(got, want units.Time, tolerance float64) bool {
	return math.Abs(float64(got-want)) <= tolerance*float64(want)
}

// longStar has links of 25 us.
func longStar(hosts int) *fabrictest.Topology {
	t := fabrictest.Star(hosts)
	for i := range t.Specs {
		for port := range t.Specs[i].Ports {
			t.Specs[i].Ports[port].Delay = 25 * us
		}
	}
	return t
}

// longTrip is the round trip of a full frame and its ACK there.
var longTrip = 100*us + 2*fabrictest.Rate.TimeFor(fullFrame+smallFrame)

func TestThroughputIsCreditsOverRoundTrip(t *testing.T) {
	const frames = 1600
	for _, c := range []struct {
		name            string
		credit          int
		priority        uint8
		operation       device.Operation
		flows, ackEvery int
		want            units.Time
	}{
		{"class 2", 8, 2, device.Write, 1, 1, frames / 8 * longTrip},
		{"class 1", 8, 1, device.Write, 1, 1, frames / 8 * longTrip},
		{"class 4", 8, 4, device.Write, 1, 1, frames / 8 * longTrip},
		{"READ", 8, 2, device.Read, 1, 1, frames / 8 * longTrip},
		{"four flows of one pair, with rare ACKs", 16, 2, device.Send, 4, 64, frames / 16 * longTrip},
		{"class 3 has no credit", 8, 3, device.Write, 1, 1, fabrictest.LineTime(frames*4096) + longTrip},
		{"the default fills the link", 0, 2, device.Write, 1, 1, fabrictest.LineTime(frames*4096) + longTrip},
	} {
		s := scheme()
		s.FlowControl, s.FibreChannel.EECredit, s.NIC.AckEvery = "none", c.credit, c.ackEvery
		f := fabrictest.New(t, longStar(2), s, 1)
		for range c.flows {
			flow(f, 0, 1, frames*4096/units.Bytes(c.flows), c.priority).Operation = c.operation
		}
		if took := f.Finish(units.Second); !near(took, c.want, 0.01) || f.Counters("h0").NIC.AckTimeouts != 0 {
			t.Errorf("%s: took %v, want %v and no timeout", c.name, took, c.want)
		}
	}
}

func TestClass2AcknowledgesEveryFrameAndClass3OnlyTheMessage(t *testing.T) {
	for priority, want := range map[uint8]int64{2: 1000 + 1, 3: 1} {
		f := fabrictest.New(t, fabrictest.Star(2), scheme(), 1)
		flow(f, 0, 1, 1000*4096, priority)
		var acks int64
		f.Lose = func(h fabrictest.Hop) bool {
			if h.From == "h1" && (h.Kind == frame.RoCE || h.Kind == frame.Circuit) {
				acks++
			}
			return false
		}
		if f.Finish(units.Second); acks != want {
			t.Errorf("class %d: %d acknowledgements, want %d", priority, acks, want)
		}
	}
}

func TestCreditComesBackAfterAWholeWindowIsLost(t *testing.T) {
	for _, dataLost := range []bool{false, true} {
		s := fabrictest.Scheme("roce-pfc")
		s.CongestionControl, s.FibreChannel.EECredit = "end-to-end-credit", 4
		s.NIC.AckTimeout = 4 * units.Millisecond
		f := fabrictest.New(t, fabrictest.Star(2), s, 1)
		f.Flow(0, 1, 100*4096)
		f.Lose = func(h fabrictest.Hop) bool { return h.IsData() == dataLost && f.Lost < 4 }
		took := f.Finish(s.NIC.AckTimeout)
		// Lost ACKs are asked for again; lost data has only the timer.
		if c := f.Counters("h0"); (c.FibreChannel.RecoveredCredits > 0) != dataLost || (took > s.NIC.AckTimeout/2) != dataLost {
			t.Errorf("data lost: %v; %d credits recovered, in %v", dataLost, c.FibreChannel.RecoveredCredits, took)
		}
	}
}

func TestSettingsThatCannotWorkAreRefused(t *testing.T) {
	for want, change := range map[string]func(*device.Settings){
		"class 5 undefined":      func(s *device.Settings) { s.FibreChannel.Classes[0] = 5 },
		"no class 7":             func(s *device.Settings) { s.FibreChannel.Classes[0] = 7 },
		"give 8 classes":         func(s *device.Settings) { s.FibreChannel.Classes = []int{1} },
		"status":                 func(s *device.Settings) { s.FibreChannel.Classes[6] = 1 },
		"set fabric_scheduling":  func(s *device.Settings) { s.FabricScheduling = "none" },
		"pktc sprays what class": func(s *device.Settings) { s.LoadBalancing = "pktc" },
	} {
		s := scheme()
		change(s)
		if problems := switchd.Check(s); len(problems) != 1 || !strings.Contains(problems[0].Message, want) {
			t.Errorf("want %q, got %v", want, problems)
		}
	}
}
