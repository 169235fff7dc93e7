//go:build linux

package containers

import (
	"os"
	"path/filepath"
	"testing"
)

const limitedHostsLab = `name: hosts
topology: {leaves: 2, spines: 1, hosts_per_leaf: 2}
schemes: [gse, uet]
nic: {latency: 3us, rate: 40Gbps}
traffic:
  - {name: paced, pattern: allreduce, ranks: h0-h3/2, size: 80KB, rate: 10Gbps}
  - {name: bursts, pattern: poisson-incast, senders: 3, size: 20KB, load: 10%, for: 60us}
`

func TestLimitedHostsAreTheSameInContainers(t *testing.T) {
	docker := needContainers(t)
	file := filepath.Join(t.TempDir(), "lab.yaml")
	must(t, os.WriteFile(file, []byte(limitedHostsLab), 0o600))
	p, virtual := launchUnwatched(t, "run", file), launch(t, "run", file)
	p.wantExit(0)
	virtual.wantExit(0)
	wantSameResults(t, p, virtual)
	p.wantNothingLeft(docker)
}
