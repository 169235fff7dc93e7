package cli

import (
	"context"
	"encoding/csv"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/run/results"
)

func oneSwitch(hosts int) string {
	return fmt.Sprintf("topology: {leaves: 1, spines: 0, hosts_per_leaf: %d}\n", hosts)
}

// runsLab runs a lab into the folder out.
func (u *user) runsLab(text string, status int) []*results.Scheme {
	u.Helper()
	u.saves("lab.yaml", text)
	u.types("run lab.yaml -o out --force", status)
	return u.opens("out").Schemes
}

// seesNothingImpossible checks that no link beat its rate, and no flow or job its ideal.
func (u *user) seesNothingImpossible(s *results.Scheme) {
	u.Helper()
	rows, err := csv.NewReader(strings.NewReader(read(u, "out", s.Summary.Scheme, results.PortsFile))).ReadAll()
	must(u, err)
	for _, row := range rows[1:] {
		number := func(column string) float64 {
			value, err := strconv.ParseFloat(row[slices.Index(rows[0], column)], 64)
			must(u, err)
			return value
		}
		const longestFrame = 4300 // it counts once it has begun
		if sent, most := number("tx_bytes"), number("rate_bps")/8e9*s.Summary.LabTimeNs; sent > most+longestFrame {
			u.Errorf("%s: %s sent %v bytes in the time for %v", s.Summary.Scheme, row[0], sent, most)
		}
	}
	for _, flow := range s.Flows {
		if flow.Status == results.Completed && flow.FCTNs < flow.IdealNs {
			u.Errorf("%s: faster than the ideal: %+v", s.Summary.Scheme, flow)
		}
	}
	for name, g := range s.Summary.Groups {
		if g.JobTimeNs != nil && *g.JobTimeNs < g.IdealJobTimeNs {
			u.Errorf("%s: %s ended at %v, before its ideal of %v", s.Summary.Scheme, name, *g.JobTimeNs, g.IdealJobTimeNs)
		}
	}
}

func TestWrongResults_RingAllReduce(t *testing.T) {
	u := newUser(t)
	const packets, packetNs, ackNs, delayNs = 512, (4096 + 82) * 0.08, 86 * 0.08, 1000
	for _, ranks := range []int{2, 3, 7} {
		for _, s := range u.runsLab(oneSwitch(ranks)+fmt.Sprintf("traffic: [{pattern: allreduce, size: %d}]", ranks*packets*4096), statusDone) {
			// In a step a link carries a piece, and the ACKs of the piece that comes
			// the other way. The last packet then crosses the second link.
			steps, lastHop := float64(2*(ranks-1)), packetNs+2*delayNs
			want, ideal := steps*(packets*(packetNs+ackNs)+lastHop)+2*delayNs, steps*(packets*packetNs+lastHop)+2*delayNs
			if g := s.Summary.Groups["allreduce"]; math.Abs(*g.JCTNs/want-1) > 0.001 || math.Abs(g.IdealJobTimeNs/ideal-1) > 0.0001 {
				t.Errorf("%s, %d ranks: took %v ns, want %v; ideal %v, want %v", s.Summary.Scheme, ranks, *g.JCTNs, want, g.IdealJobTimeNs, ideal)
			}
			u.seesNothingImpossible(s)
		}
	}
}

func TestWrongResults_Incast128To1WithPFC(t *testing.T) {
	u := newUser(t)
	const traffic = "schemes: [roce-pfc]\ntraffic: [{pattern: incast, from: all, to: h0, size: 1MiB}]\n"
	s := u.runsLab(oneSwitch(129)+traffic, statusDone)[0]
	want := 128*(256*(4096+82)+16)*0.08 + 4000
	if got := s.Summary; got.Drops != 0 || got.PauseFrames == 0 || math.Abs(*got.JobTimeNs/want-1) > 0.001 {
		t.Errorf("%d drops, %d pauses and %v ns, want %v ns", got.Drops, got.PauseFrames, *got.JobTimeNs, want)
	}
	u.seesNothingImpossible(s)

	u.types("validate lab.yaml --set switch.buffer=2MiB", statusBadInput)
	u.sees(&u.stderr, "headroom")
}

func TestWrongResults_NoPatternOrOperationBeatsTheIdeal(t *testing.T) {
	u := newUser(t)
	u.app.Virtual.ThroughCodec = true
	for _, operation := range []string{"write", "send", "read"} {
		text := "topology: {leaves: 3, spines: 2, hosts_per_leaf: 2}\nschemes: [gse, gse-e2e, roce, roce-multiqp, roce-spray]\ntraffic:\n"
		for i, entry := range []string{
			"flow, from: h0, to: h5", "pingpong, from: h0, to: h5, repeat: 2", "incast, from: all, to: h0, repeat: 2", "allreduce, ranks: 5",
			"allreduce, algorithm: tree, iterations: 2", "allgather, ranks: 3, jobs: 2", "reducescatter", "alltoall", "moe, iterations: 2, compute: 9us",
		} {
			text += fmt.Sprintf("  - {pattern: %s, size: 100003, operation: %s, at: %dus}\n", entry, operation, 500*i)
		}
		for _, s := range u.runsLab(text, statusDone) {
			u.seesNothingImpossible(s)
			if reads := s.Summary.Counters["nic.rx_read_requests"]; (reads > 0) != (operation == "read") {
				t.Errorf("%s with %s: %v READ requests", s.Summary.Scheme, operation, reads)
			}
			if lone := s.Flows[0]; s.Summary.Scheme == "roce" && (lone.FCTNs != lone.IdealNs || lone.Src != "h0") {
				t.Errorf("a lone %s: %+v", operation, lone)
			}
		}
	}
}

