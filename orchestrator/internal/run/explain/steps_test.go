package explain

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gselab/orchestrator/internal/run/results"
)

// pipeline has two stages, on a leaf each. A rank sends 128 KiB to the other stage for a micro-batch.
func pipeline(keys, more string) string {
	return fmt.Sprintf(`
topology: {leaves: 2, spines: 1, hosts_per_leaf: 4, uplink: {rate: 400Gbps}, servers: {hosts: 2, rate: 3600Gbps, delay: 100ns}}
traffic:
  - {name: llm, pattern: training, model: {layers: 2, hidden: 256, ffn: 512, heads: 8, vocabulary: 500},
     tp: 2, pp: 2, dp: 2, sequence: 512, microbatches: 2%s}
%s`, keys, more)
}

func kindOf(t *testing.T, x *Explanation, kind string) results.KindWhy {
	t.Helper()
	kinds := x.Why.Groups[0].Step.Kinds
	i := slices.IndexFunc(kinds, func(k results.KindWhy) bool { return k.Kind == kind })
	if i < 0 {
		t.Fatalf("no %s among %+v", kind, kinds)
	}
	return kinds[i]
}

func wantNear(t *testing.T, what string, got, want, margin float64) {
	t.Helper()
	if !(math.Abs(got-want) <= margin) {
		t.Errorf("%s is %v; want %v, within %v", what, got, want, margin)
	}
}

func TestAStepsPartsAddUpAndAgreeWithTheSummary(t *testing.T) {
	for _, steps := range []int{1, 3} {
		x := explainText(t, pipeline(fmt.Sprint(", steps: ", steps), ""), "roce")
		g, summary := x.Why.Groups[0], x.Summary.Groups["llm"]
		states, kinds, legs := g.ComputeNs+g.SignallingNs, g.ComputeNs, 0.0
		for _, time := range g.List() {
			states += time
		}
		for _, k := range g.Step.Kinds {
			kinds += k.TimeNs
			if steps == 1 { // the summary leaves out what compute hides
				wantNear(t, k.Kind, k.TimeNs, summary.ExposedByKindNs[k.Kind], summary.IdealStepTimeNs-g.ComputeNs+0.01)
			}
		}
		wantNear(t, "the exposed time", *summary.ExposedCommunicationNs, *summary.StepTimeNs-summary.IdealStepTimeNs, 0.01)
		for _, leg := range results.Shortened(g.Step.Chain, 3) {
			wantNear(t, "a leg's start", leg.StartNs, g.Step.StartNs+legs, 0.01)
			for _, part := range leg.Parts {
				legs += part.TimeNs
			}
		}
		for what, sum := range map[string]float64{"the time": *g.TimeNs, "the states": states, "the kinds": kinds, "the legs": legs} {
			wantNear(t, what, sum, *summary.IterationMaxNs, 0.01)
		}
		if got := results.Shortened(g.Step.Chain, 1)[0].Stages; !slices.Equal(got, []int{0, 1, 0}) {
			t.Errorf("the path goes through the stages %v", got)
		}
		// Links have 100 Gb/s. In a ring of two, each sends the size of its gradients.
		pp := kindOf(t, x, "pp")
		wantNear(t, "pp at line rate", pp.LineRateNs, float64(pp.Operations)*(128<<10)*8/100, 0.01)
		dp := g.Step.Costliest[0]
		wantNear(t, dp.Name+" at line rate", dp.LineRateNs, float64(dp.SizeBytes)*8/100, 0.01)
		if link := kindOf(t, x, "tp").Cause.Link; !strings.HasPrefix(link, "server") {
			t.Errorf("the bottleneck of tp is %q", link)
		}
	}
}

func TestAFaultInAStepIsBlamedForWhatItCost(t *testing.T) {
	const slow = "faults: [{kind: slow-link, link: leaf0-spine0, rate: 10Gbps, at: 0us}]"
	healthy := kindOf(t, explainText(t, pipeline("", ""), "roce-pfc"), "pp")
	for _, keys := range []string{"", ", flow_rows: 1"} {
		x := explainText(t, pipeline(keys, slow), "roce-pfc")
		g, pp := x.Why.Groups[0], kindOf(t, x, "pp")
		if pp.Cause.Kind != slowLink || pp.Cause.Link != "leaf0-spine0" || g.Cause.Link != pp.Cause.Link {
			t.Errorf("with %q, the cause of pp is %+v, and of the step %+v", keys, pp.Cause, g.Cause)
		}
		cost := pp.TimeNs - healthy.TimeNs
		wantNear(t, "the time put down to the network", g.QueueingNs+g.PausedNs, cost, 0.1*cost)
	}
}

func TestALostClearToSendIsBlamedOnItsLink(t *testing.T) {
	x := explainText(t, `
topology: {leaves: 2, spines: 1, hosts_per_leaf: 1}
traffic: [{name: ring, pattern: allreduce, library: nccl, size: 64KB}]
faults: [{kind: link-down, link: leaf0-spine0, at: 1us, for: 2us}]`, "roce")
	if g := x.Why.Groups[0]; g.Cause.Link != "leaf0-spine0" || g.RecoveryNs < *x.Summary.FaultCostNs*0.9 || g.RecoveryNs == 0 {
		t.Errorf("the fault cost %v, and the step has %+v for %+v", *x.Summary.FaultCostNs, g.Split, g.Cause)
	}
}

