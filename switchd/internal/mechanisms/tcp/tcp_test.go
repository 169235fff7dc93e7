package tcp_test

import (
	"math/rand/v2"
	"testing"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/fabrictest"
	"gselab/switchd/node"
	"gselab/switchd/units"
)

const us = units.Microsecond

// starRoundTrip is a full packet and its ACK, across one switch.
var starRoundTrip = fabrictest.Rate.TimeFor(2*4178+2*86) + 4*us

func data(h fabrictest.Hop) bool { return h.From == "h1" && h.IsData() }

func iwarp(t *testing.T, topology *fabrictest.Topology, change func(*device.Settings)) *fabrictest.Fabric {
	s := fabrictest.Scheme("iwarp")
	if change != nil {
		change(s)
	}
	return fabrictest.New(t, topology, s, 1)
}

func TestSlowStartDoublesEachRoundTripAlsoUnderAStaticRate(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*device.Settings)
		trips  units.Time
	}{
		"tcp":         {func(*device.Settings) {}, 4}, // 1 + 2 + 4 + 1 packets
		"go-back-n":   {func(s *device.Settings) { s.LossRecovery = "go-back-n" }, 4},
		"static rate": {func(s *device.Settings) { s.Injection.StaticRate, s.Injection.Rate = true, 90*units.Gbps }, 4},
		"no window":   {func(s *device.Settings) { s.CongestionControl = "none" }, 1},
	} {
		f := iwarp(t, fabrictest.Star(2), func(s *device.Settings) { s.TCP.InitialWindow = 1; c.change(s) })
		f.Flow(1, 0, 8*4096)
		if took := f.Finish(units.Millisecond); took/starRoundTrip != c.trips {
			t.Errorf("%s: took %v, want %d round trips of %v", name, took, c.trips, starRoundTrip)
		}
	}
}

func TestOneLossCostsOneRetransmissionWhereverItLies(t *testing.T) {
	const packets = 60
	for nth := 1; nth <= packets; nth++ {
		f := iwarp(t, fabrictest.Star(2), nil)
		f.Flow(1, 0, packets*4096).Notify = true
		f.Lose = fabrictest.LoseNth(nth, data)
		f.Finish(300 * us)
		c := f.Counters("h1")
		if c.NIC.RetransmittedPackets != 1 || (c.NIC.AckTimeouts == 1) != (nth == packets) || c.TCP.Halvings+c.NIC.AckTimeouts != 1 {
			t.Errorf("losing packet %d: %+v %+v", nth, c.NIC, c.TCP)
		}
	}
	f := iwarp(t, fabrictest.Star(2), func(s *device.Settings) { s.LossRecovery = "go-back-n" })
	f.Flow(1, 0, packets*4096)
	f.Lose = fabrictest.LoseNth(30, data)
	if f.Finish(300 * us); f.Counters("h1").NIC.RetransmittedPackets < 14 { // a round trip holds 14 packets
		t.Errorf("go-back-n: %+v", f.Counters("h1").NIC)
	}
}

// Mathis's sawtooth: with one loss in n packets, the mean window is the root of 3n/2.
func TestPeriodicLossGivesTheSquareRootWindow(t *testing.T) {
	const packets, period, window = 12000, 600, 30
	topology := fabrictest.Star(2)
	for i := range topology.Specs {
		for p := range topology.Specs[i].Ports {
			topology.Specs[i].Ports[p].Delay = 25 * us
		}
	}
	f := iwarp(t, topology, nil)
	f.Flow(1, 0, packets*4096)
	sent, settledAt := 0, units.Time(0)
	f.Lose = func(h fabrictest.Hop) bool {
		if !h.IsData() || h.From != "h1" {
			return false
		}
		if sent++; sent == packets/2 {
			settledAt = h.DoneAt
		}
		return sent%period == period/2
	}
	trips := float64(f.Finish(units.Second)-settledAt) / float64(starRoundTrip+96*us)
	if got := packets / 2 / trips; got < 0.9*window || got > 1.05*window {
		t.Errorf("mean window %.1f, want %d", got, window)
	}
}

func TestTimeoutBacksOffAndSparesWhatTheReceiverHolds(t *testing.T) {
	f := iwarp(t, fabrictest.Star(2), nil)
	f.Flow(1, 0, 40*4096)
	var tries []units.Time
	f.Lose = func(h fabrictest.Hop) bool {
		if !h.IsData() || h.From != "h1" || h.PSN != 30 {
			return false
		}
		tries = append(tries, h.DoneAt)
		return len(tries) <= 4
	}
	f.Finish(2 * units.Millisecond)
	if c := f.Counters("h1").NIC; c.RetransmittedPackets != 4 || c.AckTimeouts != 3 {
		t.Fatalf("%+v", c)
	}
	for i, times := range []units.Time{2, 4} {
		if gap, want := tries[i+3]-tries[i+2], times*(200*us+starRoundTrip); gap < want-us || gap > want+us {
			t.Errorf("waited %v, want %v", gap, want)
		}
	}
}

