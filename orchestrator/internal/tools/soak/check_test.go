package main

import (
	"testing"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/engine/virtual"
	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/study/chaos"
	"gselab/orchestrator/internal/tools/testkit"
	"gselab/switchd/device"
	"gselab/switchd/units"
	"gselab/traffic"
)

var (
	noFlowControl = planted{settings: func(s *device.Settings) { s.FlowControl = "none" }}
	lostScript    = planted{plan: func(p *engine.Plan) { p.Scripts[len(p.Scripts)-1] = traffic.Script{} }}
	spraying      = planted{settings: func(s *device.Settings) { s.LoadBalancing = "spray" }}
)

func impatient(timeout units.Time, retries int) planted {
	return planted{settings: func(s *device.Settings) { s.NIC.AckTimeout, s.NIC.RetryLimit = timeout, retries }}
}

// babbling makes a million frames in each step, in which each host receives this many bytes.
func babbling(goodput units.Bytes) planted {
	var steps int64
	return planted{state: func(s *engine.State) {
		steps++
		s.Nodes[0].Originated = steps * 1e6
		for id := range s.Nodes {
			s.Nodes[id].NIC.GoodputBytes = units.Bytes(steps) * goodput
		}
	}}
}

// slowHost gives h0, which receives the incast, a link of this rate.
func slowHost(scheme string, rate units.Rate) planted {
	return planted{scheme: scheme, plan: func(p *engine.Plan) {
		for _, end := range []engine.End{p.Links[0].A, p.Links[0].B} {
			n := &p.Nodes[end.Node]
			n.Ports = append(n.Ports[:0:0], n.Ports...)
			n.Ports[end.Port].Rate = rate
		}
	}}
}

func TestAPlantedBugOfEachKindIsCaught(t *testing.T) {
	last := func(s *engine.State) *device.Counters { return &s.Nodes[len(s.Nodes)-1].Counters }
	dropOne := func(s *engine.State) { last(s).Drops[device.DropBufferFull] = 1 }
	for _, c := range []struct {
		kind, scheme string
		bug          planted
	}{
		{drop, "roce-pfc", noFlowControl},
		{drop, "infiniband", planted{state: dropOne}},
		{reordering, "gse", planted{settings: func(s *device.Settings) { s.LoadBalancing, s.FabricScheduling = "spray", "none" }}},
		{reordering, "roce-pfc", spraying},
		{needlessResend, "roce-pfc", planted{state: func(s *engine.State) { s.Nodes[0].NIC.RetransmittedPackets = 1 }}},
		{needlessTimeout, "roce-pfc", impatient(20*units.Microsecond, 7)},
		{failedFlow, "roce-pfc", impatient(2*units.Microsecond, 1)},
		{failedAfterDrops, "roce-pfc", planted{settings: impatient(2*units.Microsecond, 1).settings, state: dropOne}},
		{stall, "roce", lostScript},
		{unfinishedFlow, "roce-pfc", slowHost("", units.Gbps)},
		{runaway, "roce", babbling(0)},
		{cutShort, "roce", babbling(1)},
		{"books", "roce", planted{state: func(s *engine.State) { last(s).Delivered += 1e6 }}},
		{"buffer_leak", "roce", planted{state: func(s *engine.State) { last(s).BufferBytes = 1 }}},
		{"credit_leak", "gse", planted{state: func(s *engine.State) { last(s).GSE.PendingBytes = 1 }}},
		{chaos.Panic, "roce", planted{state: func(*engine.State) { panic("planted") }}},
	} {
		s := incast()
		if c.kind == unfinishedFlow {
			s.stop = units.Millisecond
		}
		if sound := try(t, virtual.Engine{}, s, c.scheme); len(sound.found) > 0 {
			t.Errorf("%s has %v without a bug", c.scheme, sound.found)
		}
		if o := try(t, c.bug, s, c.scheme); !o.has(c.kind) {
			t.Errorf("%s has no %s, but %v", c.scheme, c.kind, o.found)
		}
	}
}

func TestADropIsSoundWhereNoLosslessnessWasPromised(t *testing.T) {
	uncovered := incast()
	uncovered.traffic[0].priority = 1
	for scheme, s := range map[string]sketch{"ecmp": incast(), "roce-pfc": uncovered} {
		if o := try(t, virtual.Engine{}, s, scheme); o.summary.Drops == 0 || len(o.found) > 0 {
			t.Errorf("%s has %d drops and %v", scheme, o.summary.Drops, o.found)
		}
	}
}

func TestOnlyAWarningOfDropsExcusesThem(t *testing.T) {
	path, err := incast().write(t.TempDir(), "lab", "", "roce")
	testkit.Must(t, err)
	plan, _, err := load(path, "roce")
	testkit.Must(t, err)
	for warning, want := range map[string]int{
		"pfc.headroom: 1KB is 2KB short of the 3KB that leaf0 needs per port, so it may drop frames": 0,
		"switch.buffer: 1MB leaves leaf0 too few credits for line rate":                              1,
	} {
		if found := checkHealthy(plan, []string{warning}, &results.Summary{Drops: 1}, nil); len(found) != want {
			t.Errorf("after %q, a drop gives %v", warning, found)
		}
	}
}

func TestOnlyACloseRelativeMakesASchemeSlow(t *testing.T) {
	w := worker{slowHost("roce-pfc", 20*units.Gbps), t.TempDir()}
	for relative, want := range map[string]int{"pause": 1, "asi": 0} {
		outcomes, err := w.tryAll(t.Context(), incast(), []string{"roce-pfc", relative})
		testkit.Must(t, err)
		if r := (slowRun{outcomes[0], outcomes[1]}); r.ratio() < slowFactor {
			t.Fatalf("roce-pfc takes only %.1f times as long as %s", r.ratio(), relative)
		}
		if listed := slowRuns(outcomes); len(listed) != want || want > 0 && listed[0].slow.scheme != "roce-pfc" {
			t.Errorf("beside %s, %d runs are listed", relative, len(listed))
		}
	}
}
