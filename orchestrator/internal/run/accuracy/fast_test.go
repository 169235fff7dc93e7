package accuracy

import (
	"encoding/json"
	"fmt"
	"math"
	"testing"

	"gselab/orchestrator/internal/engine/virtual"
	"gselab/orchestrator/internal/run"
	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/spec/lab"
	"gselab/switchd"
)

const twoLeaves = "topology: {leaves: 2, spines: 2, hosts_per_leaf: 2}\n"

func summaryOf(t *testing.T, text, scheme string, fast bool, threads int) *results.Summary {
	t.Helper()
	l, err := lab.LoadText("lab.yaml", fmt.Appendf(nil, "%s\nschemes: [%s]\naudit: true\n", text, scheme), lab.Overrides{})
	if err != nil {
		t.Fatal(err)
	}
	plan, err := l.WithFast(fast).Plan(l.Schemes[0].Name)
	if err != nil {
		t.Fatal(err)
	}
	var record *results.Record
	options := run.Options{Twins: run.NoTwin, OnStart: func(r *results.Record) { record = r }}
	s, err := run.Plan(t.Context(), virtual.Engine{Threads: threads, AlwaysThreads: true}, plan, options)
	if err != nil || !s.Valid {
		t.Fatalf("%s, fast %v: %v, %+v", scheme, fast, err, s)
	}
	if threads > 1 && record.Timing.Threads < 2 {
		t.Fatalf("%s: asked for %d threads, it used %d", scheme, threads, record.Timing.Threads)
	}
	return s
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if math.Abs(got-want) > tolerance*want {
		t.Errorf("%s is %v, want %v within %v%%", what, got, want, 100*tolerance)
	}
}

func TestALongFlowTakesTheTimeOfItsBytes(t *testing.T) {
	const size, packets, hops = 4e9, 4e9 / 4096, 4
	s := summaryOf(t, twoLeaves+"traffic: [{pattern: flow, from: h0, to: h3, size: 4GB}]", "roce", true, 1)
	near(t, "the time", *s.JobTimeNs, packets*(4096+82)*8/100, 0.001)
	near(t, "the goodput", s.Counters["nic.goodput_bytes"], size, 0)
	near(t, "the count of hops", float64(s.DataPacketHops), packets*hops, 0.02)
	near(t, "the share skipped", s.FastForward.SkippedBytesShare, 1, 0.01)
}

func TestEverySchemeIsSkippedAndKeepsItsTime(t *testing.T) {
	const text = "topology: {leaves: 1, spines: 0, hosts_per_leaf: 2}\ntraffic: [{pattern: flow, from: h0, to: h1, size: 24MB}]"
	for _, preset := range switchd.Presets() {
		exact, fast := summaryOf(t, text, preset.Name, false, 1), summaryOf(t, text, preset.Name, true, 1)
		near(t, preset.Name+"'s time", *fast.JobTimeNs, *exact.JobTimeNs, 0.01)
		if fast.FastForward.SkippedBytesShare < 0.5 {
			t.Errorf("%s: %+v", preset.Name, fast.FastForward)
		}
	}
}

// skippedLabs have the least share of their bytes that must be skipped.
var skippedLabs = []struct {
	name, scheme, text string
	skipped            float64
}{
	{"a ring of long messages", "gse", twoLeaves + "traffic: [{pattern: allreduce, size: 32MB, ranks: 4, placement: rail}]", 0.6},
	{"slices and clear-to-send", "uet", twoLeaves + "traffic: [{pattern: allgather, size: 96MB, library: nccl}]", 0.6},
	{"queue pairs", "roce-multiqp", twoLeaves + "traffic: [{pattern: flow, from: h0, to: h1, size: 100MB}]", 0.8},
	{"a rival that comes and goes", "gse", twoLeaves + `traffic:
  - {name: long, pattern: flow, from: h0, to: h3, size: 120MB}
  - {name: rival, pattern: flow, from: h1, to: h3, size: 30MB, at: 2ms}`, 0.6},
	{"rates and a slow NIC", "roce", twoLeaves + `nic: {latency: 3us}
traffic: [{pattern: flow, from: h0, to: h3, size: 50MB, rate: 20Gbps}]`, 0.8},
	{"bursts that repeat", "gse", twoLeaves + "traffic: [{pattern: alltoall, size: 1MB, iterations: 60, compute: 1ms, library: nccl}]", 0.8},
	{"bursts beside a job that never settles", "roce-spray", `topology: {leaves: 2, spines: 1, hosts_per_leaf: 4}
traffic:
  - {name: bursts, pattern: allreduce, ranks: h0-h3, size: 2MB, iterations: 20, compute: 1ms, library: nccl}
  - {name: mice, pattern: poisson, hosts: h4-h7, sizes: alistorage, load: 5%, for: 25ms}`, 0.5},
	{"a step on servers", "uet", `topology:
  {leaves: 2, spines: 2, hosts_per_leaf: 4, rails: 2, servers: {hosts: 2, rate: 3600Gbps, delay: 500ns}}
traffic:
  - {pattern: training, model: {layers: 2, hidden: 512, ffn: 2048, heads: 8, vocabulary: 8000}, tp: 2, pp: 2, dp: 2, microbatches: 16}`, 0.5},
	{"a link that fails and returns", "gse", twoLeaves + `traffic: [{pattern: allgather, ranks: 4, placement: rail, size: 200MB}]
faults: [{kind: link-down, link: leaf0-spine0, at: 4ms, for: 4ms}]`, 0.3},
	{"connections that draw their paths as a skip ends", "gse", `seed: 89
topology: {leaves: 2, spines: 2, hosts_per_leaf: 2, planes: 2}
traffic:
  - {name: t0, pattern: alltoall, ranks: 4, placement: random, compute: 300us, size: 21MB, operation: send}
  - {name: t1, pattern: alltoall, ranks: 2, placement: random, compute: 30us, size: 37MB}`, 0.01},
	{"clear-to-send that has waited for a timeout", "gse", twoLeaves + `traffic:
  - {pattern: allreduce, size: 1MB, iterations: 40, compute: 30us, nccl: {channels: 2}, library: nccl, at: 1ms}
faults: [{kind: link-down, link: h0-leaf0, at: 300us, for: 2ms}]`, 0.5},
	{"a job after one that had filled its NICs", "roce", `topology: {leaves: 1, spines: 0, hosts_per_leaf: 3}
traffic:
  - {name: first, pattern: allreduce, algorithm: tree, size: 48MB, rate: 10Gbps}
  - {name: second, pattern: allreduce, size: 12MB, after: first}`, 0.3},
	{"grants in a slow NIC", "gse-e2e", `topology: {leaves: 2, spines: 2, hosts_per_leaf: 2, planes: 2}
nic: {latency: 2us}
traffic: [{pattern: flow, from: h2, to: h0, size: 30MB}]`, 0.5},
	{"rivals that pause to compute", "roce", `topology: {leaves: 1, spines: 0, hosts_per_leaf: 2}
traffic:
  - {pattern: allgather, iterations: 2, compute: 300us, size: 17MB, at: 2700us}
  - {pattern: allreduce, iterations: 3, compute: 300us, size: 13MB}`, 0.3},
	{"a host that goes down", "roce", twoLeaves + `traffic:
  - {name: lost, pattern: flow, from: h0, to: h3, size: 100MB}
  - {name: later, pattern: flow, from: h0, to: h2, size: 100MB, at: 6ms}
faults: [{kind: node-down, node: h0, at: 3ms, for: 1ms}]`, 0.6},
}

