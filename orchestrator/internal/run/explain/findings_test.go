package explain

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gselab/labs"
)

func TestALostLastPacketIsOneSilenceInWhichTheFabricStandsStill(t *testing.T) {
	why := explainText(t, twoLeaves+`nic: {ack_timeout: 1ms}
traffic: [{name: one, pattern: flow, from: h0, to: h4, size: 1MB}]
faults: [{at: 0us, kind: drop-nth, link: h4-leaf1, frame: last-data}]`, "roce").Why
	if silence := why.Groups[0].TimeoutNs; math.Abs(silence-1e6) > 10e3 {
		t.Errorf("it was silent for %v ns", silence)
	}
	if s := why.Standstill; s == nil || math.Abs(s.ForNs-1e6) > 20e3 || s.Cause.Kind != lostPacket {
		t.Errorf("the standstill is %+v", s)
	}
}

func TestAPauseIsTracedToTheQueueAndTheFlowsThatBeganIt(t *testing.T) {
	sources := explainText(t, causeCases[0].lab).Why.Pauses
	// It spreads to the spine, the senders' leaf, the four senders and the victim's host.
	first := sources[0]
	slices.Sort(first.Cause.Flows)
	if first.Cause.From != "leaf0" || first.Cause.To != "h0" || first.Ports != 7 || !slices.Equal(first.Cause.Flows, []int{1, 2, 3, 4}) {
		t.Errorf("the sources are %+v", sources)
	}
}

// Four ranks pass on six pieces of 1 MB, one after another. All of one rank's take four times as long.
func TestAJobsCriticalPathFindsItsSlowLinkAndTheTimeThatItCost(t *testing.T) {
	const ring = `topology: {hosts_per_leaf: 4}
traffic: [{name: ring, pattern: allreduce, ranks: h0-h3, size: 4MB, compute: 50us}]
faults: [{at: 0us, kind: slow-link, link: h2-leaf0, rate: 25%}]`
	for _, scheme := range []string{"roce-pfc", "gse", "roce"} {
		x := explainText(t, ring, scheme)
		job := x.Why.Jobs[0]
		blamed := *job.JCTNs - job.IdealNs - job.ComputeNs - job.SignallingNs
		if job.Cause.Kind != slowLink || job.Cause.Link != "h2-leaf0" || job.ComputeNs != 50e3 || len(job.Path) != 6 || len(job.Ranks) != 4 {
			t.Errorf("%s: %+v", scheme, job)
		}
		if cost := *x.Summary.FaultCostNs; math.Abs(blamed/cost-1) > 0.05 {
			t.Errorf("%s: %v ns are blamed on a fault that cost %v", scheme, blamed, cost)
		}
	}
}

func TestALaterMessageOfAConnectionNamesTheLossThatHeldItUp(t *testing.T) {
	x := explainText(t, `topology: {hosts_per_leaf: 4}
nic: {ack_timeout: 300us}
traffic: [{name: ring, pattern: allreduce, ranks: h0-h3, size: 400KB}]
faults: [{at: 2us, kind: black-hole, link: h1-leaf0, from: leaf0, for: 100us}]`, "roce")
	for _, f := range x.Why.Flows {
		if f.Src == "h0" && f.RecoveryNs > f.IdealNs && (f.Cause.Kind != lostPacket || f.Cause.Link != "h1-leaf0") {
			t.Errorf("flow %d: %+v", f.ID, f.Cause)
		}
	}
	if cause := x.Why.Jobs[0].Cause; cause.Kind != lostPacket || cause.Link != "h1-leaf0" {
		t.Errorf("the job: %+v", cause)
	}
}

// The ring's messages pile up on the paused connection, and each waits for those before it.
func TestAJobThatIsAPauseVictimRecoversWhatIsBlamed(t *testing.T) {
	const lab = `topology: {leaves: 2, spines: 1, hosts_per_leaf: 8, uplink: {rate: 800Gbps}}
switch: {buffer: 2MiB}
traffic:
  - {name: train, pattern: allreduce, ranks: "h1,h2,h14,h15", size: 4MB}
  - {name: save, pattern: incast, from: h8-h12, to: h0, size: 5MB, at: 0ms}`
	sick := explainText(t, lab, "roce-pfc").Why.Jobs[0]
	cured := explainText(t, strings.Replace(lab, "0ms", "10ms", 1), "roce-pfc").Why.Jobs[0]
	if recovered := *sick.JCTNs - *cured.JCTNs; math.Abs(sick.PausedNs/recovered-1) > 0.05 || sick.Cause.Kind != pauseVictim {
		t.Errorf("%+v because of %+v, but the cure recovers %v ns", sick.Split, sick.Cause, recovered)
	}
}

// The queues behind a paused link mark packets too, and sooner on their way than the queue that began it.
func TestMarksInAPausedQueueAreBlamedOnTheSourceOfItsPauses(t *testing.T) {
	text, err := labs.FS.ReadFile("demo.yaml")
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range explainText(t, string(text), "roce").Why.Flows {
		if f.Group != "cross" && f.Cause.Link != "h0-leaf0" && f.Cause.Kind != lostPacket ||
			f.Cause.Kind == lostPacket && f.Cause.State != "recovery" {
			t.Errorf("flow %d: %+v", f.ID, f.Cause)
		}
	}
}

