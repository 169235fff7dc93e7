//go:build linux

package containers

import (
	"strings"
	"testing"
)

// h1 restarts in the middle of "cut", which then stalls, and before "after".
const collectiveLab = `name: collectives
topology: {leaves: 2, spines: 1, hosts_per_leaf: 2}
schemes: [gse, roce]
nic: {ack_timeout: 40us, retry_limit: 2}
traffic:
  - {name: ring, pattern: allreduce, size: 40001, iterations: 2, compute: 5us}
  - {name: tree, pattern: allreduce, algorithm: tree, ranks: 3, size: 20KB, operation: send}
  - {name: experts, pattern: moe, size: 20KB, operation: read}
  - {name: bursts, pattern: incast, from: all, to: h0, size: 5KB, repeat: 3}
  - {name: cut, pattern: pingpong, from: h0, to: h1, size: 64, repeat: 20, at: 200us}
  - {name: after, pattern: allgather, size: 20KB, iterations: 2, at: 300us}
faults:
  - {at: 211us, kind: node-down, node: h1, for: 20us}
`

// runWithACutJob runs a lab on both engines, in which only the group "cut" may fall short, and returns the run in containers.
func runWithACutJob(t *testing.T, lab string) *process {
	docker := needContainers(t)
	file := saveLab(t, lab)
	p, virtual := launchUnwatched(t, "run", file), launch(t, "run", file)
	p.wantExit(1)
	virtual.wantExit(1)
	wantSameResults(t, p, virtual)
	p.wantNothingLeft(docker)

	for _, row := range strings.Fields(string(p.result("gse/flows.csv")))[1:] {
		if !strings.Contains(row, ",cut,") && !strings.Contains(row, ",completed,") {
			t.Errorf("only the job whose host died may fall short: %s", row)
		}
	}
	return p
}

func TestCollectivesAreTheSameInContainers(t *testing.T) {
	p := runWithACutJob(t, collectiveLab)
	if summary := string(p.result("gse/summary.json")); !strings.Contains(summary, `"stalled": true`) {
		t.Errorf("the run did not end at the stall:\n%s", summary)
	}
}
