package effort_test

import (
	"os"
	"path/filepath"
	"testing"

	"gselab/orchestrator/internal/engine/virtual"
	"gselab/orchestrator/internal/run"
	"gselab/orchestrator/internal/run/effort"
	"gselab/orchestrator/internal/spec/lab"
	"gselab/orchestrator/internal/tools/testkit"
)

const fabric = `
topology: {leaves: 4, spines: 2, hosts_per_leaf: 4, rails: 2, servers: {hosts: 4, rate: 800Gbps, delay: 100ns}}
schemes: [roce]
`

func TestTheWorkIsThatOfTheRun(t *testing.T) {
	for _, traffic := range []string{
		"{pattern: permutation, size: 100KB}",
		"{pattern: alltoall, size: 160KB}",
		"{pattern: allreduce, size: 1MiB, library: nccl, nccl: {clear_to_send: false}, iterations: 3, flow_rows: 1}",
		"{pattern: allreduce, size: 1MiB, library: nccl, ranks: h0-h3}",
	} {
		path := filepath.Join(t.TempDir(), "lab.yaml")
		testkit.Must(t, os.WriteFile(path, []byte(fabric+"traffic: ["+traffic+"]"), 0o600))
		l, err := lab.Load(path, lab.Overrides{})
		testkit.Must(t, err)
		plan, err := l.Plan("roce")
		testkit.Must(t, err)
		s, err := run.Plan(t.Context(), virtual.Engine{}, plan, run.Options{})
		testkit.Must(t, err)
		hops, flows := effort.Counts(plan, l.Schemes[0].Settings.NIC.Payload)
		if hops != s.DataPacketHops || flows != s.FlowsCompleted {
			t.Errorf("%s: %d hops and %d flows, but the run had %d and %d", traffic, hops, flows, s.DataPacketHops, s.FlowsCompleted)
		}
	}
}
