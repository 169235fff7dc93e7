package switchside_test

import (
	"testing"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/fabrictest"
	"gselab/switchd/units"
)

const us = units.Microsecond

func TestLossOfAnyOneRequestOrGrantCostsAtMostATimeout(t *testing.T) {
	run := func(lose func(fabrictest.Hop) bool) (*fabrictest.Fabric, units.Time) {
		f := fabrictest.New(t, fabrictest.LeafSpine(2, 2, 1), fabrictest.Scheme("gse"), 1)
		f.Flow(1, 0, 20*4096)
		f.Lose = lose
		return f, f.Finish(units.Millisecond)
	}
	_, alone := run(nil)
	for _, kind := range []frame.Kind{frame.Request, frame.Grant} {
		for n := 1; ; n++ {
			f, took := run(fabrictest.LoseNth(n, func(h fabrictest.Hop) bool { return h.Kind == kind }))
			if f.Lost == 0 {
				if n < 10 {
					t.Errorf("only %d frames of kind %d were sent", n, kind)
				}
				break
			}
			f.RunUntil(2 * units.Millisecond)
			pending := f.Counters("leaf0").GSE.PendingBytes
			if took > alone+160*us || f.OutOfOrder() != 0 || pending != 0 {
				t.Errorf("kind %d, frame %d: took %v against %v, %d out of order, %v pending",
					kind, n, took, alone, f.OutOfOrder(), pending)
			}
		}
	}
}

func TestGrantForALostLastPacketIsReclaimed(t *testing.T) {
	s := fabrictest.Scheme("gse")
	s.NIC.AckTimeout = 4 * units.Millisecond // or a probe would account for it
	f := fabrictest.New(t, fabrictest.LeafSpine(2, 2, 1), s, 1)
	f.Flow(1, 0, 20*4096)
	f.Lose = fabrictest.LoseNth(20, func(h fabrictest.Hop) bool { return h.IsData() && h.From == "leaf1" })
	f.RunUntil(units.Millisecond)
	if c := f.Counters("leaf0").GSE; c.ReclaimedBytes != 4178 || c.PendingBytes != 0 {
		t.Errorf("%v reclaimed and %v pending, want one packet and none", c.ReclaimedBytes, c.PendingBytes)
	}
	f.Finish(10 * units.Millisecond)
}

func TestFullIngressHoldsBackOnlyItsOwnHost(t *testing.T) {
	f := fabrictest.New(t, fabrictest.LeafSpine(3, 4, 4), fabrictest.Scheme("gse"), 1)
	for src := 4; src < 11; src++ {
		f.Flow(src, 0, 2*units.MB)
	}
	victim := f.Flow(11, 1, 4*units.MB)
	victim.Start = 100 * us
	f.Finish(2 * units.Millisecond)
	pauses := func(host string) int64 { return f.Counters(host).Ports[0].RxPauseFrames }
	if pauses("h10") == 0 || pauses("h11") != 0 || f.FabricPauses() != 0 || f.Drops() != 0 {
		t.Errorf("pauses: sender %d, its neighbour %d, fabric %d; %d drops", pauses("h10"), pauses("h11"), f.FabricPauses(), f.Drops())
	}
	if limit := fabrictest.LineTime(victim.Size) * 106 / 100; victim.Time() > limit {
		t.Errorf("the victim took %v, want at most %v", victim.Time(), limit)
	}
}

func TestUnreachableDestinationDoesNotKeepItsSenderPaused(t *testing.T) {
	topology := fabrictest.LeafSpine(3, 1, 1)
	topology.Cut("leaf0", "spine0", 20*us, units.Never)
	f := fabrictest.New(t, topology, fabrictest.Scheme("gse"), 1)
	f.Flow(1, 0, units.MB)
	other := f.Flow(1, 2, units.MB)
	other.Start = 500 * us
	f.RunUntil(units.Millisecond)
	if other.End == 0 || f.Counters("leaf1").Drops[device.DropNoRoute] == 0 {
		t.Errorf("the other flow ended at %v; drops %v", other.End, f.Counters("leaf1").Drops)
	}
}
