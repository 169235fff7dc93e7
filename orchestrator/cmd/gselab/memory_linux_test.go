package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/tools/testkit"
)

// congested queues two million frames, which take 125 MiB.
const congested = `topology: {hosts_per_leaf: 65, link: {rate: 800Gbps}}
switch: {buffer: 8GiB}
nic: {payload: 256}
schemes: [roce-pfc]
traffic: [{pattern: incast, from: all, to: h0, size: 8MB}]
stop: 110us`

// runOn gives the program a lab and an amount of memory, and returns its messages and its peak in MiB.
func runOn(t *testing.T, dir, lab, memory string, args ...string) (messages string, peak int64) {
	if testkit.DetectsRaces() {
		t.Skip("the race detector takes memory of its own")
	}
	testkit.Must(t, os.WriteFile(filepath.Join(dir, "lab.yaml"), []byte(lab), 0o666))
	self, err := os.Executable()
	testkit.Must(t, err)
	// Linux starts a child's peak at its parent's, which 5 resets to the present size.
	debug.FreeOSMemory()
	testkit.Must(t, os.WriteFile("/proc/self/clear_refs", []byte("5"), 0))
	var stderr strings.Builder
	command := exec.CommandContext(t.Context(), self, args...)
	command.Dir, command.Stderr, command.Env = dir, &stderr, []string{asProgram + "=1", "GSELAB_MEMORY=" + memory}
	if err := command.Run(); command.ProcessState == nil || command.ProcessState.ExitCode() > 1 {
		t.Fatalf("%v: %s", err, &stderr)
	}
	return stderr.String(), int64(command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) >> 10 //nolint:unconvert // 32 bits on some CPUs
}

func TestTheEstimateOfMemoryHolds(t *testing.T) {
	const small = "topology: {hosts_per_leaf: 3}\nschemes: [roce]\n"
	const flow = "- {pattern: flow, from: h1, to: h2, size: 64}\n"
	for name, lab := range map[string]string{
		"entries":    small + "traffic:\n" + strings.Repeat(flow, 4000),
		"faults":     small + "traffic:\n" + flow + "faults:\n" + strings.Repeat("- {kind: delay, link: h0-leaf0, delay: 1ns, for: 1us}\n", 3000),
		"congestion": congested,
	} {
		dir := t.TempDir()
		messages, _ := runOn(t, dir, lab, "4GiB", "validate", "lab.yaml")
		figures := regexp.MustCompile(`(\d+) MiB`).FindAllStringSubmatch(messages, -1)
		estimate, err := strconv.ParseInt(figures[len(figures)-1][1], 10, 64)
		testkit.Must(t, err)
		if _, peak := runOn(t, dir, lab, "4GiB", "run", "lab.yaml"); peak > estimate {
			t.Errorf("%s: the estimate is %d MiB, and the peak %d", name, estimate, peak)
		}
	}
}

func TestARunStopsBeforeTheMemoryEnds(t *testing.T) {
	const available = 110
	dir := t.TempDir()
	lab := strings.Replace(congested, "[roce-pfc]", "[roce-pfc, {name: shallow, base: roce-pfc, switch: {buffer: 32MiB}}]", 1)
	messages, peak := runOn(t, dir, lab, fmt.Sprint(available, "MiB"), "run", "lab.yaml", "-o", "out")
	if peak > available || !strings.Contains(messages, "110 MiB of available memory") {
		t.Errorf("the peak is %d MiB, and the messages are %s", peak, messages)
	}
	folder, err := results.Read(filepath.Join(dir, "out"))
	testkit.Must(t, err)
	if deep := folder.Schemes[0].Summary; !deep.Partial || deep.DataPacketHops == 0 || !strings.Contains(deep.InvalidReason, "memory") {
		t.Errorf("the run with deep buffers gave %+v", deep)
	}
	if shallow := folder.Schemes[1].Summary; !shallow.Valid {
		t.Errorf("the next run fits, but is invalid: %s", shallow.InvalidReason)
	}
}
