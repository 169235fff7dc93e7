package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// The stand-ins are shell scripts. Each notes its call, and reads the number of hosts from the traffic that it is given.
const (
	gselabScript = `read -r _ hosts < "$(sed -n 's/.*file: \(.*\)}]/\1/p' "$2")"
mkdir "$6" "$6/$4" || exit 2
echo "{\"valid\": ${VALID:-true}, \"flows_completed\": $((hosts - ${LOST:-0})), \"data_packet_hops\": $((hosts * hosts * hosts))}" > "$6/$4/summary.json"`
	htsimScript = `read -r _ hosts < "$4"
[ "$6" -ge "${NEEDS:-0}" ] || hosts=$((hosts - 1))
{ echo 1; seq "$hosts"; } | sed 's/.*/Flow Roce_& 7 finished at 170.1 total bytes 2000000/'`
	burnCPU = "i=0; while [ $i -lt 150000 ]; do i=$((i + 1)); done\n"
)

type desk struct {
	*testing.T
	dir string
}

func newDesk(t *testing.T) *desk {
	d := &desk{t, t.TempDir()}
	d.program("gselab", gselabScript)
	d.program("htsim/sim/datacenter/htsim_roce", htsimScript)
	d.program("htsim/sim/datacenter/htsim_eqds", htsimScript)
	d.program("switchd", "")
	d.write("scratch/keep", "")
	t.Chdir(d.dir)
	t.Setenv("TMPDIR", filepath.Join(d.dir, "scratch"))
	t.Setenv("PATH", d.dir+":"+os.Getenv("PATH"))
	return d
}

func (d *desk) write(name, text string) {
	path := filepath.Join(d.dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		d.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o777); err != nil {
		d.Fatal(err)
	}
}

func (d *desk) program(name, script string) {
	d.write(name, fmt.Sprintf("#!/bin/sh\necho %s \"$@\" >> '%s/calls'\n%s\n", filepath.Base(name), d.dir, script))
}

// bench returns all that was printed, which must match each pattern.
func (d *desk) bench(args string, status int, patterns ...string) string {
	d.Helper()
	var out strings.Builder
	if got := run(d.Context(), strings.Fields("-gselab gselab "+args), &out, &out); got != status {
		d.Fatalf("%s: status %d, want %d:\n%s", args, got, status, &out)
	}
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(out.String()) {
			d.Errorf("%s: no %q in:\n%s", args, pattern, &out)
		}
	}
	if left, _ := os.ReadDir("scratch"); len(left) != 1 {
		d.Errorf("%s left %v", args, left)
	}
	return out.String()
}

func (d *desk) wantCalls(want ...string) {
	d.Helper()
	text, _ := os.ReadFile("calls")
	calls := slices.Collect(strings.Lines(string(text)))
	if !slices.EqualFunc(calls, want, strings.HasPrefix) {
		d.Errorf("got the calls %q, want %q", calls, want)
	}
}

func TestRunsAlternateAndTheRatioIsOfCPUTime(t *testing.T) {
	d := newDesk(t)
	d.program("htsim/sim/datacenter/htsim_roce", burnCPU+htsimScript)
	d.program("gselab", "sleep 0.2\n"+gselabScript)
	d.bench("-htsim htsim -only roce-pfc-128 -runs 2", 0, `target at least 2 x: met`, `htsim_roce +0\.\d+ s of CPU, [1-9]\d? MiB`)
	ours := "gselab run bench.yaml --scheme roce-pfc -o results --explain never --threads 1\n"
	theirs := "htsim_roce -nodes 128 -tm perm128.cm -end 1300 "
	d.wantCalls(ours, theirs, ours, theirs)

	d.program("gselab", burnCPU+gselabScript)
	d.bench("-htsim htsim/sim/datacenter -only gse-1024 -runs 1", 0, ` 0\.\d+ x .* target at least 15 x: MISSED`)
}

