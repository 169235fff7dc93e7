package cli

import "testing"

// BenchmarkTypicalRuns is the work that `make profile` has the compiler optimise for.
func BenchmarkTypicalRuns(b *testing.B) {
	for name, lab := range map[string]string{
		"permutation": "topology: {fat_tree: 16}\ntraffic: [{pattern: permutation, size: 2MB}]",
		"websearch":   "topology: {fat_tree: 8}\ntraffic: [{pattern: poisson, sizes: websearch, load: 50%, for: 1ms}]",
		"allreduce":   "topology: {fat_tree: 8}\ntraffic: [{pattern: allreduce, ranks: 32, jobs: 4, placement: random, size: 2MiB}]",
		"nccl":        "topology: {fat_tree: 8}\ntraffic: [{pattern: alltoall, ranks: 16, jobs: 4, placement: random, size: 8MiB, library: nccl}]",
	} {
		for _, scheme := range []string{"roce-pfc", "roce", "roce-spray", "gse", "uet"} {
			b.Run(name+"/"+scheme, func(b *testing.B) {
				u := newUser(b)
				u.saves("lab.yaml", lab)
				for b.Loop() {
					u.types("run lab.yaml -o out --force --threads 1 --explain never --scheme "+scheme, statusDone)
				}
			})
		}
		b.Run(name+"/explained", func(b *testing.B) {
			u := newUser(b)
			u.saves("lab.yaml", lab)
			for b.Loop() {
				u.types("run lab.yaml -o out --force --explain always --scheme roce", statusDone)
			}
		})
	}
	b.Run("fast", func(b *testing.B) {
		u := newUser(b)
		for b.Loop() {
			u.types("run llama-70b -o out --force --threads 1 --fast --scheme gse --set traffic.0.dp=2 --set traffic.0.microbatches=8", statusDone)
		}
	})
}
