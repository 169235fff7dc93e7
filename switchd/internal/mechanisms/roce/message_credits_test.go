package roce_test

import (
	"testing"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/fabrictest"
	"gselab/switchd/node"
	"gselab/switchd/units"
)

// sends has every host but h0 post ten SENDs of a packet to it, on one connection.
// starRoundTrip is a full packet and its ACK, across one switch.
var starRoundTrip = fabrictest.Rate.TimeFor(2*4178+2*86) + 4*us

func sends(
	t *testing.T, topology *fabrictest.Topology, senders int, change func(*device.NICSettings),
) (*fabrictest.Fabric, *fabrictest.Flow) {
	s := fabrictest.Scheme("roce-pfc")
	s.NIC.MessageCredits, s.NIC.ReceiveBuffers, s.NIC.RepostTime = true, 4, 20*us
	if change != nil {
		change(&s.NIC)
	}
	f := fabrictest.New(t, topology, s, 1)
	var last *fabrictest.Flow
	for i := range 10 * senders {
		last = f.Flow(1+i/10, 0, 4096)
		last.Operation, last.Connection = device.Send, 1
	}
	return f, last
}

func TestCreditsLetSendsGoAsBuffersArePosted(t *testing.T) {
	for _, senders := range []int{1, 6} {
		f, _ := sends(t, fabrictest.Star(senders+1), senders, nil)
		// The request and its answer, the first SEND, the reposts, and the last credit with its SEND and ACK.
		want := fabrictest.Rate.TimeFor(4*86) + 4*us + 2*starRoundTrip + units.Time(10*senders-4)*20*us
		if took, c := f.Finish(2*units.Millisecond), f.Counters("h0").NIC; took != want || c.OutOfBuffer != 0 {
			t.Errorf("%d senders took %v, want %v; %d RNR NAKs", senders, took, want, c.OutOfBuffer)
		}
		f, _ = sends(t, fabrictest.Star(senders+1), senders, func(s *device.NICSettings) { s.MessageCredits = false })
		if took, c := f.Finish(units.Second), f.Counters("h0").NIC; took < 2*want || c.OutOfBuffer == 0 {
			t.Errorf("without credits %d senders took %v, with %d RNR NAKs", senders, took, c.OutOfBuffer)
		}
	}
}

func TestCreditCodeRoundsDown(t *testing.T) {
	f, _ := sends(t, fabrictest.Star(2), 1, func(s *device.NICSettings) { s.ReceiveBuffers = 7 })
	var codes []uint8
	f.Lose = func(h fabrictest.Hop) bool {
		if h.From == "h0" && h.Kind == frame.RoCE {
			codes = append(codes, h.Syndrome())
		}
		return false
	}
	// 7, 6, 5, 4 and 3 buffers; code 5 is 6 credits.
	if f.Finish(units.Millisecond); [5]uint8(codes) != [5]uint8{5, 5, 4, 4, 3} {
		t.Errorf("codes %v", codes)
	}
}

func TestNoLostRequestOrCreditStallsASend(t *testing.T) {
	for nth := 1; nth <= 20; nth++ {
		f, _ := sends(t, fabrictest.Star(2), 1, func(s *device.NICSettings) { s.ReceiveBuffers = 1 })
		f.Lose = fabrictest.LoseNth(nth, func(h fabrictest.Hop) bool {
			return h.To == "leaf0" && h.Kind == frame.RoCE && h.Opcode == frame.OpAck
		})
		if f.Finish(5 * units.Millisecond); f.Lost != 1 || f.Counters("h0").NIC.OutOfBuffer != 0 {
			t.Errorf("losing %d: %+v", nth, f.Counters("h0").NIC)
		}
	}
}

func TestWaitForACreditMayOutlastTheRetryLimit(t *testing.T) {
	f, _ := sends(t, fabrictest.Star(2), 1, func(s *device.NICSettings) { s.RepostTime = 100 * units.Millisecond })
	if f.Finish(units.Second); f.Counters("h1").NIC.AckTimeouts != 0 {
		t.Errorf("%+v", f.Counters("h1").NIC)
	}
}

func TestCreditsOutliveANodeThatFails(t *testing.T) {
	for name, c := range map[string]struct {
		node  string
		until units.Time
		fails bool
	}{
		"another sender, with the only buffer": {"h1", units.Second, false},
		"the receiver":                         {"h0", units.Second, true},
		"the receiver, for a moment":           {"h0", 200 * us, true},
	} {
		topology := fabrictest.Star(3)
		topology.Inject(c.node, node.Fault{Kind: node.NodeDown, At: 100 * us, Until: c.until})
		f, last := sends(t, topology, 2, func(s *device.NICSettings) { s.ReceiveBuffers = 1 })
		if f.RunUntil(40 * units.Millisecond); last.End == 0 || (last.Failure != "") != c.fails {
			t.Errorf("losing %s: ended at %v with %q", name, last.End, last.Failure)
		}
	}
}