func TestTimeoutForLatePacketsIsUndone(t *testing.T) {
	topology := fabrictest.Star(2)
	topology.Inject("h1", node.Fault{Kind: node.Delay, At: 50 * us, Until: 51 * us, Delay: 300 * us})
	f := iwarp(t, topology, nil)
	f.Flow(1, 0, 1000*4096)
	f.Finish(units.Millisecond)
	if c := f.Counters("h1"); c.TCP.SpuriousTimeouts != 1 || c.NIC.RetransmittedPackets > 3 {
		t.Errorf("%+v %+v", c.NIC, c.TCP)
	}
}

func TestMarksKeepTheQueueShort(t *testing.T) {
	peak := func(marking string) units.Bytes {
		f := iwarp(t, fabrictest.Star(3), func(s *device.Settings) {
			s.Marking, s.ECN.Kmin, s.ECN.Kmax = marking, 100*units.KB, 100*units.KB
		})
		f.Flow(1, 0, 4*units.MB)
		f.Flow(2, 0, 4*units.MB)
		if took := f.Finish(units.Millisecond); took > fabrictest.LineTime(8*units.MB)*105/100 {
			t.Errorf("%s: took %v", marking, took)
		}
		return f.PortCounters("leaf0", "h0").PeakQueueBytes
	}
	if marked, unmarked := peak("ecn"), peak("none"); marked > 300*units.KB || unmarked < 2*units.MB {
		t.Errorf("queues of %v with marks and %v without", marked, unmarked)
	}
}

func TestWindowAndCreditsSurviveRandomLoss(t *testing.T) {
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 0))
		f := iwarp(t, fabrictest.LeafSpine(2, 2, 2), func(s *device.Settings) {
			s.LossRecovery = []string{"selective-repeat", "go-back-n"}[random.IntN(2)]
			s.CongestionControl = []string{"tcp", "tcp", "none"}[random.IntN(3)]
			s.LoadBalancing = []string{"ecmp", "spray"}[random.IntN(2)]
			s.NIC.AckEvery, s.NIC.ReceiveBuffers, s.NIC.MessageCredits = 1+random.IntN(4), random.IntN(4), random.IntN(3) > 0
			s.NIC.RetryLimit = 20
		})
		for range 20 {
			flow := f.Flow(1+random.IntN(3), 0, units.Bytes(1+random.IntN(200_000)))
			flow.Operation = []device.Operation{device.Write, device.Send, device.Send, device.Read}[random.IntN(4)]
			flow.Connection, flow.Start = random.IntN(2), units.Time(random.IntN(300))*us
		}
		f.Lose = func(h fabrictest.Hop) bool { return h.Kind == frame.RoCE && random.IntN(100) == 0 }
		f.Finish(units.Second)
		if f.RunUntil(f.Now + 20*units.Millisecond); f.Node("h0").Next() != units.Never || f.Node("h1").Next() != units.Never {
			t.Errorf("seed %d: a timer still runs", seed)
		}
	}
}

func TestWindowAndCreditsWorkUnderAdmission(t *testing.T) {
	for name, change := range map[string]func(*device.Settings){
		"gse-e2e": func(s *device.Settings) { s.CongestionControl = "tcp" },
		"fibre-channel": func(s *device.Settings) {
			s.CongestionControl, s.FibreChannel.Classes[frame.DataPriority] = "tcp", 1
		},
		"gsn-st": func(*device.Settings) {},
	} {
		s := fabrictest.Scheme(name)
		s.NIC.MessageCredits, s.NIC.ReceiveBuffers, s.NIC.RepostTime = true, 2, 50*us
		change(s)
		f := fabrictest.New(t, fabrictest.LeafSpine(2, 2, 3), s, 1)
		for i := range 12 {
			f.Flow(1+i%5, 0, 200*units.KB).Operation = device.Send
		}
		f.Finish(2 * units.Millisecond)
		f.RunUntil(f.Now + 5*units.Millisecond)
		if bad := f.Sum(func(c *device.Counters) int64 {
			return c.NIC.AckTimeouts + c.NIC.OutOfBuffer + int64(c.GSE.PendingBytes)
		}); bad != 0 {
			t.Errorf("%s: %d timeouts, RNR NAKs and bytes of leaked grants", name, bad)
		}
	}
}
