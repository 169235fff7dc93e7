package fecn_test

import (
	"math"
	"testing"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/fabrictest"
	"gselab/switchd/units"
)

func markingOnly(fecn device.FECNSettings) *device.Settings {
	s := fabrictest.Scheme("roce-pfc")
	s.Marking, s.FECN = "fecn", fecn
	return s
}

func TestFECNMarksAboveItsThresholdAndEachMarkBringsABECN(t *testing.T) {
	// Two senders of 1,000 packets: the queue grows by a packet with each that
	// leaves, and then shrinks. So all but twice the threshold leave a longer one behind.
	const packets, size = 1000, 4158
	for name, c := range map[string]struct {
		fecn device.FECNSettings
		want float64
	}{
		"off":           {device.FECNSettings{}, 0},
		"loose":         {device.FECNSettings{Threshold: 1}, 2 * (packets - 15*50)},
		"aggressive":    {device.FECNSettings{Threshold: 15}, 2 * (packets - 50)},
		"one in two":    {device.FECNSettings{Threshold: 15, MarkingRate: 1}, packets - 50},
		"small packets": {device.FECNSettings{Threshold: 15, PacketSize: 5000}, 0},
	} {
		c.fecn.FullScale = 16 * 50 * size
		s := markingOnly(c.fecn)
		s.DCQCN.CNPGap = units.Second
		f := fabrictest.New(t, fabrictest.Star(3), s, 1)
		f.Flow(1, 0, packets*frame.MaxPayload)
		f.Flow(2, 0, packets*frame.MaxPayload)
		var fecns, becns float64
		f.Lose = func(h fabrictest.Hop) bool {
			if h.To == "h0" && h.Flags&frame.FECN != 0 {
				fecns++
			}
			if h.From == "h0" && h.Flags&frame.BECN != 0 {
				becns++
			}
			return false
		}
		f.Finish(10 * units.Millisecond)
		if tolerance := c.want * (0.01 + 0.06*float64(c.fecn.MarkingRate)); math.Abs(fecns-c.want) > tolerance || becns != fecns {
			t.Errorf("%s: %v FECNs and %v BECNs, want %v of each", name, fecns, becns, c.want)
		}
	}
}

func TestAPortThatFlowControlHoldsBackMarksOnlyIfMasked(t *testing.T) {
	for _, c := range [][2]string{{"pfc", "hosts"}, {"pfc", "all"}, {"credits", "hosts"}, {"credits", "all"}} {
		flowControl, mask := c[0], c[1]
		s := markingOnly(device.FECNSettings{Threshold: 15, FullScale: 256 * units.KiB, VictimMask: mask})
		s.FlowControl, s.PFC.Threshold = flowControl, 128*units.KiB
		topology := fabrictest.LeafSpine(2, 1, 1)
		topology.SetRate("h0", "leaf0", 25*units.Gbps)
		f := fabrictest.New(t, topology, s, 1)
		f.Flow(1, 0, 4*units.MB)
		f.Finish(10 * units.Millisecond)
		victim, root := f.PortCounters("leaf1", "spine0"), f.PortCounters("leaf0", "h0")
		if victim.PeakQueueBytes < 64*units.KiB {
			t.Fatalf("the congestion has not spread: %v", victim.PeakQueueBytes)
		}
		marks := victim.ECNMarks + f.PortCounters("spine0", "leaf0").ECNMarks
		if marksAsVictim := mask == "all"; (marks > 0) != marksAsVictim || !marksAsVictim && root.ECNMarks < 900 {
			t.Errorf("%v: the victims marked %d packets of 977, and the root %d", c, marks, root.ECNMarks)
		}
	}
}
