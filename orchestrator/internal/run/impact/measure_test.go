package impact_test

import (
	"fmt"
	"strings"
	"testing"
)

// Four hosts at 100 Gb/s, with two flows that share nothing. A round trip is 4.7 us.
const twoFlows = `
topology: {links: [h0-s, h1-s, h2-s, h3-s]}
schemes: [roce-pfc]
nic: {ack_timeout: 500us}
traffic:
  - {name: a, pattern: flow, from: h0, to: h1, size: 20MB, at: %[1]s}
  - {name: b, pattern: flow, from: h2, to: h3, size: 20MB, at: %[1]s}
faults:
  - %s
`

func TestABlackHoleCostsItsFramesAndATimeoutHoweverLate(t *testing.T) {
	for start, at := range map[string]string{"0us": "100us", "300ms": "300.1ms"} {
		s := play(t, "stop: 1s\nswitch: {keepalive: 0ns}"+
			fmt.Sprintf(twoFlows, start, "{at: "+at+", for: 3ms, kind: black-hole, link: h0-s, from: h0}"))
		// The 18.8 MB that are left take 1.53 ms. The sender goes back every 500 us, and
		// so sends all the time: a frame of 4,178 bytes every 334 ns.
		f := s.Faults[0]
		between(t, "frames lost", float64(f.FramesLost), 3e6/334.24-10, 3e6/334.24+10)
		if f.FramesLost != s.Drops || f.FlowsHurt != 1 || f.Dip != 1 || f.Overlaps || s.FlowsHurt != 1 {
			t.Errorf("%+v, with %d drops", f, s.Drops)
		}
		// The first frame to arrive again shows the gap, and is answered with a NAK.
		between(t, "recovery", recoveryMicroseconds(t, f), 3000, 3020)
		between(t, "resolution", f.ResolutionNs, 4000, 5000)
	}
}

func TestASlowLinkDipsByItsShareUntilItEnds(t *testing.T) {
	for _, fault := range []string{"slow-link, link: h0-s", "slow-receiver, node: h1"} {
		f := play(t, fmt.Sprintf(twoFlows, "0us", "{at: 100us, for: 300us, rate: 50Gbps, kind: "+fault+"}")).Faults[0]
		// One of two flows runs at half its rate. A sample holds 28 packets.
		between(t, "dip", f.Dip, 0.25-0.05, 0.25+0.05)
		// That loses 150 us, less what waits in the slow receiver itself.
		between(t, "cost", costMicroseconds(t, f.CostNs), 135, 152)
		between(t, "recovery", recoveryMicroseconds(t, f), 290, 320)
		if f.FramesLost != 0 || f.FlowsHurt != 0 || f.ShareBefore != 1 || f.AtTheEnd {
			t.Errorf("%s: %+v", fault, f)
		}
	}
}

func TestAnUplinkLostForGoodLeavesGoodputShortToTheEnd(t *testing.T) {
	f := play(t, `
topology: {leaves: 2, spines: 2, hosts_per_leaf: 2}
schemes: [gse]
traffic:
  - {name: a, pattern: flow, from: h0, to: h2, size: 10MB}
  - {name: b, pattern: flow, from: h1, to: h3, size: 10MB}
faults:
  - {at: 200us, kind: link-down, link: leaf0-spine0}
`).Faults[0]
	// Half the capacity is gone for good, and the flows then need 1.3 ms, twice as long as they would have.
	between(t, "dip", f.Dip, 0.5, 1)
	between(t, "cost", costMicroseconds(t, f.CostNs), 630, 750)
	if between(t, "recovery", recoveryMicroseconds(t, f), 1250, 1420); !f.AtTheEnd {
		t.Errorf("%+v", f)
	}
}

func TestOverlappingFaultsShareTheirFrames(t *testing.T) {
	s := play(t, fmt.Sprintf(twoFlows, "0us", `{at: 100us, for: 20us, kind: black-hole, link: h1-s, from: s}
  - {at: 110us, for: 40us, kind: black-hole, link: h3-s, from: s}
  - {at: 900ms, kind: link-down, link: h3-s}`))
	between(t, "frames of the first", float64(s.Faults[0].FramesLost), 59, 61)
	between(t, "frames of the second", float64(s.Faults[1].FramesLost), 119, 121)
	if f := s.Faults; f[0].FramesLost+f[1].FramesLost != s.Drops || !f[0].Overlaps || !f[1].Overlaps || f[2].Overlaps || s.FramesLostToFaults != f[1].FramesLost {
		t.Errorf("%d drops: %+v", s.Drops, f)
	}
}

func TestAFlowThatIsLostIsNoRecovery(t *testing.T) {
	for fault, want := range map[string]string{
		"link-down, link: h1-s":       "faults leave no route between h0 and h1",
		"node-down, node: h0":         "h0 went down",
		"loss, link: h1-s, rate: 99%": "loss between s and h1 destroys frames",
	} {
		s := play(t, fmt.Sprintf(twoFlows, "0us", "{at: 100us, kind: "+fault+"}"))
		if s.FlowsFailed != 1 || s.Excuse != want || s.FlowsUnexcused != 0 || s.RecoveryNs != nil || s.FlowsHurt != 1 {
			t.Errorf("%s: %d failed, %d unexcused, excuse %q, %+v", fault, s.FlowsFailed, s.FlowsUnexcused, s.Excuse, s.Faults)
		}
	}
}

func TestASwitchWithoutMemoryIsAPartition(t *testing.T) {
	s := play(t, fmt.Sprintf(twoFlows, "0us", "{at: 100us, kind: buffer-shrink, node: s, by: 100%}"))
	if s.FlowsCompleted != 0 || s.FlowsUnexcused != 0 || s.FramesLostToFaults != s.Drops {
		t.Errorf("%d completed, %d unexcused, %d drops: %+v", s.FlowsCompleted, s.FlowsUnexcused, s.Drops, s.Faults)
	}
}

func TestLanesNeedNoSharedMemory(t *testing.T) {
	text := fmt.Sprintf(twoFlows, "0us", "{at: 100us, kind: buffer-shrink, node: s, by: 100%}")
	text = strings.Replace(text, "[roce-pfc]", "[infiniband]", 1)
	if s := play(t, text); s.FlowsCompleted != 2 || s.Drops != 0 {
		t.Errorf("%d completed, %d drops", s.FlowsCompleted, s.Drops)
	}
	if s := play(t, text+"stop: 200us\n"); s.FlowsUnexcused != 2 {
		t.Errorf("of the flows that were cut short, %d are unexcused: %q", s.FlowsUnexcused, s.Excuse)
	}
}

func TestALostPauseFrameIsBlamedForTheOverflow(t *testing.T) {
	s := play(t, `
topology: {links: [h0-s, h1-s, h2-s]}
schemes: [roce-pfc]
pfc: {threshold: 100KB}
traffic: [{pattern: incast, from: h1-h2, to: h0, size: 1MB}]
faults: [{at: 0us, for: 1ms, kind: loss, rate: 100%, link: h1-s, from: s}]
`)
	if s.DropsByReason["headroom_full"] == 0 || s.FramesLostToFaults != s.Drops {
		t.Errorf("%v: %+v", s.DropsByReason, s.Faults)
	}
}