func TestSkippingKeepsTimesAndFates(t *testing.T) {
	for _, c := range skippedLabs {
		t.Run(c.name, func(t *testing.T) {
			exact, fast := summaryOf(t, c.text, c.scheme, false, 1), summaryOf(t, c.text, c.scheme, true, 1)
			if fast.FlowsCompleted != exact.FlowsCompleted || fast.FlowsFailed != exact.FlowsFailed {
				t.Errorf("%d flows completed and %d failed, want %d and %d", fast.FlowsCompleted, fast.FlowsFailed, exact.FlowsCompleted, exact.FlowsFailed)
			}
			for name, group := range exact.Groups {
				if group.JCTNs != nil {
					near(t, name+"'s time", *fast.Groups[name].JCTNs, *group.JCTNs, 0.01)
				}
			}
			near(t, "the goodput", fast.Counters["nic.goodput_bytes"], exact.Counters["nic.goodput_bytes"], 0.001)
			near(t, "the count of hops", float64(fast.DataPacketHops), float64(exact.DataPacketHops), 0.1)
			if share := fast.FastForward.SkippedBytesShare; share < c.skipped {
				t.Errorf("skipped %v of the bytes, as %s", share, fast.FastForward.Hindrance)
			}
		})
	}
}

// make test-race finds it by the word Threads.
func TestThreadsChangeNothingThatIsSkipped(t *testing.T) {
	for _, c := range skippedLabs {
		t.Run(c.name, func(t *testing.T) {
			if asText(t, summaryOf(t, c.text, c.scheme, true, 3)) != asText(t, summaryOf(t, c.text, c.scheme, true, 1)) {
				t.Error("three threads gave other results than one")
			}
		})
	}
}

func TestFaultsAreNeverSkipped(t *testing.T) {
	s := summaryOf(t, twoLeaves+`traffic: [{pattern: flow, from: h0, to: h3, size: 500MB}]
faults:
  - {kind: slow-link, link: h0-leaf0, rate: 50Gbps, at: 5ms, for: 10ms}
  - {kind: loss, link: h3-leaf1, rate: 0.0001%, at: 25ms, for: 3ms}`, "roce", true, 1)
	near(t, "the time", *s.JobTimeNs, 500e6/4096*(4096+82)*8/100+5e6, 0.002)
	for _, barred := range [][2]float64{{5e6, 5.2e6}, {15e6, 15.2e6}, {25e6, 28.2e6}} {
		for _, skipped := range s.FastForward.Stretches {
			if skipped.FromNs < barred[1] && skipped.UntilNs > barred[0] {
				t.Errorf("%+v was skipped, within %v", skipped, barred)
			}
		}
	}
	near(t, "the share skipped", s.FastForward.SkippedBytesShare, 0.85, 0.08)
}

func TestShortFlowsAreSimulatedAsEver(t *testing.T) {
	const text = twoLeaves + "traffic: [{pattern: poisson, sizes: alistorage, load: 40%, for: 200us}, {pattern: incast, from: all, to: h0, size: 500KB}]"
	for _, scheme := range []string{"gse", "roce", "uet"} {
		exact, fast := summaryOf(t, text, scheme, false, 1), summaryOf(t, text, scheme, true, 1)
		if skips := fast.FastForward; skips.SkippedBytesShare != 0 || skips.Hindrance == "" {
			t.Errorf("%s: %+v", scheme, skips)
		}
		if fast.Approximate, fast.FastForward = false, nil; asText(t, fast) != asText(t, exact) {
			t.Errorf("%s: nothing was skipped, and yet the results differ:\n%s\n%s", scheme, asText(t, fast), asText(t, exact))
		}
	}
}

func asText(t *testing.T, s *results.Summary) string {
	t.Helper()
	text, err := json.Marshal(s)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}