func TestWithoutHtsimItSaysHowToGetTheRatios(t *testing.T) {
	d := newDesk(t)
	out := d.bench("-htsim= -inputs= -only roce-pfc-1024 -runs 1", 0, `gselab +\d\.\d+ s of CPU`, `at most 150 MiB: met`, `make bench HTSIM=`)
	if strings.Contains(out, "at least") {
		t.Errorf("a ratio to nothing:\n%s", out)
	}
}

func TestEitherHtsimIsEnough(t *testing.T) {
	const rows = " -only gse-1024,uet-1024 -runs 1"
	d := newDesk(t)
	d.program("uet/htsim/sim/datacenter/htsim_uec", htsimScript)
	d.bench("-htsim htsim"+rows, 0, `htsim_eqds +\d`, `make bench UET_HTSIM=`)
	d.bench("-htsim uet"+rows, 0, `htsim_uec +\d`, `make bench HTSIM=`)
	if out := d.bench("-htsim htsim -uet-htsim uet"+rows, 0, `htsim_eqds +\d`, `htsim_uec +\d`); strings.Contains(out, "make bench") {
		t.Errorf("advice to get a peer that is there:\n%s", out)
	}
	d.bench("-htsim uet -uet-htsim htsim"+rows, statusUsage, "no program htsim_uec in or under htsim")
}

func TestTheLargeFabricIsComparedPerHopInFewerRuns(t *testing.T) {
	d := newDesk(t)
	// The stand-in takes about as long for 512 times the hops.
	d.bench("-only roce-8192 -runs 3", 0, `runs: 2`, `0\.0\d x .* target at most 3 x: met`, `at most 2048 MiB: met`)
	d.wantCalls(slices.Repeat([]string{"gselab run bench.yaml --scheme roce "}, 4)...)
}

// labScript stands in for gselab on any lab. Its summary has what MORE expands to.
const labScript = `mkdir "$6" "$6/$4"
eval "more=\"$MORE\""
echo "{\"valid\": true, \"flows_completed\": 1024, \"data_packet_hops\": 1 $more}" > "$6/$4/summary.json"`

func TestThreadsAreComparedInWallTimeIfTheirResultsAgree(t *testing.T) {
	const call = "gselab run bench.yaml --scheme uet -o results --explain never --threads "
	d := newDesk(t)
	d.program("gselab", labScript)
	d.bench("-only uet-threads -runs 1", 0, `two threads +\d\.\d+ s of wall time`, `wall time, one / two .* target at least 1.6 x`)
	d.wantCalls(call+"1\n", call+"2\n")
	t.Setenv("MORE", `, \"threads\": ${10}`)
	d.bench("-only uet-threads -runs 1", statusFailed, "another summary")
	t.Setenv("MORE", `, \"flows_failed\": 3`)
	d.bench("-only uet-threads -runs 1", statusFailed, "3 of gselab's flows did not complete")
}

func TestAFastStepIsRunOnceAndTheLongestRowsOnlyByName(t *testing.T) {
	const unit = "gselab run bench.yaml --scheme roce-pfc "
	d := newDesk(t)
	d.program("gselab", labScript)
	t.Setenv("MORE", `, \"fast_forward\": {\"skipped_bytes_share\": 0.5}`)
	d.bench("-only gse-llama-70b,gse-llama-405b -runs 3", 0, `skipped +50.00%`, `at most 200 x`, `at most 2048 MiB`, `at most 16384 MiB`)
	d.wantCalls(unit, unit, "gselab run llama-70b --scheme gse -o results --explain never --threads 1 --fast\n", unit,
		"gselab run llama-405b --scheme gse -o results --explain never --fast\n")
	usual, _ := pickRows("")
	if len(usual) != len(rows)-3 || slices.ContainsFunc(usual, func(r row) bool { return r.lab == "llama-405b" }) {
		t.Errorf("%d of %d rows run unasked", len(usual), len(rows))
	}
}

