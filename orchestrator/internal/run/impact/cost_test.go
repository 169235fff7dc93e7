package impact_test

import (
	"context"
	"fmt"
	"reflect"
	"testing"

	"gselab/orchestrator/internal/engine/virtual"
	"gselab/orchestrator/internal/run"
	"gselab/orchestrator/internal/run/results"
	"gselab/switchd/units"
)

func costMicroseconds(t *testing.T, ns *float64) float64 {
	t.Helper()
	if ns == nil {
		t.Fatal("the cost is null")
	}
	return *ns / 1e3
}

func TestALinkDownOnTheOnlyPathCostsItsLength(t *testing.T) {
	for _, link := range []string{"{rate: 100Gbps}", "{rate: 400Gbps}", "{rate: 10Gbps}", "{delay: 10us}"} {
		// The sender tries again every 500 us from its last ACK, and its fourth try finds the link back.
		s := play(t, fmt.Sprintf(`
topology: {links: [h0-s, h1-s], link: %s}
schemes: [roce-pfc]
nic: {ack_timeout: 500us}
traffic: [{pattern: flow, from: h0, to: h1, size: 20MB}]
faults: [{at: 200us, for: 1900us, kind: link-down, link: h0-s}]
`, link))
		between(t, link+": cost", costMicroseconds(t, s.FaultCostNs), 1900, 2100)
		between(t, link+": recovery", recoveryMicroseconds(t, s.Faults[0]), 1900, 2200)
		if *s.FlowsDelayed != 1 || *s.FlowDelayMaxNs != *s.FaultCostNs || s.Dip != 1 || *s.Faults[0].CostNs != *s.FaultCostNs {
			t.Errorf("%s: %d flows delayed by %v, %+v", link, *s.FlowsDelayed, *s.FlowDelayMaxNs, s.Faults[0])
		}
	}
}

func TestTheTwinIsTheLabWithoutItsFaults(t *testing.T) {
	const healthy = `
topology: {leaves: 2, spines: 2, hosts_per_leaf: 4}
schemes: [gse, roce, roce-spray]
traffic: [{name: ring, pattern: allreduce, size: 1MB}, {name: mix, pattern: permutation, size: 500KB}]
`
	broken := load(t, healthy+"faults: [{at: 20us, for: 30us, kind: node-down, node: spine0}, {kind: loss, link: h0-leaf0, rate: 1%}]")
	for _, scheme := range broken.Schemes {
		with, without := audited(t, virtual.Engine{}, broken, scheme.Name), audited(t, virtual.Engine{}, load(t, healthy), scheme.Name)
		if *with.JobTimeWithoutFaultsNs != *without.JobTimeNs || *with.JobTimeNs == *without.JobTimeNs ||
			*with.Groups["mix"].JobTimeWithoutFaultsNs != *without.Groups["mix"].JobTimeNs {
			t.Errorf("%s: the twin took %v, and the healthy lab %v", scheme.Name, *with.JobTimeWithoutFaultsNs, *without.JobTimeNs)
		}
		if *without.FaultCostNs != 0 || *without.FaultSlowdown != 1 || *without.FlowsDelayed != 0 {
			t.Errorf("%s: no faults cost %v", scheme.Name, *without.FaultCostNs)
		}
	}
}

func TestAFaultThatHitsNothingCostsNothing(t *testing.T) {
	// The incast overflows its buffer, resends and stands still without any fault. h4 is idle.
	for _, fault := range []string{
		"link-down, link: h4-s", "flap, link: h4-s, period: 10us", "black-hole, link: h4-s", "loss, link: h4-s, rate: 50%",
		"slow-link, link: h4-s, rate: 10%", "delay, link: h4-s, delay: 5us", "node-down, node: h4", "node-freeze, node: h4",
		"slow-receiver, node: h4, rate: 1Gbps", "drop-nth, link: h0-s, frame: grant",
	} {
		for _, at := range []string{"20us", "900ms"} {
			s := play(t, `
topology: {links: [h0-s, h1-s, h2-s, h3-s, h4-s]}
schemes: [{name: lossy, base: roce, flow_control: none}]
switch: {buffer: 200KB, keepalive: 0ns}
traffic: [{pattern: incast, from: h1-h3, to: h0, size: 500KB}]
faults: [{at: `+at+`, for: 50us, kind: `+fault+`}]`)
			want := results.FaultImpact{
				Fault: s.Faults[0].Fault, CostNs: new(0.0), FlowsDelayed: new(int64(0)), ShareBefore: 1, RecoveryNs: new(0.0),
			}
			if s.Drops == 0 || *s.FaultCostNs != 0 || *s.FlowsDelayed != 0 || !reflect.DeepEqual(s.Faults[0], want) {
				t.Errorf("%s at %s: %d drops, cost %v, %+v", fault, at, s.Drops, *s.FaultCostNs, s.Faults[0])
			}
		}
	}
}

