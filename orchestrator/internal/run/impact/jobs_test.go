package impact_test

import (
	"fmt"
	"strings"
	"testing"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/engine/virtual"
	"gselab/orchestrator/internal/run/results"
)

// Two rails of two leaves. A server has two hosts, and h0's proxy for h3 is h1.
const servers = `
topology: {leaves: 4, spines: 2, hosts_per_leaf: 2, rails: 2, servers: {hosts: 2, rate: 800Gbps, delay: 100ns}}
stop: 60s
`

const (
	// Its iterations send for some tens of microseconds, from about 1, 2 and 3 ms on.
	iterating = "{name: job, pattern: allreduce, size: 256KiB, library: nccl, iterations: 3, compute: 1ms%s}"
	sketched  = ", flow_rows: 1"
)

func jobLab(scheme, traffic, faults string) string {
	return fmt.Sprintf("%sschemes: [%s]\ntraffic: [%s]\nfaults: [%s]\n", servers, scheme, traffic, faults)
}

func firstWait(s *results.Summary) string {
	if len(s.Waits) == 0 {
		return ""
	}
	return s.Waits[0].String()
}

func TestAJobThatCannotEndIsExcusedAndSaysWhy(t *testing.T) {
	const later = ", {name: save, pattern: incast, from: h4-h7, to: h0, size: 8KB, after: job}" +
		", {name: again, pattern: allgather, size: 8KiB, library: nccl, after: save}"
	for _, c := range []struct{ fault, excuse, wait string }{
		{"at: 1500us, kind: node-down, node: h2", "h2 went down", "h2 did not end job: it went down; rank 2 is in compute"},
		{"at: 1500us, kind: node-down, node: h2, for: 1us", "h2 went down", "h2 did not end job: it went down"},
		{"at: 1500us, kind: node-freeze, node: h2", "h2 is frozen", "h2 did not end job: it is frozen"},
		{"at: 1500us, kind: node-down, node: leaf0", "no route", "its clear-to-send failed at"},
		{"at: 1010us, kind: node-down, node: leaf1", "no route", "failed at"},
		{"at: 1500us, kind: pause-storm, node: h2", "h2 keeps its switch paused", ""},
	} {
		for _, rows := range []string{"", sketched} {
			for _, scheme := range []string{"gse", "roce"} {
				s := play(t, jobLab(scheme, fmt.Sprintf(iterating, rows)+later, "{"+c.fault+"}"))
				if !s.Stalled || s.LabTimeNs > 5e9 || s.FirstUnexcused != "" || s.FlowsUnexcused != 0 || s.RecoveryNs != nil ||
					!strings.Contains(s.Excuse, c.excuse) || !strings.Contains(firstWait(s), c.wait) {
					t.Errorf("%s%s, %s: stalled %v at %v ns; excuse %q, complaint %q, recovery %v, first wait %q",
						scheme, rows, c.fault, s.Stalled, s.LabTimeNs, s.Excuse, s.FirstUnexcused, s.RecoveryNs, firstWait(s))
				}
			}
		}
	}
}

func TestAProxyThatGoesDownIsNamedFirst(t *testing.T) {
	s := play(t, jobLab("roce", "{name: job, pattern: alltoall, ranks: [h0, h3], size: 1MiB, library: nccl, compute: 100us}",
		"{at: 50us, kind: node-down, node: h1}"))
	if !s.Stalled || s.FirstUnexcused != "" || !strings.HasPrefix(firstWait(s), "h1 did not end job: it went down") {
		t.Errorf("stalled %v, complaint %q, waits %v", s.Stalled, s.FirstUnexcused, s.Waits)
	}
}

func TestAFaultElsewhereDoesNotExcuseAJob(t *testing.T) {
	// An engine with a bug: it reports nothing of the ranks from their first step's end on.
	deaf := tampered{change: func(s *engine.State) {
		for i, m := range s.Marks {
			if m.Step > 0 {
				s.Marks[i].Op, s.Marks[i].Ended = -1, false
			}
		}
	}}
	for _, fault := range []string{"", "{at: 1us, kind: node-down, node: h7}", "{at: 1010us, kind: node-down, node: spine0}"} {
		s := audited(t, deaf, load(t, jobLab("roce", fmt.Sprintf(iterating, ", ranks: h0-h5"), fault)), "roce")
		if !strings.HasPrefix(s.FirstUnexcused, "no fault excuses job, whose ranks") {
			t.Errorf("with [%s]: excuse %q, complaint %q", fault, s.Excuse, s.FirstUnexcused)
		}
	}
}

