package cli

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gselab/labs"
	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/run/results"
	"gselab/orchestrator/internal/spec/lab"
)

// loneFlowNs is the time of a flow over equal links: all its bytes over one of
// them, its longest packet over each of the others, and the last ACK back.
func loneFlowNs(size, links int, gbps, delayNs, latencyNs float64) float64 {
	const payload, framing, reth, aeth = 4096, 82, 16, 4
	padded := (size + 3) / 4 * 4
	packets := (size + payload - 1) / payload
	longest := min(padded, payload) + framing + reth
	bytes := padded + packets*framing + reth + (links-1)*longest + links*(framing+aeth)
	return float64(bytes)*8/gbps + 2*(float64(links)*delayNs+float64(links-1)*latencyNs)
}

func TestALoneFlowTakesTheTimeOfTheArithmetic(t *testing.T) {
	u := newUser(t)
	sizes := []int{1, 4096, 4097, 65_537, 2_000_000}
	for links, shape := range map[int]string{
		2: "leaves: 1, spines: 0, hosts_per_leaf: 16",
		4: "leaves: 4, spines: 2, hosts_per_leaf: 4",
		6: "fat_tree: 4",
	} {
		for gbps, latencyNs := range map[float64]float64{25: 0, 100: 0, 400: 350} {
			text := fmt.Sprintf("topology: {%s, link: {rate: %vGbps, delay: 700ns}}\nswitch: {latency: %vns}\ntraffic:\n", shape, gbps, latencyNs)
			for i, size := range sizes {
				text += fmt.Sprintf("  - {name: f%d, pattern: flow, from: h0, to: h15, size: %d, at: %dus}\n", i, size, 100*i)
			}
			u.saves("lab.yaml", text)
			u.types("run lab.yaml --scheme roce -o out --force", statusDone)
			flows := u.opens("out").Schemes[0].Flows
			for i, size := range sizes {
				want := loneFlowNs(size, links, gbps, 700, latencyNs)
				ideal := want
				if size == 4097 && links > 2 { // over another spine, the last byte could overtake the first packet
					ideal -= (4 + 82) * 8 / gbps
				}
				if flow := flows[i]; math.Abs(flow.FCTNs/want-1) > 0.001 || math.Abs(flow.IdealNs-ideal) > 0.001 {
					t.Errorf("%d bytes over %d links of %v Gb/s: took %v ns, ideal %v ns, want %v ns", size, links, gbps, flow.FCTNs, flow.IdealNs, want)
				}
			}
		}
	}
}

func TestResultsRepeatByteForByte(t *testing.T) {
	u := newUser(t)
	u.saves("sizes.txt", "0 0\n1000 50\n50000 100\n")
	u.saves("lab.yaml", strings.Replace(busyLab, "faults:", "  - {name: web, pattern: poisson, sizes: sizes.txt, load: 10%, for: 100us}\nfaults:", 1))
	const changes = " --seed 7 --set topology.spines=3"
	u.types("run lab.yaml -o first"+changes, statusDone)
	u.types("run lab.yaml -o other-seed --set topology.spines=3", statusDone)
	u.types("run lab.yaml -o again --capture leaf0-spine0"+changes, statusDone)
	u.app.Virtual.ThroughCodec = true
	u.types("run lab.yaml -o codec"+changes, statusDone)
	u.app.Virtual.ThroughCodec = false
	u.saves("sizes.txt", "the copy in the results is what counts")
	u.types("run first/lab.yaml -o resolved", statusDone)

	for _, scheme := range []string{"gse", "roce"} {
		for _, file := range results.SchemeFiles(scheme, &engine.Plan{}) {
			for _, dir := range []string{"again", "codec", "resolved"} {
				if !strings.HasSuffix(file, results.TimingFile) && read(t, dir, file) != read(t, "first", file) {
					t.Errorf("%s/%s differs from the first run's", dir, file)
				}
			}
		}
		if read(t, "other-seed", scheme, results.FlowsFile) == read(t, "first", scheme, results.FlowsFile) {
			t.Errorf("%s: the seed changes nothing", scheme)
		}
	}
}

func TestBuiltInLabsMeetTheirOwnExpectations(t *testing.T) {
	const mostHosts = 128
	for _, builtIn := range labs.List() {
		l, err := lab.Load(builtIn.Name, lab.Overrides{})
		must(t, err)
		plan, err := l.Plan(l.Schemes[0].Name)
		must(t, err)
		if len(plan.Scripts) > mostHosts {
			continue
		}
		t.Run(builtIn.Name, func(t *testing.T) {
			u := newUser(t)
			u.types("run -o out "+builtIn.Name, statusDone)
			folder := u.opens("out")
			if verdicts := folder.Run.Verdicts; len(verdicts) == 0 || slices.ContainsFunc(verdicts, func(v results.Verdict) bool { return v.Outcome != results.Passed }) {
				t.Errorf("verdicts %v", verdicts)
			}
			for _, scheme := range folder.Schemes {
				checkFilesAgree(t, scheme, goodputBeyondRows(plan))
			}
		})
	}
}

func sum(values []int64) (total int64) {
	for _, value := range values {
		total += value
	}
	return total
}

// goodputBeyondRows returns the bytes that reach a plan's NICs and have no row, less those of the rows that reach none.
func goodputBeyondRows(plan *engine.Plan) (bytes int64) {
	for i := range plan.Flows {
		switch f := &plan.Flows[i]; {
		case f.Repeats > 0 && !f.InServer:
			bytes += int64(f.Bytes())
		case f.Repeats == 0 && f.InServer:
			bytes -= int64(f.Size)
		}
	}
	for _, p := range plan.Programs {
		for _, cleared := range p.Cleared {
			bytes += int64(cleared)
		}
	}
	return bytes
}

func checkFilesAgree(t *testing.T, scheme *results.Scheme, beyondRows int64) {
	summary, series := scheme.Summary, scheme.Series
	var completed int64
	for _, flow := range scheme.Flows {
		if flow.Status == results.Completed {
			completed += flow.SizeBytes
			if flow.FCTNs < flow.IdealNs {
				t.Errorf("%s: faster than the ideal: %+v", summary.Scheme, flow)
			}
		}
	}
	agreeing := map[string][2]int64{
		"pauses": {sum(series.PauseFrames), summary.PauseFrames},
		"marks":  {sum(series.ECNMarks), summary.ECNMarks},
		"drops":  {sum(series.Drops), summary.Drops},
		"queue":  {slices.Max(series.PeakQueueBytes), summary.PeakQueueBytes},
		"buffer": {slices.Max(series.PeakBufferBytes), summary.PeakBufferBytes},
	}
	if summary.JobTimeNs != nil {
		agreeing["goodput"] = [2]int64{sum(series.GoodputBytes), completed + beyondRows}
	}
	for name, pair := range agreeing {
		if pair[0] != pair[1] {
			t.Errorf("%s: the series gives %s as %d, the other files as %d", summary.Scheme, name, pair[0], pair[1])
		}
	}
}
