//go:build linux

package containers

import (
	"strings"
	"testing"
)

// h1 restarts in the middle of "cut", which then stalls, and before "late", whose compute outlasts many samples.
const serverLab = `name: servers
topology: {leaves: 2, spines: 1, hosts_per_leaf: 2, rails: 2, servers: {hosts: 2, rate: 800Gbps, delay: 25ns}}
schemes: [gse, roce]
nic: {ack_timeout: 40us, retry_limit: 2}
traffic:
  - {name: ring, pattern: allreduce, size: 100KB, library: nccl}
  - {name: proxied, pattern: alltoall, size: 40KB, library: nccl, pxn: true, after: ring, flow_rows: 1}
  - {name: listed, pattern: alltoall, size: 40KB, pxn: true, after: proxied, rate: 40Gbps}
  - {name: cut, pattern: allreduce, ranks: h0-h1, size: 1MB, library: nccl, iterations: 4, at: 200us}
  - {name: late, pattern: alltoall, size: 40KB, library: nccl, compute: 200us, at: 300us}
faults:
  - {at: 215us, kind: node-down, node: h1, for: 20us}
`

func TestServersAreTheSameInContainers(t *testing.T) {
	p := runWithACutJob(t, serverLab)
	if failures := string(p.result("gse/failures.csv")); !strings.Contains(failures, "the other host in its server was down") {
		t.Errorf("h0's transfer to h1 did not fail:\n%s", failures)
	}
	if rows := string(p.result("gse/collectives.csv")); !strings.Contains(rows, "\nlate,") {
		t.Errorf("the job after the restart has no row:\n%s", rows)
	}
}
