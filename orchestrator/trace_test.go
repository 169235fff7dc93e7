package orchestrator_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gselab/orchestrator"
	"gselab/switchd/units"
)

func timeOfEntry(t *testing.T, rate, entry string) units.Time {
	t.Helper()
	text := fmt.Sprintf("topology: {leaves: 2, spines: 2, hosts_per_leaf: 2, link: {rate: %s}}\nschemes: [gse]\ntraffic: [{%s}]",
		rate, entry)
	lab, err := orchestrator.Parse("trace", text, orchestrator.Overrides{})
	if err != nil {
		t.Fatal(err)
	}
	results, err := lab.Run(t.Context(), orchestrator.RunOptions{})
	if err != nil || !results.Schemes[0].Valid || results.Schemes[0].JobTime == units.Never {
		t.Fatalf("%s did not run to its end: %v", entry, err)
	}
	return results.Schemes[0].JobTime
}

func traceOf(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "trace")
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return fmt.Sprintf("pattern: trace, file: %q", path)
}

func TestARingWrittenOutTakesTheTimeOfTheAllReduce(t *testing.T) {
	const ranks, size = 4, 1 << 19
	var ring strings.Builder
	fmt.Fprintf(&ring, "num_ranks %d\n", ranks)
	for rank := range ranks {
		fmt.Fprintf(&ring, "rank %d {\n", rank)
		for step := range 2 * (ranks - 1) {
			fmt.Fprintf(&ring, "s%d: send %db to %d\n", step, size/ranks, (rank+1)%ranks)
			fmt.Fprintf(&ring, "r%d: recv %db from %d\n", step, size/ranks, (rank+ranks-1)%ranks)
			if step > 0 {
				fmt.Fprintf(&ring, "s%d requires r%d\n", step, step-1)
			}
		}
		ring.WriteString("}\n")
	}
	row := fmt.Sprintf("HYBRID_TRANSFORMER model_parallel_NPU_group: %d\n1\nlayer -1 0 ALLREDUCE %d 0 NONE 0 0 NONE 0 0\n", ranks, size)
	for _, rate := range []string{"100Gbps", "400Gbps"} {
		want := timeOfEntry(t, rate, fmt.Sprintf("pattern: allreduce, size: %d", size))
		for _, entry := range []string{traceOf(t, ring.String()), traceOf(t, row) + ", library: plain"} {
			if got := timeOfEntry(t, rate, entry); math.Abs(float64(got)/float64(want)-1) > 0.01 {
				t.Errorf("at %s, {%s} took %v, and the all-reduce %v", rate, entry, got, want)
			}
		}
	}
}

func TestOddMessagesOfATraceEnd(t *testing.T) {
	const odd = "num_ranks 3\nrank 0 {\nsend 0b to 1\nsend 9b to 0\nrecv 9b from 0\nsend 125000b to 2\n}\n" +
		"rank 1 {\nrecv 0b from -1\n}\nrank 2 {\n}\n"
	if got := timeOfEntry(t, "100Gbps", traceOf(t, odd)); got < 10*units.Microsecond || got > 25*units.Microsecond {
		t.Errorf("a message of 10 µs that nobody receives took %v", got)
	}
}
