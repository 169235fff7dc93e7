package link_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/fabrictest"
	"gselab/switchd/node"
	"gselab/switchd/units"
)

type hop = fabrictest.Hop

const us = units.Microsecond

func retrying(scheme string) *device.Settings {
	s := fabrictest.Scheme(scheme)
	s.LinkRecovery = "retry"
	return s
}

// noticed counts all that hosts can see of a loss.
func noticed(f *fabrictest.Fabric) int64 {
	return f.Sum(func(c *device.Counters) int64 {
		return c.NIC.RetransmittedPackets + c.NIC.OutOfOrderPackets + c.NIC.DuplicatePackets + c.NIC.AckTimeouts
	})
}

func isDataOf(from string) func(hop) bool {
	return func(h hop) bool { return h.IsData() && h.From == from }
}

func TestASoundLinkPaysSixBytesAFrameAndHalfAPercentOnTheWayBack(t *testing.T) {
	const packets = 1000
	run := func(s *device.Settings) (took units.Time, back units.Bytes) {
		f := fabrictest.New(t, fabrictest.Star(2), s, 1)
		f.Flow(0, 1, packets*4096)
		f.Lose = func(h hop) bool {
			if h.Kind == frame.LinkAck && h.To == "h0" {
				back += h.Wire()
			}
			return false
		}
		return f.Finish(units.Millisecond), back
	}
	plain, _ := run(fabrictest.Scheme("roce-pfc"))
	took, back := run(retrying("roce-pfc"))
	// The way out also confirms the host's ACKs.
	const sequenceTag = 6
	least := plain + fabrictest.Rate.TimeFor(packets*sequenceTag)
	if took < least || took > least+plain/190 || back == 0 || back > packets*4184/190 {
		t.Errorf("took %v, want %v and up to 0.5%% more; %v of confirmations", took, least, back)
	}
}

func TestOneLossCostsTheLinkARoundTripAndTheHostsNothing(t *testing.T) {
	run := func(s *device.Settings, nth int) (*fabrictest.Fabric, units.Time) {
		f := fabrictest.New(t, fabrictest.Star(2), s, 1)
		f.Flow(0, 1, 100*4096)
		f.Lose = fabrictest.LoseNth(nth, isDataOf("h0"))
		return f, f.Finish(10 * units.Millisecond)
	}
	_, sound := run(retrying("roce-pfc"), 0)
	// The next frame shows the gap, and the NAK is back 2 us and 84 bytes later, during the sixth frame after it.
	f, took := run(retrying("roce-pfc"), 20)
	const replayed = 2 + 6
	late := took - sound - fabrictest.Rate.TimeFor(replayed*4184)
	if got := f.Counters("h0").Link; got != (device.LinkCounters{Replays: 1, ReplayedFrames: replayed}) ||
		f.Counters("leaf0").Link.DiscardedFrames != got.ReplayedFrames-1 || late < -us/10 || late > us/2 || noticed(f) != 0 {
		t.Errorf("a gap: %+v, %v later than its replay explains; hosts noticed %d", got, late, noticed(f))
	}
	// The timer is the cable both ways and 25,088 bytes.
	f, took = run(retrying("roce-pfc"), 100)
	late = took - sound - 2*us - fabrictest.Rate.TimeFor(25_088+4184)
	if got := f.Counters("h0").Link; got != (device.LinkCounters{Replays: 1, Timeouts: 1, ReplayedFrames: 1}) || late < -us/10 || late > us/10 || noticed(f) != 0 {
		t.Errorf("a lost tail: %+v, %v later than its timer explains; hosts noticed %d", got, late, noticed(f))
	}
	if f, _ = run(fabrictest.Scheme("roce-pfc"), 20); noticed(f) == 0 {
		t.Error("the hosts notice nothing without retry either")
	}
}

func TestTheReplayBufferBoundsWhatIsUnconfirmed(t *testing.T) {
	s := retrying("roce-pfc")
	s.Retry.Buffer = 2 * 4184
	f := fabrictest.New(t, fabrictest.Star(2), s, 1)
	f.Flow(0, 1, 400*4096)
	// Two frames for each time that one is sent, waits a quarter of the buffer, and is confirmed.
	want := 200 * (2*us + fabrictest.Rate.TimeFor(4184+4184/2+84))
	if took := f.Finish(10 * units.Millisecond); took < want || took > want*103/100 {
		t.Errorf("took %v, want %v", took, want)
	}
}

