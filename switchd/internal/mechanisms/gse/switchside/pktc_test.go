package switchside_test

import (
	"fmt"
	"strings"
	"testing"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/fabrictest"
	"gselab/switchd/units"
)

// run returns a fabric under a GSE scheme with some settings changed.
func run(t *testing.T, topology *fabrictest.Topology, scheme string, change func(*device.Settings)) *fabrictest.Fabric {
	s := fabrictest.Scheme(scheme)
	if change != nil {
		change(s)
	}
	return fabrictest.New(t, topology, s, 1)
}

func unscheduled(s *device.Settings) { s.FabricScheduling = "none" }

func TestSection3_1_1_APKTCHasItsSizeAndOnePathAtEveryTier(t *testing.T) {
	for _, packets := range []int{1, 2, 7} {
		topology := fabrictest.Clos(2, 2, 2, 2, 2)
		topology.Link("spine2", "leaf2", fabrictest.Rate) // a parallel link, so that there is a choice on the way down too
		f := run(t, topology, "gse", func(s *device.Settings) { s.GSE.PKTCSize = units.Bytes(packets)*4198 + 100 })
		shift(f, 8, 4, 70*4096)
		type pktc struct {
			src, dst, number uint16
			tier             string
		}
		exits, sizes, used := map[pktc]string{}, map[pktc]int{}, map[string]bool{}
		f.Lose = func(h fabrictest.Hop) bool {
			if h.GSE.Placement != frame.NoHeader {
				tiers := strings.TrimRight(h.From, "0123456789") + strings.TrimRight(h.To, "0123456789")
				key := pktc{h.GSE.SrcGSP, h.GSE.DstGSP, h.GSE.PKTC, tiers}
				exit := fmt.Sprint(h.From, ":", h.Port)
				if exits[key] != "" && exits[key] != exit {
					t.Fatalf("PKTC %v left by %s and %s", key, exits[key], exit)
				}
				exits[key], used[exit] = exit, true
				sizes[key]++
			}
			return false
		}
		f.Finish(units.Millisecond)
		for key, size := range sizes {
			if size != packets {
				t.Fatalf("PKTC %v has %d packets, want %d", key, size, packets)
			}
		}
		if len(used) != 34 {
			t.Errorf("%d of the fabric's 34 ways were used", len(used))
		}
	}
}

func TestSection3_1_1_PacketsAreNotGathered(t *testing.T) {
	f := run(t, fabrictest.LeafSpine(2, 2, 1), "gse", func(s *device.Settings) { s.GSE.PKTCSize = units.MiB })
	f.Flow(0, 1, 4096)
	// The packet on two host links and, with its header, on two others; then its ACK.
	want := fabrictest.Rate.TimeFor(2*4194+2*4214+4*86) + 8*fabrictest.Delay
	if took := f.Finish(units.Millisecond); took < want || took > want+fabrictest.Rate.TimeFor(2*84) {
		t.Errorf("took %v, want %v and at most its request's time", took, want)
	}
}

func TestSection3_1_3_HeaderCostsItsBytesAndItsParsingAtEachSwitch(t *testing.T) {
	for header, bytes := range map[string]units.Bytes{"after-mac": 20, "after-ip": 20, "outer": 32, "in-mac": 4} {
		f := run(t, fabrictest.LeafSpine(2, 1, 1), "gse", func(s *device.Settings) {
			s.FabricScheduling, s.GSE.Header, s.GSE.ParseDelay = "none", header, 70*units.Nanosecond
		})
		f.Flow(0, 1, 4096)
		want := fabrictest.Rate.TimeFor(4*4194+2*bytes+4*86) + 8*fabrictest.Delay + 2*70*units.Nanosecond
		if took := f.Finish(units.Millisecond); took != want {
			t.Errorf("%s: took %v, want %v", header, took, want)
		}
	}
}

