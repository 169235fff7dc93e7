package switchside_test

import (
	"fmt"
	"testing"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/fabrictest"
	"gselab/switchd/units"
)

// incast sends to h0 from the last hosts of 17 leaves of 8.
func incast(t *testing.T, scheme string, senders int, size units.Bytes, change func(*device.Settings)) *fabrictest.Fabric {
	f := run(t, fabrictest.LeafSpine(17, 8, 8), scheme, change)
	for i := range senders {
		f.Flow(8+i%16*8+i/16, 0, size)
	}
	return f
}

func peakAtH0(f *fabrictest.Fabric) units.Bytes {
	f.Finish(20 * units.Millisecond)
	return f.PortCounters("leaf0", "h0").PeakQueueBytes
}

func noPush(s *device.Settings) { s.GSE.Push = 0 }

func TestSection3_3_EgressQueueDoesNotGrowWithFanIn(t *testing.T) {
	for _, scheme := range []string{"gse", "gse-e2e"} {
		few, many := peakAtH0(incast(t, scheme, 8, 300*units.KB, noPush)), peakAtH0(incast(t, scheme, 128, 300*units.KB, noPush))
		pushed := peakAtH0(incast(t, scheme, 128, 300*units.KB, nil))
		if many > few*5/4 || pushed <= many || pushed > many+128*fabrictest.Scheme(scheme).GSE.Push {
			t.Errorf("%s: the peak is %v at 8:1, %v at 128:1, and %v with push", scheme, few, many, pushed)
		}
	}
	if without := peakAtH0(incast(t, "gse", 8, 300*units.KB, unscheduled)); without < 2*units.MB {
		t.Errorf("without grants the peak is only %v", without)
	}
}

func TestSection3_3_HostsGetEqualSharesWhereverTheyAre(t *testing.T) {
	for _, scheme := range []string{"gse", "gse-feedback", "gse-e2e"} {
		f := run(t, fabrictest.LeafSpine(3, 4, 8), scheme, nil)
		sent := map[uint32]float64{}
		for _, src := range []int{1, 8, 9, 10, 11, 12, 13, 14, 16} {
			f.Flow(src, 0, 8*units.MB)
		}
		f.Flow(16, 0, 8*units.MB) // a second flow earns its host no more
		f.Lose = func(h fabrictest.Hop) bool {
			if h.To == "h0" && h.IsData() {
				sent[h.Src]++
			}
			return false
		}
		f.RunUntil(units.Millisecond)
		var sum, squares float64
		for _, packets := range sent {
			sum, squares = sum+packets, squares+packets*packets
		}
		if jain := sum * sum / (9 * squares); jain < 0.999 || sum < 2900 {
			t.Errorf("%s: Jain index %.4f over %v", scheme, jain, sent)
		}
	}
}

func TestSection3_1_2_DGSQPerSourceDestinationAndPriority(t *testing.T) {
	for priorities, want := range map[int]int64{8: 6, 4: 3, 2: 2, 1: 1} {
		f := run(t, fabrictest.LeafSpine(2, 2, 2), "gse", func(s *device.Settings) { s.GSE.Priorities = priorities })
		for _, pair := range [][2]int{{0, 2}, {0, 3}, {1, 2}} {
			for priority := range uint8(6) {
				f.Flow(pair[0], pair[1], 50*units.KB).Priority = priority
			}
		}
		f.Finish(units.Millisecond)
		if made := f.Counters("leaf0").GSE.DGSQsCreated; made != 3*want {
			t.Errorf("%d priorities: %d DGSQs, want %d", priorities, made, 3*want)
		}
		if f.RunUntil(units.Millisecond); f.Counters("leaf0").GSE.DGSQs != 0 {
			t.Error("idle DGSQs were not freed")
		}
	}
}

func TestSection2_2_1_DGSQsStayUnderTheirLimitWithoutLoss(t *testing.T) {
	f := run(t, fabrictest.LeafSpine(2, 4, 4), "gse", func(s *device.Settings) { s.GSE.MaxDGSQs = 5 })
	for flow := range 16 {
		f.Flow(flow/4, 4+flow%4, 200*units.KB)
	}
	f.Finish(20 * units.Millisecond)
	requireClean(t, f)
	if c := f.Counters("leaf0").GSE; c.PeakDGSQs != 5 || c.OverflowPackets == 0 {
		t.Errorf("%d DGSQs at the peak, %d packets waited for one", c.PeakDGSQs, c.OverflowPackets)
	}
}

func TestFlowsThatShareADGSQTakeLongTurns(t *testing.T) {
	f := run(t, fabrictest.LeafSpine(2, 2, 2), "gse", func(s *device.Settings) { s.GSE.MaxDGSQs = 1 })
	shift(f, 4, 2, 2*units.MB)
	requireWithin(t, f.Finish(20*units.Millisecond), fabrictest.LineTime(4*units.MB), 1.4)
}

