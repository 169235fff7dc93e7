//go:build unix

package memory_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"
	"time"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/engine/virtual"
	"gselab/orchestrator/internal/run"
	"gselab/orchestrator/internal/spec/lab"
	"gselab/orchestrator/internal/tools/testkit"
	"gselab/switchd"
	"gselab/switchd/units"
)

// The workloads take their length, and poisson a file of sizes.
const (
	poisson   = "{pattern: poisson, sizes: small.cdf, load: 10%%, for: %dus}"
	allreduce = "{pattern: allreduce, size: 4KB, iterations: %d}"
	idle      = "{pattern: permutation, size: 16KB}, {pattern: permutation, size: 16KB, at: %dms}"
)

func planOf(tb testing.TB, scheme, topology, workload string, length int) *engine.Plan {
	dir := tb.TempDir()
	text := fmt.Sprintf("topology: {%s}\nstop: 200s\ntraffic: [%s]", topology, fmt.Sprintf(workload, length))
	testkit.Must(tb, os.WriteFile(filepath.Join(dir, "lab.yaml"), []byte(text), 0o666))
	testkit.Must(tb, os.WriteFile(filepath.Join(dir, "small.cdf"), []byte("0 0\n2000 100\n"), 0o666))
	l, err := lab.Load(filepath.Join(dir, "lab.yaml"), lab.Overrides{Schemes: []string{scheme}})
	testkit.Must(tb, err)
	plan, err := l.Plan(scheme)
	testkit.Must(tb, err)
	return plan
}

func liveBytes() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

// Once every pair of hosts has spoken, only a new peak of flows under way may take memory.
func TestDevicesKeepNothingOfFinishedFlows(t *testing.T) {
	const warm, measured, leastLeak = 4000, 6000, 8
	check := func(name, scheme, workload string, length int) {
		t.Run(name, func(t *testing.T) {
			plan := planOf(t, scheme, "leaves: 2, spines: 2, hosts_per_leaf: 2", workload, length)
			fabric, err := virtual.Engine{}.Start(t.Context(), plan)
			testkit.Must(t, err)
			var now units.Time
			finish := func(flows int) {
				for flows > 0 {
					if now += 20 * units.Microsecond; now > units.Second {
						t.Fatalf("%d flows do not end", flows)
					}
					state, err := fabric.Advance(t.Context(), now)
					testkit.Must(t, err)
					flows -= len(state.Outcomes)
				}
			}
			finish(warm)
			before := liveBytes()
			finish(measured)
			if grown := liveBytes() - before; grown >= leastLeak*measured {
				t.Errorf("%d more flows left %d more bytes", measured, grown)
			}
			runtime.KeepAlive(plan)
			testkit.Must(t, fabric.Close())
		})
	}
	for _, preset := range switchd.Presets() {
		check(preset.Name, preset.Name, poisson, 2300)
	}
	check("allreduce on gse", "gse", allreduce, 450)
	check("allreduce on roce", "roce", allreduce, 450)
}

func cpuTime(tb testing.TB) time.Duration {
	var usage syscall.Rusage
	testkit.Must(tb, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkTenfold loads, runs and writes a lab, and one ten times as long. The ratio of their CPU times should be 11 or less.
func BenchmarkTenfold(b *testing.B) {
	for _, c := range []struct {
		name, workload string
		length         int
	}{{"flows", poisson, 2000}, {"iterations", allreduce, 80}, {"idle-time", idle, 1000}} {
		for _, scheme := range []string{"gse", "roce"} {
			b.Run(c.name+"/"+scheme, func(b *testing.B) {
				var took [2]time.Duration
				for b.Loop() {
					for i, length := range []int{c.length, 10 * c.length} {
						runtime.GC()
						began := cpuTime(b)
						plan := planOf(b, scheme, "leaves: 4, spines: 4, hosts_per_leaf: 4", c.workload, length)
						summary, err := run.Plan(b.Context(), virtual.Engine{}, plan, run.Options{Dir: b.TempDir()})
						testkit.Must(b, err)
						if took[i] += cpuTime(b) - began; int(summary.FlowsCompleted) != len(plan.Flows) {
							b.Fatalf("%d of %d flows completed", summary.FlowsCompleted, len(plan.Flows))
						}
					}
				}
				b.ReportMetric(float64(took[1])/float64(took[0]), "ratio")
			})
		}
	}
}
