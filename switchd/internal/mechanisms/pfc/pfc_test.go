package pfc_test

import (
	"testing"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/fabrictest"
	"gselab/switchd/units"
)

func TestComputedHeadroomKeepsALargeIncastLosslessAndTheLinkFull(t *testing.T) {
	for _, latency := range []units.Time{0, 2 * units.Microsecond} {
		s := fabrictest.Scheme("roce-pfc")
		s.Switch.Buffer, s.Switch.Latency = 10*units.MiB, latency
		f := fabrictest.Incast(t, s, 128)
		bound := fabrictest.LineTime(128 * 50 * 4096)
		if took := f.Finish(10 * units.Millisecond); took < bound || took > bound+10*units.Microsecond {
			t.Errorf("took %v; the link needs %v", took, bound)
		}
		if c := f.Counters("leaf0"); f.Drops() != 0 || c.Ports[1].TxPauseFrames == 0 || c.PeakBufferBytes > s.Switch.Buffer {
			t.Errorf("%d drops, %d pauses, peak buffer %v", f.Drops(), c.Ports[1].TxPauseFrames, c.PeakBufferBytes)
		}
	}
}

func TestTooLittleHeadroomDrops(t *testing.T) {
	s := fabrictest.Scheme("roce-pfc")
	s.Switch.Buffer, s.PFC.Headroom = 2*units.MiB, 20*units.KB
	f := fabrictest.Incast(t, s, 32)
	f.RunUntil(100 * units.Microsecond)
	if f.Counters("leaf0").Drops[device.DropHeadroomFull] == 0 {
		t.Error("20 KB of headroom held the 25 KB that are on the cable")
	}
}

// With n ports congested, each settles at alpha / (1 + n alpha) of the shared pool.
func TestThresholdIsDynamic(t *testing.T) {
	s := fabrictest.Scheme("roce-pfc")
	s.Switch.Buffer = 4 * units.MiB
	f := fabrictest.New(t, fabrictest.Star(9), s, 1)
	for src := 1; src <= 8; src++ {
		f.Flow(src, 0, 2*units.MB)
	}
	f.RunUntil(500 * units.Microsecond)
	want := (s.Switch.Buffer - 9*37_678) / 2
	if got := f.Counters("leaf0").BufferBytes; got < want-8*s.PFC.ResumeOffset || got > want+8*37_678 {
		t.Errorf("the switch holds %v, want %v and some headroom", got, want)
	}
}

func TestLostXONCostsOnePauseTime(t *testing.T) {
	s := fabrictest.Scheme("roce-pfc")
	s.Switch.Buffer = 512 * units.KiB
	f := fabrictest.Incast(t, s, 2)
	var xoffAt, resumedAt units.Time
	f.Lose = func(h fabrictest.Hop) bool {
		switch {
		case h.Kind == frame.PFC && h.To == "h1" && f.Lost == 0:
			if h.Arg > 0 {
				xoffAt = h.DoneAt
			}
			return h.Arg == 0
		case h.From == "h1" && f.Lost > 0 && resumedAt == 0:
			resumedAt = h.DoneAt
		}
		return false
	}
	f.Finish(units.Millisecond)
	// The cable, 65,535 quanta of 512 bits, and one frame.
	if want := xoffAt + fabrictest.Delay + fabrictest.Rate.TimeFor(65535*64+4178); f.Lost != 1 || resumedAt != want {
		t.Errorf("%d lost; resumed at %v, want %v", f.Lost, resumedAt, want)
	}
}

func TestLongPauseIsRenewed(t *testing.T) {
	s := fabrictest.Scheme("roce-pfc")
	s.Switch.Buffer, s.PFC.Quanta = 512*units.KiB, 1000 // 5 us
	topology := fabrictest.Star(2)
	topology.SetRate("h0", "leaf0", units.Gbps)
	f := fabrictest.New(t, topology, s, 1)
	f.Flow(1, 0, 300*units.KB)
	if f.Finish(5 * units.Millisecond); f.Drops() != 0 {
		t.Errorf("%d drops", f.Drops())
	}
}

func TestAStaticThresholdHoldsWhateverIsFree(t *testing.T) {
	s := fabrictest.Scheme("roce-pfc")
	s.PFC.Threshold = 200 * units.KB
	f := fabrictest.New(t, fabrictest.Star(9), s, 1)
	for src := 1; src <= 8; src++ {
		f.Flow(src, 0, 2*units.MB)
	}
	f.Finish(2 * units.Millisecond)
	c := f.Counters("leaf0")
	if want := 8 * s.PFC.Threshold; c.PeakBufferBytes < want || c.PeakBufferBytes > want+8*37_678 || f.Drops() != 0 {
		t.Errorf("the switch held %v, want %v and some headroom; %d drops", c.PeakBufferBytes, want, f.Drops())
	}
}

func TestOnlyTheCongestedPriorityIsPaused(t *testing.T) {
	s := fabrictest.Scheme("roce-pfc")
	s.Switch.Buffer, s.PFC.Priorities = units.MiB, []int{3, 4}
	topology := fabrictest.Star(3)
	topology.SetRate("h0", "leaf0", units.Gbps)
	f := fabrictest.New(t, topology, s, 1)
	f.Flow(1, 0, 300*units.KB)
	other := f.Flow(1, 2, units.MB)
	other.Priority, other.Start = 4, 100*units.Microsecond
	var want [frame.Priorities]int64
	f.Lose = func(h fabrictest.Hop) bool {
		if h.Kind == frame.PFC && h.Arg > 0 {
			want[3]++
		}
		return false
	}
	f.Finish(5 * units.Millisecond)
	if sent, got := f.Counters("leaf0").PFC.TxPauses, f.Counters("h1").PFC.RxPauses; want[3] == 0 || sent != want || got != want {
		t.Errorf("XOFFs: %v sent, %v received, %v on the wire", sent, got, want)
	}
	if most := fabrictest.LineTime(other.Size) + 6*units.Microsecond; other.Time() > most {
		t.Errorf("priority 4 took %v, want at most %v", other.Time(), most)
	}
}
