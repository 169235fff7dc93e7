package cli

import (
	"runtime"
	"strings"
	"testing"

	"gselab/orchestrator/internal/engine/memory"
)

func TestALabBeyondTheMemoryIsRefusedBeforeItsFlowsAreMade(t *testing.T) {
	t.Setenv(memory.Variable, "1GiB")
	u := newUser(t)
	u.saves("lab.yaml", "topology: {fat_tree: 20}\ntraffic: [{pattern: alltoall, size: 1MB}]")
	u.saves("sweep.yaml", "lab: lab.yaml\nseeds: 1\nsweep: {topology.fat_tree: [2, 20]}")
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for line, status := range map[string]int{
		"run lab.yaml -o out": statusMissing, "collective alltoall lab.yaml -n 1": statusMissing, "campaign sweep.yaml -o swept": statusMissing,
		"validate lab.yaml": statusDone, "campaign sweep.yaml --dry-run": statusDone,
	} {
		u.types(line, status)
		u.sees(&u.stderr, "the lab needs about", "1.0 GiB is available", "6000 links and about 3998000 flows")
	}
	// The flows would take 384 MB each time.
	if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > 300e6 {
		t.Errorf("the refusals allocated %d bytes", after.TotalAlloc-before.TotalAlloc)
	}
	u.saves("sweep.yaml", "lab: lab.yaml\nseeds: 1\nsweep: {topology.fat_tree: [2]}")
	u.types("campaign sweep.yaml -o swept", statusDone)
	t.Setenv(memory.Variable, "plenty")
	u.types("run demo -o out", statusBadInput)
	u.sees(&u.stderr, memory.Variable, "is not a size")
}

func TestALabBeyondTheLimitsIsBadInputWhateverTheMemory(t *testing.T) {
	t.Setenv(memory.Variable, "1MiB")
	u := newUser(t)
	u.saves("flows.txt", "5100000\n"+strings.Repeat("\n", 5_100_000))
	u.saves("links.txt", "3 1 800000\n2\n"+strings.Repeat("\n", 800_000))
	for text, reason := range map[string]string{
		"topology: {fat_tree: 96}\ntraffic: [{pattern: permutation, size: 1}]":    "232704 hosts and switches",
		"topology: {fat_tree: 24}\ntraffic: [{pattern: alltoall, size: 1MB}]":     "11940480 flows",
		"topology: {fat_tree: 2}\ntraffic: [{pattern: file, file: flows.txt}]":    "5100001 lines",
		"topology: {file: links.txt}\ntraffic: [{pattern: permutation, size: 1}]": "800002 lines",
	} {
		u.saves("lab.yaml", text)
		u.types("run lab.yaml -o out", statusBadInput)
		u.sees(&u.stderr, reason)
	}
}

func TestTooManyNodesForContainers(t *testing.T) {
	u := newUser(t)
	u.saves("lab.yaml", "topology: {leaves: 20, spines: 1, hosts_per_leaf: 24}\nschemes: [roce]\ntraffic: [{pattern: flow, from: h0, to: h1, size: 1}]")
	u.types("run lab.yaml --engine auto", statusDone)
	u.sees(&u.stderr, "Running in virtual time, because the lab has 501 nodes")
	t.Setenv(memory.Variable, "1MiB")
	u.types("run lab.yaml --engine containers", statusMissing)
	u.sees(&u.stderr, "501 nodes", "at most 500")
}
