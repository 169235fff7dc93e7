package live

import (
	"math"
	"testing"

	"gselab/orchestrator/internal/run/results"
)

func (c *clock) finish(t *testing.T) []*results.Summary {
	t.Helper()
	c.tickUntil(t, c.quiet)
	<-c.episode.measured
	return c.episode.summaries()
}

func TestEachEpisodeHasTheCostOfItsOwnFaults(t *testing.T) {
	const flow = "pattern=flow from=h0 to=h1 size=4MB"
	c := smallClock(t, "faults=[{at: 5us, for: 10us, kind: link-down, link: leaf0-spine0}]")
	healthy := smallClock(t).finish(t)
	for i, s := range c.finish(t) {
		if *s.JobTimeWithoutFaultsNs != *healthy[i].JobTimeNs {
			t.Errorf("%s: the twin took %v, and the healthy lab %v", s.Scheme, *s.JobTimeWithoutFaultsNs, *healthy[i].JobTimeNs)
		}
	}

	// Half the rate for 100 us costs 50 us, also after a restart, and when the twin cannot afford to start again.
	for _, before := range []func(){
		func() {},
		func() { must(t, c.restart(t.Context(), nil, "")) },
		func() {
			for _, f := range c.copies {
				f.twin.faults = len(c.faults)
			}
		},
	} {
		before()
		c.enter(t, false, flow)
		c.enter(t, true, "kind=slow-link link=h0-leaf0 rate=50% at=50us for=100us")
		for _, s := range c.finish(t) {
			if math.Abs(*s.FaultCostNs-50e3) > 1e3 || math.Abs(*s.RecoveryNs-100e3) > 15e3 || len(s.Faults) != 1 || *s.FlowsDelayed != 1 {
				t.Errorf("%s: cost %v, recovery %v, %+v", s.Scheme, *s.FaultCostNs, *s.RecoveryNs, s.Faults)
			}
		}
	}

	c.enter(t, true, "kind=drop-nth link=h0-leaf0 frame=data nth=1000000")
	c.enter(t, false, addedWords)
	for _, s := range c.finish(t) {
		if *s.FaultCostNs != 0 || *s.FlowsDelayed != 0 || s.Dip != 0 || s.FramesLostToFaults != 0 {
			t.Errorf("%s: a fault that hit nothing cost %v: %+v", s.Scheme, *s.FaultCostNs, s.Faults)
		}
	}
}

func TestAnEpisodeWithFaultsIsAWholeResultFolder(t *testing.T) {
	c := smallClock(t, "faults=[{at: 5us, for: 10us, kind: black-hole, link: h0-leaf0}]")
	for _, over := range []bool{false, true} {
		if over {
			c.finish(t)
		}
		dir := t.TempDir()
		must(t, c.episode.write(dir, "test"))
		folder, err := results.Read(dir)
		must(t, err)
		must(t, folder.CheckRest(dir))
		s := folder.Schemes[0]
		if s.Summary.HasTwin() != over || (s.Series.WithoutFaults != nil) != over || (s.Summary.FramesLostToFaults > 0) != over {
			t.Errorf("over: %v; %+v", over, s.Summary)
		}
	}
}
