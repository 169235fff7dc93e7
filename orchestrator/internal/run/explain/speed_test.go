package explain

import (
	"testing"
	"time"

	"gselab/orchestrator/internal/engine/virtual"
	"gselab/orchestrator/internal/run"
)

// BenchmarkTracing runs a lab with and without its explanation, in turn. The ratio of their times should be 2 or less.
func BenchmarkTracing(b *testing.B) {
	for _, c := range []struct{ name, lab string }{
		{"permutation", "topology: {fat_tree: 16}\ntraffic: [{name: a, pattern: permutation, size: 2MB}]"},
		{"incast", "topology: {leaves: 8, spines: 8, hosts_per_leaf: 8}\ntraffic: [{name: a, pattern: incast, from: h8-h63, to: h0, size: 8MB}]"},
		{"rings", "topology: {leaves: 8, spines: 8, hosts_per_leaf: 8}\n" +
			"traffic: [{name: a, pattern: allreduce, ranks: 16, jobs: 4, placement: random, size: 1MB, iterations: 8}]"},
	} {
		for _, scheme := range []string{"gse", "roce-pfc"} {
			b.Run(c.name+"/"+scheme, func(b *testing.B) {
				plan := planOf(b, c.lab, scheme)
				var plain, traced time.Duration
				for b.Loop() {
					began := time.Now()
					if _, err := run.Plan(b.Context(), virtual.Engine{}, plan, run.Options{}); err != nil {
						b.Fatal(err)
					}
					plain, began = plain+time.Since(began), time.Now()
					if _, err := Again(b.Context(), plan, run.Options{}, nil); err != nil {
						b.Fatal(err)
					}
					traced += time.Since(began)
				}
				b.ReportMetric(float64(traced)/float64(plain), "traced/plain")
			})
		}
	}
}