func TestEveryRowAddsUpWithServersAndProxies(t *testing.T) {
	x := explainText(t, `
topology: {leaves: 2, spines: 1, hosts_per_leaf: 2, rails: 2, servers: {hosts: 2, rate: 400Gbps, delay: 100ns}}
traffic:
  - {name: inside, pattern: flow, from: h0, to: h1, size: 1MB}
  - {name: beside, pattern: flow, from: h0, to: h1, size: 1MB}
  - {name: rows, pattern: alltoall, library: nccl, size: 400KB, after: beside}
  - {name: sketched, pattern: alltoall, library: nccl, size: 400KB, after: rows, flow_rows: 1}`, "gse")
	rows := 0
	for row := range x.Rows {
		flow, sum := x.record.Flow(row.Flow), 0.0
		for _, time := range row.States.List() {
			sum += time
		}
		wantNear(t, fmt.Sprint("the states of flow ", row.Flow), sum, flow.FCTNs, 0.001)
		inServer := x.record.Plan.Flows[row.Flow].InServer
		if row.Bottleneck == "" || inServer != strings.HasPrefix(row.Bottleneck, "server") {
			t.Errorf("flow %d from %s to %s has the bottleneck %q", row.Flow, flow.Src, flow.Dst, row.Bottleneck)
		}
		rows++
	}
	if want := 2 + x.Summary.Groups["rows"].Flows; int64(rows) != want {
		t.Errorf("there are %d rows; want %d", rows, want)
	}
	// Each of the two has half the link.
	if f := x.Why.Flows[0]; f.ID != 0 || f.Cause.Kind != sharedServer || math.Abs(f.SharingNs-20e3) > 1 {
		t.Errorf("flow 0 is %+v", f)
	}
}

func TestWhatIsKeptDoesNotFollowTheMessages(t *testing.T) {
	const messages = 6000
	x := explainText(t, fmt.Sprintf(`
topology: {leaves: 1, spines: 1, hosts_per_leaf: 2}
traffic: [{name: ring, pattern: allreduce, library: nccl, size: 1KB, iterations: %d, flow_rows: 1}]`, messages/2), "roce")
	if IsSmall(planOf(t, pipeline(", steps: 1000, flow_rows: 1", ""), "roce")) || !IsSmall(planOf(t, pipeline("", ""), "roce")) {
		t.Error("IsSmall does not go by the messages")
	}
	kept := len(x.trace.Signals)
	for _, bursts := range x.trace.Bursts {
		kept = max(kept, len(bursts))
	}
	for _, port := range x.trace.Ports {
		kept = max(kept, len(port.Uses))
	}
	var summed int64
	for _, r := range x.trace.Repeated {
		summed += r.Completed
	}
	if flows := x.Summary.FlowsCompleted; kept > messages/2 || summed != flows || flows < 2*messages {
		t.Errorf("of %d messages, %d were summed, and a list has %d entries", flows, summed, kept)
	}
}

func TestAJobAfterAnotherEntryHasOnlyItsOwnCompute(t *testing.T) {
	x := explainText(t, `
topology: {leaves: 2, spines: 1, hosts_per_leaf: 2}
traffic:
  - {name: first, pattern: flow, from: h0, to: h2, size: 1MB}
  - {name: second, pattern: allreduce, size: 100KB, iterations: 2, compute: 10us, at: 7us, after: first}`, "roce")
	g := x.Why.Groups[1]
	wantNear(t, "the compute", g.ComputeNs, 20e3, 0.01)
	for _, span := range x.Why.Jobs[0].Path {
		if span.Flow == 0 {
			t.Error("the path goes on into the entry before")
		}
	}
}

func TestMessagesBehindOneAnotherFindTheNarrowUplink(t *testing.T) {
	for _, scheme := range []string{"gse", "uet"} {
		x := explainText(t, `
topology: {leaves: 2, spines: 1, hosts_per_leaf: 4, servers: {hosts: 4, rate: 3600Gbps, delay: 100ns}}
traffic:
  - {name: llm, pattern: training, model: {layers: 2, hidden: 1024, ffn: 512, heads: 8, vocabulary: 500}, tp: 4, pp: 2, sequence: 4096,
     microbatches: 1, flow_rows: 1}`, scheme)
		if pp := kindOf(t, x, "pp"); !strings.Contains(pp.Cause.Text, "oversubscription at leaf0-spine0") || pp.TimeNs < 4*pp.LineRateNs {
			t.Errorf("under %s, four sends through one uplink are %+v", scheme, pp)
		}
	}
}

func TestRandomIncastsAreExplainedByTheirSlowFlowsAndNotByWhenTheLastBegan(t *testing.T) {
	x := explainText(t, `
topology: {hosts_per_leaf: 8}
traffic: [{name: bursts, pattern: poisson-incast, senders: 4, size: 50KB, load: 20%, for: 200us}]`, "roce")
	g, summary := x.Why.Groups[0], x.Summary.Groups["bursts"]
	if g.ComputeNs != 0 || *g.TimeNs != *summary.FCTP99Ns || len(summary.Jobs) > 0 {
		t.Errorf("got %+v with %d jobs; want the p99 flow, of %v ns", g, len(summary.Jobs), *summary.FCTP99Ns)
	}
	wantNear(t, "the longest burst", *summary.IterationMaxNs, *summary.FCTMaxNs, 0.01)
}

func TestSprayingIsNoCauseWithinALeaf(t *testing.T) {
	x := explainText(t, `
topology: {leaves: 2, spines: 2, hosts_per_leaf: 2, rails: 2, link: {delay: 500ns}, servers: 2}
traffic: [{name: ring, pattern: allreduce, size: 2MB, library: nccl}]`, "uet")
	causes := []results.Cause{x.Why.Groups[0].Cause}
	for _, f := range x.Why.Flows {
		causes = append(causes, f.Cause)
	}
	if i := slices.IndexFunc(causes, func(c results.Cause) bool { return c.Kind == unevenSpraying }); i >= 0 {
		t.Errorf("no packet had a choice of paths, and a cause is %+v", causes[i])
	}
}
