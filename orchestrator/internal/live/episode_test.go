package live

import (
	"math"
	"reflect"
	"testing"

	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/tools/testkit"
	"gselab/switchd/units"
)

func TestEachEpisodeHasTheCostOfItsOwnFaults(t *testing.T) {
	const flow = "pattern=flow from=h0 to=h1 size=4MB"
	c := smallClock(t, "faults=[{at: 5us, for: 10us, kind: link-down, link: leaf0-spine0}]")
	healthy := smallClock(t).finish(t)
	for i, s := range c.finish(t) {
		if *s.JobTimeWithoutFaultsNs != *healthy[i].JobTimeNs {
			t.Errorf("%s: the twin took %v, and the healthy lab %v", s.Scheme, *s.JobTimeWithoutFaultsNs, *healthy[i].JobTimeNs)
		}
	}

	// Half the rate for 100 us costs 50 us, also after a restart.
	for _, before := range []func(){func() {}, func() { testkit.Must(t, c.restart(t.Context(), nil, "")) }} {
		before()
		c.enter(t, flow)
		c.enter(t, "kind=slow-link link=h0-leaf0 rate=50% at=50us for=100us")
		for _, s := range c.finish(t) {
			if math.Abs(*s.FaultCostNs-50e3) > 1e3 || math.Abs(*s.RecoveryNs-100e3) > 15e3 || len(s.Faults) != 1 || *s.FlowsDelayed != 1 {
				t.Errorf("%s: cost %v, recovery %v, %+v", s.Scheme, *s.FaultCostNs, *s.RecoveryNs, s.Faults)
			}
		}
	}

	c.enter(t, "kind=drop-nth link=h0-leaf0 frame=data nth=1000000")
	c.enter(t, addedWords)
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
		testkit.Must(t, c.episodes.latest.write(dir, "test", ""))
		folder, err := results.Read(dir)
		testkit.Must(t, err)
		testkit.Must(t, folder.CheckRest(dir))
		s := folder.Schemes[0]
		if s.Summary.HasTwin() != over || (s.Series.WithoutFaults != nil) != over || (s.Summary.FramesLostToFaults > 0) != over {
			t.Errorf("over: %v; %+v", over, s.Summary)
		}
	}
}

func TestAnEpisodeInheritsNothingButLabTimeAndCountersGoOn(t *testing.T) {
	c := smallClock(t)
	c.finish(t)
	before := c.status()
	c.enter(t, "pattern=permutation size=300KB")
	if now := c.status(); now.LabTime != before.LabTime || now.Schemes[1].Nodes[0].NIC != before.Schemes[1].Nodes[0].NIC {
		t.Errorf("new devices took lab time from %v to %v, and h0 has %+v", before.LabTime, now.LabTime, now.Schemes[1].Nodes[0].NIC)
	}
	c.finish(t)
	c.pass(t, 1234*units.Nanosecond)
	c.enter(t, "pattern=permutation size=300KB")
	if !reflect.DeepEqual(c.finish(t), smallClock(t, "seed=3", "traffic=[{pattern: permutation, size: 300KB}]").finish(t)) {
		t.Error("the third episode has other results than a new lab with the seed 3")
	}
	if got := c.status().Schemes[1].Nodes[0].NIC.GoodputBytes - before.Schemes[1].Nodes[0].NIC.GoodputBytes; got != 600*units.KB {
		t.Errorf("h0 has counted %v more", got)
	}
}

func TestTrafficFindsTheFabricAsItWasAfterAnEarlierFault(t *testing.T) {
	for _, topology := range []string{"topology.gsos=false", "topology.gsos=true"} {
		for _, fault := range []string{"kind=link-down link=leaf1-spine0", "kind=node-down node=spine1"} {
			c := smallClock(t, topology)
			c.finish(t)
			c.enter(t, fault)
			c.pass(t, units.Millisecond)
			receipt := c.enter(t, "pattern=alltoall size=400KB")
			for _, s := range c.finish(t) {
				if s.JobTimeNs == nil || s.RetransmittedPackets > 0 || len(s.Faults) != 1 || receipt.Delay > 100*units.Microsecond {
					t.Errorf("%s, %s, %s: after %v, %d packets were sent again",
						topology, fault, s.Scheme, receipt.Delay, s.RetransmittedPackets)
				}
			}
		}
	}
}

func TestEachRoundHasItsOwnLuckAndSetRepeatsOne(t *testing.T) {
	c := smallClock(t, "schemes=[ecmp]", "seed=7", "topology.hosts_per_leaf=4", "traffic=[{pattern: alltoall, size: 400KB}]")
	c.Loop = true
	times := map[float64]bool{}
	var last *results.Summary
	for round := 1; round <= 5; round++ {
		c.tickUntil(t, func() bool { return c.episodes.latest.number == round })
		if last = c.finish(t)[0]; last.Seed != uint64(6+round) {
			t.Errorf("round %d has the seed %d", round, last.Seed)
		}
		times[*last.JobTimeNs] = true
	}
	if len(times) < 3 {
		t.Errorf("five rounds took %v", times)
	}
	c.tickUntil(t, func() bool { return c.episodes.latest.open() })
	receipt, err := c.set(t.Context(), []string{"gsos.retry=60us"}) // of no effect here
	if testkit.Must(t, err); receipt.Previous != 5 || !reflect.DeepEqual(c.finish(t)[0], last) {
		t.Errorf("set repeated episode %d, or with other results than round 5", receipt.Previous)
	}
}

func TestALoopDoesNotReplaceTheUsersEpisode(t *testing.T) {
	c := smallClock(t)
	c.Loop = true
	rounds := func() {
		until := c.episodes.latest.number + 3
		c.tickUntil(t, func() bool { return c.episodes.latest.number == until })
		c.finish(t)
	}
	c.finish(t)
	own := c.enter(t, addedWords).Episode
	c.enter(t, "kind=link-down link=leaf0-spine0")
	for _, setting := range []string{"ecn.kmin=20KB", "ecn.kmin=30KB"} {
		rounds()
		if saved := c.episodes.toSave(); saved.number != own || saved.plan().Groups[0] != "added" || len(saved.faults) != 1 {
			t.Fatalf("save takes episode %d, and not %d", saved.number, own)
		}
		receipt, err := c.set(t.Context(), []string{setting})
		testkit.Must(t, err)
		rounds()
		if s := c.status(); receipt.Previous != own || s.Previous != own || s.Replay != receipt.Episode || s.Changed != setting {
			t.Fatalf("set took episode %d for %d, and later %d and %d differ by %q", receipt.Previous, own, s.Previous, s.Replay, s.Changed)
		}
		own = receipt.Episode
	}
	testkit.Must(t, c.answer(t.Context(), &request{Clear: true}, new(reply)))
	if rounds(); c.episodes.toSave() != c.episodes.latest {
		t.Error("the user's episode outlasts a clear")
	}
}
