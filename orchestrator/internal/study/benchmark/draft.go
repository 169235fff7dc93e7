package benchmark

import (
	"fmt"
	"slices"
	"strings"
)

// The draft, by F. Calabria, C. Pignataro, Q. Wu, G. Fioccola and S. Reddy. The sections, titles and parameters here are its own.
const (
	DraftName  = "draft-calabria-bmwg-ai-fabric-training-bench-05"
	DraftTitle = "Benchmarking Methodology for AI Training Network Fabrics"
	// DraftCredit names its authors and its date.
	DraftCredit = "Calabria, Pignataro, Wu, Fioccola and Reddy, 8 October 2026, work in progress"
)

// A test is a section of the draft.
type test struct {
	section, title string
	// experiments must all have run for view to fill in the test's tables.
	experiments []string
	view        func(b *bench, from []*experiment, out *Test)
	// needs, if set, is what one of the schemes must be. The test shows the others too, unless its experiment leaves them out.
	needs *kind
	// never is why no model can run it.
	never string
}

var tests = []test{
	{section: "5.1", title: "Baseline Throughput", experiments: []string{"throughput"}, view: viewThroughput},
	{section: "5.2", title: "Latency Characterization", experiments: []string{"latency"}, view: viewLatency},
	{section: "5.3", title: "Back-to-Back Burst Absorption", experiments: []string{"bursts"}, view: viewBursts},
	{
		section: "6.1", title: "UET Throughput by Transport Service",
		experiments: []string{"throughput"}, view: viewUETThroughput, needs: &uet,
	},
	{section: "6.2", title: "UET Latency Characterization", experiments: []string{"latency"}, view: viewUETLatency, needs: &uet},
	{section: "6.3", title: "Packet Spray Efficacy Under UET RUD", experiments: []string{"balance"}, view: viewUETSpray, needs: &uet},
	{
		section: "6.4", title: "UET Congestion Control Benchmarks",
		experiments: []string{"incast", "convergence"}, view: viewUETCongestion, needs: &uet,
	},
	{section: "6.5", title: "Link-Layer and Network-Layer Enhancement Benchmarks", experiments: []string{"trimming"}, view: viewTrimming},
	{
		section: "6.6", title: "UET Collective Communication Performance",
		experiments: collectiveNames, view: viewUETCollectives, needs: &uet,
	},
	{
		section: "6.7", title: "UET PDC Scalability and Connection Setup Rate",
		never: "the model's NIC opens a connection in no time, and has no limit on their number",
	},
	{section: "7.1", title: "ECN Marking Accuracy and Threshold", experiments: []string{"marking"}, view: viewMarking},
	{section: "7.2", title: "PFC Behavior Under Incast", experiments: []string{"incast"}, view: viewPauses, needs: &pausing},
	{section: "7.3", title: "DCQCN Convergence Time", experiments: []string{"convergence"}, view: viewConvergence, needs: &followingCNPs},
	{section: "7.4", title: "PFC Storm and Deadlock Resilience", experiments: []string{"storm"}, view: viewStorm},
	{section: "8.1", title: "ECMP Entropy and Polarization", experiments: []string{"balance"}, view: viewHashing, needs: &hashing},
	{
		section: "8.2", title: "Dynamic Load Balancing (Flowlet)",
		experiments: []string{"balance", "flowlets"}, view: viewFlowlets, needs: &switchingFlowlets,
	},
	{section: "8.3", title: "Packet Spraying", experiments: []string{"balance"}, view: viewSpraying, needs: &spraying},
	{section: "8.4", title: "Jain's Fairness Index Measurement", experiments: []string{"balance"}, view: viewFairness},
	{section: "9.1", title: "AllReduce Benchmark", experiments: []string{"allreduce"}, view: viewCollective},
	{section: "9.2", title: "AllToAll Benchmark", experiments: []string{"alltoall"}, view: viewCollective},
	{section: "9.3", title: "AllGather Benchmark", experiments: []string{"allgather"}, view: viewCollective},
	{section: "9.4", title: "Collective Communication Library Bus Bandwidth Summary", experiments: collectiveNames, view: viewSummary},
	{section: "10.1", title: "Synthetic JCT Under Controlled Conditions", experiments: []string{"synthetic"}, view: viewSynthetic},
	{
		section: "10.2", title: "MLPerf-Aligned JCT",
		never: "it trains real models to a target quality on real accelerators; the traffic pattern training times a step instead",
	},
	{section: "10.3", title: "Multi-Tenant JCT Interference", experiments: []string{"tenants"}, view: viewTenants},
	{section: "11.1", title: "Fabric Scale Limits", experiments: []string{"allreduce"}, view: viewScale},
	{section: "11.2", title: "Link Failure Convergence", experiments: []string{"failures"}, view: viewFailures},
	{section: "11.3", title: "Zero-Impact Failover Measurement", experiments: []string{"failures"}, view: viewFailover},
	{section: "12.1", title: "24-Hour Sustained Load", experiments: []string{"soak"}, view: viewSoak},
	{
		section: "12.2", title: "Resource Leak Detection",
		never: "it follows the memory of a switch's software, which the model lacks; a lab's key audit finds leaked buffers and credits",
	},
}

// designs has what makes each experiment.
var designs = map[string]func(*bench, *experiment){
	"throughput": designThroughput, "latency": designLatency, "bursts": designBursts, "trimming": designTrimming,
	"marking": designMarking, "incast": designIncast, "convergence": designConvergence, "storm": designStorm,
	"balance": designBalance, "flowlets": designFlowlets,
	"allreduce": designCollective, "alltoall": designCollective, "allgather": designCollective,
	"synthetic": designSynthetic, "tenants": designTenants, "failures": designFailures, "soak": designSoak,
}

// refusal is why the test cannot run, as far as that is known before its experiments are designed.
func (t *test) refusal(b *bench) string {
	if t.needs != nil && !slices.ContainsFunc(b.schemes, t.needs.fits) {
		return t.needs.lacking()
	}
	return t.never
}

// Sections returns the section of each test, with its title after a tab.
func Sections() (all []string) {
	for _, t := range tests {
		all = append(all, t.section+"\t"+t.title)
	}
	return all
}

// choose returns the sections that the words stand for.
func choose(words []string) (sections []string, err error) {
	if len(words) == 0 {
		words = []string{"5", "6", "7", "8", "9", "10", "11", "12"}
	}
	for _, word := range words {
		before, wanted := len(sections), strings.TrimSuffix(strings.TrimSpace(word), ".")
		for _, t := range tests {
			if t.section == wanted || strings.HasPrefix(t.section, wanted+".") {
				sections = append(sections, t.section)
			}
		}
		if len(sections) == before {
			return nil, fmt.Errorf("--test: the draft has no test %q; give a section from %s to %s, or a category such as 9. "+
				"--dry-run lists them", word, tests[0].section, tests[len(tests)-1].section)
		}
	}
	return sections, nil
}
