package roce_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"gselab/switchd/device"
	"gselab/switchd/frame"
	"gselab/switchd/internal/fabrictest"
	"gselab/switchd/units"
)

func TestFetchOpIsExecutedOnceDespiteLossAndDuplicates(t *testing.T) {
	const operations = 200
	for _, scheme := range []string{"roce", "roce-spray", "gse-e2e", "gsn-st"} {
		s := fabrictest.Scheme(scheme)
		// The timeout is below the round trip, so every request comes several times.
		s.NIC.AckTimeout, s.NIC.RetryLimit, s.LinkRecovery = 3*us, 1000, "none"
		f := fabrictest.New(t, fabrictest.LeafSpine(2, 2, 2), s, 1)
		for i := range operations {
			flow := f.Flow(1+i%3, 0, 8)
			flow.Operation, flow.Connection, flow.Start = device.FetchOp, i%2, units.Time(i)*us
		}
		type request struct{ host, qp, psn uint32 }
		random, fetchedBy := rand.New(rand.NewPCG(1, 0)), map[uint32]request{}
		f.Lose = func(h fabrictest.Hop) bool {
			if h.Kind == frame.RoCE && h.Opcode == frame.OpAtomicAck {
				value, by := h.Arg&0xFFFFFF, request{h.Dst, h.QP, h.PSN}
				if earlier, seen := fetchedBy[value]; seen && earlier != by || value >= operations {
					t.Fatalf("%s: %v and %v fetched %d", scheme, earlier, by, value)
				}
				fetchedBy[value] = by
			}
			return h.IsData() && random.Float64() < 0.1
		}
		f.Finish(100 * units.Millisecond)
		if c := f.Counters("h0"); c.ST.FetchOps != operations || len(fetchedBy) != operations || c.NIC.DuplicatePackets < operations/2 {
			t.Errorf("%s: %d executions, %d values, %d duplicates", scheme, c.ST.FetchOps, len(fetchedBy), c.NIC.DuplicatePackets)
		}
	}
}

func TestFetchOpOfAnotherSizeFails(t *testing.T) {
	f := fabrictest.New(t, fabrictest.Star(2), fabrictest.Scheme("roce"), 1)
	flow := f.Flow(0, 1, 16)
	flow.Operation = device.FetchOp
	if f.RunUntil(100 * us); !strings.Contains(flow.Failure, "8 bytes") {
		t.Errorf("it ended with %q", flow.Failure)
	}
}