// Each burst starts when word of the last has come back to h4, behind the incast there.
func TestWhatWordOfATriggerWaitsIsLostTimeWithACause(t *testing.T) {
	const lab = `topology: {leaves: 2, spines: 1, hosts_per_leaf: 4, uplink: {rate: 400Gbps}}
traffic:
  - {name: bursts, pattern: incast, from: h4, to: h0, size: 100KB, repeat: 5}
  - {name: load, pattern: incast, from: h5-h7, to: h4, size: 8MB}`
	sick := explainText(t, lab, "roce-pfc").Why.Jobs[0]
	cured := explainText(t, strings.Replace(lab, "8MB", "1", 1), "roce-pfc").Why.Jobs[0]
	recovered := *sick.JCTNs - *cured.JCTNs
	if math.Abs(sick.QueueingNs/recovered-1) > 0.02 || sick.Cause.Text != "queueing, because of the incast at h4" {
		t.Errorf("%+v because of %+v, but the cure recovers %v ns", sick.Split, sick.Cause, recovered)
	}
	if math.Abs(sick.SignallingNs/cured.SignallingNs-1) > 0.02 {
		t.Errorf("signalling is %v ns, and %v when idle", sick.SignallingNs, cured.SignallingNs)
	}
}

func TestFlowsThatTheLabsStopCutsOffHaveNoOtherCause(t *testing.T) {
	for _, scheme := range []string{"gse", "roce"} {
		groups := explainText(t, twoLeaves+`stop: 50us
traffic:
  - {name: long, pattern: flow, from: h0, to: h4, size: 40MB}
  - {name: late, pattern: flow, from: h1, to: h5, size: 1MB, at: 1ms}`, scheme).Why.Groups
		if groups[0].Cause.Kind != stopped || groups[1].Cause.Kind != neverPosted {
			t.Errorf("%s: %+v and %+v", scheme, groups[0].Cause, groups[1].Cause)
		}
	}
}

func TestALinkThatIsBuiltSlowIsNamedThoughItIsPartOfTheIdeal(t *testing.T) {
	for _, scheme := range []string{"gse", "roce-pfc", "infiniband"} {
		cause := explainText(t, `topology: {leaves: 2, spines: 1, hosts_per_leaf: 1, overrides: [{link: leaf1-spine0, rate: 25Gbps}]}
traffic: [{name: one, pattern: flow, from: h0, to: h1, size: 4MB}]`, scheme).Why.Flows[0].Cause
		if cause.Kind != "" || cause.Link != "leaf1-spine0" || cause.Text != "the slow link leaf1-spine0 (25 Gb/s)" {
			t.Errorf("%s: %+v", scheme, cause)
		}
	}
}

func TestAJobThatLostTimeHasACause(t *testing.T) {
	for _, scheme := range []string{"gse", "roce", "ecmp", "infiniband"} {
		for _, job := range explainText(t, medley, scheme).Why.Jobs {
			if job.JCTNs != nil && job.IdealNs+job.ComputeNs+job.SignallingNs < 0.9**job.JCTNs && (job.Cause.Kind == "" || job.Cause.Link == "") {
				t.Errorf("%s: %+v has the cause %+v", scheme, job.Split, job.Cause)
			}
		}
	}
}

// Two of a ring's four ranks are slowed alike, at different times.
func TestAJobsCauseSaysWhenItsLinkHasOnlyAPartOfTheTime(t *testing.T) {
	job := explainText(t, `topology: {hosts_per_leaf: 4}
traffic: [{name: ring, pattern: allreduce, ranks: h0-h3, size: 4MB, iterations: 2, compute: 2ms}]
faults:
  - {at: 2ms, kind: slow-link, link: h0-leaf0, rate: 25%, for: 2100us}
  - {at: 5ms, kind: slow-link, link: h2-leaf0, rate: 25%}`, "ecmp").Why.Jobs[0]
	if !strings.HasSuffix(job.Cause.Text, " of that; the rest elsewhere)") || job.Cause.Kind != slowLink {
		t.Errorf("%+v because of %+v", job.Split, job.Cause)
	}
}

func TestAnIncastOfManySmallFlowsIsStillAnIncast(t *testing.T) {
	why := explainText(t, `topology: {hosts_per_leaf: 3}
traffic: [{name: many, pattern: incast, from: h1-h2, to: h0, size: 1KB, repeat: 6000, every: 85ns}]`, "roce-pfc").Why
	if cause := why.Groups[0].Cause; cause.Kind != incast || cause.Link != "h0-leaf0" || len(cause.Flows) != mostCulprits {
		t.Errorf("%+v because of %+v", why.Groups[0].Split, cause)
	}
}

func TestFlowsThatAFailureLeavesOnePathAreNoHashCollision(t *testing.T) {
	for target, fault := range map[string]string{
		"leaf0-spine0": "kind: link-down, link: leaf0-spine0",
		"leaf1-spine0": "kind: link-down, link: leaf1-spine0",
		"spine0":       "kind: node-down, node: spine0",
	} {
		for _, scheme := range []string{"roce-pfc", "roce", "gse"} {
			cause := explainText(t, twoLeaves+`switch: {buffer: 1MiB}
traffic:
  - {name: a, pattern: flow, from: h0, to: h4, size: 4MB, at: 100us}
  - {name: b, pattern: flow, from: h1, to: h5, size: 4MB, at: 100us}
faults: [{at: 0us, `+fault+`}]`, scheme).Why.Flows[0].Cause
			if want := "oversubscription at leaf0-spine1 (with " + target + " down)"; !strings.Contains(cause.Text, want) {
				t.Errorf("%s: %q lacks %q", scheme, cause.Text, want)
			}
		}
	}
}
