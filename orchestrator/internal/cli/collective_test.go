package cli

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gselab/orchestrator/internal/run/results"
)

// column returns one column of the rows that gselab collective printed.
func (u *user) column(index int) (values []float64) {
	for line := range strings.Lines(u.stdout.String()) {
		if !strings.HasPrefix(line, "#") {
			value, err := strconv.ParseFloat(strings.Fields(line)[index], 64)
			must(u, err)
			values = append(values, value)
		}
	}
	return values
}

func TestALargeRingAllReduceFillsTheLink(t *testing.T) {
	u := newUser(t)
	u.types("collective allreduce --hosts 16 -b 64M -e 64M -n 1", statusDone)
	const payloadRate = 12.5 * 4096 / (4096 + 82)
	times, algbw, busbw := u.column(3), u.column(4), u.column(5)
	for i := range 2 {
		rate := (64 << 20) / (1000 * times[i])
		if busbw[i] < 0.9*payloadRate || busbw[i] > payloadRate || math.Abs(algbw[i]-rate) > 0.005 || math.Abs(busbw[i]-rate*30/16) > 0.005 {
			t.Errorf("a link carries %v GB/s:\n%s", payloadRate, &u.stdout)
		}
	}
	u.hasOnly("")
}

func TestSizeFlagsAreThoseOfNCCLTests(t *testing.T) {
	u := newUser(t)
	for line, want := range map[string][2][]float64{
		"all_reduce_perf -b 8 -e 1k -f 8 -g 2":   {{8, 64, 512}, {2, 16, 128}},
		"AllGather -b 1 -e 2K -i 1K -g 3":        {{1020}, {85}},
		"allreduce -b 0 -e 16 -f 2 -g 2":         {{4, 8, 16}, {1, 2, 4}},
		"allreduce -b 0 -e 2K -i 1K -g 2":        {{1024, 2048}, {256, 512}},
		"allgather -e 99 -d half -t 2 --ngpus 2": {{96}, {12}},
		"alltoall rails -e 1KB":                  {{960}, {15}},
		"reduce_scatter -b 0.5M -e 1M -f 2":      {{1 << 19, 1 << 20}, {1 << 14, 1 << 15}},
	} {
		u.types("collective -n 2 --scheme roce "+line, statusDone)
		if !slices.Equal(u.column(0), want[0]) || !slices.Equal(u.column(1), want[1]) {
			t.Errorf("%s: want sizes and counts %v:\n%s", line, want, &u.stdout)
		}
	}
	for line, want := range map[string]string{
		"": "give a collective", "broadcast": "allreduce", "allreduce -b 2M -e 1M": "swap", "allreduce -b lots": "-b:",
		"allreduce -b 1 -e 1G -i 1": "more than 1000", "allreduce -f 0": "-f is 0", "allreduce -n 0": "-n is 0", "allreduce -e 3": "raise -e",
		"allreduce --hosts 7 --leaves 2": "evenly", "allreduce rails --hosts 4": "--hosts", "allreduce --rate 100": "100Gbps",
		"allreduce -m 2": "-m asks", "allreduce -N 0": "--seed", "allreduce -o out": "sum, prod", "allreduce -d flaot": `"float"?`,
		"allreduce -w -1": "-w is -1", "allreduce -t 2 -g h0-h1": "-t multiplies", "allreduce -e 0": "at least 1", "allreduce -J a": "-J",
		"allreduce --set traffic.0.size=8MB": "cannot change",
		"allgather --algorithm tree":         "algorithm", "allreduce --engine fast": "--engine", "allreduce -i 0": "at least 1",
	} {
		u.types("collective "+line, statusBadInput)
		u.sees(&u.stderr, want)
	}
	u.types("collective allreduce --engine containers", statusMissing)
	u.types("collective allreduce -e 1K --set faults.0.kind=node-down --set faults.0.node=h1 --set faults.0.at=1us", statusFailed)
	u.sees(&u.stdout, "N/A")
	u.sees(&u.stderr, "waits for h1")
}

