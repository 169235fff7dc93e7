package impact_test

import (
	"testing"

	"gselab/orchestrator/internal/engine"
	"gselab/orchestrator/internal/run/results"
)

func TestEachPlantedViolationIsNamed(t *testing.T) {
	const receiver, leaf = 1, 2
	l := load(t, "topology: {leaves: 2, spines: 1, hosts_per_leaf: 1}\ntraffic: [{pattern: flow, from: h0, to: h1, size: 100KB}]")
	for _, c := range []struct {
		name   string
		change func(*engine.State)
	}{
		{"", func(*engine.State) {}},
		{results.BooksBalance, func(s *engine.State) { s.Nodes[leaf].Originated++ }},
		{results.DeliveredOnce, func(s *engine.State) { s.Nodes[receiver].NIC.GoodputBytes++ }},
		{results.DeliveredOnce, func(s *engine.State) { s.Nodes[receiver].NIC.GoodputBytes-- }},
		{results.BufferLimit, func(s *engine.State) { s.Nodes[leaf].PeakBufferBytes = 32<<20 + 1 }},
		{results.CreditLeak, func(s *engine.State) { s.Nodes[leaf].GSE.PendingBytes++ }},
		{results.CreditLeak, func(s *engine.State) { s.Nodes[leaf].GSE.DGSQs++ }},
		{results.BufferLeak, func(s *engine.State) { s.Nodes[leaf].BufferBytes++ }},
	} {
		s, got := audited(t, tampered{change: c.change}, l, "gse"), ""
		for _, v := range s.Violations {
			got += v.Name
		}
		if got != c.name || s.Valid != (c.name == "") || s.LabTimeNs > 50_000 {
			t.Errorf("planted %q, and found %+v at %v ns", c.name, s.Violations, s.LabTimeNs)
		}
	}
}
