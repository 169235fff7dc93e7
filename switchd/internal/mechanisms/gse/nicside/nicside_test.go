package nicside_test

import (
	"testing"

	"gselab/switchd/internal/fabrictest"
	"gselab/switchd/units"
)

// ownVictim returns the share of its link's spare capacity that a flow to an
// idle host gets, from a host that also takes part in an incast.
func ownVictim(t *testing.T, scheme string, senders int, buffer units.Bytes) float64 {
	s := fabrictest.Scheme(scheme)
	s.Switch.Buffer = buffer
	f := fabrictest.New(t, fabrictest.LeafSpine(6, 4, 8), s, 1)
	for i := range senders {
		f.Flow(8+i, 0, 40*units.MB)
	}
	victim := f.Flow(8, 47, 4*units.MB)
	victim.Start = 100 * units.Microsecond
	for victim.End == 0 {
		f.RunUntil(f.Now + 500*units.Microsecond)
	}
	spare := 1 - 1/float64(senders)
	return float64(fabrictest.LineTime(victim.Size)) / float64(victim.Time()) / spare
}

func TestSection4_FeedbackAndEndToEndSpareASendersOtherFlows(t *testing.T) {
	for _, buffer := range []units.Bytes{32 * units.MiB, units.MiB, 768 * units.KiB} {
		for _, senders := range []int{4, 8, 32} {
			for scheme, spared := range map[string]bool{"gse": false, "gse-feedback": true, "gse-e2e": true} {
				share := ownVictim(t, scheme, senders, buffer)
				if (share >= 0.8) != spared {
					t.Errorf("%s, %d:1, buffer %v: the flow got %.0f%% of what was left", scheme, senders, buffer, 100*share)
				}
			}
		}
	}
}

func TestSection4_EndToEndLeavesNothingWaitingInTheIngress(t *testing.T) {
	f := fabrictest.New(t, fabrictest.LeafSpine(2, 2, 8), fabrictest.Scheme("gse-e2e"), 1)
	for src := 8; src < 16; src++ {
		f.Flow(src, 0, units.MB)
	}
	took, bound := f.Finish(units.Millisecond), fabrictest.LineTime(8*units.MB)
	leaf, receiver := f.Counters("leaf1"), f.Counters("h0")
	if took > bound*104/100 || leaf.GSE.DGSQsCreated != 0 || leaf.PeakBufferBytes > 80*units.KB || receiver.GSE.GrantedBytes < 8*units.MB {
		t.Errorf("took %v of %v; the ingress held %v; the receiver granted %v",
			took, bound, leaf.PeakBufferBytes, receiver.GSE.GrantedBytes)
	}
}

func TestDGSQToAnUnreachableHostIsFreedOnceItsFlowHasFailed(t *testing.T) {
	topology := fabrictest.Star(2)
	topology.Cut("h0", "leaf0", 0, units.Never)
	f := fabrictest.New(t, topology, fabrictest.Scheme("gse-e2e"), 1)
	flow := f.Flow(1, 0, units.MB)
	if f.RunUntil(100 * units.Millisecond); flow.Failure == "" || f.Counters("h1").GSE.DGSQs != 0 {
		t.Errorf("the flow ended with %q, and left %d DGSQs", flow.Failure, f.Counters("h1").GSE.DGSQs)
	}
}
