package tokenbucket_test

import (
	"math"
	"testing"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/fabrictest"
	"gselab/switchd/units"
)

func TestQueuePairsShareATokenBucketPerDestinationAndPriority(t *testing.T) {
	const rate, burst, size = 10 * units.Gbps, 50 * units.KB, 300 * units.KB
	for _, control := range []string{"token-bucket", "none"} {
		s := fabrictest.Scheme("roce-pfc")
		s.CongestionControl, s.NIC.QueuePairs, s.Injection = control, 3, device.InjectionSettings{Rate: rate, Burst: burst}
		f := fabrictest.New(t, fabrictest.Star(3), s, 1)
		f.Flow(0, 1, size)
		f.Flow(0, 1, size).Start = units.Millisecond // the bucket has long been full
		for i := range 50 {
			f.Flow(0, 1, units.Bytes(1+97*i)).Start = units.Millisecond + units.Time(i)*units.Microsecond
		}
		others := []*fabrictest.Flow{f.Flow(0, 2, size), f.Flow(0, 1, size)}
		others[1].Priority = 2
		// excess is the most by which an interval that ends with this packet beats the rate.
		var excess, worst units.Bytes
		var last units.Time
		f.Lose = func(h fabrictest.Hop) bool {
			if h.From == "h0" && h.IsData() && h.Dst == 1 && h.Priority == frame.DataPriority {
				start := h.DoneAt - fabrictest.Rate.TimeFor(h.Wire())
				excess = max(0, excess-rate.BytesIn(start)+rate.BytesIn(last)) + h.Wire()
				worst, last = max(worst, excess), start
			}
			return false
		}
		f.Finish(10 * units.Millisecond)
		if control == "none" {
			if worst < 4*burst {
				t.Errorf("without a bucket the largest burst is only %v", worst)
			}
			continue
		}
		if worst > burst || worst < burst-frame.MaxPayload {
			t.Errorf("the largest burst is %v, want just under %v", worst, burst)
		}
		for _, flow := range others {
			if want := rate.TimeFor(size*4178/4096 - burst); math.Abs(float64(flow.Time())/float64(want)-1) > 0.05 {
				t.Errorf("a flow with a bucket of its own took %v, want %v", flow.Time(), want)
			}
		}
	}
}
