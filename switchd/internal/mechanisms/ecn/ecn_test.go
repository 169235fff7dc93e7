package ecn_test

import (
	"math"
	"testing"

	"gselab/switchd/frame"
	"gselab/switchd/internal/fabrictest"
	"gselab/switchd/units"
)

// Two senders at line rate grow the queue by a frame for each that leaves, so
// the nth packet out leaves about n frames behind it.
func TestMarksFollowTheREDCurve(t *testing.T) {
	s := fabrictest.Scheme("roce-ecn")
	s.CongestionControl = "none"
	const frameSize = 4158
	s.ECN.Kmin, s.ECN.Kmax, s.ECN.Pmax = 200*frameSize, 2200*frameSize, 0.5
	f := fabrictest.New(t, fabrictest.Star(3), s, 1)
	f.Flow(1, 0, 2500*4096)
	f.Flow(2, 0, 2500*4096)
	var marked []bool
	f.Lose = func(h fabrictest.Hop) bool {
		if h.To == "h0" && h.IsData() {
			marked = append(marked, h.Flags&frame.CE != 0)
		}
		return false
	}
	f.Finish(5 * units.Millisecond)
	for _, span := range []struct {
		from, to   int
		want, give float64
	}{{0, 195, 0, 0}, {200, 1200, 0.125, 0.04}, {1200, 2200, 0.375, 0.05}, {2205, 2495, 1, 0}} {
		count := 0.0
		for _, m := range marked[span.from:span.to] {
			if m {
				count++
			}
		}
		if got := count / float64(span.to-span.from); math.Abs(got-span.want) > span.give {
			t.Errorf("packets %d to %d: %.3f marked, want %.3f", span.from, span.to, got, span.want)
		}
	}
}
