package lab

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// chakraRank is a file of Chakra with one node: an all-reduce of 100 bytes in the process group "dp1".
const chakraRank = "\x07\x0a\x050.0.4" + "\x31\x18\x07" +
	"\x52\x0d\x0a\x09comm_type\x48\x00" + "\x52\x0d\x0a\x09comm_size\x48\x64" + "\x52\x0f\x0a\x07pg_name\xea\x01\x03dp1"

const replaying = "topology: {leaves: 2, spines: 2, hosts_per_leaf: 2}\ntraffic:\n  - {pattern: trace, file: run/t.1.et}\n"

func writeChakra(t *testing.T, dir string) {
	t.Helper()
	for _, name := range []string{"t.0.et", "t.1.et", "t.2.et"} {
		writeFile(t, filepath.Join(dir, "run", name), chakraRank)
	}
	writeFile(t, filepath.Join(dir, "run", "groups.json"), `{"dp1": [0, 1, 2]}`)
}

func TestATraceInSeveralFilesIsKeptAsOne(t *testing.T) {
	dir := t.TempDir()
	writeChakra(t, dir)
	l, err := Load(writeFile(t, filepath.Join(dir, "x.yaml"), replaying), Overrides{})
	if err != nil {
		t.Fatal(err)
	}
	if err := os.RemoveAll(dir); err != nil {
		t.Fatal(err)
	}
	const messages = 3 * 2 * (3 - 1)
	again := checkRepeats(t, l)
	if len(again.flows) != messages || len(again.inputs) != 1 || again.inputs["input.t.tar"] == nil || again.Digest() != l.Digest() {
		t.Errorf("got %d flows from\n%s", len(again.flows), again.ResolvedYAML())
	}
	if seeded, err := l.WithSeed(9); err != nil || len(seeded.flows) != messages {
		t.Errorf("with another seed: %v", err)
	}
}

func TestATraceStaysWithinItsFolder(t *testing.T) {
	dir := t.TempDir()
	writeChakra(t, dir)
	root, err := os.OpenRoot(dir)
	if err != nil {
		t.Fatal(err)
	}
	defer root.Close()
	if _, err := LoadWithin(root, "x.yaml", []byte(replaying), Overrides{}); err != nil {
		t.Fatal(err)
	}
	last := filepath.Join(dir, "run", "t.2.et")
	if err := os.Remove(last); err != nil {
		t.Fatal(err)
	}
	_, err = LoadWithin(root, "x.yaml", []byte(replaying), Overrides{})
	if err == nil || !strings.Contains(err.Error(), "no file for rank 2") {
		t.Errorf("without its last file: %v", err)
	}
	if err := os.Symlink(writeFile(t, filepath.Join(t.TempDir(), "outside"), chakraRank), last); err != nil {
		t.Fatal(err)
	}
	if _, err := LoadWithin(root, "x.yaml", []byte(replaying), Overrides{}); err == nil || !strings.Contains(err.Error(), "t.2.et") {
		t.Errorf("with a link that leaves the folder: %v", err)
	}
}

func TestTheMemoryOfALongTraceIsEstimated(t *testing.T) {
	// A file of 576,000 operations had a peak of 245 MiB, which is 330 bytes for each beside the process's own.
	const operations, measured = 20_000, 330
	need := func(operations int) int {
		dir, text := t.TempDir(), "num_ranks 1\nrank 0 {\n"
		var lines strings.Builder
		for i := range operations {
			fmt.Fprintf(&lines, "l%d: calc 1\n", i)
		}
		writeFile(t, filepath.Join(dir, "t.goal"), text+lines.String()+"}\n")
		l, err := Load(writeFile(t, filepath.Join(dir, "x.yaml"), strings.Replace(replaying, "run/t.1.et", "t.goal", 1)), Overrides{})
		if err != nil {
			t.Fatal(err)
		}
		return int(l.Need().Of(1))
	}
	if each := (need(1+operations) - need(1)) / operations; each < measured || each > measured*3/2 {
		t.Errorf("an operation is estimated at %d bytes", each)
	}
}
