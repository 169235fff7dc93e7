//go:build linux

package containers

import (
	"strings"
	"testing"
)

// This is also the largest lab in the tests: 40 hosts, 10 switches and GSOS.
func TestSection3_7_ThreeTiersSurviveTheKillingOfGSOS(t *testing.T) {
	docker := needContainers(t)
	args := []string{
		"run", "gsos", "--set", "topology.hosts_per_leaf=10", "--set", "expect=[gse.flows_completed == 80, roce.flows_completed == 80]",
		"--set", "traffic.early.size=40KB", "--set", "traffic.late.size=40KB",
	}
	p := launch(t, append(args, "--engine", "containers", "--slowdown", "10000")...)
	p.awaitProgress()
	eventually(t, "gsos0 to be killed", func() bool {
		controller, err := docker.ContainerInspect(t.Context(), p.id()+"-gsos0")
		must(t, err)
		return !controller.State.Running && controller.State.ExitCode == 128+9
	})
	p.wantExit(0)
	virtual := launch(t, args...)
	virtual.wantExit(0)
	wantSameResults(t, p, virtual)
	p.wantNothingLeft(docker)

	if !strings.Contains(p.output(), "Starting 51 containers") {
		t.Error("want 51 nodes")
	}
	paths := string(p.result("gse/paths.csv"))
	if !strings.Contains(paths, "leaf0,link-down,,,,leaf0-spine0") || strings.Contains(paths, "link-down,,,,spine1-core1") {
		t.Errorf("want the failure that GSOS lived to see, and not the later one:\n%s", paths)
	}
}