func TestSection3_2_1_LowestCongestionLevelThenAtRandom(t *testing.T) {
	// shares sends 200 Gb/s over three uplinks, of which the first has 10 Gb/s.
	shares := func(step units.Time) (packets [3]int64) {
		topology := fabrictest.LeafSpine(2, 3, 2)
		topology.SetRate("leaf0", "spine0", 10*units.Gbps)
		f := run(t, topology, "gse", func(s *device.Settings) {
			s.FabricScheduling, s.GSE.LevelStep, s.GSE.ReorderWait, s.GSE.Backpressure = "none", step, 10*units.Millisecond, "off"
		})
		f.Flow(0, 2, 500*4096)
		f.Flow(1, 3, 500*4096)
		f.Finish(10 * units.Millisecond)
		for spine := range packets {
			packets[spine] = f.PortCounters("leaf0", fmt.Sprint("spine", spine)).TxDataPackets
		}
		return packets
	}
	if got := shares(500 * units.Nanosecond); got[0] > 60 || got[1] < 440 || got[2] < 440 {
		t.Errorf("by level, the uplinks carried %v; want shares of 10, 100 and 100", got)
	}
	if got := shares(units.Second); min(got[0], got[1], got[2]) < 250 {
		t.Errorf("within one level, the uplinks carried %v; want a third each", got)
	}
}

func TestSection3_2_3_EgressRestoresOrderInCountedMemory(t *testing.T) {
	skewed := func(wait units.Time) *fabrictest.Fabric {
		topology := fabrictest.LeafSpine(2, 2, 1)
		for _, end := range [][2]string{{"leaf0", "spine0"}, {"spine0", "leaf0"}} {
			topology.Specs[topology.ID(end[0])].Ports[topology.Port(end[0], end[1])].Delay = 11 * us
		}
		f := run(t, topology, "gse", func(s *device.Settings) { s.FabricScheduling, s.GSE.ReorderWait = "none", wait })
		f.Flow(0, 1, units.MB)
		f.RunUntil(200 * us)
		return f
	}
	// Half of the 125 KB that is sent in the 10 us of skew comes early.
	f := skewed(0)
	if c := f.Counters("leaf1"); f.OutOfOrder() != 0 || c.GSE.PeakReorderBytes < 60*units.KB || c.PeakBufferBytes < c.GSE.PeakReorderBytes {
		t.Errorf("%d out of order; %v waited, in a buffer that peaked at %v", f.OutOfOrder(), c.GSE.PeakReorderBytes, c.PeakBufferBytes)
	}
	if skewed(units.Nanosecond).OutOfOrder() == 0 {
		t.Error("without the wait, nothing was out of order")
	}
}

func TestSection3_2_3_WaitForALostPacketIsBoundedAndOnlyItsSourceWaits(t *testing.T) {
	f := run(t, fabrictest.LeafSpine(3, 2, 2), "gse", func(s *device.Settings) { s.GSE.ReorderWait = 30 * us })
	f.Flow(2, 0, 400*units.KB)
	other := f.Flow(4, 1, 800*units.KB)
	var lostAt, gapAt units.Time
	var lostPSN uint32
	lose := fabrictest.LoseNth(21, func(h fabrictest.Hop) bool { return h.IsData() && h.From == "leaf1" })
	f.Lose = func(h fabrictest.Hop) bool {
		if lostAt > 0 && gapAt == 0 && h.To == "h0" && h.IsData() && h.PSN > lostPSN {
			gapAt = h.DoneAt
		}
		if !lose(h) {
			return false
		}
		lostAt, lostPSN = h.DoneAt, h.PSN
		return true
	}
	f.Finish(units.Millisecond)
	if waited := gapAt - lostAt; waited < 30*us || waited > 34*us || f.Counters("leaf0").GSE.ReorderTimeouts != 1 {
		t.Errorf("the gap showed after %v, want 30 us and the way there", waited)
	}
	requireWithin(t, other.Time(), fabrictest.LineTime(other.Size)+8*us, 1.12)
}
