package roce_test

import (
	"testing"

	"gselab/switchd/frame"
	"gselab/switchd/internal/fabrictest"
	"gselab/switchd/units"
)

func TestAReleasedQueuePairGoesOnFromItsNumberAndPSN(t *testing.T) {
	type packet struct{ dst, qp, psn uint32 }
	var sent []packet
	f := fabrictest.New(t, fabrictest.Star(3), fabrictest.Scheme("roce"), 1)
	f.Lose = func(h fabrictest.Hop) bool {
		if h.From == "h0" && h.Kind == frame.RoCE {
			sent = append(sent, packet{h.Dst, h.QP, h.PSN})
		}
		return false
	}
	for i, dst := range []int{1, 2, 1} {
		f.Flow(0, dst, 4096).Start = units.Time(i) * 20 * units.Microsecond
	}
	f.Finish(units.Millisecond)
	if len(sent) != 3 || [3]packet(sent) != [3]packet{{1, 3, 0}, {2, 5, 0}, {1, 3, 1}} {
		t.Errorf("sent %v", sent)
	}
}
