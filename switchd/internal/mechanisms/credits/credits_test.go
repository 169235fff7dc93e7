package credits_test

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"gselab/switchd"
	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/fabrictest"
	"gselab/switchd/node"
	"gselab/switchd/units"
)

var creditSchemes = []string{"credits", "buffer-credits"}

func controlledBy(mechanism string) *device.Settings {
	s := fabrictest.Scheme("roce-pfc")
	s.FlowControl = mechanism
	return s
}

func lengthen(t *fabrictest.Topology, a, b string, delay units.Time) {
	t.Specs[t.ID(a)].Ports[t.Port(a, b)].Delay = delay
	t.Specs[t.ID(b)].Ports[t.Port(b, a)].Delay = delay
}

func sum(f *fabrictest.Fabric, figure func(device.CreditCounters) int64) int64 {
	return f.Sum(func(c *device.Counters) int64 { return figure(c.Credits) })
}

func TestThroughputIsCreditsOverRoundTrip(t *testing.T) {
	const frames, delay = 20, 50 * units.Microsecond
	for _, mechanism := range []string{"credits", "buffer-credits", "none"} {
		for _, latency := range []units.Time{0, 20 * units.Microsecond} {
			s := controlledBy(mechanism)
			// A full frame of 4,158 bytes takes 65 blocks, and the largest 66.
			s.Credits.Buffer, s.Credits.Frames, s.Switch.Latency = (frames*65+1)*64, frames, latency
			topology := fabrictest.Star(2)
			lengthen(topology, "h1", "leaf0", delay)
			f := fabrictest.New(t, topology, s, 1)
			f.Flow(1, 0, 100*frames*4096)
			trips := float64(f.Finish(units.Second)) / float64(2*delay+latency)
			if limited := math.Abs(trips/100-1) < 0.02; limited != (mechanism != "none") {
				t.Errorf("%s with latency %v: 100 windows took %.1f round trips", mechanism, latency, trips)
			}
		}
	}
}

func TestDefaultCreditsReachLineRateOnAnyLink(t *testing.T) {
	const size = 2000 * 4096
	for _, mechanism := range creditSchemes {
		for _, rate := range []units.Rate{units.Gbps, 100 * units.Gbps, 800 * units.Gbps} {
			for _, delay := range []units.Time{units.Microsecond, 20 * units.Microsecond} {
				took := map[string]units.Time{}
				for _, m := range []string{mechanism, "none"} {
					topology := fabrictest.Star(2)
					for _, host := range []string{"h0", "h1"} {
						topology.SetRate(host, "leaf0", rate)
						lengthen(topology, host, "leaf0", delay)
					}
					f := fabrictest.New(t, topology, controlledBy(m), 1)
					f.Flow(1, 0, size)
					took[m] = f.Finish(units.Second)
				}
				// At most, an R_RDY of 84 bytes for each ACK shares the wire with each frame of 4,178.
				if took[mechanism] > took["none"]*(4178+85)/4178 {
					t.Errorf("at %v over %v: %v", rate, delay, took)
				}
			}
		}
	}
}

func TestNoLosslessLinkDropsInAnIncast(t *testing.T) {
	for _, mechanism := range []string{"credits", "buffer-credits", "pause", "none"} {
		for _, latency := range []units.Time{0, units.Microsecond} {
			s := controlledBy(mechanism)
			s.Switch.Buffer, s.Switch.Latency = 4*units.MiB, latency
			f := fabrictest.Incast(t, s, 32)
			took, bound := f.Finish(units.Second), fabrictest.LineTime(32*50*4096)
			if lossless := f.Drops() == 0 && took < bound*104/100; lossless != (mechanism != "none") {
				t.Errorf("%s: %d drops; took %v where the link needs %v", mechanism, f.Drops(), took, bound)
			}
		}
	}
}

func TestASwitchHoldsNoMoreThanItGaveCreditFor(t *testing.T) {
	for _, latency := range []units.Time{0, 3 * units.Microsecond} {
		s := controlledBy("credits")
		s.Credits.Buffer, s.Switch.Latency = 100*units.KB, latency
		topology := fabrictest.Star(2)
		topology.SetRate("h0", "leaf0", units.Gbps)
		f := fabrictest.New(t, topology, s, 1)
		f.Flow(1, 0, 400*units.KB)
		f.Finish(units.Second)
		if peak := f.Counters("leaf0").PeakBufferBytes; peak > 100*units.KB || peak < 100*units.KB-4178 {
			t.Errorf("it held %v", peak)
		}
	}
}

func TestOnlyLanesSpareAnotherPriority(t *testing.T) {
	for mechanism, spared := range map[string]bool{"credits": true, "pfc": true, "buffer-credits": false, "pause": false} {
		s := controlledBy(mechanism)
		s.PFC.Threshold = 100 * units.KB
		topology := fabrictest.Star(3)
		topology.SetRate("h0", "leaf0", units.Gbps)
		f := fabrictest.New(t, topology, s, 1)
		f.Flow(1, 0, units.MB)
		other := f.Flow(1, 2, 200*units.KB)
		other.Priority, other.Start = 5, 100*units.Microsecond
		f.Finish(units.Second)
		if alone := other.Time() < fabrictest.LineTime(other.Size)+6*units.Microsecond; alone != spared || f.Drops() != 0 {
			t.Errorf("%s: priority 5 took %v; %d drops", mechanism, other.Time(), f.Drops())
		}
	}
}