func TestWarmUpIsRunAndNotTimed(t *testing.T) {
	u := newUser(t)
	const line = "collective allreduce -g 4 -e 64K --scheme roce "
	// A link is slow for a part of the first iteration.
	const fault = " --set faults.0.kind=delay --set faults.0.link=h0-leaf0 --set faults.0.delay=20us --set faults.0.for=5us"
	var times, bandwidths []float64
	for _, flags := range []string{"-n 1" + fault, "-n 3" + fault, "-w 1 -n 2 -c 1 -o sum -G 0" + fault} {
		u.types(line+flags, statusDone)
		times, bandwidths = append(times, u.column(3)[0]), append(bandwidths, u.column(4)[0])
	}
	u.sees(&u.stdout, "2 iterations after 1 to warm up")
	u.sees(&u.stderr, "ignoring -c, -G, -o")
	if want := (3*times[1] - times[0]) / 2; math.Abs(times[2]-want) > 0.02 || times[2] > 0.9*times[1] {
		t.Errorf("one, three and the last two iterations take %v µs", times)
	}
	if want := 65.536 / times[2]; math.Abs(bandwidths[2]-want) > 0.01 {
		t.Errorf("algbw is %v, want %v", bandwidths[2], want)
	}
}

func TestCollectiveSpeaksOfTheFlagsThatWereTyped(t *testing.T) {
	u := newUser(t)
	for flags, want := range map[string]string{
		"-g 1 -w 1": "warning: allreduce: a single rank", "--hosts 1": "a single rank", "--rate 100": "--rate: ", "--delay 0ns": "--delay: ",
		"--hosts 4 -g 9": "--ranks: ", "--placement Near": `--placement: unknown value "Near"`, "--spines -1": "--spines: ",
	} {
		u.stderr.Reset()
		u.app.Execute(u.ctx, strings.Fields("collective allreduce -e 1K "+flags))
		if u.sees(&u.stderr, want); strings.Contains(u.stderr.String(), "--set") {
			t.Errorf("%s: %s", flags, &u.stderr)
		}
	}
}

func TestJobsAreTimedAndRankedAsAWhole(t *testing.T) {
	u := newUser(t)
	s := u.runsLab(oneSwitch(8)+`traffic:
  - {name: ping, pattern: pingpong, from: h0, to: h1, size: 64, repeat: 5}
  - {name: job, pattern: allreduce, ranks: 4, jobs: 2, size: 1MiB, iterations: 3, compute: 100us, at: 50us}
  - {name: web, pattern: poisson, sizes: hadoop, load: 30%, for: 300us, at: 1ms}
expect: [gse.job.busbw_gbytes_per_s > 10, gse.job.jct_ns < 1ms, gse.web.jain_index < 1, gse.web.small_slowdown_p99 > 1]`, statusDone)[0]
	u.sees(&u.stdout, "job time (µs)", "busbw (GB/s)", "p99 slowdown")

	// A ping has 64 bytes, 82 of framing, a RETH and its tag. The ACK of the last one leaves first.
	roundTrip := 2 * (2*(1000+(64+82+16+4)*0.08) + 86*0.08)
	if ping := s.Summary.Groups["ping"]; math.Abs(*ping.IterationP50Ns-roundTrip) > 1 || ping.BusBW != nil {
		t.Errorf("a round trip took %v ns, want %v", *ping.IterationP50Ns, roundTrip)
	}
	g := s.Summary.Groups["job"]
	if len(g.Jobs) != 2 || math.Abs(*g.JCTNs-(*g.JobTimeNs-50_000)) > 1e-6 {
		t.Fatalf("%+v", g)
	}
	for _, job := range g.Jobs {
		sum := *job.IterationNs[0] + *job.IterationNs[1] + *job.IterationNs[2]
		if busbw := 1.5 * (1 << 20) / (sum/3 - 100_000); math.Abs(sum-*job.JCTNs) > 1e-6 || math.Abs(*job.BusBW-busbw) > 1e-6 {
			t.Errorf("iterations of %v ns and %v GB/s; the job has %v and %v", sum, busbw, *job.JCTNs, *job.BusBW)
		}
	}
	for _, bucket := range s.Summary.Groups["web"].SlowdownBySize {
		var slowdowns []float64
		for _, f := range s.Flows {
			if f.Group == "web" && f.SizeBytes <= bucket.UpToBytes && (f.SizeBytes > bucket.UpToBytes/10 || bucket.UpToBytes == 1000) {
				slowdowns = append(slowdowns, f.FCTNs/f.IdealNs)
			}
		}
		if slices.Sort(slowdowns); len(slowdowns) != int(bucket.Flows) || math.Abs(slowdowns[(len(slowdowns)-1)/2]-*bucket.SlowdownP50) > 1e-9 {
			t.Errorf("flows.csv disagrees with %+v", bucket)
		}
	}
	page := read(t, "out", results.ReportFile)
	for _, part := range []string{">Job time<", "Bus bandwidth", "Slowdown up to 10\u00a0KB", "Jain index"} {
		if !strings.Contains(page, part) {
			t.Errorf("the report lacks %q", part)
		}
	}
}
