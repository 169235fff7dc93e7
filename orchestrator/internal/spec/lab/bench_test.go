package lab

import "testing"

// BenchmarkLoad is all that precedes a run: the topology, routes, flows, scripts and every scheme's plan.
func BenchmarkLoad(b *testing.B) {
	for _, name := range []string{"fat-tree", "large-permutation", "large-allreduce"} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				l, err := Load(name, Overrides{})
				if err != nil {
					b.Fatal(err)
				}
				for _, s := range l.Schemes {
					if _, err := l.Plan(s.Name); err != nil {
						b.Fatal(err)
					}
				}
			}
		})
	}
}