func TestADGSQThatGivesUpOnItsGrantMakesRoomForTheNext(t *testing.T) {
	f := run(t, fabrictest.LeafSpine(2, 2, 2), "gse", func(s *device.Settings) { s.GSE.MaxDGSQs = 1 })
	pushed, waiting := f.Flow(0, 2, 1), f.Flow(0, 3, 1)
	f.Lose = func(h fabrictest.Hop) bool { return h.Kind == frame.Grant && h.Src == 2 }
	f.Finish(20 * units.Millisecond)
	// The first request and eight repetitions wait 1, 2, 4 and then six times 8 grant timeouts of 100 µs.
	requireWithin(t, waiting.End-pushed.End, 55*100*units.Microsecond, 1.05)
}

func TestHeadroomCoversTheLargestHeaderOnTheSmallestPackets(t *testing.T) {
	f := incast(t, "gse", 7, units.MB, func(s *device.Settings) { s.GSE.Header, s.NIC.Payload = "outer", 256 })
	f.Finish(20 * units.Millisecond)
	requireClean(t, f)
}

func TestSection2_2_1_DGSQsOnlyOnCongestionFeedback(t *testing.T) {
	onCongestion := func(s *device.Settings) { s.GSE.DGSQs = "on-congestion" }
	made := func(f *fabrictest.Fabric) int64 {
		return f.Sum(func(c *device.Counters) int64 { return c.GSE.DGSQsCreated })
	}
	lone := incast(t, "gse", 1, units.MB, onCongestion)
	if lone.Finish(units.Millisecond); made(lone) != 0 {
		t.Errorf("a lone flow got %d DGSQs", made(lone))
	}
	// What is sent in the round trip before the word arrives goes ungranted, and no more.
	crowd := incast(t, "gse", 4, 4*units.MB, onCongestion)
	if peak := peakAtH0(crowd); made(crowd) != 4 || peak > 400*units.KB {
		t.Errorf("an incast of 4 got %d DGSQs and a queue of %v", made(crowd), peak)
	}
	requireClean(t, crowd)
}

func TestSection2_3_4_PushSparesShortMessagesTheRoundTrip(t *testing.T) {
	for scheme, roundTrip := range map[string]units.Time{"gse": 4 * us, "gse-e2e": 8 * us} {
		times := func(change func(*device.Settings)) (first, second units.Time) {
			f := run(t, fabrictest.LeafSpine(2, 2, 1), scheme, change)
			a, b := f.Flow(0, 1, 4096), f.Flow(0, 1, 4096)
			b.Start = 20 * us // by when a grant has restored the allowance
			f.Finish(units.Millisecond)
			return a.Time(), b.Time()
		}
		first, second := times(nil)
		pulled, _ := times(noPush)
		if saved := pulled - max(first, second); saved < roundTrip-us/2 || saved > roundTrip+us {
			t.Errorf("%s: %v and %v with push, %v without", scheme, first, second, pulled)
		}
	}
}

func TestSection3_3_2_GrantsRespectOversubscribedUplinks(t *testing.T) {
	oversubscribed := func(scheme string, meter bool) (*fabrictest.Fabric, units.Time) {
		f := run(t, fabrictest.LeafSpine(4, 4, 8), scheme, func(s *device.Settings) { s.GSE.MeterGrants = meter })
		shift(f, 32, 11, 4*units.MB)
		return f, f.Finish(10 * units.Millisecond)
	}
	for _, scheme := range []string{"gse", "gse-e2e"} {
		f, took := oversubscribed(scheme, true)
		requireWithin(t, took, 2*fabrictest.LineTime(4*units.MB), 1.10)
		requireClean(t, f)
		without, _ := oversubscribed(scheme, false)
		queue := func(f *fabrictest.Fabric) units.Bytes { return f.PortCounters("leaf0", "spine0").PeakQueueBytes }
		if queue(f) > 100*units.KB || queue(without) < 3*queue(f) {
			t.Errorf("%s: an uplink's queue peaks at %v, and at %v without meters", scheme, queue(f), queue(without))
		}
	}
}

func TestSection3_3_2_PathsAreUsedByTheirGrantedWeights(t *testing.T) {
	// A slow link at the far side of a spine, which the ingress cannot see, and then at the near side.
	for _, leaf := range []string{"leaf1", "leaf0"} {
		topology := fabrictest.LeafSpine(2, 3, 4)
		topology.SetRate(leaf, "spine0", 25*units.Gbps)
		f := run(t, topology, "gse", func(s *device.Settings) { s.GSE.Backpressure = "off" })
		for src := range 4 {
			f.Flow(src, 4+src, 4*units.MB)
		}
		requireWithin(t, f.Finish(10*units.Millisecond), fabrictest.LineTime(16*units.MB)*100/225, 1.08)
		requireClean(t, f)
		for spine, want := range []float64{25.0 / 225, 100.0 / 225, 100.0 / 225} {
			share := float64(f.PortCounters("leaf0", fmt.Sprint("spine", spine)).TxDataPackets) / (4 * 977)
			if share < want*0.9 || share > want*1.1 {
				t.Errorf("slow at %s: spine%d carried %.3f of the traffic, want %.3f", leaf, spine, share, want)
			}
		}
	}
}