func TestOneFlowInManyThatWaitsForItsTimeoutIsNoRecovery(t *testing.T) {
	s := play(t, `
topology: {leaves: 1, spines: 1, hosts_per_leaf: 16}
schemes: [roce-pfc]
nic: {ack_timeout: 1ms}
switch: {keepalive: 0ns}
traffic: [{pattern: permutation, size: 4MB}]
faults: [{at: 300us, for: 900us, kind: black-hole, link: h0-leaf0, from: h0}]
`)
	// The others end at 330 us, before which the fabric lacks only a sixteenth.
	between(t, "slowdown", *s.FaultSlowdown, 3.6, 4.2)
	between(t, "recovery", recoveryMicroseconds(t, s.Faults[0]), 900, 1050)
}

func TestIterationsThatAreOnlyPutOffDoNotFallShort(t *testing.T) {
	s := play(t, `
topology: {links: [h0-s, h1-s, h2-s, h3-s]}
schemes: [roce-pfc]
traffic: [{pattern: allreduce, size: 4MB, iterations: 20, compute: 300us}]
faults: [{at: 350us, for: 200us, kind: slow-link, link: h0-s, rate: 25%}]
`)
	between(t, "cost", costMicroseconds(t, s.FaultCostNs), 100, 160)
	// The delay takes three steps of 86 us to go round the ring.
	between(t, "recovery", recoveryMicroseconds(t, s.Faults[0]), 190, 550)
}

func TestTheCostsOfFaultsAddUpInTheOrderInWhichTheyBegan(t *testing.T) {
	const slow = "kind: slow-link, rate: 50%, link: "
	text := fmt.Sprintf(twoFlows, "0us", "{at: 800us, for: 400us, "+slow+"h0-s}\n  - {at: 100us, for: 200us, "+slow+"h0-s}"+
		"\n  - {at: 150us, for: 50us, kind: drop-nth, frame: grant, link: h0-s}")
	s := play(t, text)
	for i, want := range []float64{200, 100, 0} {
		between(t, "cost", costMicroseconds(t, s.Faults[i].CostNs), want*0.99, want*1.01)
		between(t, "recovery", recoveryMicroseconds(t, s.Faults[i]), 2*want*0.95, 2*want*1.05)
	}
	between(t, "the rest", *s.FaultCostNs-*s.Faults[0].CostNs-*s.Faults[1].CostNs, -1e-6, 1e-6)
	a, b := s.Groups["a"], s.Groups["b"]
	if *a.FaultCostNs != *s.FaultCostNs || *a.FlowsDelayed != 1 || *b.FaultCostNs != 0 || *b.FlowsDelayed != 0 {
		t.Errorf("the groups lost %v and %v", *a.FaultCostNs, *b.FaultCostNs)
	}

	with := func(twins run.Twins) *results.Summary {
		plan, err := load(t, text).Plan("roce-pfc")
		if err != nil {
			t.Fatal(err)
		}
		s, err := run.Plan(t.Context(), virtual.Engine{}, plan, run.Options{Twins: twins})
		if err != nil {
			t.Fatal(err)
		}
		return s
	}
	one := with(run.OneTwin)
	if one.Faults[0].CostNs != nil {
		t.Errorf("one twin set a fault apart: %+v", one.Faults[0])
	}
	if one.Faults = s.Faults; !reflect.DeepEqual(one, s) {
		t.Errorf("with one twin, the figures of the whole run differ:\n%+v\n%+v", one, s)
	}
	if none := with(run.NoTwin); none.HasTwin() || none.RecoveryNs != nil || *none.JobTimeNs != *s.JobTimeNs {
		t.Errorf("without a twin: %+v", none)
	}
}

func TestALabThatStopsEarlyHasNoCostButStillItsHurtFlows(t *testing.T) {
	s := play(t, "stop: 300us"+fmt.Sprintf(twoFlows, "0us", "{at: 100us, kind: black-hole, link: h0-s}"))
	if s.JobTimeWithoutFaultsNs != nil || s.FaultCostNs != nil || s.FlowsHurt != 1 || !s.Faults[0].AtTheEnd {
		t.Errorf("%+v", s.Faults)
	}
	between(t, "dip", s.Dip, 0.45, 0.55)
}

func TestARunThatIsInterruptedInItsTwinIsPartial(t *testing.T) {
	plan, err := load(t, fmt.Sprintf(twoFlows, "0us", "{at: 100us, for: 20us, kind: black-hole, link: h0-s}")).Plan("roce-pfc")
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	s, err := run.Plan(ctx, virtual.Engine{}, plan, run.Options{Progress: func(_ units.Time, done float64) {
		if done > 0.75 {
			cancel()
		}
	}})
	if err != nil || !s.Partial || s.HasTwin() || s.FlowsCompleted != 2 || s.FramesLostToFaults == 0 {
		t.Errorf("%v: %+v", err, s)
	}
}

func TestManyFaultsAreMeasuredOnlyTogether(t *testing.T) {
	faults := ""
	for i := range results.MostFaultsApart + 1 {
		faults += fmt.Sprintf("\n  - {at: %dus, for: 100us, kind: slow-link, rate: 50%%, link: h0-s}", 100+300*i)
	}
	s := play(t, fmt.Sprintf(twoFlows, "0us", faults[len("\n  - "):]))
	between(t, "cost", costMicroseconds(t, s.FaultCostNs), 245, 255)
	for _, f := range s.Faults {
		if between(t, "recovery", recoveryMicroseconds(t, f), 95, 110); f.CostNs != nil || f.Overlaps {
			t.Errorf("%+v", f)
		}
	}
}