func TestRetryHidesFaultsFromTheHosts(t *testing.T) {
	faults := map[string]node.Fault{
		"loss":         {Kind: node.Loss, Rate: 0.02, Until: units.Never},
		"corruption":   {Kind: node.Corruption, Rate: 0.02, Until: units.Never},
		"drop-nth":     {Kind: node.DropNth, Frame: "last-data", Nth: 1, Until: units.Never},
		"bit-errors":   {Kind: node.BitErrors, BER: 1e-6, Until: units.Never},
		"beyond FEC":   {Kind: node.BitErrors, BER: 4e-4, Until: units.Never},
		"short outage": {Kind: node.LinkDown, At: 20 * us, Until: 28 * us},
	}
	for name, fault := range faults {
		for _, scheme := range []string{"roce-pfc", "gse", "gse-e2e", "infiniband", "fibre-channel", "asi", "gsn-st"} {
			for _, recovery := range []string{"retry", "none"} {
				s, topology := fabrictest.Scheme(scheme), fabrictest.LeafSpine(2, 1, 1)
				s.LinkRecovery, s.NIC.AckTimeout, s.NIC.RetryLimit = recovery, 200*us, 1000
				for _, ends := range [][2]string{{"leaf0", "spine0"}, {"spine0", "leaf0"}} {
					fault.Port = topology.Port(ends[0], ends[1])
					topology.Inject(ends[0], fault)
					if name == "beyond FEC" {
						topology.Specs[topology.ID(ends[0])].Ports[fault.Port].FEC.Code = "rs272"
					}
				}
				f := fabrictest.New(t, topology, s, 1)
				f.Flow(0, 1, units.MB)
				f.Flow(1, 0, units.MB)
				f.Finish(units.Second)
				if f.Drops() == 0 || (noticed(f) == 0) != (recovery == "retry") {
					t.Errorf("%s, %s, link_recovery %s: %d drops, and hosts noticed %d", name, scheme, recovery, f.Drops(), noticed(f))
				}
			}
		}
	}
}

func TestALinkThatLosesAFifthOfAllFramesDeliversEachOnceAndInOrder(t *testing.T) {
	for seed := range uint64(20) {
		s := retrying("ecmp")
		s.PortScheduling, s.Retry.Limit = []string{"strict-drr", "interleave"}[seed%2], 100
		f := fabrictest.New(t, fabrictest.Star(3), s, seed)
		random := rand.New(rand.NewPCG(seed, 0))
		for i := range 12 {
			flow := f.Flow(i%3, (i+1+i/6)%3, units.Bytes(1+random.IntN(100_000)))
			flow.Priority, flow.Start = uint8(random.IntN(8)), units.Time(random.IntN(50))*us
		}
		f.Lose = func(hop) bool { return random.IntN(5) == 0 }
		f.Finish(3 * units.Millisecond)
		if f.RequireQuiet(20 * units.Millisecond); noticed(f) != 0 || f.Drops() != 0 {
			t.Errorf("seed %d: hosts noticed %d, and %d were dropped", seed, noticed(f), f.Drops())
		}
	}
}

func TestNumbersWrapAround(t *testing.T) {
	s := retrying("ecmp")
	s.NIC.Payload, s.NIC.AckEvery = 256, 64
	f := fabrictest.New(t, fabrictest.Star(2), s, 1)
	f.Flow(0, 1, 66_000*256)
	f.Lose = fabrictest.LoseNth(1<<16-2, isDataOf("h0"))
	if f.Finish(10 * units.Millisecond); f.Lost != 1 || noticed(f) != 0 {
		t.Errorf("%d lost, and hosts noticed %d", f.Lost, noticed(f))
	}
}

