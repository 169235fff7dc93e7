package cli

import (
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"gselab/orchestrator/internal/run/results"
)

// Node 0 is the switch, so hosts are renumbered.
const (
	ns3Star  = "301 1 3\r\n0\r\n0 1 100Gbps 0.001ms 0\r\n0 2 100Gbps 0.001ms 0\r\n0 300 100Gbps 0.001ms 0\r\n0 7 1Gbps 1ms 0\r\n\r\nsome notes\r\n"
	ns3Flows = "3\n2 1 3 100 900000 2\n300 1 3 200 1000 2.00001\n2 1 3 100 1000 2.001\n"
)

func TestNS3FilesRunRepeatAndExportWithTheirOwnNumbers(t *testing.T) {
	u := newUser(t)
	u.saves("star.txt", ns3Star)
	u.saves("flow.txt", ns3Flows)
	u.saves("lab.yaml", "topology: {file: star.txt}\ntraffic: [{pattern: file, file: flow.txt}]")
	u.types("run lab.yaml -o out", statusDone)
	u.sees(&u.stderr, "lab.yaml:1: topology.file: star.txt: hosts are numbered without gaps, so node 1 is h0 and node 300 is h2")
	must(t, os.Remove("star.txt"))
	must(t, os.Remove("flow.txt"))
	u.types("run out/lab.yaml -o again", statusDone)
	for _, file := range []string{"lab.yaml", "gse/flows.csv", "roce/summary.json"} {
		if read(t, "out", file) != read(t, "again", file) {
			t.Errorf("%s differs in the repeated run", file)
		}
	}

	u.types("export ns3 out", statusBadInput)
	u.sees(&u.stderr, "--scheme: gse, roce")
	u.types("export ns3 out --scheme roce --offset 2s", statusDone)
	flows, want := u.opens("out").Schemes[1].Flows, ""
	for _, line := range []struct {
		id    int
		start string
	}{
		{1, "0b012c01 0b000101 10000 200 1000 2000010000"},
		{0, "0b000201 0b000101 10000 100 900000 2000000000"},
		{2, "0b000201 0b000101 10001 100 1000 2001000000"},
	} {
		want += fmt.Sprintf("%s %.0f %.0f\n", line.start, math.Round(flows[line.id].FCTNs), math.Round(flows[line.id].IdealNs))
	}
	if u.stdout.String() != want {
		t.Errorf("exported\n%swant\n%s", &u.stdout, want)
	}

	u.types("run out/lab.yaml -o short --scheme gse --set stop=500us", statusFailed)
	u.types("export ns3 short", statusDone)
	u.sees(&u.stderr, "1 of 3 flows did not complete")
}

func TestAnErrorRateLosesFrames(t *testing.T) {
	u := newUser(t)
	u.saves("t", "3 1 2\n2\n0 2 100Gbps 1us 0.02\n1 2 100Gbps 1us 0\n")
	u.saves("lab.yaml", `
topology: {file: t}
schemes: [roce]
traffic: [{pattern: flow, from: h0, to: h1, size: 2MB}]
expect: [roce.drops_by_reason.loss > 0]`)
	u.types("run lab.yaml -o out", statusDone)
	u.types("run out/lab.yaml -o again", statusDone)
	if faults := u.opens("again").Run.Faults; len(faults) != 1 || faults[0].Target != "h0-sw2" {
		t.Errorf("faults %+v", faults)
	}
}

func TestHtsimsSwitchLatencyIsTheDefault(t *testing.T) {
	u := newUser(t)
	u.saves("t", "Nodes 2\nTiers 1\nTier 0\nDownlink_speed_Gbps 100\nRadix_Down 2\nDownlink_Latency_ns 1000\nSwitch_Latency_ns 350\n")
	u.saves("lab.yaml", "topology: {file: t}\ntraffic: [{pattern: permutation, size: 1}]")
	u.types("validate lab.yaml", statusDone)
	u.sees(&u.stdout, "latency: 350ns")
	u.types("validate lab.yaml --set switch.latency=1us", statusDone)
	u.sees(&u.stdout, "latency: 1us")
	u.sees(&u.stderr, "this replaces the 350ns of t")
}

func TestHtsimsTriggersAndFailuresTakeEffect(t *testing.T) {
	u := newUser(t)
	u.saves("m.cm", `Nodes 16
0->15 start 5 size 100000 send_done_trigger 1 recv_done_trigger 2
0->14 trigger 1 size 300000 send_done_trigger 3
15->1 trigger 2 size 100000 send_done_trigger 3
7->2 trigger 3 size 100000
trigger id 1 oneshot
trigger id 2 multishot
trigger id 3 barrier count 2
failure switch_type AGG switch_id 0 link_id 1
failure switch_type AGG switch_id 1 link_id 0`)
	u.saves("lab.yaml", "topology: {fat_tree: 4}\ntraffic: [{name: m, pattern: file, file: m.cm}]")
	u.types("run lab.yaml", statusBadInput)
	u.sees(&u.stderr, "m.cm: line 2", "time_unit: us")
	u.types("run lab.yaml -o out --set traffic.m.time_unit=us", statusDone)
	u.sees(&u.stderr, "out of the topology: spine0-core1, spine1-core2")
	folder := u.opens("out")
	if len(folder.Fabric.Links) != 48-2 {
		t.Errorf("%d links", len(folder.Fabric.Links))
	}
	for _, scheme := range folder.Schemes {
		to := map[string]results.Flow{}
		for _, f := range scheme.Flows {
			to[f.Dst] = f
		}
		end := func(dst string) float64 { return to[dst].StartNs + to[dst].FCTNs }
		if to["h15"].StartNs != 5000 || math.Abs(to["h14"].StartNs-end("h15")) > 0.001 || to["h1"].StartNs <= 5000 || to["h1"].StartNs >= end("h15") ||
			to["h2"].StartNs < max(end("h14"), end("h1")) || scheme.Summary.Drops > 0 {
			t.Errorf("%s: %d drops, flows %+v", scheme.Summary.Scheme, scheme.Summary.Drops, scheme.Flows)
		}
	}
}

func TestARunsFlowsReplayAsTheyWere(t *testing.T) {
	u := newUser(t)
	const fabric = "topology: {hosts_per_leaf: 4}\nschemes: [roce-pfc]\n"
	u.saves("made.yaml", fabric+"traffic: [{name: a, pattern: poisson, sizes: alistorage, load: 30%, for: 100us}]")
	u.saves("replay.yaml", fabric+"traffic: [{name: a, pattern: file, file: made/roce-pfc/flows.csv}]")
	u.types("run made.yaml -o made", statusDone)
	u.types("run replay.yaml -o replayed", statusDone)
	if made := read(t, "made/roce-pfc/flows.csv"); strings.Count(made, "\n") < 10 || made != read(t, "replayed/roce-pfc/flows.csv") {
		t.Errorf("these flows were replayed differently:\n%s", made)
	}
}
