package cli

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gselab/orchestrator/internal/run/results"
)

func TestThreadsShowInTheTimingAlone(t *testing.T) {
	u := newUser(t)
	u.saves("lab.yaml", `
topology: {leaves: 16, spines: 8, hosts_per_leaf: 8, servers: {hosts: 4, rate: 800Gbps, delay: 200ns}}
schemes: [gse]
traffic:
  - {pattern: permutation, size: 200KB}
  - {pattern: allreduce, ranks: 16, size: 64KiB}
faults: [{kind: loss, link: leaf0-spine0, rate: 5%, at: 5us, for: 5us}]
`)
	u.types("run lab.yaml --explain never --threads 1 -o one", statusDone)
	u.types("run lab.yaml --explain never --threads 3 -o three", statusDone)
	files, err := fs.Glob(os.DirFS("one"), "gse/*")
	must(t, err)
	for _, name := range append(files, results.ReportFile) {
		one, three := read(t, "one", name), read(t, "three", name)
		if filepath.Base(name) != results.TimingFile && one != three {
			t.Errorf("%s differs", name)
		}
	}
	for dir, want := range map[string]string{"one": `"threads": 1`, "three": `"threads": 3`} {
		if timing := read(t, dir, "gse", results.TimingFile); !strings.Contains(timing, want) {
			t.Errorf("no %s in %s", want, timing)
		}
	}
}

func TestBadThreadsAreRefused(t *testing.T) {
	for line, want := range map[string]string{
		"run demo --threads 0":                         "give 1 to 256",
		"run demo --threads 257":                       "give 1 to 256",
		"campaign any --threads -1":                    "give 1 to 256",
		"campaign any --threads 2 --engine containers": "--threads is for virtual time",
	} {
		u := newUser(t)
		u.types(line, statusBadInput)
		u.sees(&u.stderr, want)
	}
}