func TestUpdatesAreCoalescedAndRRDYsAreNot(t *testing.T) {
	updates := map[string]int{}
	for _, mechanism := range creditSchemes {
		f := fabrictest.New(t, fabrictest.Star(2), controlledBy(mechanism), 1)
		f.Flow(1, 0, 1000*4096)
		f.Lose = func(h fabrictest.Hop) bool {
			if h.Kind == frame.Credit && h.To == "h1" {
				updates[mechanism]++
			}
			return false
		}
		f.Finish(units.Second)
	}
	// Line rate needs 10 frames and a lane has 1 + 4 x 9, so an update gives 27 or 28.
	if updates["buffer-credits"] != 1000 || updates["credits"] < 1000/28 || updates["credits"] > 1000/27 {
		t.Errorf("1,000 frames brought %v", updates)
	}
}

func TestCreditOfLostFramesComesBack(t *testing.T) {
	for mechanism, perFrame := range map[string]int64{"credits": 65, "buffer-credits": 1} {
		s := controlledBy(mechanism)
		s.Credits.Buffer, s.Credits.Frames, s.NIC.AckTimeout = 5*66*64, 5, 4*units.Millisecond
		f := fabrictest.New(t, fabrictest.Star(2), s, 1)
		f.Flow(1, 0, 100*4096)
		sent := 0
		f.Lose = func(h fabrictest.Hop) bool {
			if h.IsData() && h.From == "h1" {
				sent++
				return sent > 1 && sent <= 21
			}
			return false
		}
		// Four windows are lost whole, and no ACK timer is needed.
		f.Finish(s.NIC.AckTimeout / 10)
		if got := f.Counters("leaf0").Credits.Recovered; got != 20*perFrame {
			t.Errorf("%s recovered %d credits, want %d", mechanism, got, 20*perFrame)
		}
	}
}

func TestLostUpdatesCostNoFrame(t *testing.T) {
	for _, mechanism := range creditSchemes {
		s := controlledBy(mechanism)
		s.Switch.Buffer = units.MiB
		f, random := fabrictest.Incast(t, s, 8), rand.New(rand.NewPCG(1, 0))
		f.Lose = func(h fabrictest.Hop) bool { return h.Kind == frame.Credit && random.IntN(2) == 0 }
		f.Finish(4 * units.Millisecond)
		if resyncs := sum(f, func(c device.CreditCounters) int64 { return c.Resyncs }); f.Drops() != 0 || f.Lost == 0 || resyncs == 0 {
			t.Errorf("%s: %d drops, %d lost, %d resyncs", mechanism, f.Drops(), f.Lost, resyncs)
		}
		f.Settle(20 * units.Millisecond)
	}
}

func TestFramesWithoutARouteReturnTheirCredit(t *testing.T) {
	for _, latency := range []units.Time{0, 300 * units.Nanosecond} {
		s := controlledBy("credits")
		s.Switch.Latency, s.NIC.AckTimeout = latency, 4*units.Millisecond
		topology := fabrictest.Star(2)
		topology.Cut("h0", "leaf0", 0, units.Never)
		f := fabrictest.New(t, topology, s, 1)
		f.Flow(1, 0, 4*units.MB).Start = 20 * units.Microsecond
		f.RunUntil(400 * units.Microsecond)
		if dropped, waited := f.Counters("leaf0").Drops[device.DropNoRoute], f.PortCounters("h1", "leaf0").PausedTime; dropped != 977 || waited != 0 {
			t.Errorf("%d of 977 packets were dropped, and their sender waited %v", dropped, waited)
		}
	}
}

func TestAStoppedLinkAsksForCreditLessAndLessOften(t *testing.T) {
	const storm = 20 * units.Millisecond
	topology := fabrictest.Star(2)
	topology.Inject("h0", node.Fault{Kind: node.PauseStorm, Priorities: 1 << frame.DataPriority, Until: storm})
	f := fabrictest.New(t, topology, controlledBy("credits"), 1)
	f.Flow(1, 0, units.MB)
	took := f.Finish(units.Second)
	if resyncs := f.Counters("leaf0").Credits.Resyncs; resyncs < 100 || resyncs > 150 || took > storm+units.Millisecond {
		t.Errorf("%d totals were told, and the flow took %v", resyncs, took)
	}
}

func TestAControllersLinkWaitsForNoCredit(t *testing.T) {
	topology := fabrictest.Star(2).Manage("leaf0")
	topology.Cut("leaf0", "gsos0", 100*units.Microsecond, 200*units.Microsecond)
	f := fabrictest.New(t, topology, controlledBy("credits"), 1)
	f.RunUntil(units.Millisecond)
	if stopped := f.PortCounters("leaf0", "gsos0").PausedTime; stopped != 0 {
		t.Errorf("the port was without credit for %v", stopped)
	}
}