func TestHangs_AllReduceOverALossyLink(t *testing.T) {
	u := newUser(t)
	for _, s := range u.runsLab(`topology: {leaves: 2, spines: 1, hosts_per_leaf: 2}
traffic: [{pattern: allreduce, size: 16MiB}]
faults: [{at: 0us, kind: loss, link: leaf0-spine0, rate: 0.1%}]`, statusDone) {
		if s.Summary.Drops == 0 || s.Summary.FlowsCompleted != 24 || s.Summary.Stalled {
			t.Errorf("%+v", s.Summary)
		}
	}
}

func TestHangs_OneThreeAndSevenRanks(t *testing.T) {
	u := newUser(t)
	for _, ranks := range []int{1, 3, 7} {
		for _, pattern := range []string{"allreduce", "allreduce, algorithm: tree", "allgather", "reducescatter", "alltoall", "moe"} {
			text := fmt.Sprintf("traffic: [{name: job, pattern: %s, ranks: %d, size: 5, iterations: 2, compute: 1us}]", pattern, ranks)
			for _, s := range u.runsLab(oneSwitch(8)+text, statusDone) {
				if g := s.Summary.Groups["job"]; (g.Flows == 0) != (ranks == 1) || g.JCTNs == nil || *g.JCTNs < 2000 {
					t.Errorf("%s: %+v", text, g)
				}
			}
		}
	}
}

func TestHangs_AMissingRank(t *testing.T) {
	u := newUser(t)
	for _, fault := range []string{"at: 0us", "at: 15us", "at: 15us, for: 50us"} {
		for _, s := range u.runsLab(oneSwitch(4)+`nic: {ack_timeout: 50us, retry_limit: 2}
traffic: [{pattern: allreduce, size: 1MiB, compute: 10us}]
faults: [{kind: node-down, node: h2, `+fault+"}]\nstop: 100s", statusFailed) {
			got := s.Summary
			if !got.Valid || !got.Stalled || got.LabTimeNs > 1e6 || len(s.Flows) != 24 || len(got.Waits) != 4 || got.Waits[0].Host != "h2" {
				t.Errorf("%s: %+v", fault, got)
			}
		}
		u.sees(&u.stdout, "STALLED", "h2 never posted flow", "it went down", "h3 waits for h2", "h0 waits for h3")
		u.sees(&u.stderr, "could never start")
		if !strings.Contains(read(t, "out", results.ReportFile), "h3 waits for h2") {
			t.Error("the report does not say who waits")
		}
	}
	u.saves("lab.yaml", oneSwitch(4)+"traffic: [{pattern: allreduce, ranks: h0-h4, size: 1MiB}]")
	u.types("run lab.yaml", statusBadInput)
	u.sees(&u.stderr, "there is no h4")
}

func TestHangs_CtrlCInACollective(t *testing.T) {
	u := newUser(t)
	var interrupt context.CancelFunc
	u.ctx, interrupt = context.WithCancel(u.ctx)
	defer interrupt()
	u.app.Containers.New = func(context.Context, engine.ContainerOptions) (engine.Engine, error) {
		return &interrupting{interrupt: interrupt}, nil
	}
	u.types("run allreduce --engine containers -o out", statusFailed)
	if s := u.opens("out").Schemes[0]; !s.Summary.Partial || s.Summary.Stalled || len(s.Flows) != 96 || len(s.Summary.Waits) != 16 {
		t.Errorf("%+v", s.Summary)
	}
}

func TestSurvivorBias_AStopWithHalfTheFlowsActive(t *testing.T) {
	u := newUser(t)
	// A piece takes 88 us, so the stop falls in the fourth of six steps.
	s := u.runsLab(oneSwitch(4)+"schemes: [roce]\ntraffic: [{name: job, pattern: allreduce, size: 4MiB}]\nstop: 300us", statusFailed)[0]
	g := s.Summary.Groups["job"]
	if len(s.Flows) != 24 || g.FlowsCompleted != 12 || g.FlowsUnfinished != 12 || g.FCTP50Ns == nil || math.Abs(*g.JainIndex-0.5) > 0.001 {
		t.Errorf("%+v", g)
	}
	for _, figure := range []*float64{g.FCTP99Ns, g.SlowdownP99, g.SlowdownBySize[0].SlowdownP99, g.JCTNs, g.BusBW, g.Jobs[0].IterationNs[0]} {
		if figure != nil {
			t.Errorf("%v hides the unfinished flows of %+v", *figure, g)
		}
	}
	if underWay := s.Flows[12]; underWay.StartNs < 250_000 || underWay.Status != results.Unfinished {
		t.Errorf("a flow under way lacks the time of its posting: %+v", underWay)
	}
	if rows := read(t, "out", "roce", results.FlowsFile); strings.Count(rows, ",1048576,,,") != 8 {
		t.Errorf("want 8 flows without a start:\n%s", rows)
	}
	u.sees(&u.stdout, "12 flows completed, 0 failed, 12 unfinished", "h0 waits for h3")
}
