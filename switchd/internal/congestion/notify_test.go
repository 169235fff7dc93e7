package congestion_test

import (
	"slices"
	"testing"

	"gselab/switchd/internal/fabrictest"
	"gselab/switchd/units"
)

const us = units.Microsecond

func TestAMarkWithinTheGapIsAnsweredAtItsEndOnlyIfDeferred(t *testing.T) {
	for _, deferred := range []bool{false, true} {
		s := fabrictest.Scheme("roce-dcqcn-paper")
		s.CongestionControl, s.ECN.Kmin, s.ECN.Kmax, s.DCQCN.DeferCNPs = "none", 0, 0, deferred
		f := fabrictest.New(t, fabrictest.Star(3), s, 1)
		// Nearly all packets are marked, for 65 us.
		f.Flow(1, 0, 400*units.KB)
		f.Flow(2, 0, 400*units.KB)
		var sent []int64
		for _, until := range []units.Time{45 * us, 95 * us, 145 * us, units.Millisecond} {
			f.RunUntil(until)
			sent = append(sent, f.Counters("h0").NIC.CNPsSent)
		}
		want := []int64{2, 4, 4, 4}
		if deferred {
			want = []int64{2, 4, 6, 6}
		}
		if !slices.Equal(sent, want) {
			t.Errorf("deferred %v: the CNPs so far were %v, want %v", deferred, sent, want)
		}
	}
}