func TestOnlyRunsThatFinishEveryFlowCount(t *testing.T) {
	const args = "-htsim . -only roce-pfc-128 -runs 1"
	d := newDesk(t)
	t.Setenv("NEEDS", "2000")
	d.bench(args, 0, `finished 127 of 128 flows in 1300 µs; running it for longer`)
	d.wantCalls("gselab", "htsim_roce -nodes 128 -tm perm128.cm -end 1300 ", "htsim_roce -nodes 128 -tm perm128.cm -end 2600 ")
	t.Setenv("NEEDS", "9000")
	d.bench(args, statusFailed, `roce-pfc-128: htsim_roce finished 127 of 128 flows in 5200 µs`)
	t.Setenv("LOST", "2")
	d.bench(args, statusFailed, `gselab finished 126 of 128 flows`)
	t.Setenv("VALID", "false")
	d.bench(args, statusFailed, `is not valid`)
	d.program("gselab", "true")
	d.bench(args, statusFailed, `left no summary`)
	d.program("gselab", "echo no memory >&2; exit 3")
	d.bench(args, statusFailed, `exit status 3\nno memory`)
}

func TestBadInputIsRefusedBeforeAnyRun(t *testing.T) {
	d := newDesk(t)
	d.write("few/perm1024.cm", string(seededPermutation(1024)))
	d.write("short/perm1024.cm", string(seededPermutation(16)))
	for args, want := range map[string]string{
		"-runs 0":         "at least 1",
		"-only gse":       `no row "gse"; the rows are roce-pfc-1024, `,
		"gse-1024":        "pick rows with -only",
		"-gselab nothing": "run `make build`",
		"-htsim nowhere":  "nowhere is not a folder",
		"-htsim few":      "no program htsim_roce in or under",
		"-inputs few":     "perm128.cm: no such file",
		"-inputs short":   "has 16 flows",
	} {
		d.bench(args, statusUsage, want)
	}
	d.wantCalls()
}

func TestForwardingIsJudgedOrSaidNotToHaveRun(t *testing.T) {
	d := newDesk(t)
	d.program("go", `echo 'BenchmarkForwarding/roce/4096B-2   3   1000 bare-ns/packet   1400 switchd-ns/packet'
echo 'BenchmarkForwarding/gse/64B   3   500.0 bare-ns/packet   800.0 switchd-ns/packet'`)
	d.bench("-only forwarding -runs 3", 0, `roce/4096B +1\.40 x .*: met`, `gse/64B +1\.60 x .*: MISSED`)
	d.wantCalls("go test -v -run=^$ -bench=^BenchmarkForwarding$ -benchtime=3x gselab/switchd/daemon -switchd=" + d.dir + "/switchd\n")
	d.program("go", `printf '    forwarding_test.go:9: needs root\n--- SKIP: BenchmarkForwarding\n'`)
	d.bench("-only forwarding", 0, "forwarding: not run, since it needs root")
	d.program("go", "echo PASS")
	d.bench("-only forwarding", statusFailed, "gave no result")
}

func TestASeededPermutationHasOneFlowFromAndToEachHost(t *testing.T) {
	matrix := string(seededPermutation(128))
	flows := regexp.MustCompile(`(?m)^(\d+)->(\d+) id \d+ start 0 size 2000000$`).FindAllStringSubmatch(matrix, -1)
	receivers := map[string]bool{}
	for host, flow := range flows {
		if receivers[flow[2]] = true; flow[1] != strconv.Itoa(host) || flow[1] == flow[2] {
			t.Errorf("flow %d is %s", host, flow[0])
		}
	}
	if len(receivers) != 128 || !strings.HasPrefix(matrix, "Nodes 128\nConnections 128\n") || matrix != string(seededPermutation(128)) {
		t.Errorf("%d receivers in:\n%s", len(receivers), matrix)
	}
}

func TestMedian(t *testing.T) {
	if odd, even := median([]float64{9, 1, 2}), median([]float64{9, 1, 2, 4}); odd != 2 || even != 3 {
		t.Errorf("got %v and %v", odd, even)
	}
}