func TestAFabricFaultDoesNotTouchAServer(t *testing.T) {
	const inside = "{pattern: flow, from: h0, to: h1, size: 10MB}, {pattern: flow, from: h4, to: h6, size: 10KB}"
	l := load(t, jobLab("roce", inside, "{at: 20us, kind: link-down, link: h0-leaf0}"))
	if s := audited(t, virtual.Engine{}, l, "roce"); s.FlowsCompleted != 2 || s.FlowsHurt != 0 || *s.FaultCostNs != 0 {
		t.Errorf("%d flows completed, %d were hurt, and the cost is %v", s.FlowsCompleted, s.FlowsHurt, *s.FaultCostNs)
	}
	if s := audited(t, failing(0), l, "roce"); s.FlowsUnexcused != 1 {
		t.Errorf("a flow inside a server is excused by %q", s.Excuse)
	}
}

func TestATransferToADownHostFailsAndIsExcused(t *testing.T) {
	// The ping takes the links from 100 to 110 us, and arrives 100 ns later.
	for fault, want := range map[string]struct{ failed, unfinished int64 }{
		"at: 50us, for: 1ms":     {1, 1},
		"at: 105us, for: 1ns":    {1, 1},
		"at: 110050ns, for: 1ns": {0, 1},
		"at: 50us, for: 10us":    {0, 0},
	} {
		s := play(t, jobLab("roce", "{pattern: pingpong, from: h0, to: h1, size: 1MB, at: 100us}", "{kind: node-down, node: h1, "+fault+"}"))
		if s.FlowsFailed != want.failed || s.FlowsUnfinished != want.unfinished || s.FlowsUnexcused != 0 ||
			want.unfinished > 0 && s.Excuse != "h1 went down" {
			t.Errorf("%s: %d flows failed and %d are unfinished; excuse %q, complaint %q",
				fault, s.FlowsFailed, s.FlowsUnfinished, s.Excuse, s.FirstUnexcused)
		}
	}
}

func TestLongSilencesAreNoStall(t *testing.T) {
	for _, traffic := range []string{
		"{pattern: allreduce, size: 8KiB, library: nccl, iterations: 2, compute: 10s}",
		"{pattern: allreduce, size: 8KiB, library: nccl, at: 20s}",
		"{name: a, pattern: flow, from: h0, to: h1, size: 1000GB}, {pattern: allreduce, size: 8KiB, library: nccl, after: a, at: 5s}",
		"{name: a, pattern: allreduce, size: 8KiB, library: nccl}, {pattern: flow, from: h0, to: h4, size: 1KB, after: a, at: 20s}",
	} {
		if s := play(t, jobLab("gse", traffic, "{at: 1ms, kind: node-down, node: spine0}")); s.JobTimeNs == nil || *s.JobTimeNs < 15e9 {
			t.Errorf("%s: %s at %v ns", traffic, s.Diagnosis, s.LabTimeNs)
		}
	}
}

// Hosts that the outage only puts off, an iteration later, miss no goodput.
func TestAJobRecoversWhenItsLinkDoes(t *testing.T) {
	const pipeline = "{name: job, pattern: training, pp: 4, microbatches: 2, tflops: 0.1, sequence: 256, hosts: h0-h6/2, steps: 2," +
		" model: {layers: 4, hidden: 128, ffn: 128, heads: 4, vocabulary: 128}%s}"
	var runs []*results.Summary
	for _, rows := range []string{"", sketched} {
		s := play(t, jobLab("roce", fmt.Sprintf(pipeline, rows), "{at: 0us, kind: pause-storm, node: h2, for: 3ms}"))
		between(t, "recovery", recoveryMicroseconds(t, s.Faults[0]), 2900, 3300)
		runs = append(runs, s)
	}
	whole, rough := runs[0], runs[1]
	if whole.FlowsHurt == 0 || rough.FlowsHurt != whole.FlowsHurt || *rough.FaultCostNs != *whole.FaultCostNs {
		t.Errorf("%d flows hurt for %v ns, but sketched %d for %v ns",
			whole.FlowsHurt, *whole.FaultCostNs, rough.FlowsHurt, *rough.FaultCostNs)
	}
	between(t, "sketched flows delayed", float64(*rough.FlowsDelayed), float64(*whole.FlowsDelayed), 1.1*float64(*whole.FlowsDelayed))
}

func TestSketchedMessagesBeforeAFaultAreNotDelayed(t *testing.T) {
	s := play(t, jobLab("roce", fmt.Sprintf(iterating, sketched), "{at: 2500us, kind: node-freeze, node: h2, for: 1ms}"))
	if want := s.FlowsCompleted / 3; *s.FlowsDelayed != want || *s.Faults[0].FlowsDelayed != want {
		t.Errorf("%d flows are delayed, and the last iteration has %d", *s.FlowsDelayed, want)
	}
}