func TestADeadLinkIsGivenUpAndTheFabricGoesQuiet(t *testing.T) {
	s, topology := retrying("roce-pfc"), fabrictest.Star(2)
	topology.Inject("h0", node.Fault{Kind: node.BlackHole, Until: units.Never})
	s.NIC.RetryLimit, s.NIC.AckTimeout = 0, 4*units.Millisecond
	f := fabrictest.New(t, topology, s, 1)
	f.Flow(0, 1, 100)
	f.RequireQuiet(20 * units.Millisecond)
	limit := int64(s.Retry.Limit)
	if got := f.Counters("h0").Link; got != (device.LinkCounters{Replays: limit, Timeouts: limit + 1, ReplayedFrames: limit, AbandonedFrames: 1}) {
		t.Errorf("%+v, want %d replays", got, limit)
	}

	topology = fabrictest.LeafSpine(2, 2, 4)
	topology.Inject("leaf0", node.Fault{Kind: node.BlackHole, Port: topology.Port("leaf0", "spine0"), Until: units.Never})
	f = fabrictest.New(t, topology, retrying("roce-pfc"), 1)
	for i := range 8 {
		f.Flow(i%4, 4+i/2, 200*units.KB)
	}
	if f.Finish(20 * units.Millisecond); f.Counters("leaf0").SilentFailures != 1 {
		t.Error("the keep-alives did not give the link up")
	}
}

func TestALinkIsProtectedAgainAfterAnOutage(t *testing.T) {
	for _, lasts := range []units.Time{3 * us, 30 * us, 400 * us} {
		for _, fault := range []node.Fault{
			{Kind: node.LinkDown}, {Kind: node.LinkDown, Way: node.Outbound}, {Kind: node.LinkDown, Way: node.Inbound},
			{Kind: node.Flap, Period: 23 * us, Down: 11 * us}, {Kind: node.BlackHole}, {Kind: node.NodeDown}, {Kind: node.NodeFreeze},
		} {
			for _, scheduling := range []string{"strict-drr", "interleave"} {
				t.Run(fmt.Sprint(fault.Kind, fault.Way, lasts, scheduling), func(t *testing.T) {
					s, topology := retrying("roce-pfc"), fabrictest.LeafSpine(2, 1, 1)
					s.PortScheduling, s.NIC.AckTimeout = scheduling, 200*us
					fault.At, fault.Until = 10*us, 10*us+lasts
					topology.Inject("spine0", fault)
					f := fabrictest.New(t, topology, s, 1)
					for src := range 2 {
						f.Flow(src, 1-src, 300*units.KB)
						f.Flow(src, 1-src, 300*units.KB).Start = 2 * units.Millisecond
					}
					f.RunUntil(2 * units.Millisecond)
					before, sent := noticed(f), 0
					f.Lose = func(h hop) bool { sent++; return h.IsData() && sent%37 == 0 }
					f.Finish(3 * units.Millisecond)
					if f.RequireQuiet(20 * units.Millisecond); f.Lost == 0 || noticed(f) != before {
						t.Errorf("of %d later losses, hosts noticed %d", f.Lost, noticed(f)-before)
					}
				})
			}
		}
	}
}

func TestPauseFramesStayStandardAndTheAdvisedHeadroomHoldsAReplay(t *testing.T) {
	s := retrying("roce-pfc")
	s.PFC.Threshold, s.PFC.Headroom = 20*units.KB, 68*units.KB
	f := fabrictest.New(t, fabrictest.Star(9), s, 1)
	for src := 1; src < 9; src++ {
		f.Flow(src, 0, 500*units.KB)
	}
	random, pauses := rand.New(rand.NewPCG(1, 0)), 0
	f.Lose = func(h hop) bool {
		if h.Kind != frame.PFC {
			return h.From != "leaf0" && random.IntN(10) == 0
		}
		if pauses++; h.Size != frame.MinSize {
			t.Fatalf("a pause of %d bytes", h.Size)
		}
		return false
	}
	if f.Finish(3 * units.Millisecond); pauses == 0 || f.Drops() != 0 || noticed(f) != 0 {
		t.Errorf("%d pauses, %d drops, and hosts noticed %d", pauses, f.Drops(), noticed(f))
	}
}

func TestGSOSBringsUpAFabricOfNoisyLinks(t *testing.T) {
	s := retrying("gse")
	s.PortScheduling = "interleave"
	f := fabrictest.New(t, fabrictest.LeafSpine(2, 2, 1).Manage("spine0"), s, 1)
	f.Flow(0, 1, 500*units.KB)
	random := rand.New(rand.NewPCG(1, 0))
	f.Lose = func(h hop) bool { return h.Flags&frame.Sequenced != 0 && random.IntN(50) == 0 }
	if f.Finish(3 * units.Millisecond); f.Lost == 0 || noticed(f) != 0 {
		t.Errorf("of %d losses, hosts noticed %d", f.Lost, noticed(f))
	}
}