func TestASlowReceiverSetsThePaceWithoutLoss(t *testing.T) {
	for _, mechanism := range []string{"credits", "buffer-credits", "pause", "none"} {
		topology := fabrictest.Star(2)
		topology.Inject("h0", node.Fault{Kind: node.SlowReceiver, Speed: fabrictest.Rate / 10, Until: units.Never})
		f := fabrictest.New(t, topology, controlledBy(mechanism), 1)
		f.Flow(1, 0, 2*units.MB)
		took, want := f.Finish(units.Second), 10*fabrictest.LineTime(2*units.MB)
		if paced := f.Drops() == 0 && took < want*101/100 && f.PortCounters("leaf0", "h0").PausedTime > want/2; paced != (mechanism != "none") {
			t.Errorf("%s: %d drops; took %v, want %v", mechanism, f.Drops(), took, want)
		}
	}
}

func TestLinksRecoverFromOutagesWhateverElseIsOn(t *testing.T) {
	for seed := range uint64(150) {
		random := rand.New(rand.NewPCG(seed, 0))
		within := func(us int) units.Time { return units.Time(1+random.IntN(us)) * units.Microsecond }
		s := fabrictest.Scheme([]string{"roce-pfc", "gse", "gse-feedback", "gse-e2e"}[random.IntN(4)])
		s.FlowControl = []string{"credits", "buffer-credits", "pause"}[seed%3]
		s.Switch.Buffer, s.Switch.Latency = 2*units.MiB, units.Time(random.IntN(2))*units.Microsecond
		s.NIC.AckTimeout, s.NIC.RetryLimit, s.Credits.Bypass = 500*units.Microsecond, 100, random.IntN(2)
		topology := fabrictest.LeafSpine(2, 2, 3)
		if random.IntN(2) == 0 {
			topology.Manage("spine1")
		}
		outages := random.IntN(3)
		for _, name := range []string{"leaf1", "spine0"}[:outages] {
			at := within(150)
			topology.Inject(name, node.Fault{Kind: node.NodeDown, At: at, Until: at + within(30)})
			at = within(150)
			topology.Cut("leaf0", []string{"h0", "spine0"}[random.IntN(2)], at, at+within(30))
		}
		f := fabrictest.New(t, topology, s, seed)
		for src := 1; src < 6; src++ {
			f.Flow(src, 0, 400*units.KB).Operation = []device.Operation{device.Write, device.Read}[random.IntN(2)]
		}
		if f.Finish(100 * units.Millisecond); outages == 0 && f.Drops() != 0 {
			t.Errorf("seed %d: %d drops", seed, f.Drops())
		}
		f.Settle(20 * units.Millisecond)
	}
}

func TestOrderedTrafficPassesReadsThatLackCredit(t *testing.T) {
	const reads, delay = 10, 50 * units.Microsecond
	for _, bypass := range []int{1, 0} {
		s := controlledBy("credits")
		s.Credits.Bypass = bypass
		topology := fabrictest.Star(3)
		lengthen(topology, "h0", "leaf0", delay)
		f := fabrictest.New(t, topology, s, 1)
		for range reads {
			f.Flow(1, 0, 100).Operation = device.Read
		}
		f.Flow(2, 0, 100).Start = 30 * units.Microsecond
		ahead, passed := 0, false
		f.Lose = func(h fabrictest.Hop) bool {
			if h.To == "h0" && h.IsData() && !passed {
				if passed = h.Src == 2; !passed {
					ahead++
				}
			}
			return false
		}
		// One credit lets one READ through per round trip.
		trips := int(f.Finish(units.Second) / (2 * delay))
		if want := map[int][2]int{1: {1, reads}, 0: {reads, 1}}[bypass]; [2]int{ahead, trips} != want {
			t.Errorf("bypass %d: %d READs went before the WRITE, and all took %d round trips; want %v", bypass, ahead, trips, want)
		}
		f.Settle(20 * units.Millisecond)
	}
}

func TestCreditsThatCannotFitAreRefused(t *testing.T) {
	for remedy, change := range map[string]func(*device.Settings){
		"lower credits.buffer": func(s *device.Settings) { s.Credits.Buffer = 2 * units.MB },
		"lower credits.frames": func(s *device.Settings) { s.FlowControl, s.Credits.Frames = "buffer-credits", 5000 },
		"one full frame":       func(s *device.Settings) { s.Credits.Buffer = 4096 },
		"for line rate":        func(s *device.Settings) { s.Switch.Buffer = 100 * units.KB },
		"for each priority":    func(s *device.Settings) { s.Credits.Lanes = []int{0, 8} },
	} {
		s := controlledBy("credits")
		change(s)
		f := fabrictest.New(t, fabrictest.Star(4), s, 1)
		found := append(switchd.Check(s), switchd.CheckNode(&f.Specs[4].Config)...)
		if len(found) != 1 || found[0].Warning || !strings.Contains(found[0].Message, remedy) {
			t.Errorf("want %q, got %+v", remedy, found)
		}
	}
}
